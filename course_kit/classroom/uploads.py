"""Lists what was handed in, from a folder or a zip. Nothing is unpacked, and nothing is changed."""

import io
import json
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from course_lib.language import translatable
from course_lib.storage import decodings

from ..files import CourseError
from ..marking.marks import printable
from ..notebook.reading import MB, Unreadable, refuse_if_too_large

MAX_ZIP_BYTES = 500 * MB  # packed or unpacked
MAX_ZIP_ENTRIES = 50_000
_CLUTTER = ("__MACOSX", "__pycache__", "venv", "node_modules", "Thumbs.db", "desktop.ini")
_NAME_ENCODINGS = ("gb18030", "cp437", "cp852", "cp866", "cp1250", "cp1251")
_ASCII = bytes(range(128))
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Upload:
    parts: tuple[str, ...]  # its path among the submissions
    load: Callable[[], bytes] | None = None  # None for a folder
    size: int = 0
    changed: float = 0
    origin: tuple[str, ...] = ()  # its whole path, which stays when `parts` is shortened
    order: int = 0  # where the platform numbers its files, a later one is higher
    sender: str = ""  # the name that `hand-in` was given
    arrival: int = 0  # of the runs into one folder of results, the first that had this file

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_folder(self) -> bool:
        return self.load is None

    @property
    def is_notebook(self) -> bool:
        """A zip counts too: one is still in the list only if it could not be opened."""
        endings = (".ipynb", ".ipynb.txt", ".ipynb.json", ".zip")  # a browser may add an ending
        return not self.is_folder and self.name.lower().endswith(endings)

    def read(self) -> bytes:
        assert self.load
        refuse_if_too_large(self.size)
        try:
            return self.load()
        except _DAMAGE as error:
            cause = getattr(error, "strerror", "") or str(error)
            raise Unreadable(translatable("{file} cannot be read: {cause}."), cause=cause) from None


@contextmanager
def opened(submissions: Path) -> Iterator[list[Upload]]:
    """The files and folders, with each student's own zip looked into."""
    if submissions.is_dir():
        yield _listed(list(_in_folder(submissions, ())))
        return
    if not submissions.exists():
        raise CourseError(f"There is no {submissions}. Name a folder or a zip of submissions.")
    if submissions.suffix.lower() == ".ipynb":
        status = submissions.stat()
        yield _listed([Upload((_tidy(submissions.name),), submissions.read_bytes, status.st_size)])
        return
    try:
        if submissions.stat().st_size > MAX_ZIP_BYTES:
            raise Unreadable(
                translatable("{file} is too large: the limit for a zip is {most} MB."),
                most=MAX_ZIP_BYTES // MB,
            )
        with _open_zip(submissions) as archive:
            yield _listed(_in_zip(archive, partial(_read_entry, archive), must_tell=True))
    except Unreadable as problem:
        raise CourseError(f"{problem.about(submissions)} Nothing was graded.") from None


def _in_folder(folder: Path, above: tuple[str, ...]) -> Iterator[Upload]:
    for path in sorted(folder.iterdir()):
        if _is_clutter(path.name):
            continue
        parts, details = (*above, _tidy(path.name)), path.lstat()
        if stat.S_ISDIR(details.st_mode):
            yield Upload(parts)
            with suppress(PermissionError):  # the student then has a row for a missing notebook
                yield from _in_folder(path, parts)
        elif stat.S_ISREG(details.st_mode):
            yield Upload(parts, path.read_bytes, details.st_size, details.st_mtime)
        else:  # a link could point at the solutions
            link = translatable("{file} is a link or a device, and those are not followed.")
            refusal = partial(_refuse, Unreadable(link))
            yield Upload((*parts, f"{parts[-1]}.ipynb") if path.is_dir() else parts, refusal)


def _open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE:
        raise Unreadable(
            translatable("{file} is not a folder or a zip, or is a corrupt zip.")
        ) from None


