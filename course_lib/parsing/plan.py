"""A plan: its steps, and which of them wait for which."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from .literal import Value, read_value
from .outline import is_item, read_outline
from .text import ParseError, visible_text

WANTED = (
    'Send the whole plan as one JSON list: ["first step", "second step"], or with dependencies '
    '[{"step_id": 1, "description": "first step", "depends_on": []}].'
)

STEPS_KEYS = ("steps", "plan", "tasks", "subtasks", "步骤", "计划")
ID_KEYS = ("step_id", "id", "step_number", "编号")
DESCRIPTION_KEYS = ("description", "task", "action", "text", "title", "name", "描述", "step")
DEPENDENCY_KEYS = ("depends_on", "dependson", "dependencies", "depends", "deps", "依赖")

# A bracket before a string, an object or a comment. Not `note [1]`, and not `row["price"]`.
LITERAL_START = re.compile(
    r"""
    (?: (?<![A-Za-z0-9_\])]) | (?<=```json) | (?<=```python) )
    (?: [\[【] (?=\s*+["'“”‘「{\[\#/]) | \{ (?=\s*+["'“]) )
    """,
    re.VERBOSE,
)
BEFORE_OWN_LINE = re.compile(r"[ \t]*+(?:`++\w*+ ?|\w++ ?[=:：] ?)?")
STEP_NUMBER = re.compile(r"(?:step|步骤|#)[ _-]?(\d++)", re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    description: str
    depends_on: list[int] = field(default_factory=list)  # positions in the plan, from 1


def parse_plan(text: str) -> list[Step]:
    """Read a JSON or Python list, or a numbered or bulleted one. Only objects have dependencies."""
    items = _find_items(visible_text(text))
    if not items:
        raise ParseError(f"The reply has no list of steps. {WANTED}")
    records: list[dict[str, Value]] = [
        item if isinstance(item, dict) else {"description": item} for item in items
    ]
    positions: dict[str, int] = {}
    for position, record in enumerate(records, 1):
        step_id = _step_id(record) or str(position)
        if positions.setdefault(step_id, position) != position:
            raise ParseError(f"Two steps have the id {step_id[:40]!r}. Give each its own id.")
    steps = [
        Step(_description(record, position), _dependencies(record, step_id, positions))
        for record, (step_id, position) in zip(records, positions.items(), strict=True)
    ]
    _refuse_cycle(steps, list(positions))
    return steps


def _find_items(text: str) -> list[Value]:
    """The longest literal, best of all on a line of its own; failing that, a list in prose."""
    outline: list[Value] = [*read_outline(text)]
    lone_item = len(outline) == 1
    candidates: list[tuple[bool, int, Value | ParseError]] = []
    position = 0
    while start := LITERAL_START.search(text, position):
        _, newline, before = text[position : start.start()].rpartition("\n")
        first_in_line = bool(newline) or position == 0
        value, position = _read_literal(text, start.start())
        own_line = first_in_line and bool(BEFORE_OWN_LINE.fullmatch(before))
        introduced = first_in_line and (own_line or before.rstrip().endswith((":", "：")))
        # In `2. Sort ["b", "a"]` the literal is a step's data, not the plan.
        if not outline or (not is_item(before) and (introduced or (first_in_line and lone_item))):
            candidates.append((own_line, position - start.start(), value))
    *_, best = max(candidates, key=lambda candidate: candidate[:2], default=(False, 0, None))
    if isinstance(best, ParseError):
        raise ParseError(f"{best} {WANTED}")
    while isinstance(best, dict):  # {"plan": {"steps": [...]}}
        best = _first(best, STEPS_KEYS)
    return best if isinstance(best, list) else outline


def _read_literal(text: str, start: int) -> "tuple[Value | ParseError, int]":
    try:
        return read_value(text, start)
    except ParseError as error:
        # Skip to the next fence: a list inside a broken one must not pass for the plan.
        fence = text.find("\n```", start)
        return error, fence if fence >= 0 else len(text)


def _first(record: dict[str, Value], keys: tuple[str, ...]) -> Value:
    return next((record[key] for key in keys if key in record), None)


def _step_id(record: dict[str, Value]) -> str | None:
    step_id = _first(record, ID_KEYS)
    if step_id is None and str(record.get("step")).isdecimal():
        step_id = record["step"]
    return step_id.strip() if isinstance(step_id, str) else None


def _description(record: dict[str, Value], position: int) -> str:
    description = _first(record, DESCRIPTION_KEYS)
    if not isinstance(description, str) or not description.strip() or description.isdecimal():
        raise ParseError(f"Step {position} has no description in words. {WANTED}")
    return description.strip()


def _dependencies(record: dict[str, Value], step_id: str, positions: dict[str, int]) -> list[int]:
    names = _first(record, DEPENDENCY_KEYS) or []
    if not isinstance(names, list):
        names = [*re.split("[,，、]", names)] if isinstance(names, str) else [names]
    found: list[int] = []
    for name in (str(name).strip() for name in names):
        number = STEP_NUMBER.fullmatch(name)
        if position := positions.get(name) or (number and positions.get(number[1])):
            found.append(position)
        elif name.lower() not in ("", "none", "无"):
            raise ParseError(
                f"Step {step_id[:40]!r} depends on the unknown id {name[:40]!r}. "
                "In depends_on, list only the step_id of other steps in the plan."
            )
    return list(dict.fromkeys(found))


def _refuse_cycle(steps: list[Step], ids: list[str]) -> None:
    graph = {position: step.depends_on for position, step in enumerate(steps, 1)}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = [ids[position - 1][:40] for position in reversed(error.args[1])]
        shown = cycle if len(cycle) <= 8 else [*cycle[:6], "...", cycle[-1]]
        raise ParseError(
            f"The steps wait for each other in a cycle: {' -> '.join(shown)}. "
            "Remove a dependency, so that one of them can start."
        ) from None
