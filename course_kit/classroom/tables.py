"""The two CSV files of a class's marks."""

import math
from collections.abc import Iterator

from ..marking.marks import Gradebook, Sheet, Status, every_sheet
from ..spreadsheets import csv_bytes
from .students import Student

Row = list[str | float]


def grades_csv(gradebook: Gradebook) -> bytes:
    header = ["student", "notebook", "exercise", "points", "max_points", "status", "note"]
    return csv_bytes(header, _grades(gradebook))


def _grades(gradebook: Gradebook) -> Iterator[Row]:
    for student, sheet in every_sheet(gradebook):
        whose = student, sheet.notebook
        for mark in sheet.marks:
            note = " ".join(f"{sheet.notice} {mark.note} {mark.comment}".split())
            points = math.nan if sheet.is_set_aside else mark.points
            yield [*whose, mark.exercise, points, mark.max_points, mark.status, note]
        for answer in (answer for answer in sheet.written if answer.counts):
            status = "not marked" if answer.text else Status.NOT_ATTEMPTED
            status = status if answer.points is None else Status.BY_TEACHER
            points = answer.points if answer.points is not None else math.nan if answer.text else 0
            yield [*whose, answer.question, points, answer.max_points, status, answer.comment]


def gradebook_csv(
    gradebook: Gradebook, notebooks: list[str], students: dict[str, Student]
) -> bytes:
    rows: list[Row] = []
    for name, sheets in gradebook.items():
        points = {sheet.notebook: sheet.points for sheet in sheets if sheet.notebook in notebooks}
        total, most = sum(points.values()), sum(sheet.max_points for sheet in sheets)
        percent = round(100 * total / most, 1) if most else 0
        if waiting := [sheet.notebook for sheet in sheets if sheet.is_set_aside]:
            points, percent = points | dict.fromkeys(waiting, math.nan), math.nan
        student, person = students[name], students[name].person
        notes = " ".join(filter(None, [student.doubt, *file_problems(gradebook, name)]))
        known = (person, None if student.is_in_team else student.label)
        ids = {each.platform: each.id for each in known if each}
        rows.append(
            [
                *(name, *(points[notebook] for notebook in notebooks), total, most, percent, notes),
                *(person.number, person.group, ids.get("canvas", ""), ids.get("moodle", "")),
                *(
                    "late" * student.is_late,
                    len(student.files) or int(any(map(_has_marks, sheets))),
                ),
            ]
        )
    after = ["note", "number", "class", "canvas_id", "moodle_id", "late", "files"]
    return csv_bytes(["student", *notebooks, "total", "max_points", "percent", *after], rows)


def file_problems(gradebook: Gradebook, student: str) -> list[str]:
    """What the teacher may want to take up with this student."""
    problems = []
    for sheet in gradebook[student]:
        if sheet.marks and sheet.marks[0].status in (
            Status.MISSING,
            Status.UNREADABLE,
            Status.SET_ASIDE,
        ):
            problems.append(sheet.marks[0].note)
        if sheet.notice:
            problems.append(sheet.notice)
    return list(dict.fromkeys(problems))


def _has_marks(sheet: Sheet) -> bool:
    return any(mark.status is not Status.MISSING for mark in sheet.marks)
