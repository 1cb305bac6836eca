"""The feedback pages and the class report."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from course_lib.views.page import templates

from .marks import Gradebook, Mark, Status, shown
from .tables import file_problems

_MOST_MISTAKES = 12
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Mistake:
    exercise: str
    cause: str
    students: list[str]


def pages(gradebook: Gradebook, warnings: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each page, with its path in the output folder."""

    def render(template: str, **values: Any) -> bytes:
        page = (
            templates("course_kit")
            .get_template(template)
            .render(shown=shown, pieces=_pieces, **values)
        )
        return page.encode("utf-8", "replace")

    links = _page_paths(list(gradebook))
    for student, sheets in gradebook.items():
        yield links[student], render("feedback.html", student=student, sheets=sheets)
    totals = {name: sum(sheet.points for sheet in sheets) for name, sheets in gradebook.items()}
    report = render(
        "report.html",
        links=links,
        totals=totals,
        most=max(sum(sheet.max_points for sheet in sheets) for sheets in gradebook.values()),
        median=statistics.median(totals.values()),
        counts=_status_counts(gradebook),
        mistakes=_commonest_mistakes(gradebook),
        problems={student: file_problems(gradebook, student) for student in gradebook},
        warnings=warnings,
    )
    yield "report.html", report


def _pieces(message: str) -> list[str]:
    """The message cut at its pairs of backticks, so that every second piece is code."""
    return re.split(r"`([^`\n]+)`", message)


def _page_paths(students: list[str]) -> dict[str, str]:
    """File names that every system allows, and that differ by more than their case."""
    paths: dict[str, str] = {}
    taken = set()
    for student in students:
        name = base = re.sub(r'[<>:"/\\|?*\t]', "_", student)[:60].strip(" .") or "student"
        if _RESERVED_ON_WINDOWS.fullmatch(name):
            name = base = f"_{name}"
        number = 1
        while name.casefold() in taken:
            name = f"{base}-{(number := number + 1)}"
        taken.add(name.casefold())
        paths[student] = f"feedback/{name}.html"
    return paths


def _all_marks(gradebook: Gradebook) -> Iterator[tuple[str, str, Mark]]:
    for student, sheets in gradebook.items():
        for sheet in sheets:
            yield from ((student, sheet.notebook, mark) for mark in sheet.marks if mark.exercise)


def _status_counts(gradebook: Gradebook) -> dict[str, dict[str, Counter[str]]]:
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for _, notebook, mark in _all_marks(gradebook):
        status = Status.MISSING if mark.status is Status.UNREADABLE else mark.status
        counts[notebook][mark.exercise][status] += 1
    return counts


def _commonest_mistakes(gradebook: Gradebook) -> list[Mistake]:
    mistakes: dict[tuple[str, str, str], Mistake] = {}
    for student, notebook, mark in _all_marks(gradebook):
        if mark.status is Status.FAILED:
            cause = mark.note.partition("\n")[0]
            # The same mistake quotes another line, or other numbers, for each student.
            kind = re.sub(r" at `.*`|\d+", "", cause)
            mistake = Mistake(mark.exercise, cause, [])
            mistakes.setdefault((notebook, mark.exercise, kind), mistake).students.append(student)
    return sorted(mistakes.values(), key=lambda mistake: -len(mistake.students))[:_MOST_MISTAKES]
