"""Runs lessons from top to bottom on the mock, and saves or checks what they show."""

import difflib
import os
import re
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from ..files import CourseError, write_whole
from ..notebooks import drop_widgets, read_notebook


def refresh_outputs(path: Path, record: bool = False) -> None:
    """With `record`, replies that a recording lacks come from the configured model."""
    write_whole(path, (nbformat.writes(_executed(path, record)) + "\n").encode("utf-8"))


def check_outputs(path: Path) -> None:
    """Fail if a fresh run shows anything other than what is saved."""
    cells = zip(read_notebook(path).cells, _executed(path, record=False).cells, strict=True)
    for number, (saved, fresh) in enumerate(cells, 1):
        if changes := list(difflib.unified_diff(_shown(saved), _shown(fresh), n=0))[3:13]:
            raise CourseError(
                f"{path.name}, cell {number}, no longer shows what is saved (- saved, + now). Run "
                f"`agent-course build --execute {path.name[:2]}`, and read the prose again.\n"
                + "\n".join(line[:200] for line in changes)
            )


def _shown(cell: Any) -> list[str]:
    """Its text and HTML. A cell tagged `timed` keeps only its words, in any order."""
    is_timed = "timed" in cell.metadata.get("tags", [])
    kinds = ["text/plain"] if is_timed else ["text/plain", "text/html"]
    outputs = [output.get("data") or {kinds[0]: output.text} for output in cell.get("outputs", [])]
    text = "\n".join(data.get(kind, "") for kind in kinds for data in outputs)
    return sorted(set(re.findall(r"[^\W\d]+", text))) if is_timed else text.splitlines()


def _executed(path: Path, record: bool) -> Any:
    notebook = read_notebook(path)
    environment = {**os.environ, "COURSE_FORCE_MOCK": "1", "COURSE_RECORD": str(int(record))}
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=None,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        client.execute(env=environment)
    except CellExecutionError as error:
        raise CourseError(f"{path.name} failed, and was left as it was.\n{error}") from None
    drop_widgets(notebook)
    notebook.metadata.language_info = {"name": "python"}  # the rest differs between machines
    return notebook
