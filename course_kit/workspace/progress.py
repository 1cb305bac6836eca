"""`agent-course check`: a learner's progress, exercise by exercise."""

import re
import textwrap
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import wcwidth

from course_lib.language import tr, translatable
from course_lib.sandbox import system_confines

from ..files import CourseError
from ..marking.edition import (
    Assignment,
    Exercise,
    Role,
    load_assignment,
    load_edition,
    support_files,
)
from ..marking.marks import Mark, Sheet, Status, for_learner, shown
from ..marking.matching import identify, is_lesson, version_of
from ..marking.own_files import in_folder, within_limits
from ..marking.releases import outdated
from ..marking.running.process import watching_many
from ..marking.running.runner import in_parallel
from ..marking.scoring import best_marks, combined, mark_notebook
from ..notebook.names import without_comments
from ..notebook.reading import Cell, Unreadable, read_file
from .unsaved import wait_until_saved

_STUB = r"(?i)# (your code here|在这里写你的代码)\s+raise NotImplementedError"
_DOCSTRING = re.compile(r'(?s)\A\s*""".*?"""')


@dataclass(frozen=True, eq=False)
class Notebook:
    path: Path
    cells: list[Cell]
    assignment: Assignment


Versions = dict[Path, Sheet]  # a learner may have made a copy of a notebook


def check_progress(path: Path | None, seconds: float, jobs: int) -> bool:
    """Print how each exercise stands, and return whether all have passed."""
    versions, problems = mark_own_notebooks(path, seconds, jobs)
    marks = [pair for each in versions.values() for pair in _print_notebook(each)]
    for sentence in problems:
        print(tr("Not checked: {problem}", problem=sentence) + "\n")
    if any(not assignment.is_the_courses for assignment in versions):
        print(
            tr(
                "Your teacher's exercises were checked with the tests that you can see. "
                "There may be more."
            )
        )
    _print_summary(marks, all_read=not problems)
    return not problems and all(mark.status is Status.PASSED for _, mark in marks)


def mark_own_notebooks(
    path: Path | None, seconds: float, jobs: int
) -> tuple[dict[Assignment, Versions], list[str]]:
    """The marks of each notebook that was found, and a sentence for each that could not be read."""
    notebooks, problems = own_notebooks(path)
    return mark_each(notebooks, seconds, jobs), problems


def own_notebooks(path: Path | None) -> tuple[list[Notebook], list[str]]:
    edition = load_edition()
    paths = _notebook_paths(path)
    notebooks, problems = [], []
    for each in paths:
        try:
            notebooks += _open(each, edition)
        except Unreadable as problem:
            problems.append(problem.about(each))
    if not notebooks:
        where = paths[0] if len(paths) == 1 else paths[0].parent
        none = tr("{where} holds none of the course's exercises.", where=where)
        raise CourseError(" ".join(problems) or none)
    return notebooks, problems


def mark_each(
    notebooks: list[Notebook], seconds: float, jobs: int, sent: dict[str, bytes] | None = None
) -> dict[Assignment, Versions]:
    """With `sent`, the files of a hand-in, they are marked as `grade` will: confined, and with no other."""
    own = (
        within_limits(in_folder(notebooks[0].path.parent))[0]
        if sent is None and notebooks
        else sent
    )

    def mark(notebook: Notebook) -> Sheet:
        sheet = mark_notebook(notebook.cells, notebook.assignment, own or {}, watch)
        if notebook.assignment.is_the_courses:
            return sheet
        pairs = zip(notebook.assignment.exercises, sheet.marks, strict=True)
        return replace(sheet, marks=[_as_far_as_can_be_seen(*pair) for pair in pairs])

    with watching_many(seconds, [] if sent is not None and system_confines() else None) as watch:
        sheets = dict(in_parallel(mark, notebooks, jobs, watch))
    versions: dict[Assignment, Versions] = defaultdict(dict)
    for notebook in notebooks:
        versions[notebook.assignment][notebook.path] = sheets[notebook]
    return versions


def _as_far_as_can_be_seen(exercise: Exercise, mark: Mark) -> Mark:
    """In a teacher's handout the real tests may be hidden, and what is left passes anything."""
    if mark.status is not Status.PASSED:
        return mark
    if exercise.answer and re.search(_STUB, exercise.answer.source):
        return replace(mark, status=Status.NOT_ATTEMPTED, points=0)
    if not any(without_comments(_DOCSTRING.sub("", test.source)) for test in exercise.tests):
        note = tr("Only your teacher can check it.")
        return replace(mark, status=Status.HIDDEN, points=0, note=note)
    return mark


