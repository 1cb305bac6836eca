"""What runs the course: the exercises' checks, the workspace and the command line."""

from pathlib import Path
from typing import Any

from course_lib.language import add_catalogs, speaking

from .checks import check

__all__ = ["check", "hand_in", "progress"]

add_catalogs(Path(__file__).parent / "locale")


def progress(path: str | Path | None = None) -> Any:
    """Every exercise in your saved notebooks, passed or open, with links."""
    from .workspace.overview import progress_picture  # `check` alone should import quickly
    from .workspace.update import language_for

    place = Path(path) if path else None
    with speaking(language_for(place, Path())):
        return progress_picture(place)


def hand_in(only: str = "", name: str = "") -> None:
    """Make one zip of the answers in your saved notebooks, and show the marks that it will get."""
    from .checks.limits import is_being_graded
    from .workspace.hand_in import hand_in as pack
    from .workspace.overview import JOBS, SECONDS
    from .workspace.update import language_for

    if not is_being_graded():  # the call may well be left in a notebook that is handed in
        with speaking(language_for(Path())):
            print(pack(None, str(only), name, SECONDS, JOBS, "only="))
