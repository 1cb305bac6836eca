"""Where the course's files are, and how to write one safely."""

from pathlib import Path

from course_lib._support.files import write_whole

__all__ = ["CourseError", "course_root", "write_whole"]


class CourseError(Exception):
    """Something that the user can fix. The command line prints it with no traceback."""

    def _render_traceback_(self) -> list[str]:  # and so does a notebook
        return str(self).split("\n")


def course_root() -> Path:
    """The folder that holds notebooks/: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / "course" if (package / "course" / "notebooks").is_dir() else package.parent
