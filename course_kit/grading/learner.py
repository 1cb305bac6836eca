"""`agent-course check`: a learner's progress, exercise by exercise."""

import textwrap
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..files import CourseError, course_root
from .edition import Assignment, Role, load_assignment, load_edition, support_files
from .marking import mark_notebook
from .marks import Mark, Sheet, Status, shown
from .matching import identify, version_of
from .process import Watch
from .reading import Cell, Unreadable, read_cells
from .runner import in_parallel
from .uploads import Upload


@dataclass(frozen=True, eq=False)
class _Notebook:
    path: Path
    cells: list[Cell]
    assignment: Assignment


Versions = dict[Path, Sheet]  # an update leaves NAME.new.ipynb beside NAME.ipynb


def check_progress(path: Path | None, seconds: float, jobs: int) -> bool:
    """Print how each exercise stands, and return whether all have passed."""
    versions, problems = mark_own_notebooks(path, seconds, jobs)
    marks = [pair for each in versions.values() for pair in _print_notebook(each)]
    for sentence in problems:
        print(f"Not checked: {sentence}\n")
    if any(assignment.path.parent != course_root() / "solutions" for assignment in versions):
        print(
            "Your teacher's exercises were checked with the tests that you can see. There may be more."
        )
    _print_summary(marks, all_read=not problems)
    return not problems and all(mark.status is Status.PASSED for _, mark in marks)


def mark_own_notebooks(
    path: Path | None, seconds: float, jobs: int
) -> tuple[dict[Assignment, Versions], list[str]]:
    """The marks of each notebook that was found, and a sentence for each that could not be read."""
    edition, watch = load_edition(), Watch(seconds)
    paths = _notebook_paths(path)
    notebooks, problems = [], []
    for each in paths:
        try:
            notebooks += _open(each, edition)
        except Unreadable as problem:
            problems.append(f"{each} {problem}.")
    if not notebooks:
        where = paths[0] if len(paths) == 1 else paths[0].parent
        raise CourseError(" ".join(problems) or f"{where} holds none of the course's exercises.")

    def mark(notebook: _Notebook) -> Sheet:
        beside = notebook.path.parent.glob("*.py")
        modules = {module.name: module.read_bytes() for module in beside if module.is_file()}
        return mark_notebook(notebook.cells, notebook.assignment, modules, watch)

    sheets = dict(in_parallel(mark, notebooks, jobs, watch))
    versions: dict[Assignment, Versions] = defaultdict(dict)
    for notebook in notebooks:
        versions[notebook.assignment][notebook.path] = sheets[notebook]
    return versions, problems


def _notebook_paths(path: Path | None) -> list[Path]:
    if path and not path.exists():
        raise CourseError(f"There is no {path}. Name an exercise notebook, or a folder of them.")
    if path and path.is_file():
        if _holds_lessons(path.parent):
            twin = path.resolve().parents[1] / "exercises" / path.name
            raise CourseError(f"{path} is a lesson. Its exercises are in {twin}")
        return [path]
    start = path or Path()
    folders = [start / "my-course" / "exercises", start / "exercises", start]
    if path is None or _holds_lessons(path):
        folders += [above / "exercises" for above in start.resolve().parents[:2]]
    for folder in folders:
        found = [each for each in folder.glob("*.ipynb") if not each.name.startswith(".")]
        if found and not _holds_lessons(folder):
            return sorted(found, key=lambda each: each.stem)  # so NAME comes before NAME.new
    raise CourseError(
        f"There are no exercise notebooks in {start.resolve()}. Run this in your course folder, "
        "or name it. `agent-course start` makes one."
    )


def _holds_lessons(folder: Path) -> bool:
    return folder.resolve().name == "notebooks" and (folder.resolve().parent / "exercises").is_dir()


def _open(path: Path, edition: list[Assignment]) -> list[_Notebook]:
    """The notebook, or nothing if it is only the learner's scratch pad."""
    cells = read_cells(Upload((path.name,), path.read_bytes, path.stat().st_size).read())
    assignment = identify(cells, path.name, edition)
    known = {part.grade_id for part in version_of(cells, assignment).parts} if assignment else set()
    if {cell.grade_id for cell in cells} - known - {""}:
        with suppress(CourseError):  # a teacher's handout has only its own tests to go by
            own = load_assignment(path, support_files(path.parent))
            if {test.grade_id for test in own.having(Role.TEST)} - known:
                assignment = own
    return [_Notebook(path, cells, assignment)] if assignment else []


def best_marks(versions: Versions) -> list[tuple[Path, Mark]]:
    """Each exercise's mark, and its file. An answer in any version counts.

    An exercise that the newest file has dropped is listed only if it was passed.
    """
    tried: dict[str, list[tuple[Path, Mark]]] = {}
    for age, (path, sheet) in enumerate(reversed(versions.items())):
        for mark in sheet.marks:
            if age == 0 or mark.exercise in tried or mark.status is Status.PASSED:
                tried.setdefault(mark.exercise, []).insert(0, (path, mark))
    return [max(pairs, key=lambda pair: _progress(pair[1])) for pairs in tried.values()]


def total(marks: list[Mark]) -> str:
    points, most = sum(m.points for m in marks), sum(m.max_points for m in marks)
    done = sum(mark.status is Status.PASSED for mark in marks)
    return f"{shown(points)} of {shown(most)} points. Exercises done: {done} of {len(marks)}."


def _print_notebook(versions: Versions) -> list[tuple[Path, Mark]]:
    print(", ".join(map(str, versions)))
    for path, mark in (best := best_marks(versions)):
        is_attempted = mark.status is not Status.NOT_ATTEMPTED
        source = f"  (in {path.name})" if len(versions) > 1 and is_attempted else ""
        score = f"{shown(mark.points)}/{shown(mark.max_points)}"
        print(f"  {mark.status:<13}  {score:>5}  {mark.exercise}{source}")
        if mark.note:
            print(textwrap.indent(mark.note, " " * 6))
    for remark in dict.fromkeys(remark for sheet in versions.values() for remark in sheet.remarks):
        print(f"  Note: {remark}")
    print()
    return best


def _progress(mark: Mark) -> tuple[bool, float, bool]:
    return mark.status is Status.PASSED, mark.points, mark.status is Status.FAILED


def _print_summary(marks: list[tuple[Path, Mark]], all_read: bool) -> None:
    left = [(path, mark) for path, mark in marks if mark.status is not Status.PASSED]
    print(total([mark for _, mark in marks]))
    if left:
        path, mark = min(left, key=lambda pair: pair[1].status is not Status.FAILED)
        verb = "fix" if mark.status is Status.FAILED else "try"
        print(f"Next: {verb} {mark.exercise} in {path}. Save the notebook, and check again.")
    elif all_read:
        print("Well done: there is nothing left to do here.")
    else:
        print("Next: restore the file that was not checked, or move it away and run `start` again.")
