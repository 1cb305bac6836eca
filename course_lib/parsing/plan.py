"""A plan: its steps, and which of them wait for which."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..llm.tool_calls import literal_arguments
from .text import ParseError, closing_bracket, drop_fences, visible_text

WANTED = (
    'Send the whole plan as one JSON list: ["first step", "second step"], or with dependencies '
    '[{"step_id": 1, "description": "first step", "depends_on": []}].'
)


_FIELDS = {"step_id", "description", "depends_on"}
# A bracket before a string or an object. Not `note [1]`, and not `row["price"]`.
_LIST = re.compile(r"""(?<![A-Za-z0-9_\])])\[(?=\s*+["'“{\[#])""")
_NUMBERED = re.compile(r"(?i)[#* ]*+(?:step |步骤)?(\d++)(?:[.:)] |[、：]|\.(?!\d))(.*)")
_BOLD = re.compile(r"(?<![\w)])\*\*|\*\*(?![\w(])")  # not the power in 2**3
_BULLET = re.compile(r" *+()[-*•] (.*)")


@dataclass(frozen=True)
class Step:
    description: str
    depends_on: list[int] = field(default_factory=list)  # positions in the plan, from 1


def parse_plan(text: str) -> list[Step]:
    """Read a JSON or Python list, or a numbered or bulleted one. Only objects have dependencies."""
    text = drop_fences(visible_text(text))
    items = _literal(text) or _outline(text, _NUMBERED) or _outline(text, _BULLET)
    if not items:
        raise ParseError(f"The reply has no list of steps. {WANTED}")
    records = [item if isinstance(item, dict) else {"description": item} for item in items]
    positions: dict[str, int] = {}
    for position, record in enumerate(records, 1):
        step_id = str(record.get("step_id", record.get("id", position)))
        if positions.setdefault(step_id, position) != position:
            raise ParseError(f"Two steps have the id {step_id[:40]!r}. Give each its own id.")
    steps = [
        _step(record, name, positions) for record, name in zip(records, positions, strict=True)
    ]
    _refuse_cycle(steps, list(positions))
    return steps


def _literal(text: str) -> list[Any]:
    """The first list in brackets. A missing end is never supplied: half a plan is no plan."""
    if not (start := _LIST.search(text)):
        return []
    above = text[: start.start()].split("\n")
    if _NUMBERED.match(above[-1]) or _BULLET.match(above[-1]):
        return []  # in `2. Sort ["b", "a"]` it is a step's data
    if (end := closing_bracket(text, start.start())) is None:
        raise ParseError(f"The list is cut off before its closing bracket. {WANTED}")
    if _LIST.search(text, end):
        raise ParseError(f"The reply has more than one list. {WANTED}")
    written = text[start.start() : end + 1]
    if '"' not in written and "'" not in written:
        written = re.sub("[“”]", '"', written.replace("”，", "”,"))
    values, _ = literal_arguments(written)
    if not values or re.search(r"""["'] *+\n\s*+["']""", written):  # Python would join those two
        raise ParseError(f"The list is not valid JSON. {WANTED}")
    return list(values[0])


def _outline(text: str, marker: re.Pattern[str]) -> list[str]:
    """The list in the prose. An indented line belongs to the item above it."""
    items: list[str] = []
    numbers, margin = [], 0
    for line in filter(str.strip, _BOLD.sub("", text).split("\n")):
        item, indent = marker.match(line), len(line) - len(line.lstrip())
        if items and indent > margin:
            items[-1] += f"\n{line.strip()}"
        elif item:
            items.append(item[2].strip())
            numbers.append(item[1])
            margin = indent
    if 1 < len(set(numbers)) < len(numbers):  # Markdown lets every item be 1.
        raise ParseError(f"The reply has more than one list. {WANTED}")
    return items


def _step(record: dict[Any, Any], step_id: str, positions: dict[str, int]) -> Step:
    description = record.get("description")
    if not isinstance(description, str) or not description.strip() or description.isdecimal():
        raise ParseError(f"Step {positions[step_id]} has no description in words. {WANTED}")
    if "depends_on" not in record and record.keys() - _FIELDS - {"id"}:  # it may have another name
        raise ParseError(f"Step {positions[step_id]} has no depends_on. {WANTED}")
    needs = record.get("depends_on") or []
    names = list(dict.fromkeys(map(str, needs if isinstance(needs, list) else [needs])))
    if unknown := [name for name in names if name not in positions]:
        raise ParseError(
            f"Step {step_id[:40]!r} depends on the unknown id {unknown[0][:40]!r}. "
            "In depends_on, list only the step_id of other steps in the plan."
        )
    return Step(description.strip(), [positions[name] for name in names])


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
