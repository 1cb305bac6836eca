"""`agent-course grade`: marks a class, and writes the tables and the pages."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from course_lib.language import speaking
from course_lib.sandbox import system_confines
from course_lib.text import counted

from ..files import CourseError
from ..marking.edition import Assignment, load_edition
from ..marking.marks import Gradebook, Sheet, Status, every_sheet, shown
from ..marking.running.process import Watch, watching_many
from ..marking.running.runner import in_parallel
from ..marking.scoring import mark_notebook, unmarked
from ..notebook.choosing import chosen
from ..notebook.reading import Unreadable, read_cells
from . import manual_marks
from .archive import INDEX, Archive
from .attempts import HandedIn, Version, own_files, path_of, sort_files, to_be_marked
from .inventory import FileRow, files_csv, list_files
from .output import (
    Record,
    check_same_assignment,
    earlier_marks,
    earlier_sheets,
    was_written,
    write_results,
)
from .pages import feedback_page, feedback_zips, pages
from .resume import SOLUTIONS_FILE, STUDENTS_FILE, key_of, save_sheet, saved_sheets
from .roster import Person, Roster, read_roster
from .sheets import student_sheets
from .students import Senders, Student, by_name
from .tables import file_problems, gradebook_csv, grades_csv
from .uploads import Upload, opened


@dataclass(frozen=True, eq=False)
class _Job:
    student: str
    assignment: Assignment
    version: Version | None  # None for the teacher's own solution
    uploads: list[Upload]  # all of this student's
    language: str = "en"


@speaking("en")  # what is for the teacher is in English, in whatever folder this is run
def grade(
    submissions: Path,
    out: Path,
    solutions: Path | None,
    seconds: float,
    jobs: int,
    only: str = "",
    roster: Path | None = None,
    marks: Path | None = None,
    unconfined: bool = False,
) -> None:
    _check_out_folder(out, submissions)
    if not (unconfined or system_confines()):
        raise CourseError(
            "This system has no sandbox, so a submission could read or change any file of yours. Nothing "
            "was run. Grade on Linux or macOS (on Windows, in WSL 2), or add --unconfined if you "
            "trust the code or are in a virtual machine."
        )
    edition, archive = load_edition(solutions), Archive.read(out)
    names = [each.name for each in edition]
    wanted = chosen(only, names, "--only") if only else []
    listed = read_roster(roster) if roster else Roster(archive.roster)
    archive.roster = listed.people
    hidden = None if unconfined else [edition[0].path.parent, submissions, out]
    with watching_many(seconds, hidden) as watch, opened(submissions) as uploads:
        watch.get_ready(min(jobs, 4))
        senders = Senders(uploads, submissions.resolve().name.removesuffix(".zip"), names, listed)
        if not any(upload.is_notebook for upload in uploads):
            raise CourseError(f"{submissions} holds no notebooks (.ipynb files).")
        students = by_name(list(senders.found.values()), listed)
        handed_in = {name: sort_files(each.files, edition) for name, each in students.items()}
        assigned, rare = _assigned(edition, wanted, handed_in, {})
        record = Record.of([a.name for a in assigned if a not in rare], students)
        if check_same_assignment(out, record, list(students)) and not archive.files:
            archive.marks_alone = earlier_sheets(out, edition)
        is_first = not archive.files
        students = by_name(archive.joined_with(senders.found, submissions), listed)
        archive.keep(upload for student in students.values() for upload in student.files)
        if not is_first:
            handed_in = {name: sort_files(each.files, edition) for name, each in students.items()}
        for name in archive.marks_alone.keys() - students.keys():
            students[name], handed_in[name] = Student(Person(name)), HandedIn()
        assigned, rare = _assigned(edition, wanted, handed_in, archive.marks_alone)
        record = Record.of([a.name for a in assigned if a not in rare], students)
        record = replace(record, students=sorted({*record.students, *archive.marks_alone}))
        files = list_files(senders.unowned, handed_in, assigned)
        out.mkdir(parents=True, exist_ok=True)
        languages = _languages(handed_in)
        marked, faults = _mark_all(assigned, students, handed_in, languages, out, watch, jobs)
    set_aside = _set_aside(handed_in, assigned)
    earlier = earlier_marks(out) if set_aside else {}

    def sheets_of(name: str) -> list[Sheet]:
        kept = {book: marks for (whose, book), marks in earlier.items() if whose == name}
        sheets = student_sheets(handed_in[name], assigned, marked, kept)
        alone = {sheet.notebook: sheet for sheet in archive.marks_alone.get(name, [])}
        sent = [assignment.name for assignment in handed_in[name].attempts]
        return [s if s.notebook in sent else alone.get(s.notebook, s) for s in sheets]

    gradebook = {name: sheets_of(name) for name in sorted(handed_in, key=str.casefold)}
    warnings = [*_about_notebooks(assigned, rare, len(handed_in)), *set_aside, *faults]
    warnings += [*senders.warnings, *(each.doubt for each in students.values() if each.doubt)]
    if senders.unowned:
        warnings.append(f"{counted(len(senders.unowned), 'file')} had no owner: see files.csv.")
    kept = out / manual_marks.FILE_NAME if was_written(out, manual_marks.FILE_NAME) else None
    manual = manual_marks.read_marks(kept, marks, gradebook, students, archive.most)
    archive.most = manual.most
    feedback = _feedback(sheets_of, languages, manual)
    _publish(gradebook, feedback, manual, students, assigned, files, warnings, record, archive)


def _assigned(
    edition: list[Assignment], wanted: list[str], handed_in: dict[str, HandedIn], earlier: Gradebook
) -> tuple[list[Assignment], dict[Assignment, int]]:
    """The notebooks that count, and those of them that few students answered."""
    if wanted:
        return [each for each in edition if each.name in wanted], {}
    before = {sheet.notebook for _, sheet in every_sheet(earlier)}
    sent = [a for a in edition if any(a in each.attempts for each in handed_in.values())]
    return [a for a in edition if a in sent or a.name in before], _rarely_answered(sent, handed_in)


def _languages(handed_in: dict[str, HandedIn]) -> dict[str, str]:
    """Each student's. One who sent nothing that can be read has the class's commonest."""
    own = {name: each.language for name, each in handed_in.items()}
    counts = Counter(filter(None, own.values()))
    usual = max(["en", *counts], key=counts.__getitem__)
    return {name: language or usual for name, language in own.items()}


def _feedback(
    sheets_of: Callable[[str], list[Sheet]],
    languages: dict[str, str],
    manual: manual_marks.ManualMarks,
) -> dict[str, bytes]:
    """Each student's page. The sheets are made again, to say in their language what was wrong."""
    gradebook, feedback = {}, {}
    for name, language in languages.items():
        with speaking(language):
            gradebook[name] = sheets_of(name)
    # With a copy of the marks, so that the teacher is not given each warning twice.
    for name, sheets in manual_marks.with_manual_marks(gradebook, deepcopy(manual)).items():
        with speaking(languages[name]):
            feedback[name] = feedback_page(name, sheets)
    return feedback


