"""The teacher's copy: the notebooks from which every check, and every point, comes."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from ..files import CourseError, course_root
from ..notebook.files import language_of_text
from ..notebook.handout import handed_out
from ..notebook.names import Names, names_in
from ..notebook.reading import MB, Cell, Unreadable, read_cells

MAX_SUPPORT_BYTES = 50 * MB


class Role(Enum):
    TEXT = auto()
    GIVEN = auto()  # code that is handed out whole, such as the set-up cell
    ANSWER = auto()
    TEST = auto()
    WRITTEN = auto()  # an answer in words


@dataclass(frozen=True, eq=False)
class Part:
    """One of the teacher's cells."""

    role: Role
    source: str
    handed_out: str  # the source without solutions or hidden tests
    cell_id: str
    grade_id: str
    points: float
    for_teacher: bool  # a person marks it

    @property
    def is_task(self) -> bool:
        """The teacher marks it, and it has no cell for an answer."""
        return self.for_teacher and self.role not in (Role.WRITTEN, Role.ANSWER)

    @cached_property
    def names(self) -> Names:
        return names_in("" if self.role in (Role.TEXT, Role.WRITTEN) else self.source)


@dataclass(frozen=True)
class Exercise:
    name: str
    answer: Part | None  # a test can come before any answer
    tests: list[Part]

    @property
    def points(self) -> float:
        return sum(test.points for test in self.tests)


@dataclass(frozen=True, eq=False)
class Assignment:
    path: Path
    cells: list[Cell]
    parts: list[Part]
    exercises: list[Exercise]
    support: dict[str, bytes]  # the teacher's modules and data, by their relative paths
    translation_of: "Assignment | None" = None

    @cached_property
    def language(self) -> str:
        return language_of_text(part.source for part in self.having(Role.TEXT))

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_the_courses(self) -> bool:
        return self.path.is_relative_to(course_root() / "solutions")

    def having(self, role: Role) -> list[Part]:
        return [part for part in self.parts if part.role is role]

    def asked_of(self, answer: Part) -> frozenset[str]:
        """The names by which an answer is known: those that are tested, or else all of them."""
        tested = {name for test in self.having(Role.TEST) for name in test.names.used}
        return answer.names.defined & tested or answer.names.defined


def load_edition(folder: Path | None = None) -> list[Assignment]:
    """The notebooks of the folder or of its solutions/. With no folder, the course's own."""
    folder = folder or course_root()
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder. Name the one with your solution notebooks.")
    if any(folder.glob("solutions/*.ipynb")):
        folder = folder / "solutions"
    paths = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    support = support_files(folder) if paths else {}
    loaded = [load_assignment(path, support) for path in paths]
    edition = [a for a in loaded if a.exercises or any(p.for_teacher and p.points for p in a.parts)]
    if not edition:
        raise CourseError(
            f"{folder} has no notebook with a test cell, which is a code cell whose nbgrader "
            'metadata has "grade": true. See docs/grading.md.'
        )
    return edition


def load_assignment(path: Path, support: dict[str, bytes]) -> Assignment:
    try:
        cells = read_cells(path.read_bytes())
    except Unreadable as problem:
        raise CourseError(problem.about(path)) from None
    parts = [_part(cell, f"{path.name}, cell {cell.number}") for cell in cells]
    for grade_id, count in Counter(part.grade_id for part in parts).items():
        if grade_id and count > 1:
            raise CourseError(f"{path.name} has {count} cells with the grade_id {grade_id!r}.")
    return Assignment(path, cells, parts, _exercises(parts), support)


def _part(cell: Cell, where: str) -> Part:
    marked = cell.nbgrader
    is_answer, is_graded = bool(marked.get("solution")), bool(marked.get("grade"))
    if not cell.is_code:
        role = Role.WRITTEN if is_answer else Role.TEXT
    else:
        role = Role.ANSWER if is_answer else Role.TEST if is_graded else Role.GIVEN
    if role not in (Role.TEXT, Role.GIVEN) and not cell.grade_id:
        raise CourseError(f"{where} is an answer or a test, and has no grade_id.")
    try:
        points = float(marked.get("points", math.nan if role is Role.TEST else 0))
    except (TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise CourseError(f'{where} needs "points" in its nbgrader metadata: a number, 0 or more.')
    return Part(
        role,
        cell.source,
        handed_out(cell.source, cell.is_code, is_answer, where),
        cell.cell_id,
        cell.grade_id,
        points,
        for_teacher=role is Role.WRITTEN or (is_answer and is_graded) or bool(marked.get("task")),
    )


def _exercises(parts: list[Part]) -> list[Exercise]:
    exercises: dict[str, Exercise] = {}
    answers: list[Part] = []  # the nearest first
    for part in parts:
        if part.role is Role.ANSWER:
            answers.insert(0, part)
        elif part.role is Role.TEST:
            named = [a for a in answers if part.grade_id == f"{a.grade_id}-check"]
            tested = [a for a in answers if a.names.defined & part.names.used]
            answer = next(iter(named + tested + answers), None)
            name = (answer or part).grade_id
            exercises.setdefault(name, Exercise(name, answer, [])).tests.append(part)
    return list(exercises.values())


def support_files(folder: Path) -> dict[str, bytes]:
    found = {
        path.relative_to(folder).as_posix(): path
        for path in sorted([*folder.glob("*"), *folder.glob("data/**/*")])
        if path.is_file() and path.suffix not in (".ipynb", ".env", ".zip")
    }
    shared = {name: path for name, path in found.items() if "/." not in f"/{name}"}
    if sum(path.stat().st_size for path in shared.values()) > MAX_SUPPORT_BYTES:
        raise CourseError(
            f"The files beside the notebooks in {folder} are copied for every submission, and "
            f"come to over {MAX_SUPPORT_BYTES // MB} MB. Move away those that are not needed."
        )
    return {name: path.read_bytes() for name, path in shared.items()}
