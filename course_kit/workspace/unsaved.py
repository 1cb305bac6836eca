"""Keeps `progress` and `hand_in` from reading a notebook that is not as its learner sees it.

The course's JupyterLab saves before each cell runs. This is for other editors, and for autosave.
"""

import sys
import time
from collections.abc import Mapping
from pathlib import Path

from course_lib.language import tr

from ..checks import CHECKED
from ..files import CourseError
from ..notebook.reading import Cell


def wait_until_saved(path: Path) -> None:
    """Jupyter writes over a notebook in place, and has a copy named .~NAME while it does."""
    deadline = time.monotonic() + 3
    while path.with_name(f".~{path.name}").exists() and time.monotonic() < deadline:
        time.sleep(0.05)


def refuse_unsaved(notebooks: Mapping[Path, list[Cell]]) -> None:
    """Raise if this kernel has checked an answer that is newer than the one in the file."""
    ran = getattr(sys.modules["__main__"], "In", [])  # IPython's history
    latest = {source.partition("\n")[0].strip(): source.strip() for source in ran}
    saved = {cell.source.strip() for cells in notebooks.values() for cell in cells}
    for exercise, when in CHECKED.items():
        source = latest.get(f"# Exercise {exercise}")
        homes = [p for p, cells in notebooks.items() if exercise in (c.grade_id for c in cells)]
        if (
            source
            and source not in saved
            and homes
            and all(p.stat().st_mtime < when for p in homes)
        ):
            raise CourseError(
                tr(
                    "Your answer to {exercise} is not saved yet. Save {file} (Ctrl+S, or Cmd+S on a "
                    "Mac), and run this cell again.",
                    exercise=exercise,
                    file=homes[0].name,
                )
            )
