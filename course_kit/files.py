"""Where the course's files are, and how a command writes its own without losing the user's."""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from course_lib.language import tr
from course_lib.storage import write_whole

MANIFEST = ".written.json"  # in a folder of outputs: the checksum of each file as it was written
_FORMAT = 1
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class CourseError(Exception):
    """Something that the user can fix. The command line prints it with no traceback."""

    def _render_traceback_(self) -> list[str]:  # and so does a notebook
        return str(self).split("\n")


def course_root() -> Path:
    """The folder that holds notebooks/: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / "course" if (package / "course" / "notebooks").is_dir() else package.parent


def cache_folder() -> Path:
    import platformdirs  # a browser imports this module before it can fetch the package

    folder = os.environ.get("XDG_CACHE_HOME") or platformdirs.user_cache_dir()
    return Path(folder) / "agent-course"


def file_name(text: str, longest: int = 60) -> str:
    """One that every system allows."""
    name = re.sub(r'[<>:"/\\|?*\0-\x1f]', "_", text)[:longest].strip(" .") or "student"
    return f"_{name}" if _RESERVED_ON_WINDOWS.fullmatch(name) else name


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class OutputFolder:
    """A folder that a command writes to. It knows which files are still as the command left them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.manifest: dict[str, Any] = dict(json.loads((path / MANIFEST).read_bytes()))
            self.written: dict[str, str] = dict(self.manifest["files"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            self.manifest, self.written = {}, {}  # every file that differs then counts as edited

    def is_edited(self, name: str, content: bytes | None = None) -> bool:
        """Whether something of the user's would be lost if the file were given this content."""
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            return path.is_symlink() or path.exists()
        present = path.read_bytes()
        return present != content and checksum(present) != self.written.get(name)

    def write(self, files: Iterable[tuple[str, bytes]]) -> list[Path]:
        """All or none. An edited file in the way is first renamed NAME.edited. Returns those names."""
        kept: list[Path] = []
        with ExitStack() as undo:
            for name, content in files:
                path = self.path / name
                try:
                    if self.is_edited(name, content):
                        kept.append(path.rename(_free_name(path)))
                        undo.callback(kept[-1].replace, path)
                    before = path.read_bytes() if path.exists() else None
                    if before != content:
                        write_whole(path, content)
                        undo.callback(
                            path.unlink if before is None else partial(write_whole, path, before)
                        )
                except PermissionError:  # on Windows, it is open in Excel
                    raise CourseError(
                        tr(
                            "{file} cannot be written. If it is open in another program, close it, "
                            "and run this again. Nothing was changed.",
                            file=path,
                        )
                    ) from None
                self.written[name] = checksum(content)
            undo.pop_all()
        manifest = self.manifest | {"format": _FORMAT, "files": self.written}
        write_whole(self.path / MANIFEST, json.dumps(manifest, indent=1).encode("ascii"))
        return kept

    def remove(self, names: Iterable[str]) -> None:
        """Those of them that the command wrote, and that nobody has edited."""
        for name in names:
            is_inside = (self.path / name).resolve().is_relative_to(self.path.resolve())
            if is_inside and not self.is_edited(name):
                (self.path / name).unlink(missing_ok=True)


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited{n if n > 1 else ''}") for n in itertools.count(1))
    return next(name for name in names if not name.exists())
