"""files.csv: what became of every file that was handed in."""

from collections.abc import Iterator

from ..marking.edition import Assignment
from ..spreadsheets import csv_bytes
from .attempts import HandedIn, modules_for
from .students import Submissions
from .uploads import Upload

FileRow = tuple[str, str, str]  # the student, the file, and what became of it


def list_files(
    submitted: Submissions, handed_in: dict[str, HandedIn], assigned: list[Assignment]
) -> list[FileRow]:
    rows = [
        (student, "/".join(upload.origin), outcome)
        for student, each in handed_in.items()
        for upload, outcome in _outcomes(each, assigned)
    ]
    unowned = "Not marked: it is not a notebook, and its name is no student's."
    return rows + [("", "/".join(upload.origin), unowned) for upload in submitted.unowned]


def _outcomes(handed_in: HandedIn, assigned: list[Assignment]) -> Iterator[tuple[Upload, str]]:
    modules: set[Upload] = set()
    for assignment, attempts in handed_in.attempts.items():
        for version, counts in (
            (v, attempt is attempts[0]) for attempt in attempts for v in attempt
        ):
            if version.problem:
                yield version.upload, f"Not marked: {version.problem}"
            elif assignment not in assigned:
                yield version.upload, f"Not marked: --only leaves out {assignment.name}."
            elif counts:
                modules.update(modules_for(version.upload, handed_in.others).values())
                yield version.upload, f"Marked, as {assignment.name}."
            else:
                yield version.upload, f"Not counted: another version of {assignment.name} was."
    yield from ((stray.upload, f"Not marked: {stray.problem}") for stray in handed_in.strays)
    for upload in handed_in.others:
        is_used = upload in modules
        yield upload, "Put beside the notebook." if is_used else "Not marked: it is not a notebook."
    yield from (
        (upload, "Not marked: it came with the course.") for upload in handed_in.courses_own
    )


def files_csv(rows: list[FileRow]) -> bytes:
    return csv_bytes(["student", "file", "outcome"], rows)
