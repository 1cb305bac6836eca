"""Runs lessons from top to bottom on the mock, and saves or checks what they show."""

import difflib
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from course_lib.storage import write_whole

from ..files import CourseError
from ..notebook.files import drop_widgets, read_notebook
from ..notebook.translation import as_json, outputs_path
from ..workspace.update import update_workspace


def refresh_outputs(path: Path, record: bool = False, language: str = "en") -> None:
    """With `record`, replies that a recording lacks come from the configured model."""
    _, fresh = _before_and_after(path, record, language)
    if language == "en":
        write_whole(path, (nbformat.writes(fresh) + "\n").encode("utf-8"))
        return
    english = {cell.id: _shown(cell) for cell in read_notebook(path).cells}
    own = {cell.id for cell in fresh.cells if _shown(cell) != english.get(cell.id, [])}
    cells = json.loads(nbformat.writes(fresh))["cells"]
    outputs = {cell["id"]: cell["outputs"] for cell in cells if cell["id"] in own}
    write_whole(outputs_path(path.parents[1], language, path.name), as_json(outputs).encode())


def check_outputs(path: Path, language: str = "en") -> None:
    """Fail if a fresh run shows anything other than what is saved."""
    before, after = _before_and_after(path, False, language)
    cells = zip(before.cells, after.cells, strict=True)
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


def _before_and_after(path: Path, record: bool, language: str) -> tuple[Any, Any]:
    """The lesson as it is saved, and after a run. A translation runs in a workspace of its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if language != "en":
            update_workspace(Path(folder), False, path.parents[1], path.stem, language)
            path = Path(folder, "notebooks", path.name)
        return read_notebook(path), _executed(path, record, language)


def _executed(path: Path, record: bool, language: str) -> Any:
    notebook = read_notebook(path)
    environment = {**os.environ, "COURSE_FORCE_MOCK": "1", "COURSE_RECORD": str(int(record))}
    environment["COURSE_LANG"] = language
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
