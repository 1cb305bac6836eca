"""The folder of results: what it holds from the last run, and writing it again."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..files import CourseError, OutputFolder, checksum
from ..marking.marks import Mark, Status
from ..notebook.reading import Unreadable
from ..spreadsheets import cell_text, read_table
from .students import Student

_COLUMNS = ("student", "notebook", "exercise", "points", "max points", "status")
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


def check_same_assignment(out: Path, now: Record) -> None:
    """Late work and resubmissions may be added to a folder. Another week or class may not."""
    if not (before := _record_in(out)) or not before.notebooks:
        return

    def mostly_gone(old: list[str], new: list[str]) -> bool:
        return 2 * len(set(old) & set(new)) <= len(set(old)) > 0

    has_other_files = mostly_gone(before.files, now.files)
    is_other_week = not set(before.notebooks) & set(now.notebooks)
    is_other_week |= has_other_files and before.notebooks != now.notebooks
    is_other_class = mostly_gone(before.students, now.students) and set(now.students) - set(
        before.students
    )
    if is_other_week or (has_other_files and is_other_class):
        raise CourseError(
            f"{out} holds the marks of another assignment: {', '.join(before.notebooks)}, for "
            f"students such as {', '.join(before.students[:2])}. Name a new folder for --out."
        )


def _record_in(out: Path) -> Record | None:
    with suppress(KeyError, TypeError):
        return Record(**OutputFolder(out).manifest["assignment"])
    with suppress(OSError, ValueError, csv.Error):  # the first release kept no record
        header, *rows = csv.reader((out / "gradebook.csv").read_text("utf-8-sig").splitlines())
        return Record(header[1 : header.index("total")], [row[0] for row in rows if row], [])
    return None


def was_written(out: Path, name: str) -> bool:
    """Whether the file is there, and is ours, edited or not."""
    return name in OutputFolder(out).written and (out / name).is_file()


def write_results(
    out: Path, files: Iterable[tuple[str, bytes]], record: Record, taken_in: list[str]
) -> list[Path]:
    """Returns the names under which edited files were kept. Those `taken_in` need no keeping."""
    folder = OutputFolder(out)
    folder.manifest["assignment"] = asdict(record)
    folder.written |= {name: checksum((out / name).read_bytes()) for name in taken_in}
    now = dict(files)
    folder.remove(name for name in folder.written.keys() - now if name.startswith("feedback"))
    return folder.write(now.items())


def earlier_marks(out: Path) -> dict[tuple[str, str], list[Mark]]:
    """By student and notebook, for work that cannot be marked again."""
    path, marks = out / "grades.csv", defaultdict(list)
    if path.is_file():
        table = read_table(path, lambda names: set(_COLUMNS) <= set(names), ", ".join(_COLUMNS))
        at = [table.column(name) for name in _COLUMNS]
        for line, row in table.rows.items():
            student, notebook, exercise, _, _, status = (cell_text(row, n) for n in at)
            points, most = (table.number(line, n) or 0 for n in at[3:5])
            if status in _GIVEN:
                marks[student, notebook].append(Mark(exercise, Status(status), points, most))
    return dict(marks)
