"""Marks one notebook."""

import re
from dataclasses import replace

from course_lib.language import tr
from course_lib.runtime import clip

from ..notebook.reading import Cell
from .cell_order import Step, ordered_steps
from .edition import Assignment, Exercise, Part, Role
from .marks import Mark, Sheet, Status, printable
from .matching import Match, match_cells, version_of
from .own_files import clashes
from .running.messages import Ending, Result
from .running.process import Watch
from .running.runner import run_steps
from .stray_answers import second_tries, with_tries
from .written import blank_answer, written_answer

_LONGEST_CODE = 4000
_MOST_REMARKS = 10


def mark_notebook(
    cells: list[Cell], assignment: Assignment, modules: dict[str, bytes], watch: Watch
) -> Sheet:
    """`modules` are the student's own files, which the notebook may import or read."""
    assignment = version_of(cells, assignment)
    match = match_cells(cells, assignment)
    results = run_steps(ordered_steps(match), assignment, modules, watch)
    marks = {each.name: _mark(each, match, results) for each in assignment.exercises}
    notices = [
        f"The student's {name} differs from the teacher's. "
        + (
            "Each one's cells used their own."
            if name.endswith(".py")
            else "The teacher's was used."
        )
        for name in clashes(modules, assignment.support)
    ]
    is_unsure = any(result.is_unsure for result in results.values())
    tries = {
        each.answer: found[-1]
        for each in assignment.exercises
        if each.answer and marks[each.name].status is not Status.PASSED
        if (found := second_tries(match, each.answer))
    }
    if tries:
        other = with_tries(match, tries)
        other_results = run_steps(ordered_steps(other), assignment, modules, watch)
        is_unsure |= any(result.is_unsure for result in other_results.values())
        for exercise in (each for each in assignment.exercises if each.answer in tries):
            mark = _mark(exercise, other, other_results)
            number = other.cells_of(exercise.answer)[0].number
            if mark.points > marks[exercise.name].points:
                marks[exercise.name] = mark
                notices.append(f"The answer to {exercise.name} was taken from cell {number}.")
            elif marks[exercise.name].status is Status.NOT_ATTEMPTED:
                note = tr(
                    "Cell {number} may be meant as the answer, and does not pass either.",
                    number=number,
                )
                marks[exercise.name] = replace(marks[exercise.name], note=note)
    written = [written_answer(part, match) for part in assignment.parts if part.for_teacher]
    is_unsure &= any(mark.status is not Status.PASSED for mark in marks.values())
    return Sheet(
        assignment.name,
        list(marks.values()),
        written,
        _remarks(results),
        " ".join(notices),
        is_unsure,
    )


def unmarked(assignment: Assignment, status: Status, note: str) -> Sheet:
    marks = [Mark(each.name, status, 0, each.points, note) for each in assignment.exercises]
    written = [blank_answer(part, assignment) for part in assignment.parts if part.for_teacher]
    return Sheet(assignment.name, marks or [Mark("", status, 0, 0, note)], written)


def _progress(mark: Mark) -> tuple[bool, float, bool]:
    return mark.status is Status.PASSED, mark.points, mark.status is not Status.NOT_ATTEMPTED


def best_marks(sheets: list[Sheet]) -> list[tuple[int, Mark]]:
    """Each exercise's best mark among the files of one notebook, oldest first, and whose it is."""
    tried: dict[str, list[tuple[int, Mark]]] = {}
    for position, sheet in enumerate(sheets):
        for mark in sheet.marks:
            tried.setdefault(mark.exercise, []).append((position, mark))
    return [max(pairs, key=lambda pair: _progress(pair[1])) for pairs in tried.values()]


def combined(sheets: list[Sheet]) -> Sheet:
    """One sheet from several copies of a notebook. An answer in any counts."""
    written = []
    for answer in sheets[-1].written:
        same = [w for sheet in sheets for w in sheet.written if w.question == answer.question]
        text = "\n\n".join(dict.fromkeys(w.text for w in same if w.text))
        pictures = {name: picture for w in same for name, picture in w.pictures.items()}
        written.append(replace(answer, text=text, pictures=pictures))
    return Sheet(
        sheets[-1].notebook,
        [mark for _, mark in best_marks(sheets)],
        written,
        list(dict.fromkeys(remark for sheet in sheets for remark in sheet.remarks)),
        " ".join(filter(None, (sheet.notice for sheet in sheets))),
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
        if above := [t for t in exercise.tests if (by_part[t].number or 0) > t.points]:
            note = tr(
                "The test {test} ends in a number that is above its points.", test=above[0].grade_id
            )
            return mark(Status.FAILED, points, note)
        return (
            mark(Status.PASSED, points)
            if is_full
            else mark(Status.FAILED, points, tr("Partly right."))
        )
    first = by_part[failures[0]]
    if exercise.answer and not cells and first.message.startswith("NameError"):
        return mark(
            Status.NOT_ATTEMPTED, points, tr("The notebook has no answer to this exercise.")
        )
    if cells and not match.is_attempted(exercise.answer):
        return mark(Status.NOT_ATTEMPTED, points)
    if not points and Ending.BLANK in (first.ending, answer and answer.ending):
        return mark(Status.NOT_ATTEMPTED, note=_reason(Result(Ending.BLANK)))
    if answer and answer.ending is Ending.FAILED and "NameError" in first.message:
        note = _reason(answer)  # the cell failed before it had defined the answer
    else:
        note = re.sub(rf"\A{re.escape(exercise.name)}(: |：)", "", _reason(first, failures[0]))
    if len(exercise.tests) > 1:
        n = len(exercise.tests)
        note += "\n" + tr("{passed} of {n} tests passed.", passed=n - len(failures), n=n)
    return mark(Status.FAILED, points, note)


def _earned(test: Part, result: Result) -> float:
    """As in nbgrader, a test whose last line is a number gives that many of its points."""
    if result.ending is not Ending.FINISHED or (result.number or 0) > test.points:
        return 0
    is_partial = result.number is not None and 0 <= result.number < test.points
    return (result.number or 0) if is_partial else test.points


def _reason(result: Result, test: Part | None = None) -> str:
    if result.ending is Ending.BLANK:
        return tr("The code still reaches `raise NotImplementedError`. Delete that line.")
    if test and result.in_teachers_cell and result.line not in test.handed_out:
        return tr("A hidden test failed. {message}", message=result.message)
    if result.line:
        return tr("{message} at `{line}`", message=result.message, line=result.line)
    return result.message


def _remarks(results: dict[Step, Result]) -> list[str]:
    remarks = []
    for step, result in results.items():
        if result.ending in (Ending.FAILED, Ending.STOPPED) and step.role in (None, Role.GIVEN):
            why = printable(clip(_reason(result).partition("\n")[0], 300))
            remarks.append(
                tr("Cell {number} did not finish. {why}", number=step.cell.number, why=why)
                if step.cell
                else tr("A cell that was handed out did not finish. {why}", why=why)
            )
    return remarks[:_MOST_REMARKS]
