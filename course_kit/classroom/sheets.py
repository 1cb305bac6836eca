"""One student's sheets, from the marks of their files and from what was wrong with the others."""

from collections import Counter
from dataclasses import replace
from itertools import chain

from course_lib.language import tr

from ..marking.edition import Assignment
from ..marking.marks import Mark, Sheet, Status, shown
from ..marking.scoring import combined, unmarked
from .attempts import Attempt, HandedIn, Version, path_of


def student_sheets(
    handed_in: HandedIn,
    assigned: list[Assignment],
    marked: dict[Version, Sheet],
    earlier: dict[str, list[Mark]],
) -> list[Sheet]:
    """`earlier` is what the folder holds for this student, by notebook."""
    sheets = []
    for assignment in assigned:
        attempts = handed_in.attempts.get(assignment, [])
        if attempts and (old := _only_work_set_aside(attempts[0])):
            sheets.append(_set_aside(old, assignment, earlier.get(assignment.name, [])))
        elif attempts:
            sheets.append(_sheet_of(attempts, assignment, marked))
        elif handed_in.strays:
            note = tr("No readable notebook was found for {notebook}.", notebook=assignment.name)
            sheets.append(unmarked(assignment, Status.MISSING, note))
        elif handed_in.others and not handed_in.attempts:
            sent = ", ".join(map(path_of, handed_in.others[:5]))
            note = tr("No notebook was sent, only {files}.", files=sent)
            sheets.append(unmarked(assignment, Status.UNREADABLE, note))
        else:
            note = tr("{notebook} was not handed in.", notebook=assignment.name)
            sheets.append(unmarked(assignment, Status.MISSING, note))
    for stray in handed_in.strays:
        sheets.append(Sheet(stray.upload.name, [Mark("", Status.UNREADABLE, 0, 0, stray.problem)]))
    return sheets or [Sheet("", [Mark("", Status.MISSING, 0, 0, tr("No notebook was handed in."))])]


def _only_work_set_aside(attempt: Attempt) -> Version | None:
    """A blank notebook of today's, which an update left beside it, must not turn it into a zero."""
    old = [version for version in attempt if version.is_set_aside]
    has_new_work = any(version.answers for version in attempt if version not in old)
    return old[0] if old and not has_new_work else None


def _set_aside(version: Version, assignment: Assignment, earlier: list[Mark]) -> Sheet:
    written = unmarked(assignment, Status.SET_ASIDE, "").written
    questions = [each.question for each in written]
    if not (marks := [mark for mark in earlier if mark.exercise not in questions]):
        return Sheet(assignment.name, [Mark("", Status.SET_ASIDE, 0, 0, version.problem)], written)
    notice = tr("{problem} The marks that it was given before are kept.", problem=version.problem)
    return Sheet(assignment.name, [replace(m, note="") for m in marks], written, notice=notice)


def _sheet_of(
    attempts: list[Attempt], assignment: Assignment, marked: dict[Version, Sheet]
) -> Sheet:
    def sheet(attempt: Attempt) -> Sheet | None:
        found = [marked[version] for version in attempt if version in marked]
        return combined(found) if found else None

    names = Counter(path_of(version.upload) for version in chain(*attempts))

    def paths(attempt: Attempt) -> str:
        uploads = [version.upload for version in attempt]
        return tr(" with ").join(
            "/".join(u.origin) if names[path_of(u)] > 1 else path_of(u) for u in uploads
        )

    counted_one, *others = attempts
    result = sheet(counted_one)
    notices = [result.notice] if result else []
    if others:
        notices.append(
            tr(
                "Duplicate: {n} versions of this notebook were handed in. "
                "Graded {graded}, and not {others}.",
                n=len(attempts),
                graded=paths(counted_one),
                others=", ".join(map(paths, others)),
            )
        )
    for other in others:
        if (its := sheet(other)) and result and its.points > result.points:
            notices.append(
                tr("{file} would earn more: {points}.", file=paths(other), points=shown(its.points))
            )
    problems = [version.problem for version in chain(*attempts) if version.problem]
    result = result or unmarked(assignment, Status.UNREADABLE, problems.pop(0))
    return replace(result, notice=" ".join(filter(None, notices + problems)))
