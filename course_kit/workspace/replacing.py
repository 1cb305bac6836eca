"""Puts the course's current text under a file's name, and loses nothing that was there."""

import itertools
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

from course_lib.language import tr
from course_lib.storage import write_whole

from ..files import CourseError
from ..notebook.reading import Unreadable
from .carrying import carried, marks_of, own_cells, released_marks

EARLIER = "earlier-work"


class Replacer:
    """One update of a workspace. All that it keeps goes in one new, dated folder."""

    def __init__(self, folder: Path) -> None:
        days = (f"{EARLIER}/{date.today()}{f'-{n}' * (n > 1)}" for n in itertools.count(1))
        self.folder = folder
        self.place = next(day for day in days if not (folder / day).exists())
        self.kept: list[str] = []
        self.damaged: list[str] = []

    def keep(self, name: str, content: bytes) -> None:
        write_whole(self.folder / self.place / name, content)
        self.kept.append(name)

    def replace(
        self,
        name: str,
        current: bytes,
        copies: Mapping[str, bytes],
        given: Collection[str] = (),
        best: Mapping[str, str] | None = None,
    ) -> None:
        """`copies` are the learner's versions by name, and `best` names one for an exercise's id."""
        marks = marks_of(current).split()  # none, for a file such as agent.py
        given, worked = {*given, *marks, *released_marks(name)}, {}
        for each, content in copies.items():
            try:
                if not own_cells(content, given):
                    continue  # it was only opened, or run
                worked[each] = content
            except Unreadable:
                if marks:
                    self.damaged.append(each)
            if content != current:
                self.keep(each, content)
        if worked and marks:
            order = {each: n for n, each in enumerate(worked)}
            numbers = {id: order[each] for id, each in (best or {}).items() if each in order}
            current = carried(current, list(worked.values()), given, numbers)
        try:
            write_whole(self.folder / name, current)
        except PermissionError:  # on Windows, it is open in Excel
            raise CourseError(
                tr(
                    "{file} cannot be written. Close it in any other program, and try again.",
                    file=name,
                )
            ) from None

    def report(self) -> str:
        lines = []
        if whole := [name for name in self.kept if name not in self.damaged]:
            said = tr(
                "Your answers and added cells are in the current notebooks. These files of yours "
                "are also kept whole, in {place}: {files}",
                place=self.place,
                files=", ".join(whole),
            )
            lines.append(said)
        if self.damaged:
            said = tr(
                "These notebooks could not be read, so no answer was taken from them. They are "
                "kept in {place}: {files}",
                place=self.place,
                files=", ".join(self.damaged),
            )
            lines.append(said)
        return "\n".join(lines)
