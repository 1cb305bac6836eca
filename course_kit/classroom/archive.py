"""DIR/handed-in/ keeps the work that was graded, so that late work can be added to it alone."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from course_lib.storage import later_format, write_whole

from ..files import CourseError, checksum
from ..marking.marks import Gradebook, sheet_from
from ..notebook.reading import Unreadable
from .labels import Label
from .roster import Person
from .students import Student
from .uploads import Upload

FORMAT = 1
INDEX = "handed-in/index.json"
_ABOUT = ("parts", "size", "changed", "origin", "order", "arrival")

File = dict[str, Any]  # those fields of an Upload, its sender's key, its pile and its checksum


@dataclass
class Archive:
    out: Path
    senders: dict[str, Student] = field(default_factory=dict)  # with no files
    files: list[File] = field(default_factory=list)
    roster: list[Person] = field(default_factory=list)
    most: dict[str, float] = field(default_factory=dict)  # each question's max_points
    marks_alone: Gradebook = field(default_factory=dict)  # from a release that kept no work

    @classmethod
    def read(cls, out: Path) -> "Archive":
        if not (out / INDEX).is_file():
            return cls(out)
        try:
            kept = json.loads((out / INDEX).read_bytes())
            if kept["format"] > FORMAT:
                raise CourseError(str(later_format(out / INDEX, kept["format"], FORMAT)))
            senders = {
                key: Student(
                    _person(s["person"]), [], s["label"] and Label(**s["label"]), s["is_late"]
                )
                for key, s in kept["senders"].items()
            }
            alone = {
                name: list(map(sheet_from, each)) for name, each in kept["marks_alone"].items()
            }
            return cls(
                out, senders, kept["files"], list(map(_person, kept["roster"])), kept["most"], alone
            )
        except (ValueError, KeyError, TypeError):
            raise CourseError(
                f"{out / INDEX} is damaged. Move it away, and grade all the work again."
            ) from None

    def joined_with(self, senders: dict[str, Student], pile: Path) -> list[Student]:
        """These senders and the earlier ones. What is in a pile now replaces what it held before."""
        where, arrival = str(pile.resolve()), 1 + max((f["arrival"] for f in self.files), default=0)
        earlier = {_identity(file): file for file in self.files}
        joined, now = {}, list[File]()
        for key, student in senders.items():
            files = [self._kept(upload, key, where) for upload in student.files]
            for file in files:
                file["arrival"] = earlier.get(_identity(file), {"arrival": arrival})["arrival"]
            uploads = [
                replace(u, arrival=f["arrival"]) for u, f in zip(student.files, files, strict=True)
            ]
            joined[key] = replace(student, files=uploads)
            now += files
        present, paths = set(map(_identity, now)), {file["origin"] for file in now}
        its_own = [file for file in self.files if file["pile"] == where]
        # A download of late work may be saved over the first one, and is then not the same pile.
        is_same = 2 * sum(_identity(file) in present for file in its_own) >= len(its_own)
        for file in self.files:
            is_replaced = file["pile"] == where and (is_same or tuple(file["origin"]) in paths)
            if not is_replaced and _identity(file) not in present:
                before = replace(self.senders[file["sender"]], files=[self._upload(file)])
                joined.setdefault(file["sender"], Student(before.person)).add(before)
                now.append(file)
        self.senders, self.files = {key: replace(s, files=[]) for key, s in joined.items()}, now
        return list(joined.values())

    def keep(self, uploads: Iterable[Upload]) -> None:
        """Copies their content. The index is written with the tables, so that the two agree."""
        sums = {(tuple(f["origin"]), f["arrival"]): f["checksum"] for f in self.files}
        for upload in uploads:
            name = sums.get((upload.origin, upload.arrival))
            if name and not self._path(name).exists():
                write_whole(self._path(name), gzip.compress(upload.read(), 1))

    def index(self) -> bytes:
        fields = {name: value for name, value in asdict(self).items() if name != "out"}
        return json.dumps({"format": FORMAT, **fields}).encode("ascii")

    def _kept(self, upload: Upload, sender: str, pile: str) -> File:
        about = {name: getattr(upload, name) for name in _ABOUT} | {"sender": sender, "pile": pile}
        try:
            return about | {"checksum": checksum(upload.read())[:32]}
        except Unreadable as problem:
            return about | {"checksum": "", "problem": [problem.args[0], problem.values]}

    def _upload(self, file: File) -> Upload:
        about: File = {name: file[name] for name in _ABOUT} | {"parts": tuple(file["parts"])}
        about["origin"] = (Path(file["pile"]).name, *file["origin"])
        return Upload(**about, load=partial(self._content, file))

    def _content(self, file: File) -> bytes:
        if "problem" in file:
            raise Unreadable(file["problem"][0], **file["problem"][1])
        if not (path := self._path(file["checksum"])).is_file():
            raise CourseError(f"{path} is gone. Grade {file['pile']} into {self.out} again.")
        return gzip.decompress(path.read_bytes())

    def _path(self, name: str) -> Path:
        return (self.out / INDEX).with_name(f"{name}.gz")


def _identity(file: File) -> tuple[tuple[str, ...], str]:
    return tuple(file["origin"]), file["checksum"]


def _person(fields: dict[str, Any]) -> Person:
    return replace(Person(**fields), aliases=tuple(fields["aliases"]))
