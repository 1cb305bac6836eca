"""Finds which notebook a submission is, and which of the teacher's cells each of its cells is."""

import re
from collections import Counter
from dataclasses import dataclass

from ..notebook.names import without_comments
from ..notebook.reading import Cell
from .edition import Assignment, Part, Role
from .translations import translations_for

_HEADING = re.compile(r"^#+ *Exercise +(\S+)", re.M)
_SHORTEST_ID = 8  # some tools number the cells, and such an id moves when a cell is added


@dataclass(frozen=True)
class Match:
    assignment: Assignment
    cells: list[Cell]
    parts: dict[Cell, Part]  # a cell that is not here is one that the student added

    def cells_of(self, part: Part | None) -> list[Cell]:
        return [cell for cell in self.cells if part and self.parts.get(cell) is part]

    def is_attempted(self, answer: Part | None) -> bool:
        return not all(map(self.is_blank, self.cells_of(answer)))

    def is_blank(self, cell: Cell) -> bool:
        return _is_blank(cell, self.parts[cell])


def identify(cells: list[Cell], file_name: str, edition: list[Assignment]) -> Assignment | None:
    """The assignment that the cells belong to. The file's name only settles a tie."""
    defined = {name for cell in cells for name in cell.names.defined}

    def evidence(assignment: Assignment) -> int:
        answers = assignment.having(Role.ANSWER)
        known = set(_recognised(cells, assignment).values())
        return len(known) + sum(bool(assignment.asked_of(answer) & defined) for answer in answers)

    scores = {assignment: evidence(assignment) for assignment in edition}
    named = named_by(file_name, edition)
    best = max(edition, key=lambda assignment: (scores[assignment], assignment is named))
    return best if scores[best] else named


def is_lesson(cells: list[Cell]) -> bool:
    """A lesson has the same file name as its exercises, and is easily sent in their place."""
    has_title = re.match(r"# (?:\d\db?|(?:Lab|实验) \w) · ", cells[0].source)
    return bool(has_title) and not any(
        c.grade_id or _HEADING.search(c.source) for c in cells if c.is_code
    )


def version_of(cells: list[Cell], assignment: Assignment) -> Assignment:
    """The assignment in the language in which the student was given it."""

    def evidence(version: Assignment) -> int:
        texts = {part.handed_out.strip() for part in version.parts}
        unchanged = texts & {cell.source.strip() for cell in cells}
        return len(set(_recognised(cells, version).values())) + len(unchanged)

    versions = [assignment, *translations_for(cells, assignment)]
    return max(versions, key=evidence)


def named_by(file_name: str, edition: list[Assignment]) -> Assignment | None:
    found = [each for each in edition if each.name.casefold() in file_name.casefold()]
    return max(found, key=lambda each: len(each.name), default=None)


def match_cells(cells: list[Cell], assignment: Assignment) -> Match:
    """Go by labels and unchanged text, then by what a cell defines, then by its neighbours."""
    match = Match(assignment, cells, _recognised(cells, assignment))
    answers = assignment.having(Role.ANSWER)
    for answer in answers:
        _drop_spare_copies(match, answer)
    for answer in answers:
        if not match.is_attempted(answer):
            _find_by_definition(match, answer)
    for answer in answers + assignment.having(Role.WRITTEN):
        if not match.cells_of(answer):
            _find_by_neighbours(match, answer)
    return match


def _recognised(cells: list[Cell], assignment: Assignment) -> dict[Cell, Part]:
    parts = assignment.parts
    by_grade_id = {part.grade_id: part for part in parts if part.grade_id}
    by_cell_id = {p.cell_id: p for p in parts if len(p.cell_id) >= _SHORTEST_ID}
    by_cell_id = {k: p for k, p in by_cell_id.items() if not re.fullmatch(r"cell-\d+", k)}
    texts = Counter(part.handed_out.strip() for part in parts)
    by_text = {text: p for p in parts if texts[text := p.handed_out.strip()] == 1 and text}
    found = {}
    for cell in cells:
        heading = _HEADING.search(cell.source)
        clues = [
            by_grade_id.get(heading[1]) if heading and cell.is_code else None,
            by_grade_id.get(cell.grade_id),
            by_grade_id.get(cell.cell_id) if not cell.cell_id.isdigit() else None,
            by_cell_id.get(cell.cell_id),
            by_text.get(cell.source.strip()),
        ]
        for part in filter(None, clues):
            if part.role is Role.WRITTEN or cell.is_code == (part.role is not Role.TEXT):
                found[cell] = part
                break
    return found


def _drop_spare_copies(match: Match, answer: Part) -> None:
    """Copying a cell copies its labels. The answer is the copy that the check would have seen."""
    copies = match.cells_of(answer)
    if len(copies) < 2:
        return
    tests = [t for each in match.assignment.exercises if each.answer is answer for t in each.tests]
    check = min((cell.number for test in tests for cell in match.cells_of(test)), default=0)
    asked = match.assignment.asked_of(answer)

    def rank(cell: Cell) -> tuple[bool, bool, bool, int]:
        is_whole = bool(cell.names.defined & asked)
        return not _is_blank(cell, answer), is_whole, cell.number < check, cell.number

    chosen = max(copies, key=rank)
    for cell in copies:
        if cell is not chosen and not _is_blank(cell, answer):
            del match.parts[cell]


def _find_by_definition(match: Match, answer: Part) -> None:
    assignment = match.assignment
    asked = assignment.asked_of(answer)
    defining = [c for c in match.cells if c not in match.parts and c.names.defined & asked]
    near = [cell for cell in defining if _right_neighbours(match, cell, answer)]
    others = [other for other in assignment.having(Role.ANSWER) if other is not answer]
    if any(assignment.asked_of(other) & asked for other in others if not match.cells_of(other)):
        # Several answers define this name, so only their places tell them apart.
        placed = [c for c in defining if any(_right_neighbours(match, c, o) for o in others)]
        defining = [cell for cell in defining if cell not in placed][:1]
    if candidates := near or defining:
        chosen = max(candidates, key=lambda cell: (not _is_blank(cell, answer), cell.number))
        match.parts[chosen] = answer


def _find_by_neighbours(match: Match, answer: Part) -> None:
    scores = {
        cell: _right_neighbours(match, cell, answer)
        for cell in match.cells
        if cell not in match.parts
        and cell.is_code == (answer.role is Role.ANSWER)
        and cell.source.strip()
    }
    if any(scores.values()):
        match.parts[max(scores, key=scores.__getitem__)] = answer


def _right_neighbours(match: Match, cell: Cell, part: Part) -> int:
    """How many of the two known cells around this one are those around the part: 0, 1 or 2."""
    parts = match.assignment.parts
    sides = {-1: reversed(match.cells[: cell.number - 1]), 1: iter(match.cells[cell.number :])}
    right = 0
    for offset, side in sides.items():
        nearest = next((match.parts[other] for other in side if other in match.parts), None)
        right += nearest is not None and parts.index(nearest) == parts.index(part) + offset
    return right


def _is_blank(cell: Cell, answer: Part) -> bool:
    def essence(source: str) -> str:  # nbgrader's own stub has the brackets
        return without_comments(source).replace("NotImplementedError()", "NotImplementedError")

    is_given_away = essence(answer.handed_out) == essence(answer.source)
    blanks = [""] if is_given_away else ["", essence(answer.handed_out)]
    return essence(cell.source) in blanks
