"""Where the course's files are, and how to write one safely."""

import os
from pathlib import Path


class CourseError(Exception):
    """Something that the user can fix. The command line prints it with no traceback."""

    def _render_traceback_(self) -> list[str]:  # and so does a notebook
        return str(self).split("\n")


def course_root() -> Path:
    """The folder that holds notebooks/: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / "course" if (package / "course" / "notebooks").is_dir() else package.parent


def write_whole(path: Path, content: bytes) -> None:
    """Write the file so that an interruption leaves the old one or the new, and never half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