def _check_out_folder(out: Path, submissions: Path) -> None:
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Name a folder for --out.")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError(
            f"{out} is among the submissions, which are never changed. "
            f"Name a folder outside {submissions} for --out."
        )


def _rarely_answered(
    assigned: list[Assignment], handed_in: dict[str, HandedIn]
) -> dict[Assignment, int]:
    """Those that probably came along in somebody's whole folder, and how many answered each."""
    counts = {a: sum(each.has_answered(a) for each in handed_in.values()) for a in assigned}
    most = max(counts.values(), default=0)
    return {a: count for a, count in counts.items() if most and 2 * count <= most}


def _about_notebooks(
    assigned: list[Assignment], rare: dict[Assignment, int], class_size: int
) -> list[str]:
    if not assigned:
        return ["No file holds any of the exercises. For your own edition, add --solutions DIR."]
    counts = [f"{assignment.name} ({count})" for assignment, count in rare.items()]
    usual = ",".join(assignment.name for assignment in assigned if assignment not in rare)
    warning = (
        f"Few of the {class_size} students answered {', '.join(counts)}, yet these count in "
        f"EVERYONE'S total. If they were not set, add --only {usual}"
    )
    return [warning] if rare else []


def _set_aside(handed_in: dict[str, HandedIn], assigned: list[Assignment]) -> list[str]:
    return [
        f"{name}: {version.problem}"
        for name, each in handed_in.items()
        for assignment in assigned
        for version in chain(*each.attempts.get(assignment, []))
        if version.is_set_aside
    ]


