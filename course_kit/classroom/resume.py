"""Saves each notebook's marks as they come, so that an interrupted run can go on."""

import hashlib
import sys
import warnings
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import course_lib
from course_lib.language import language
from course_lib.llm.jsonl import DamagedLine, append_record, read_records

from ..files import CourseError
from ..marking.edition import Assignment
from ..marking.marks import Sheet, sheet_from
from ..marking.running.process import Watch

FORMAT = 1
STUDENTS_FILE = "progress.jsonl"
SOLUTIONS_FILE = ".solutions.jsonl"  # the marks of the teacher's own answers


def saved_sheets(out: Path, name: str) -> dict[str, Sheet]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DamagedLine)  # that notebook is simply marked again
            records = read_records(out / name, FORMAT, {"key": str, "sheet": dict})
    except ValueError as error:
        raise CourseError(f"{error} Or name another folder for --out.") from None
    sheets = {}
    for record in records:
        with suppress(KeyError, TypeError, ValueError):
            sheets[record["key"]] = sheet_from(record["sheet"])
    return sheets


def save_sheet(out: Path, key: str, sheet: Sheet, name: str) -> None:
    append_record(out / name, FORMAT, {"key": key, "sheet": asdict(sheet)})


def key_of(content: bytes, modules: dict[str, bytes], assignment: Assignment, watch: Watch) -> str:
    """Changes with anything that could change a mark, or the words of its note."""
    settings = (
        f"{watch.seconds:g} {watch.hidden is None} {sys.version} {language()} {_of_course()} "
    )
    settings += _of_assignment(assignment)
    return _digest({"": settings.encode("utf-8"), "/notebook": content} | modules)


@cache
def _of_assignment(assignment: Assignment) -> str:
    cells = repr((assignment.name, assignment.parts, assignment.cells)).encode(
        "utf-8", "backslashreplace"
    )
    return _digest({"": cells} | assignment.support)


@cache
def _of_course() -> str:
    """A check cell is one line. The check itself, the mock and the grader are in the packages."""
    packages = (Path(__file__).parents[1], Path(course_lib.__file__).parent)
    return _digest(
        {
            path.relative_to(package.parent).as_posix(): path.read_bytes()
            for package in packages
            for path in package.rglob("*")
            if path.suffix in (".py", ".toml", ".jsonl", ".po")
        }
    )


def _digest(files: dict[str, bytes]) -> str:
    sums = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    return hashlib.sha256(ascii(sums).encode("ascii")).hexdigest()
