"""files.csv: what became of every file that was handed in."""

from collections.abc import Iterator

from ..marking.edition import Assignment
from ..spreadsheets import csv_bytes
from .attempts import HandedIn, files_beside, own_files
from .uploads import Upload

FileRow = tuple[str, str, str]  # the student, the file, and what became of it


def list_files(
    unowned: list[Upload], handed_in: dict[str, HandedIn], assigned: list[Assignment]
) -> list[FileRow]:
    rows = [
        (student, "/".join(upload.origin), outcome)
        for student, each in handed_in.items()
        for upload, outcome in _outcomes(each, assigned)
    ]
    why = "Not marked: it is not a notebook, and its name is no student's."
    return rows + [("", "/".join(upload.origin), why) for upload in unowned]


def _outcomes(handed_in: HandedIn, assigned: list[Assignment]) -> Iterator[tuple[Upload, str]]:
    used: dict[Upload, str] = {}
    for assignment, attempts in handed_in.attempts.items():
        for version, counts in (
            (v, attempt is attempts[0]) for attempt in attempts for v in attempt
        ):
            if version.problem:
                yield version.upload, f"Not marked: {version.problem}"
            elif assignment not in assigned:
                yield version.upload, f"Not marked: --only leaves out {assignment.name}."
            elif counts:
                refused = own_files(version.upload, handed_in.others)[1]
                for name, upload in files_beside(version.upload, handed_in.others).items():
                    used[upload] = refused.get(name, "Put beside the notebook.")
                yield version.upload, f"Marked, as {assignment.name}."
            else:
                yield version.upload, f"Not counted: another version of {assignment.name} was."
    yield from ((stray.upload, f"Not marked: {stray.problem}") for stray in handed_in.strays)
    for upload in handed_in.others:
        yield upload, used.get(upload, "Not marked: it is not a notebook.")
    yield from (
        (upload, "Not marked: it came with the course.") for upload in handed_in.courses_own
    )


def files_csv(rows: list[FileRow]) -> bytes:
    return csv_bytes(["student", "file", "outcome"], rows)