def _in_zip(
    archive: zipfile.ZipFile, read: Callable[[zipfile.ZipInfo], bytes], must_tell: bool
) -> list[Upload]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise Unreadable(
            translatable("{file} is too large: the limit for a zip is {most:,} files."),
            most=MAX_ZIP_ENTRIES,
        )
    if sum(entry.file_size for entry in entries) > MAX_ZIP_BYTES:
        raise Unreadable(
            translatable("{file} is too large: it unpacks to over {most} MB."),
            most=MAX_ZIP_BYTES // MB,
        )
    uploads, sender = [], ""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        sender = _tidy(json.loads(archive.comment)["sender"]).strip()[:200]
    for entry, name in zip(entries, _entry_names(entries, must_tell), strict=True):
        path = PureWindowsPath(name)  # it knows both kinds of slash, and drives
        if path.anchor or ".." in path.parts:
            raise Unreadable(
                translatable("{file} has a path that leaves its folder: {path}."),
                path=printable(entry.filename),
            )
        if path.parts and not any(map(_is_clutter, path.parts)):
            load = None if entry.filename.endswith(("/", "\\")) else partial(read, entry)
            uploads.append(
                Upload(
                    tuple(map(_tidy, path.parts)),
                    load,
                    entry.file_size,
                    _date(entry),
                    sender=sender,
                )
            )
    return uploads


def _listed(uploads: list[Upload]) -> list[Upload]:
    twice = _with_zips_opened(_with_zips_opened(uploads))  # a class's zip, and a student's in that
    return [replace(upload, origin=upload.parts) for upload in twice]


def _with_zips_opened(uploads: list[Upload]) -> list[Upload]:
    found = []
    for upload in uploads:
        if upload.is_folder or not upload.name.lower().endswith(".zip"):
            found.append(upload)
            continue
        try:
            with _open_zip(io.BytesIO(upload.read())) as archive:
                # A student's own names for their files must not cost them their marks.
                inside = _in_zip(archive, partial(_read_inside, upload), must_tell=False)
            if len(found) + len(inside) > MAX_ZIP_ENTRIES:
                raise Unreadable(
                    translatable("{file} is too large: the limit in all is {most:,} files."),
                    most=MAX_ZIP_ENTRIES,
                )
        except Unreadable as problem:
            found.append(replace(upload, load=partial(_refuse, copy(problem)), size=0))
        else:
            folder = (*upload.parts[:-1], upload.name[: -len(".zip")])
            found += [Upload(folder), *(replace(e, parts=folder + e.parts) for e in inside)]
    return found


def _read_inside(upload: Upload, entry: zipfile.ZipInfo) -> bytes:
    with _open_zip(io.BytesIO(upload.read())) as archive:  # again, so that none stays in memory
        return _read_entry(archive, entry)


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # a bare read() unpacks it all, whatever it claimed


def _entry_names(entries: list[zipfile.ZipInfo], must_tell: bool) -> list[str]:
    """macOS and Windows write names in their own encodings, and do not say which."""
    unsaid = {e: e.orig_filename.encode("cp437") for e in entries if not e.flag_bits & 0x800}
    odd = [part for name in unsaid.values() for part in name.split(b"/") if not part.isascii()]
    readings = decodings(b"\n".join(part.replace(b"\n", b" ") for part in odd), _NAME_ENCODINGS)
    told = dict(zip(odd, readings[0].split("\n"), strict=False)) if len(readings) == 1 else {}
    if odd and must_tell and not told:
        sentence = translatable(
            "{file} has names in an encoding that cannot be told, such as {name}. Unpack it on "
            "the computer that made it, and give the folder."
        )
        raise Unreadable(sentence, name=quote(odd[0]))

    def name(raw: bytes) -> str:
        return "/".join(told.get(part) or quote(part, _ASCII) for part in raw.split(b"/"))

    return [name(unsaid[e]) if e in unsaid else e.filename for e in entries]


def _date(entry: zipfile.ZipInfo) -> float:
    with suppress(ValueError, OSError, OverflowError):
        return datetime(*entry.date_time).timestamp()
    return 0


def _tidy(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name)).replace("\n", " ")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER or name.endswith("-checkpoint.ipynb")


def _refuse(problem: Unreadable) -> bytes:
    raise copy(problem)
