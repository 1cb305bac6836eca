"""The folder of results: what it holds from the last run, and writing it again."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from ..files import CourseError, OutputFolder, checksum
from ..marking.edition import Assignment
from ..marking.marks import Gradebook, Mark, Sheet, Status
from ..marking.scoring import unmarked
from ..notebook.reading import Unreadable
from ..spreadsheets import cell_text, read_table
from .archive import INDEX
from .manual_marks import FILE_NAME, version_of
from .resume import STUDENTS_FILE, saved_sheets
from .students import Student

_COLUMNS = ("student", "notebook", "exercise", "points", "max points", "status")
_ALWAYS_THERE = ("gradebook.csv", "written.html")  # a copy of a folder may lack its hidden files
_GIVEN = (Status.PASSED, Status.FAILED, Status.NOT_ATTEMPTED, Status.BY_TEACHER)


@dataclass(frozen=True)
class Record:
    """Enough of an assignment to know it again."""

    notebooks: list[str]  # those that most students answered
    students: list[str]
    files: list[str]  # checksums

    @classmethod
    def of(cls, notebooks: list[str], students: dict[str, Student]) -> Self:
        files = []
        for upload in (u for student in students.values() for u in student.files if u.is_notebook):
            with suppress(Unreadable):
                files.append(checksum(upload.read())[:12])
        return cls(notebooks, [name for name in students if students[name].files], files)


def check_same_assignment(out: Path, now: Record, expected: list[str]) -> bool:
    """Late work may be added to a folder, and another week or class may not. Returns whether it is added.

    `expected` are the names on the roster.
    """
    if not (before := _record_in(out)) or not before.notebooks:
        return False

    def mostly_gone(old: list[str], new: list[str]) -> bool:
        return 2 * len(set(old) & set(new)) <= len(set(old)) > 0

    has_other_files = mostly_gone(before.files, now.files)
    is_other_week = not set(before.notebooks) & set(now.notebooks)
    is_other_week |= has_other_files and not set(now.notebooks) <= set(before.notebooks)
    is_other_class = mostly_gone(before.students, now.students + expected)
    is_other_class &= len(set(now.students) - set(before.students)) >= max(1, len(before.students))
    if is_other_week or (has_other_files and is_other_class):
        raise CourseError(
            f"{out} holds the marks of another assignment: {', '.join(before.notebooks)}, for "
            f"students such as {', '.join(before.students[:2])}. Name a new folder for --out."
        )
    return has_other_files or len(now.students) < len(before.students)


def _record_in(out: Path) -> Record | None:
    with suppress(KeyError, TypeError):
        return Record(**OutputFolder(out).manifest["assignment"])
    with suppress(OSError, ValueError, csv.Error):  # the first release kept no record
        header, *rows = csv.reader((out / "gradebook.csv").read_text("utf-8-sig").splitlines())
        return Record(header[1 : header.index("total")], [row[0] for row in rows if row], [])
    return None


def was_written(out: Path, name: str) -> bool:
    """Whether the file is there, and is ours, edited or not."""
    is_ours = name in OutputFolder(out).written or any((out / n).exists() for n in _ALWAYS_THERE)
    return is_ours and (out / name).is_file()


def write_results(
    out: Path, files: Iterable[tuple[str, bytes]], record: Record, taken_in: list[str]
) -> list[Path]:
    """Returns the names under which edited files were kept. Those `taken_in` need no keeping."""
    folder = OutputFolder(out)
    folder.manifest["assignment"] = asdict(record)
    folder.written |= {name: checksum((out / name).read_bytes()) for name in taken_in}
    now = dict(files)
    folder.written |= (
        {INDEX: checksum((out / INDEX).read_bytes())} if (out / INDEX).exists() else {}
    )
    kept = folder.write(now.items())
    folder.remove(name for name in folder.written.keys() - now if name.startswith("feedback"))
    return kept


def earlier_marks(out: Path) -> dict[tuple[str, str], list[Mark]]:
    """By student and notebook, for work that cannot be marked again."""
    path, marks = out / "grades.csv", defaultdict(list)
    if path.is_file():
        table = read_table(path, lambda names: set(_COLUMNS) <= set(names), ", ".join(_COLUMNS))
        at = [table.column(name) for name in _COLUMNS]
        for line, row in table.rows.items():
            student, notebook, exercise, _, _, status = (cell_text(row, n) for n in at)
            points, most = (table.number(line, n) or 0 for n in at[3:5])
            note = cell_text(row, table.column("note"))
            # The teacher's mark is still in the marks sheet, which is applied again.
            if checks := re.search(
                r"The teacher gave this mark\. The checks gave ([\d.]*\d)\.", note
            ):
                points, note = float(checks[1]), ""
                status = Status.PASSED if points == most else Status.FAILED
            if status in _GIVEN:
                marks[student, notebook].append(Mark(exercise, Status(status), points, most, note))
    return dict(marks)


def earlier_sheets(out: Path, edition: list[Assignment]) -> Gradebook:
    """All that a folder with no handed-in/ knows: its marks, and the written answers that they are of."""
    saved = saved_sheets(out, STUDENTS_FILE).values()
    texts = {version_of(answer): answer.text for sheet in saved for answer in sheet.written}
    answers = {}
    if was_written(out, FILE_NAME):
        table = read_table(out / FILE_NAME, lambda names: "exercise" in names, "exercise")
        for row in table.rows.values():
            who, name, version = (
                cell_text(row, table.column(n)) for n in ("student", "exercise", "version")
            )
            answers[who, name.rpartition("/")[2]] = texts.get(version, "")
    found, assignments = defaultdict(list), {each.name: each for each in edition}
    for (student, notebook), marks in earlier_marks(out).items():
        if notebook in assignments:
            blank = unmarked(assignments[notebook], Status.MISSING, "").written
            written = [replace(w, text=answers.get((student, w.question), "")) for w in blank]
            marks = [mark for mark in marks if mark.exercise not in [w.question for w in written]]
            found[student].append(Sheet(notebook, marks, written))
    return dict(found)
