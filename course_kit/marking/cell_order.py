"""Puts the teacher's cells and the student's into the order in which they will run."""

import builtins
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from ..notebook.names import Names, definitions_only, names_in
from ..notebook.reading import Cell
from .edition import Part, Role
from .matching import Match

_CODE = (Role.GIVEN, Role.ANSWER, Role.TEST)


@dataclass(frozen=True, eq=False)
class Step:
    source: str
    names: Names
    part: Part | None = None  # None for a cell that the student added
    cell: Cell | None = None  # None for a cell of the teacher's

    @property
    def role(self) -> Role | None:
        return self.part.role if self.part else None


def ordered_steps(match: Match) -> list[Step]:
    """The teacher's order, with each added cell before the cell that the student put after it."""
    code = [part for part in match.assignment.parts if part.role in _CODE]
    set_up = list(takewhile(lambda part: part.role is Role.GIVEN, code))
    added = _added_steps(match)
    steps = [Step(part.source, part.names, part) for part in set_up]
    for part in code:
        steps += added[part]
        if part.role is Role.ANSWER:
            cells = match.cells_of(part)
            if match.is_attempted(part):  # or a stub that was left behind would undo the answer
                cells = [cell for cell in cells if not match.is_blank(cell)]
            steps += [Step(cell.source, cell.names, part, cell) for cell in cells]
        elif part not in set_up:
            steps.append(Step(part.source, part.names, part))
    steps = _with_helpers_in_time(steps + added[None], _is_intact(match))
    while (
        steps and steps[-1].role is not Role.TEST
    ):  # what follows the last test can change no mark
        steps.pop()
    return steps


def _added_steps(match: Match) -> dict[Part | None, list[Step]]:
    """The student's own code, by the teacher's cell that comes next."""
    added: dict[Part | None, list[Step]] = defaultdict(list)
    following = None
    for cell in reversed([cell for cell in match.cells if cell.is_code]):
        part = match.parts.get(cell)
        is_edited = part and cell.source.strip() not in (
            part.handed_out.strip(),
            part.source.strip(),
        )
        if part is None or (part.role is Role.GIVEN and is_edited):
            added[following].insert(0, Step(cell.source, cell.names, cell=cell))
        elif part.role is Role.TEST and is_edited and (kept := definitions_only(cell.source)):
            added[part].insert(0, Step(kept, names_in(kept), cell=cell))
        if part and part.role in _CODE:
            following = part
    return added


def _is_intact(match: Match) -> bool:
    expected = [part for part in match.assignment.parts if part.role in (Role.ANSWER, Role.TEST)]
    return [part for cell in match.cells if (part := match.parts.get(cell)) in expected] == expected


def _with_helpers_in_time(steps: list[Step], is_intact: bool) -> list[Step]:
    """Move a cell forward when it defines a name that would otherwise be missing.

    In an intact notebook the answers stay where they are, as they do under nbval.
    """
    movable = {
        name: step
        for step in reversed(steps)
        if step.cell and not (is_intact and step.part)
        for name in step.names.defined
    }
    ordered: list[Step] = []
    started: set[Step] = set()
    defined_by: dict[str, Step] = {}

    def next_helper(step: Step) -> Step | None:
        reached = sorted(step.names.used if step.role is Role.TEST else step.names.used_at_once)
        for name in reached:  # it grows to hold all that the step can call
            if name in defined_by:
                reached += sorted(defined_by[name].names.used.difference(reached))
            elif name in movable and movable[name] not in started and not hasattr(builtins, name):
                return movable[name]
        return None

    for step in steps:
        waiting = [] if step in started else [step]
        while waiting:
            started.add(waiting[-1])
            if helper := next_helper(waiting[-1]):
                waiting.append(helper)
            else:
                ordered.append(ready := waiting.pop())
                defined_by.update(dict.fromkeys(ready.names.defined, ready))
    return ordered
