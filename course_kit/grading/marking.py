"""Marks one notebook."""

from course_lib.runtime import clip

from .edition import Assignment, Exercise, Part, Role
from .marks import Mark, Sheet, Status, Written, printable
from .matching import Match, match_cells, version_of
from .messages import Ending, Result
from .plan import Step, plan_steps
from .process import Watch
from .reading import Cell
from .runner import run_steps

_LONGEST_CODE = 4000
_LONGEST_WRITTEN = 20_000
_MOST_REMARKS = 10


def mark_notebook(
    cells: list[Cell], assignment: Assignment, modules: dict[str, bytes], watch: Watch
) -> Sheet:
    """`modules` are the student's own .py files, which the notebook may import."""
    assignment = version_of(cells, assignment)
    match = match_cells(cells, assignment)
    results = run_steps(plan_steps(match), assignment, modules, watch)
    return Sheet(
        assignment.name,
        [_mark(exercise, match, results) for exercise in assignment.exercises],
        [_written(part, match) for part in assignment.parts if part.for_teacher],
        _remarks(results),
    )


def _mark(exercise: Exercise, match: Match, results: dict[Step, Result]) -> Mark:
    by_part = {step.part: result for step, result in results.items() if step.part}
    answer = by_part.get(exercise.answer, Result(Ending.FINISHED)) if exercise.answer else None
    cells = match.cells_of(exercise.answer)

    def mark(status: Status, points: float = 0, note: str = "") -> Mark:
        code = "\n\n".join(cell.source for cell in cells) if status is Status.FAILED else ""
        code = printable(clip(code, _LONGEST_CODE))
        return Mark(exercise.name, status, points, exercise.points, printable(note), code)

    if answer and answer.ending is Ending.STOPPED:
        return mark(Status.FAILED, note=_reason(answer))
    points = sum(_earned(test, by_part[test]) for test in exercise.tests)
    failures = [test for test in exercise.tests if by_part[test].ending is not Ending.FINISHED]
    if not failures:
        is_full = points == exercise.points
        return (
            mark(Status.PASSED, points) if is_full else mark(Status.FAILED, points, "Partly right.")
        )
    first = by_part[failures[0]]
    if exercise.answer and not cells and first.message.startswith("NameError"):
        return mark(Status.NOT_ATTEMPTED, points, "The notebook has no answer to this exercise.")
    if cells and not match.is_attempted(exercise.answer):
        return mark(Status.NOT_ATTEMPTED, points)
    if not points and Ending.BLANK in (first.ending, answer and answer.ending):
        return mark(Status.NOT_ATTEMPTED, note=_reason(Result(Ending.BLANK)))
    if answer and answer.ending is Ending.FAILED and "NameError" in first.message:
        note = _reason(answer)  # the cell failed before it had defined the answer
    else:
        note = _reason(first, failures[0]).removeprefix(f"{exercise.name}: ")
    if len(exercise.tests) > 1:
        note += f"\n{len(exercise.tests) - len(failures)} of {len(exercise.tests)} tests passed."
    return mark(Status.FAILED, points, note)


def _earned(test: Part, result: Result) -> float:
    """As in nbgrader, a test whose last line is a number gives that many of its points."""
    if result.ending is not Ending.FINISHED:
        return 0
    is_partial = result.number is not None and 0 <= result.number < test.points
    return (result.number or 0) if is_partial else test.points


def _reason(result: Result, test: Part | None = None) -> str:
    if result.ending is Ending.BLANK:
        return "The code still reaches `raise NotImplementedError`. Delete that line."
    if test and result.in_teachers_cell and result.line not in test.handed_out:
        return f"A hidden test failed. {result.message}"
    return f"{result.message} at `{result.line}`" if result.line else result.message


def _written(part: Part, match: Match) -> Written:
    typed = [cell.source for cell in match.cells_of(part) if cell.source != part.handed_out]
    return Written(part.grade_id, printable(clip("\n\n".join(typed).strip(), _LONGEST_WRITTEN)))


def _remarks(results: dict[Step, Result]) -> list[str]:
    remarks = []
    for step, result in results.items():
        if result.ending in (Ending.FAILED, Ending.STOPPED) and step.role in (None, Role.GIVEN):
            which = f"Cell {step.cell.number}" if step.cell else "A cell that was handed out"
            first_line = _reason(result).partition("\n")[0]
            remarks.append(printable(f"{which} did not finish. {clip(first_line, 300)}"))
    return remarks[:_MOST_REMARKS]
