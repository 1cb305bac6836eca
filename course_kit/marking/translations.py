"""An assignment as a student has it in another language: the same cells, in other words."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..files import course_root
from ..notebook.files import CHINESE
from ..notebook.pieces import in_cell, translated
from ..notebook.reading import Cell
from ..notebook.translation import catalog_for
from .edition import Assignment, Part, load_assignment


def translations_for(cells: list[Cell], assignment: Assignment) -> list[Assignment]:
    """Those that the cells may have come from. An all-English class never reads a catalog."""
    found = []
    if any(CHINESE.search(cell.source) for cell in cells):
        found.append(_in_chinese(assignment))
    if assignment.language != "en":
        found.append(_in_english(assignment))
    return found


@lru_cache(maxsize=64)
def _in_chinese(assignment: Assignment) -> Assignment:
    catalog: dict[str, str] = {}
    for path in _origins(assignment):
        catalog |= catalog_for(course_root(), "zh", path.name)
    words = {}
    for part, cell in zip(assignment.parts, assignment.cells, strict=True):
        find = in_cell(cell.is_code)
        words[part] = replace(
            part,
            source=translated(part.source, find, catalog),
            handed_out=translated(part.handed_out, find, catalog),
        )
    return _reworded(assignment, words)


@lru_cache(maxsize=64)
def _in_english(assignment: Assignment) -> Assignment:
    """For a teacher who began with the Chinese solutions. A cell that they have changed stays."""
    originals: dict[str, Part] = {}
    for course in (load_assignment(path, {}) for path in _origins(assignment)):
        chinese = [part.source for part in _in_chinese(course).parts]
        originals |= zip(chinese, course.parts, strict=True)
    words = {
        part: replace(part, source=original.source, handed_out=original.handed_out)
        for part in assignment.parts
        if (original := originals.get(part.source))
    }
    return _reworded(assignment, words)


def _origins(assignment: Assignment) -> list[Path]:
    """The course's solutions that it has cells of. A teacher may have renamed the file."""
    numbers = {found[1] for p in assignment.parts if (found := re.match(r"(\d\d)-", p.grade_id))}
    return [p for p in sorted(course_root().glob("solutions/*.ipynb")) if p.name[:2] in numbers]


def _reworded(assignment: Assignment, words: dict[Part, Part]) -> Assignment:
    def new(part: Part) -> Part:
        return words.get(part, part)

    return replace(
        assignment,
        parts=list(map(new, assignment.parts)),
        exercises=[
            replace(each, answer=each.answer and new(each.answer), tests=list(map(new, each.tests)))
            for each in assignment.exercises
        ],
        translation_of=assignment,
    )
