"""Reads a notebook's cells, whichever editor saved it. Outputs are never read."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from course_lib.language import tr, translatable

from .names import Names, names_in

MB = 1024 * 1024
MAX_NOTEBOOK_BYTES = 100 * MB  # outputs and all
MAX_CELLS = 1000


class Unreadable(Exception):
    """A file that cannot be marked. Its sentence has a {file}, which whoever catches it knows."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        super().__init__(sentence)
        self.values = values

    def about(self, file: object) -> str:
        return tr(self.args[0], file=file, **self.values)

    def __str__(self) -> str:
        return self.about("It")


@dataclass(frozen=True, eq=False)
class Cell:
    number: int  # from 1, as a person counts
    is_code: bool
    source: str
    cell_id: str
    nbgrader: dict[str, Any]
    pictures: dict[str, str] = field(default_factory=dict)  # as data: addresses, by their names

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id") or "")

    @cached_property
    def names(self) -> Names:
        return names_in(self.source if self.is_code else "")


def refuse_if_too_large(size: int) -> None:
    if size > MAX_NOTEBOOK_BYTES:
        raise Unreadable(
            translatable("{file} is too large: {size:,.1f} MB, and the limit is {most} MB."),
            size=size / MB,
            most=MAX_NOTEBOOK_BYTES // MB,
        )


def read_file(path: Path) -> list[Cell]:
    try:
        refuse_if_too_large(path.stat().st_size)
        return read_cells(path.read_bytes())
    except OSError as error:
        sentence = translatable("{file} cannot be read: {cause}.")
        raise Unreadable(sentence, cause=error.strerror) from None


def read_cells(content: bytes) -> list[Cell]:
    if not content.strip(b" \t\r\n\xef\xbb\xbf"):
        raise Unreadable(translatable("{file} is empty."))
    try:
        notebook = json.loads(content, strict=False)  # from bytes, it takes a BOM and UTF-16 too
    except UnicodeDecodeError:
        raise Unreadable(translatable("{file} is corrupt, or was not saved as UTF-8.")) from None
    except json.JSONDecodeError as error:
        raise Unreadable(
            translatable("{file} is corrupt: it is not valid JSON at line {line}."),
            line=error.lineno,
        ) from None
    except (ValueError, RecursionError):
        raise Unreadable(translatable("{file} is corrupt: it is not valid JSON.")) from None
    cells = _field(notebook, "cells")
    if not isinstance(cells, list):
        raise Unreadable(
            translatable("{file} is corrupt, or is not a notebook: it has no list of cells.")
        )
    if not cells:
        raise Unreadable(translatable("{file} is empty: it has no cells."))
    if len(cells) > MAX_CELLS:
        raise Unreadable(
            translatable("{file} is too large: it has {n:,} cells, and the limit is {most:,}."),
            n=len(cells),
            most=MAX_CELLS,
        )
    return [_cell(number, cell) for number, cell in enumerate(cells, 1)]


def _cell(number: int, cell: Any) -> Cell:
    source, kind = _field(cell, "source") or "", _field(cell, "cell_type")
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str) or not isinstance(kind, str):
        raise Unreadable(
            translatable(
                "{file} is corrupt: cell {number} has no type, or a source that is not text."
            ),
            number=number,
        )
    nbgrader = _field(cell, "metadata", "nbgrader")
    return Cell(
        number,
        is_code=kind == "code",
        source=source.removeprefix("\ufeff").replace("\r\n", "\n"),
        cell_id=str(_field(cell, "id") or ""),
        nbgrader=nbgrader if isinstance(nbgrader, dict) else {},
        pictures=_pictures(_field(cell, "attachments")),
    )


def _pictures(attachments: Any) -> dict[str, str]:
    found = {}
    for name, kinds in attachments.items() if isinstance(attachments, dict) else ():
        for kind in ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"):
            if isinstance(data := _field(kinds, kind), str | list):
                found[name] = f"data:{kind};base64," + "".join(map(str, data)).replace("\n", "")
    return found


def _field(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
