"""Fills in a copy of Canvas's gradebook or Moodle's grading worksheet."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ...spreadsheets import Table, fault
from ..roster import Person, Roster, people_in, platform_of, read_class_table


@dataclass(frozen=True)
class Scores:
    known_as: list[Person]
    points: dict[str, tuple[float, float]]  # by assignment: earned, and out of
    sent: set[str]  # the assignments for which there was any file
    set_aside: set[str]  # those that have no mark yet


def filled_in(
    path: Path, scores: list[Scores], weeks: list[str], column: str
) -> tuple[bytes, list[str]]:
    """The file with its grades set, and a warning for each student who could not be placed."""
    table = read_class_table(path)
    if not (platform := platform_of(table)):
        raise fault(path, "it is neither Canvas's gradebook export nor Moodle's grading worksheet.")
    columns = (
        _canvas_columns(table, weeks, column)
        if platform == "canvas"
        else {_grade_column(table): weeks}
    )
    rows = {line: list(row) for line, row in table.rows.items()}
    placed, warnings = _placed(scores, Roster(people_in(table)))
    for line, score in placed.items():
        for position, counted in columns.items():
            # While some work has no owner, a student who seems to have sent none may be that owner.
            if rows[line][position].strip().upper() in ("EX", "N/A") or (
                warnings and not set(counted) <= score.sent
            ):
                continue
            if score.set_aside & set(counted):
                continue
            earned, most = (sum(score.points[week][n] for week in counted) for n in (0, 1))
            worth, as_written = _maximum(table, line, position, platform)
            grade = worth * earned / most if most else 0
            cell = f"{min(grade, worth) if platform == 'moodle' else grade:.2f}"  # it skips a higher one
            if (old := rows[line][position].strip()) and old.replace(",", ".") != cell:
                print(
                    f"{score.known_as[0].name} had {old} under {table.header[position]}, and now has {cell}."
                )
            rows[line][position] = cell.replace(".", ",") if "," in as_written else cell
    if warnings:
        warnings.append("Until that is settled, no grade is filled in where any work is missing.")
    original, text = path.read_bytes(), io.StringIO()
    ending = "\r\n" if original.partition(b"\n")[0].endswith(b"\r") else "\n"
    csv.writer(text, delimiter=table.delimiter, lineterminator=ending).writerows(
        [table.header, *rows.values()]
    )
    return text.getvalue().encode(
        "utf-8-sig" if original.startswith(BOM_UTF8) else "utf-8"
    ), warnings


def _placed(scores: list[Scores], roster: Roster) -> tuple[dict[int, Scores], list[str]]:
    """By the line of the file."""
    claims, warnings = defaultdict(list), []
    for score in scores:
        answers = [roster.candidates(person) for person in score.known_as]
        sure = {found[0] for found in answers if len(found) == 1}
        if len(sure) == 1:
            claims[sure.pop()].append(score)
        elif score.sent:
            rows = " or ".join(sorted({person.in_full for found in answers for person in found}))
            problem = f"could be {rows}" if rows else "has no row in the file"
            warnings.append(
                f"{score.known_as[0].in_full} {problem}. Grade again with --roster, and settle what it asks."
            )
    for person, rivals in claims.items():
        if len(rivals) > 1:
            rivals[:] = [score for score in rivals if score.sent] or rivals[:1]
        if len(rivals) > 1:
            names = " and ".join(score.known_as[0].in_full for score in rivals)
            warnings.append(f"{names} could each be {person.in_full}. Grade again with --roster.")
    return {
        person.line: rivals[0] for person, rivals in claims.items() if len(rivals) == 1
    }, warnings


def _canvas_columns(table: Table, weeks: list[str], wanted: str) -> dict[int, list[str]]:
    """Each assignment goes in the column of its name, or else their sum goes in one."""

    def key(name: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name.casefold())

    titles = {
        n: title[1]
        for n, name in enumerate(table.header)
        if (title := re.fullmatch(r"(.+) \(\d+\)", name.strip()))
    }

    def named(name: str) -> list[int]:
        return [n for n, title in titles.items() if key(name) in (key(title), key(table.header[n]))]

    if not wanted and all(len(named(week)) == 1 for week in weeks):
        return {
            named(week)[0]: [each for each in weeks if key(each) == key(week)] for week in weeks
        }
    found = named(wanted) if wanted else [] if any(map(named, weeks)) else list(titles)
    if len(found) != 1:
        raise fault(
            table.path,
            f"which column? Its assignments are: {', '.join(table.header[n] for n in titles) or 'none'}. "
            "Name each folder after one, or give --column NAME for the sum of the folders.",
        )
    return {found[0]: weeks}


def _grade_column(table: Table) -> int:
    """In any language, its name comes again in "Last modified (grade)", or the maximum follows it."""
    names = table.names
    named = [
        n
        for n, name in enumerate(names)
        if name and any(each.endswith(f"({name})") for each in names)
    ]
    cells = list(zip(*table.rows.values(), strict=True))
    maxima = [
        n
        for n, each in enumerate(cells)
        if len(set(each)) == 1 and re.fullmatch(r"\d+[.,]\d+", each[0])
    ]
    found = named or [n - 1 for n in maxima if n + 1 not in maxima]
    if len(found) != 1:
        raise fault(
            table.path, "its column of grades cannot be told. Download the worksheet again."
        )
    return found[0]


def _maximum(table: Table, line: int, position: int, platform: str) -> tuple[float, str]:
    """What the assignment is worth, and how the file spells that."""
    if platform == "canvas":
        unnamed = [
            n
            for n, row in table.rows.items()
            if not row[table.names.index("id")].strip() and re.search(r"\d", row[position])
        ]
        line = next(iter(unnamed), 0)  # the row of Points Possible
    else:
        position += 1
    text = table.rows[line][position].strip() if line and position < len(table.header) else ""
    if not re.fullmatch(r"[\d.,]+", text) or not (worth := table.number(line, position)):
        raise fault(table.path, "it does not say how many points the assignment is worth.")
    return worth, text