def _notebook_paths(path: Path | None) -> list[Path]:
    if path and not path.exists():
        raise CourseError(
            tr("There is no {path}. Name an exercise notebook, or a folder of them.", path=path)
        )
    if path and path.is_file():
        if _holds_lessons(path.parent):
            twin = path.resolve().parents[1] / "exercises" / path.name
            raise CourseError(
                tr("{path} is a lesson. Its exercises are in {twin}", path=path, twin=twin)
            )
        return [path]
    start = path or Path()
    folders = [start / "my-course" / "exercises", start / "exercises", start]
    if path is None or _holds_lessons(path):
        folders += [above / "exercises" for above in start.resolve().parents[:2]]
    for folder in folders:
        found = [each for each in folder.glob("*.ipynb") if not each.name.startswith(".")]
        if found and not _holds_lessons(folder):
            return sorted(found, key=lambda each: each.stem)  # so NAME comes before its copies
    raise CourseError(
        tr(
            "There are no exercise notebooks in {folder}. Run this in your course folder, "
            "or name it. `agent-course start` makes one.",
            folder=start.resolve(),
        )
    )


def _holds_lessons(folder: Path) -> bool:
    return folder.resolve().name == "notebooks" and (folder.resolve().parent / "exercises").is_dir()


def _open(path: Path, edition: list[Assignment]) -> list[Notebook]:
    """The notebook, or nothing if it is only the learner's scratch pad."""
    wait_until_saved(path)
    cells = read_file(path)
    assignment = None if is_lesson(cells) else identify(cells, path.name, edition)
    if assignment and (problem := outdated(cells, assignment)):
        raise problem
    known = {part.grade_id for part in version_of(cells, assignment).parts} if assignment else set()
    if {cell.grade_id for cell in cells} - known - {""}:
        with suppress(CourseError):  # a teacher's handout has only its own tests to go by
            own = load_assignment(path, support_files(path.parent))
            if {test.grade_id for test in own.having(Role.TEST)} - known:
                assignment = own
    return [Notebook(path, cells, assignment)] if assignment else []


def marks_by_file(versions: Versions) -> list[tuple[Path, Mark]]:
    """Each exercise's mark, and the file that earned it."""
    return [(list(versions)[n], mark) for n, mark in best_marks(list(versions.values()))]


def total(marks: list[Mark]) -> str:
    points, most = sum(m.points for m in marks), sum(m.max_points for m in marks)
    done = sum(mark.status is Status.PASSED for mark in marks)
    return tr(
        "{points} of {most} points. Exercises done: {done} of {n}.",
        points=shown(points),
        most=shown(most),
        done=done,
        n=len(marks),
    )


def _print_notebook(versions: Versions) -> list[tuple[Path, Mark]]:
    print(", ".join(map(str, versions)))
    width = max(wcwidth.width(tr(status)) for status in Status)
    for path, mark in (best := marks_by_file(versions)):
        is_attempted = mark.status is not Status.NOT_ATTEMPTED
        source = (
            "  " + tr("(in {file})", file=path.name) if len(versions) > 1 and is_attempted else ""
        )
        score = f"{shown(mark.points)}/{shown(mark.max_points)}"
        print(f"  {wcwidth.ljust(tr(mark.status), width)}  {score:>5}  {mark.exercise}{source}")
        if mark.note:
            print(textwrap.indent(mark.note, " " * 6))
    whole = combined(list(versions.values()))
    for remark in filter(None, [*whole.remarks, for_learner(whole.notice)]):
        print("  " + tr("Note: {remark}", remark=remark))
    print()
    return best


def _print_summary(marks: list[tuple[Path, Mark]], all_read: bool) -> None:
    left = [(path, m) for path, m in marks if m.status not in (Status.PASSED, Status.HIDDEN)]
    print(total([mark for _, mark in marks]))
    if left:
        path, mark = min(left, key=lambda pair: pair[1].status is not Status.FAILED)
        fix = translatable("Next: fix {exercise} in {path}. Save the notebook, and check again.")
        start = translatable("Next: try {exercise} in {path}. Save the notebook, and check again.")
        print(tr(fix if mark.status is Status.FAILED else start, exercise=mark.exercise, path=path))
    elif any(mark.status is Status.HIDDEN for _, mark in marks):
        print(tr("Next: hand it in. The rest is for your teacher's tests."))
    elif all_read:
        print(tr("Well done: there is nothing left to do here."))
    else:
        print(
            tr(
                "Next: restore the file that was not checked, or move it away and run `start` again."
            )
        )