def _mark_all(
    assigned: list[Assignment],
    students: dict[str, Student],
    handed_in: dict[str, HandedIn],
    languages: dict[str, str],
    out: Path,
    watch: Watch,
    jobs: int,
) -> tuple[dict[Version, Sheet], list[str]]:
    """Each file's marks, and a warning for each check that the teacher's own answer fails."""
    saved = saved_sheets(out, STUDENTS_FILE) | saved_sheets(out, SOLUTIONS_FILE)
    waiting = [
        _Job(name, assignment, version, students[name].files, languages[name])
        for name, each in handed_in.items()
        for assignment in assigned
        for version in to_be_marked(each.attempts.get(assignment, []))
    ]
    work = [*(_Job("", assignment, None, []) for assignment in assigned), *waiting]
    marked, faults, unsure = {}, [], []

    def mark(job: _Job) -> tuple[Sheet, bool]:
        with speaking(job.language):
            return _mark(out, saved, watch, job)

    def each_result() -> Generator[tuple[_Job, tuple[Sheet, bool]], None, None]:
        """One that the machine may have spoilt is run again at the end, by itself."""
        with closing(in_parallel(mark, work, jobs, watch)) as results:
            for job, result in results:
                if result[0].is_unsure:
                    unsure.append(job)
                else:
                    yield job, result
        yield from in_parallel(mark, unsure, 1, watch)

    with closing(each_result()) as results:
        for job, (sheet, was_saved) in results:
            if sheet.is_unsure and job.version:
                faults.append(
                    f"{job.student}'s {sheet.notebook} was killed, or ran short of time or room, twice. "
                    "The machine may be to blame, so the next run tries it again."
                )
            if job.version is None:
                faults += _faults_of_solution(job.assignment, sheet)
                continue
            marked[job.version] = sheet
            print(
                f"[{len(marked)}/{len(waiting)}] {job.student}, {sheet.notebook}: "
                f"{shown(sheet.points)} of {shown(sheet.max_points)}{' (already graded)' * was_saved}",
                flush=True,
            )
    return marked, sorted(faults)


def _faults_of_solution(assignment: Assignment, sheet: Sheet) -> list[str]:
    return [
        f"The solution to {mark.exercise} in {assignment.path.name} does not pass its own check. "
        + " ".join([*sheet.remarks[:1], mark.note.partition("\n")[0]])
        for mark in sheet.marks
        if mark.status is not Status.PASSED
    ]


def _mark(out: Path, saved: dict[str, Sheet], watch: Watch, job: _Job) -> tuple[Sheet, bool]:
    content, cells, own, refused = b"", job.assignment.cells, dict[str, bytes](), dict[str, str]()
    if job.version:
        try:
            content = job.version.upload.read()
            cells = read_cells(content)
        except Unreadable as problem:  # it has changed since it was listed
            note = problem.about(path_of(job.version.upload))
            return unmarked(job.assignment, Status.UNREADABLE, note), False
        own, refused = own_files(job.version.upload, job.uploads)
    given = job.version.given if job.version else None
    key = key_of(content, own, given or job.assignment, watch)
    sheet = saved.get(key) or mark_notebook(cells, job.assignment, own, watch)
    watch.raise_if_cancelled()  # the interrupt may be what made a cell fail
    if key not in saved and not sheet.is_unsure:
        save_sheet(out, key, sheet, STUDENTS_FILE if job.version else SOLUTIONS_FILE)
    if sheet.points < sheet.max_points:
        sheet = replace(sheet, notice=" ".join([*list(refused.values())[:3], sheet.notice]).strip())
    return sheet, key in saved


def _publish(
    gradebook: Gradebook,
    feedback: dict[str, bytes],
    manual: manual_marks.ManualMarks,
    students: dict[str, Student],
    assigned: list[Assignment],
    files: list[FileRow],
    warnings: list[str],
    record: Record,
    archive: Archive,
) -> None:
    out = archive.out
    gradebook = manual_marks.with_manual_marks(gradebook, manual)
    warnings = warnings + manual.warnings
    tables = {
        "grades.csv": grades_csv(gradebook),
        "gradebook.csv": gradebook_csv(gradebook, [each.name for each in assigned], students),
        "files.csv": files_csv(files),
        manual_marks.FILE_NAME: manual_marks.marks_csv(gradebook, manual),
        INDEX: archive.index(),
    }
    zips = feedback_zips(feedback, students)
    results = chain(tables.items(), pages(gradebook, feedback, students, assigned, warnings), zips)
    taken_in = [manual_marks.FILE_NAME] * manual.is_all_read
    for kept in write_results(out, results, record, taken_in):
        print(f"A file had been edited since the last run, and was kept as {kept}")
    for student in gradebook:
        for problem in file_problems(gradebook, student):
            print(f"{student}: {problem}")
    print(f"Graded {counted(len(gradebook), 'student')}. Open {out / 'report.html'}")
    print("Beside it are the tables, written.html, and a page for each student in feedback/.")
    for warning in warnings:  # last, where they will be seen
        print(f"\nWarning: {warning}")
