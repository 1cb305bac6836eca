"""Finds answers that a student typed somewhere other than in the cell that was meant for them."""

import re
from dataclasses import replace

from ..notebook.names import is_python, without_comments
from ..notebook.reading import Cell
from .edition import Part, Role
from .matching import Match


def second_tries(match: Match, answer: Part) -> list[Cell]:
    """Other cells that define what the answer has to. Code in a text cell comes back as code."""
    asked = match.assignment.asked_of(answer)
    # Where two answers define one name, a cell belongs to the nearer one above it.
    rivals = [p for p in match.assignment.having(Role.ANSWER) if p.names.defined & asked]
    found, above = [], rivals[0] if rivals else answer
    last_own = max((own.number for own in match.cells_of(answer)), default=0)
    for cell in match.cells:
        part = match.parts.get(cell)
        above = part if part in rivals else above
        given = part.handed_out.strip() if part and part.role is Role.TEXT else ""
        if not cell.is_code and given in cell.source:  # a statement may show code of its own
            typed = cell.source.replace(given, "")
            fenced = re.findall(r"(?ms)^```\w*\n(.*?)^```", typed)
            cell, part = replace(cell, is_code=True, source="\n".join(fenced) or typed), None
        elif cell.number < last_own:
            continue  # a draft that the answer has replaced
        is_whole = cell.names.defined & asked and is_python(cell.source)
        if part is None and cell.is_code and is_whole and above is answer:
            found += [cell] * (without_comments(cell.source) != without_comments(answer.handed_out))
    return found


def with_tries(match: Match, tries: dict[Part, Cell]) -> Match:
    """The notebook as if each try had been typed just below its first answer, and took its place."""
    moved = {cell.number for cell in tries.values()}
    cells = [cell for cell in match.cells if cell.number not in moved]
    parts = {cell: part for cell, part in match.parts.items() if part not in tries}
    for answer, cell in tries.items():
        before = [own for own in match.cells_of(answer) if own in cells]
        place = (
            cells.index(before[-1]) + 1 if before else sum(c.number < cell.number for c in cells)
        )
        cells.insert(place, cell)
        parts[cell] = answer
    return Match(match.assignment, cells, parts)


def written_text(match: Match, question: Part) -> str:
    return "\n\n".join(text for text, _ in written_cells(match, question))


def written_cells(match: Match, question: Part) -> list[tuple[str, Cell]]:
    """All the words that the student added after the check before this question, up to the next."""
    parts = match.assignment.parts
    marks = [n for n, part in enumerate(parts) if part.role not in (Role.TEXT, Role.GIVEN)]
    here = parts.index(question)
    before = max((n for n in marks if n < here), default=-1)
    after = min((n for n in marks if n > here), default=len(parts))
    # What follows an earlier written answer is more of that one, until our question is asked.
    first = here - 1 if before >= 0 and parts[before].role is Role.WRITTEN else before
    last = after - 2 if after < len(parts) else after
    typed, position = [], -1
    for cell in match.cells:
        part = match.parts.get(cell)
        position = parts.index(part) if part else position
        is_words = not (cell.is_code and without_comments(cell.source) and is_python(cell.source))
        is_near = min(first, here) <= position <= max(last, here)
        is_added_to = part and position == here - 1 and part.handed_out.strip() in cell.source
        if part is question or (is_near and is_words and (not part or is_added_to)):
            given = part.handed_out.splitlines() if part else []
            lines = [line for line in cell.source.splitlines() if line not in given or not line]
            is_code_answer = part is question and cell.is_code and any(lines)
            typed.append((cell.source if is_code_answer else "\n".join(lines).strip(), cell))
    return [(text, cell) for text, cell in typed if text]
