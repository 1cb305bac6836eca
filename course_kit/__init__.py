"""What runs the course: the exercises' checks, the workspace and the command line."""

from pathlib import Path
from typing import Any

from .checks import check

__all__ = ["check", "progress"]


def progress(path: str | Path | None = None) -> Any:
    """Every exercise in your saved notebooks, passed or open, with links."""
    from .grading.overview import progress_picture  # `check` alone should import quickly

    return progress_picture(Path(path) if path else None)
