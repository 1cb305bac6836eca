"""Files of records, one JSON object to a line, that survive an interrupted write."""

import json
import os
import tempfile
import warnings
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ..host import replaceable
from ..language import tr
from ..secrets import redact_all
from ..storage import later_format, user_path


class DamagedLine(UserWarning):
    """One line of a stored file could not be read. The rest was."""


def read_records(path: Path, version: int, fields: dict[str, type]) -> list[dict[str, Any]]:
    """Every sound record, which is one with these fields. Each damaged line gets a warning."""
    path = user_path(path)
    records = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            record = json.loads(line.decode("utf-8-sig"))
            newer = record["format"] > version
            sound = all(isinstance(record.get(name), kind) for name, kind in fields.items())
        except (ValueError, TypeError, KeyError, RecursionError):
            newer = sound = False
        if newer:
            raise later_format(path, record["format"], version)
        if sound:
            records.append(record)
        elif line.strip():
            message = tr(
                "{file}, line {number}, is damaged and was skipped.", file=path.name, number=number
            )
            warnings.warn(message, DamagedLine, stacklevel=3)
    return records


def append_record(path: Path, version: int, record: dict[str, Any]) -> None:
    """Add one record. Several threads and processes may do so at once."""
    path = user_path(path)
    text = json.dumps({"format": version, **redact_all(record)}, ensure_ascii=False)
    line = text.encode("utf-8", "backslashreplace") + b"\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(), path.open("a+b", buffering=0) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a write was cut off: keep its remains off our line
                line = b"\n" + line
        file.write(line)
        os.fsync(file.fileno())


@replaceable
def file_lock() -> AbstractContextManager[object]:
    """One for each user, and out of sight: one beside each file would litter their folders."""
    from filelock import FileLock

    name = f"agent-course-{zlib.crc32(bytes(Path.home())):x}.lock"
    return FileLock(Path(tempfile.gettempdir(), name))
