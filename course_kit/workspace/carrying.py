"""Carries what a learner wrote in a notebook into the course's current text of it.

A cell is the learner's if the course never handed it out. So each notebook is given with a list of
its cells' marks, and carrying.toml has those of the releases that kept none.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from course_lib.language import tr
from course_lib.storage import table_beside

from ..files import checksum
from ..notebook.reading import Cell, Unreadable, read_cells
from ..notebook.translation import as_json


def mark(source: str) -> str:
    return checksum(source.strip().encode("utf-8", "replace"))[:10]


def marks_of(content: bytes) -> str:
    """Those of a notebook's cells, or "" for any other file."""
    try:
        return " ".join(mark(cell.source) for cell in read_cells(content))
    except Unreadable:
        return ""


def released_marks(name: str) -> list[str]:
    """What the releases that kept no list may have handed out in this file."""
    lists = dict(table_beside(__file__))
    if not name.startswith("solutions/"):
        del lists["model_answers"]
    return " ".join(lists.values()).split()


def stamp_of(content: bytes) -> list[str]:
    """The site's notebooks hold their own list. A workspace has the lists in its manifest."""
    try:
        return list(json.loads(content, strict=False)["metadata"]["course"]["cells"].split())
    except (ValueError, KeyError, TypeError, AttributeError):
        return []


def own_cells(content: bytes, given: Collection[str]) -> list[Cell]:
    """It raises Unreadable for what is no notebook."""
    known = {*given, *stamp_of(content)}
    return [c for c in read_cells(content) if c.source.strip() and mark(c.source) not in known]


def carried(
    current: bytes, copies: Sequence[bytes], given: Collection[str], best: Mapping[str, int]
) -> bytes:
    """The current notebook, with the learner's cells from each copy.

    An answer takes its blank's place. Of several, that is the first, or the one in copy `best[id]`.
    """
    notebook, course = json.loads(current), read_cells(current)
    has_exercises = any(cell.nbgrader.get("solution") for cell in course)
    answers: dict[int, dict[int, dict[str, Any]]] = {}  # by place, and then by copy
    added: dict[int, list[dict[str, Any]]] = {}  # by the place that they follow
    seen: set[tuple[int, str]] = set()
    for number, copy in enumerate(copies):
        own = {cell.number for cell in own_cells(copy, given)}
        saved, place = json.loads(copy, strict=False)["cells"], -1
        for cell in read_cells(copy):
            twin = _twin(cell, course)
            place = twin.number - 1 if twin else place
            if cell.number not in own or (place, cell.source) in seen:
                continue
            seen.add((place, cell.source))
            if twin and twin.nbgrader.get("solution") and number not in answers.get(place, {}):
                answers.setdefault(place, {})[number] = _bare(cell, saved[cell.number - 1])
            elif has_exercises or not twin:  # an edit to a lesson's own cell would repeat that cell
                added.setdefault(place, []).append(_bare(cell, saved[cell.number - 1]))
    cells = added.get(-1, [])
    for place, shown in enumerate(notebook["cells"]):
        if tries := answers.get(place):
            chosen = tries.pop(best.get(course[place].grade_id, -1), None) or tries.pop(min(tries))
            shown = chosen | {"id": shown["id"], "metadata": shown["metadata"]}
        cells += [shown, *map(_set_aside, (tries or {}).values()), *added.get(place, [])]
    cells = [{"id": f"own-{n}-{mark(str(cell))}"} | cell for n, cell in enumerate(cells)]
    return as_json(notebook | {"cells": cells}).encode("utf-8", "replace")


def _twin(cell: Cell, course: list[Cell]) -> Cell | None:
    """The course's cell that this one began as. Some editors keep only an answer's first line."""
    heading = cell.source.partition("\n")[0].strip()
    return next(
        (
            each
            for each in course
            if (each.grade_id and each.grade_id == cell.grade_id)
            or (each.cell_id and each.cell_id == cell.cell_id)
            or (heading == f"# Exercise {each.grade_id}" and cell.is_code)
        ),
        None,
    )


def _bare(cell: Cell, saved: dict[str, Any]) -> dict[str, Any]:
    bare = {"cell_type": saved["cell_type"], "metadata": {}, "source": cell.source}
    if cell.is_code:
        return bare | {"outputs": [], "execution_count": None}
    return bare | ({"attachments": saved["attachments"]} if saved.get("attachments") else {})


def _set_aside(cell: dict[str, Any]) -> dict[str, Any]:
    """A second answer stays in view, but must not run, or it would replace the first."""
    if cell["cell_type"] != "code":
        return cell
    text = f"{tr('Your other answer to this exercise:')}\n\n```python\n{cell['source']}\n```"
    return {"cell_type": "markdown", "metadata": {}, "source": text}
