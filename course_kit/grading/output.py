"""Writes the results, without losing a file that the teacher has edited since the last run."""

import csv
import hashlib
import itertools
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from ..files import CourseError, write_whole
from .reading import Unreadable
from .students import Student

FORMAT = 1
_MANIFEST = ".written.json"  # the checksum of each file as it was written, and the Record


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
                files.append(_checksum(upload.read())[:12])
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
        return Record(**_read_manifest(out)["assignment"])
    with suppress(OSError, ValueError, csv.Error):  # the first release kept no record
        header, *rows = csv.reader((out / "gradebook.csv").read_text("utf-8-sig").splitlines())
        return Record(header[1 : header.index("total")], [row[0] for row in rows if row], [])
    return None


def was_written(out: Path, name: str) -> bool:
    """Whether the file is there, and is ours, edited or not."""
    return name in _read_manifest(out).get("files", {}) and (out / name).is_file()


def write_results(
    out: Path, files: Iterable[tuple[str, bytes]], record: Record, taken_in: list[str]
) -> list[Path]:
    """Returns the names under which edited files were kept. Those `taken_in` need no keeping."""
    before, written, kept = _read_manifest(out).get("files", {}), {}, []
    before |= {name: _checksum((out / name).read_bytes()) for name in taken_in}
    try:
        for name, content in files:
            kept += _write(out / name, content, before.get(name))
            written[name] = _checksum(content)
    finally:
        _write_manifest(out, files=before | written, assignment=asdict(record))
    for page in [
        *out.glob("feedback/*.html"),
        *out.glob("feedback-*.zip"),
    ]:  # that are now nobody's
        checksum = _checksum(page.read_bytes())
        is_ours = before.get(page.relative_to(out).as_posix()) == checksum
        if is_ours and checksum not in written.values():
            page.unlink()
    return kept


def write_file(path: Path, content: bytes) -> Path | None:
    """One file of any folder, with the same care."""
    before = _read_manifest(path.parent).get("files", {})
    kept = _write(path, content, before.get(path.name))
    _write_manifest(path.parent, files=before | {path.name: _checksum(content)})
    return kept[0] if kept else None


def _write(path: Path, content: bytes, as_written: str | None) -> list[Path]:
    is_edited = path.exists() and _checksum(path.read_bytes()) not in (
        as_written,
        _checksum(content),
    )
    kept = [path.rename(_free_name(path))] if is_edited else []
    write_whole(path, content)
    return kept


def _read_manifest(out: Path) -> dict[str, Any]:
    try:
        manifest = dict(json.loads((out / _MANIFEST).read_bytes()))
        return manifest | {"files": dict(manifest["files"])}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # every file that differs then counts as edited


def _write_manifest(out: Path, **changes: Any) -> None:
    manifest = _read_manifest(out) | {"format": FORMAT} | changes
    write_whole(out / _MANIFEST, json.dumps(manifest, indent=1).encode("ascii"))


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited{n if n > 1 else ''}") for n in itertools.count(1))
    return next(name for name in names if not name.exists())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
