"""All of a learner's work as one zip, and bringing it back, in a browser or the installed course."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from course_lib.language import tr, tr_count
from course_lib.storage import write_whole

from ..files import CourseError, file_name
from ..notebook.reading import MB, Unreadable
from ..notebook.translation import as_json
from .carrying import marks_of, own_cells, released_marks, stamp_of
from .replacing import Replacer

MOST_BYTES = 200 * MB
_PARTS = ("exercises", "notebooks")


def packed(folder: Path, names: Iterable[str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(names):
            if _is_work(name) and (folder / name).is_file():
                archive.writestr(name, (folder / name).read_bytes())
    return content.getvalue()


def unpacked(content: bytes, title: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # PowerShell's zips have backslashes.
            named = {each.filename.replace("\\", "/"): each for each in archive.infolist()}
            members = {name: each for name, each in named.items() if _is_work(name)}
            _check_size((each.file_size for each in members.values()), title)
            return _unwrapped({name: archive.read(each) for name, each in members.items()})
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error):
        raise CourseError(
            tr("{file} is not a zip of saved work, or is damaged.", file=title)
        ) from None


def gathered(folder: Path) -> dict[str, bytes]:
    """The work in a folder, since Safari unpacks a zip as it arrives."""
    folder = folder.resolve()
    if folder.name not in _PARTS and not any((folder / part).is_dir() for part in _PARTS):
        raise CourseError(tr("{folder} has no exercises or notebooks folder.", folder=folder))
    named = {path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*")}
    paths = {n: p for n, p in named.items() if _is_work(n) and p.is_file() and not p.is_symlink()}
    _check_size((path.stat().st_size for path in paths.values()), folder.name)
    return _unwrapped({name: path.read_bytes() for name, path in paths.items()})


def _check_size(sizes: Iterable[int], title: str) -> None:
    if sum(sizes) > MOST_BYTES:
        raise CourseError(
            tr("{file} holds more than {most} MB.", file=title, most=MOST_BYTES // MB)
        )


def _unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    """Without the folder around it all, which unpacking a zip adds."""
    tops = {name.partition("/")[0] for name in files}
    if len(tops) == 1 and tops.isdisjoint(_PARTS) and all("/" in name for name in files):
        inner = {name.partition("/")[2]: data for name, data in files.items()}
        files = inner if any(name.partition("/")[0] in _PARTS for name in inner) else files
    return files


def _is_work(name: str) -> bool:
    """Not a hidden file such as .env, and no path that leads out of the folder."""
    parts = name.split("/")
    return all(
        part and part[0] != "." and part not in ("__MACOSX", "__pycache__") for part in parts
    )


def restore(
    folder: Path,
    files: Mapping[str, bytes],
    current: Callable[[str], bytes | None],
    marks: Callable[[str], Collection[str]] = lambda name: (),
) -> str:
    """Add the files to the work that is there.

    For a file's name, `current` gives the course's text, and `marks` those of its other texts' cells.
    """
    replacer = Replacer(folder)
    for sent, content in files.items():
        name = "/".join(file_name(part, 200) for part in sent.split("/"))
        path, course = folder / name, current(name)
        present = path.read_bytes() if path.is_file() else None
        if present == content:
            continue
        if course and marks_of(course):
            known = {*marks(name), *marks_of(course).split(), *released_marks(name)}
            if _is_of_this_text(content, course) and not (present and _has_work(present, known)):
                cells = json.loads(content, strict=False)["cells"]  # as it was, with its outputs
                write_whole(path, as_json(json.loads(course) | {"cells": cells}).encode())
            elif _has_work(content, {*known, *marks_of(present or b"").split()}):
                restored = str(PurePosixPath(name).with_suffix(".restored.ipynb"))
                copies = {restored: content} | ({name: present} if present else {})
                replacer.replace(name, course, copies, known)
        elif path.is_dir() or any(above.is_file() for above in path.parents):
            replacer.keep(name, content)
        else:
            if present not in (None, course):
                replacer.keep(name, present or b"")
            write_whole(path, content)
    count = tr_count(len(files), "{n} file", "{n} files")
    return f"{tr('Your work is back: {files}.', files=count)} {replacer.report()}".strip()


def _has_work(content: bytes, given: set[str]) -> bool:
    with suppress(Unreadable):
        return bool(own_cells(content, given))
    return True


def _is_of_this_text(content: bytes, course: bytes) -> bool:
    """Whether it began as this very text."""
    return stamp_of(content) == marks_of(course).split()
