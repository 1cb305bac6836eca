"""`agent-course grade`: marks a class, and writes the tables and the pages."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from course_lib._support.text import counted

from ..files import CourseError
from .edition import Assignment, load_edition
from .handed_in import HandedIn, modules_beside, notice_about, path_of, sort_files
from .marking import mark_notebook
from .marks import Gradebook, Mark, Sheet, Status, shown
from .output import write_results
from .pages import pages
from .process import Watch
from .reading import Unreadable, read_cells
from .resume import key_of, save_sheet, saved_sheets
from .runner import in_parallel
from .students import by_student
from .tables import file_problems, gradebook_csv, grades_csv
from .uploads import Upload, opened


@dataclass(frozen=True, eq=False)
class _Job:
    student: str
    assignment: Assignment
    notebook: Upload
    uploads: list[Upload]  # all of this student's


def grade(submissions: Path, out: Path, solutions: Path | None, seconds: float, jobs: int) -> None:
    _check_out_folder(out, submissions)
    watch, saved = Watch(seconds), saved_sheets(out)
    with opened(submissions) as uploads:
        edition = load_edition(solutions)
        title = submissions.resolve().name.removesuffix(".zip")
        students = by_student(uploads, title, [assignment.name for assignment in edition])
        if not any(upload.is_notebook for files in students.values() for upload in files):
            raise CourseError(f"{submissions} holds no notebooks (.ipynb files).")
        handed_in = {student: sort_files(files, edition) for student, files in students.items()}
        assigned = [a for a in edition if any(a in each.versions for each in handed_in.values())]
        in_use = {assignment: _versions_in_use(assignment, handed_in) for assignment in assigned}
        warnings = _faults_of_edition(assigned, watch, jobs) + [
            f"{assignment.name} was handed in as {len(versions)} versions, with different "
            "exercises. Each student is marked against their own, so compare percentages."
            for assignment, versions in in_use.items()
            if len(versions) > 1
        ]
        for warning in warnings:
            print(f"Warning: {warning}")
        waiting = [
            _Job(student, assignment, versions[0].upload, students[student])
            for student, each in handed_in.items()
            for assignment, versions in each.versions.items()
            if not versions[0].problem
        ]
        out.mkdir(parents=True, exist_ok=True)
        marked = _mark_all(waiting, out, saved, watch, jobs)
    gradebook = {s: _sheets_of(s, each, in_use, marked) for s, each in handed_in.items()}
    _publish(gradebook, [assignment.name for assignment in assigned], warnings, out)


def _check_out_folder(out: Path, submissions: Path) -> None:
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Name a folder for --out.")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError(
            f"{out} is among the submissions, which are never changed. "
            f"Name a folder outside {submissions} for --out."
        )


def _versions_in_use(assignment: Assignment, handed_in: dict[str, HandedIn]) -> list[Assignment]:
    """Those that the class has, the commonest first."""
    best = [e.versions[assignment][0] for e in handed_in.values() if assignment in e.versions]
    counts = Counter(version.given for version in best if version.given)
    return [given for given, _ in counts.most_common()] or [assignment]


def _faults_of_edition(assigned: list[Assignment], watch: Watch, jobs: int) -> list[str]:
    """A check that the teacher's own answer fails would give the whole class zero."""
    if not assigned:
        return ["No file holds any of the exercises. For your own edition, add --solutions DIR."]

    def mark(assignment: Assignment) -> Sheet:
        return mark_notebook(assignment.cells, assignment, {}, watch)

    return sorted(
        f"The solution to {mark.exercise} in {assignment.path.name} does not pass its own check. "
        + " ".join([*sheet.remarks[:1], mark.note.partition("\n")[0]])
        for assignment, sheet in list(in_parallel(mark, assigned, jobs, watch))
        for mark in sheet.marks
        if mark.status is not Status.PASSED
    )


def _mark_all(
    waiting: list[_Job], out: Path, saved: dict[str, Sheet], watch: Watch, jobs: int
) -> dict[tuple[str, Assignment], Sheet]:
    marked = {}
    with closing(in_parallel(partial(_mark, out, saved, watch), waiting, jobs, watch)) as results:
        for count, (job, (sheet, was_saved)) in enumerate(results, 1):
            marked[job.student, job.assignment] = sheet
            print(
                f"[{count}/{len(waiting)}] {job.student}, {sheet.notebook}: {shown(sheet.points)} "
                f"of {shown(sheet.max_points)}{' (already graded)' if was_saved else ''}",
                flush=True,
            )
    return marked


def _mark(out: Path, saved: dict[str, Sheet], watch: Watch, job: _Job) -> tuple[Sheet, bool]:
    try:
        content = job.notebook.read()
        cells = read_cells(content)
    except Unreadable as problem:  # it has changed since it was listed
        note = f"{path_of(job.notebook)} {problem}."
        return _unmarked(job.assignment, Status.UNREADABLE, note), False
    modules = modules_beside(job.notebook, job.uploads)
    key = key_of(content, modules, job.assignment, watch.seconds)
    if key in saved:
        return saved[key], True
    sheet = mark_notebook(cells, job.assignment, modules, watch)
    save_sheet(out, key, sheet)
    return sheet, False


def _sheets_of(
    student: str,
    handed_in: HandedIn,
    in_use: dict[Assignment, list[Assignment]],
    marked: dict[tuple[str, Assignment], Sheet],
) -> list[Sheet]:
    sheets = []
    for assignment, (usual, *_) in in_use.items():
        if versions := handed_in.versions.get(assignment):
            unreadable = _unmarked(usual, Status.UNREADABLE, versions[0].problem)
            sheet = marked.get((student, assignment), unreadable)
            sheets.append(replace(sheet, notice=notice_about(versions)))
        else:
            note = f"No readable notebook was found for {assignment.name}."
            absent = note if handed_in.strays else f"{assignment.name} was not handed in."
            sheets.append(_unmarked(usual, Status.MISSING, absent))
    for stray in handed_in.strays:
        sheets.append(Sheet(stray.upload.name, [Mark("", Status.UNREADABLE, 0, 0, stray.problem)]))
    return sheets or [Sheet("", [Mark("", Status.MISSING, 0, 0, "No notebook was handed in.")])]


def _unmarked(assignment: Assignment, status: Status, note: str) -> Sheet:
    marks = [Mark(each.name, status, 0, each.points, note) for each in assignment.exercises]
    return Sheet(assignment.name, marks)


def _publish(gradebook: Gradebook, notebooks: list[str], warnings: list[str], out: Path) -> None:
    tables = {
        "grades.csv": grades_csv(gradebook),
        "gradebook.csv": gradebook_csv(gradebook, notebooks),
    }
    for kept in write_results(out, chain(tables.items(), pages(gradebook, warnings))):
        print(f"A file had been edited since the last run, and was kept as {kept}")
    for student in gradebook:
        for problem in file_problems(gradebook, student):
            print(f"{student}: {problem}")
    print(f"Graded {counted(len(gradebook), 'student')}. Open {out / 'report.html'}")
    print("Beside it are grades.csv, gradebook.csv, and a page for each student in feedback/.")
