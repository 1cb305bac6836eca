"""Knows a notebook of an earlier release, which today's checks would give too low a mark."""

import re

from course_lib.language import translatable
from course_lib.storage import table_beside

from ..files import checksum
from ..notebook.names import without_comments
from ..notebook.reading import Cell, Unreadable
from .edition import Assignment


class SetAside(Unreadable):
    """It gets no mark at all, which is not the same as a mark of zero."""


def outdated(cells: list[Cell], assignment: Assignment) -> SetAside | None:
    code = "\n".join(without_comments(cell.source) for cell in cells if cell.is_code)
    texts = {checksum(cell.source.strip().encode("utf-8", "replace"))[:10] for cell in cells}
    for release, had in table_beside(__file__).items():
        if gone := [module for module in had["modules"] if _imports(code, module)]:
            sentence = translatable(
                "{file} is set aside, with no mark: it imports {module}, of release {release}, "
                "which is gone. CHANGELOG.md says what to import in its place."
            )
            return SetAside(sentence, module=gone[0], release=release)
        old = had["notebooks"].get(assignment.name)
        if old and _lacks(cells, assignment, old["lacks"]):
            retired = [name for name in old.get("retired", []) if f'"{name}"' in code]
            if retired or texts & set(old["cells"]):
                sentence = translatable(
                    "{file} is set aside, with no mark: it is of release {release}, and its "
                    "exercises have changed. Run `agent-course start`, which carries the answers "
                    "into the new notebook. Or mark it with release {marker}."
                )
                return SetAside(sentence, release=release, marker=had["marked_by"])
    return None


def _imports(code: str, module: str) -> bool:
    package, _, name = module.rpartition(".")
    return bool(re.search(rf"\b(?:{module}|from {package} import [\w, ]*\b{name})\b", code))


def _lacks(cells: list[Cell], assignment: Assignment, exercise: str) -> bool:
    """A teacher's edition that is a copy of that release lacks it too, and marks it fairly."""
    asked = {part.grade_id for part in assignment.parts}
    return exercise in asked and not any(exercise in cell.source for cell in cells)
