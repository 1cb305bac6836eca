"""Reads the course's own notebooks, or a teacher's."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..files import CourseError

CHINESE = re.compile("[一-鿿]")


def read_notebook(path: Path) -> Any:
    import nbformat  # it can take two seconds, and `check` and `grade` do without it

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about cell ids, which older editors leave out
            text = path.read_text(encoding="utf-8-sig")
            notebook = nbformat.reads(text, as_version=4)
    except (ValueError, AttributeError, KeyError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook: {str(error)[:200]}") from None
    for number, cell in enumerate(notebook.cells):
        if "id" in cell and f'"{cell.id}"' not in text:
            cell.id = f"cell-{number}"  # nbformat made up a random one, and builds must repeat
    return notebook


def language_of_text(prose: Iterable[str]) -> str:
    """Chinese prose is full of names and code, and English prose may quote a Chinese task."""
    text = " ".join(prose)
    return "zh" if len(CHINESE.findall(text)) > len(re.findall("[A-Za-z]+", text)) / 2 else "en"


def drop_widgets(notebook: dict[str, Any]) -> None:
    """A saved widget points at a kernel that has gone, and would show as an error."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
