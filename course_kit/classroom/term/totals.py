"""`agent-course gradebook`: adds up the assignments of a term."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_lib.text import counted

from ...files import CourseError, OutputFolder
from ...spreadsheets import cell_text, csv_bytes, fault, read_table
from ..roster import Person, Roster
from .lms import Scores, filled_in


@dataclass(frozen=True)
class Result:
    """One student's row of one assignment's gradebook.csv."""

    person: Person
    points: float
    most: float
    is_late: bool
    sent_work: bool
    is_set_aside: bool  # some of the work has no mark yet


@dataclass
class Total:
    person: Person
    results: dict[str, Result] = field(default_factory=dict)  # by assignment


def write_gradebook(folders: list[Path], out: Path, lms: Path | None, column: str = "") -> bool:
    """Returns whether every student was placed."""
    names = [folder.resolve().name for folder in folders]
    if twice := [name for name in names if names.count(name) > 1]:
        raise CourseError(f"Two of the folders are named {twice[0]}. Give each assignment once.")
    if out.is_dir() or out.suffix.lower() == ".xlsx" or (lms and out.resolve() == lms.resolve()):
        raise CourseError(f"--out should name a new .csv file, and not {out}.")
    weeks = {name: _read_results(folder) for name, folder in zip(names, folders, strict=True)}
    usual = {
        name: Counter(r.most for r in rows).most_common(1)[0][0] for name, rows in weeks.items()
    }
    totals, warnings = _joined(weeks)
    namesakes = Counter(total.person.name for total in totals)
    labels = [t.person.in_full if namesakes[t.person.name] > 1 else t.person.name for t in totals]
    warnings += [
        f"{result.person.in_full} has work in {week} that was set aside, so it has no grade yet."
        for week, results in weeks.items()
        for result in results
        if result.is_set_aside
    ]
    if lms:
        scores = [_scores(total, usual) for total in totals]
        content, unplaced = filled_in(lms, scores, names, column)
        warnings += unplaced
    else:
        header = ["student", "number", *names, "total", "max_points", "percent", "late", "note"]
        content = csv_bytes(
            header, (_row(*pair, usual) for pair in zip(labels, totals, strict=True))
        )
    for kept in OutputFolder(out.parent).write([(out.name, content)]):
        print(f"There was already another {out.name}, and it was kept as {kept}")
    print(f"Wrote {out}: {counted(len(totals), 'student')}, {counted(len(names), 'assignment')}.")
    if not lms and (
        gaps := [x for x, t in zip(labels, totals, strict=True) if len(t.results) < len(names)]
    ):
        print(f"\nWarning: These are not in every folder, and get 0 there: {'; '.join(gaps)}.")
        print("If one student has two names, grade again with --roster.")
    for folder in folders:
        if any(b",not marked," in path.read_bytes() for path in folder.glob("grades.csv")):
            print(f"\nWarning: {folder} has written answers that are not marked, and count as 0.")
    for warning in warnings:
        print(f"\nWarning: {warning}")
    return not warnings


def _read_results(folder: Path) -> list[Result]:
    path = folder / "gradebook.csv"
    if not path.is_file():
        raise CourseError(f"{folder} has no gradebook.csv. Name the --out folders of `grade`.")
    needed = ("student", "total", "max points")
    table = read_table(path, lambda names: set(needed) <= set(names), ", ".join(needed))
    results = []
    for line, row in table.rows.items():
        text = {name: cell_text(row, n) for n, name in enumerate(table.names)}
        points, most = (table.number(line, table.names.index(name)) for name in needed[1:])
        if points is None or most is None:
            raise fault(path, f"line {line} has no total, or no max_points.")
        platform = next((each for each in ("canvas", "moodle") if text.get(f"{each} id")), "")
        id, number, group = (
            text.get(f"{platform} id", ""),
            text.get("number", ""),
            text.get("class", ""),
        )
        # A namesake's name ends in what tells them apart, which has a column of its own too.
        name = text["student"].removesuffix(f" ({number or id or group})")
        person = Person(name, number, platform, id, group, line=line)
        late, sent = bool(text.get("late")), text.get("files") != "0"
        results.append(Result(person, points, most, late, sent, text.get("percent") == ""))
    if not results:
        raise fault(path, "it lists no students.")
    return results


def _joined(weeks: dict[str, list[Result]]) -> tuple[list[Total], list[str]]:
    """Each student's results. They are known by number, by Canvas's id, or else by name."""
    totals: list[Total] = []
    warnings = []
    # Names with spaces come first, since Canvas's "liwei" can be found from them and not the reverse.
    for week in sorted(weeks, key=lambda w: -sum(" " in r.person.name for r in weeks[w])):
        known = {replace(total.person, line=n): total for n, total in enumerate(totals)}
        roster = Roster(list(known))
        matches = {result: roster.candidates(result.person) for result in weeks[week]}
        claims = Counter(found[0] for found in matches.values() if len(found) == 1)
        for result, found in matches.items():
            if len(found) == 1 and claims[found[0]] == 1:
                known[found[0]].results[week] = result
                if result.person.platform == "canvas":
                    total = known[found[0]]
                    total.person = replace(total.person, platform="canvas", id=result.person.id)
                continue
            totals.append(Total(result.person, {week: result}))
            if found:
                warnings.append(
                    f"{result.person.in_full} of {week} may be {' or '.join(p.in_full for p in found)}, "
                    "and has a row of their own. Grade each assignment again with --roster."
                )
    return sorted(totals, key=lambda total: total.person.name.casefold()), warnings


def _scores(total: Total, usual: dict[str, float]) -> Scores:
    results = total.results
    return Scores(
        [total.person, *(result.person for result in results.values())],
        {w: (results[w].points, results[w].most) if w in results else (0, usual[w]) for w in usual},
        {week for week, result in results.items() if result.sent_work},
        {week for week, result in results.items() if result.is_set_aside},
    )


def _row(name: str, total: Total, usual: dict[str, float]) -> list[str | float]:
    scores = _scores(total, usual)
    points, mosts = zip(*scores.points.values(), strict=True)
    percent = round(100 * sum(points) / sum(mosts), 1) if sum(mosts) else 0
    late = [week for week in usual if week in total.results and total.results[week].is_late]
    absent = [week for week in usual if week not in scores.sent]
    person, note = total.person, f"Nothing for {', '.join(absent)}." if absent else ""
    if scores.set_aside:
        note, percent = (
            f"{note} Set aside: {', '.join(sorted(scores.set_aside))}.".strip(),
            math.nan,
        )
    return [
        name,
        person.number,
        *points,
        sum(points),
        sum(mosts),
        percent,
        ", ".join(late),
        note,
    ]
