"""The feedback pages and the class report."""

import io
import json
import re
import statistics
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from course_lib.pictures.page import templates

from ..files import file_name
from ..marking.edition import Assignment
from ..marking.marks import Gradebook, Mark, Sheet, Status, Written, every_sheet, for_learner, shown
from ..marking.written import blank_answer
from .manual_marks import exercise_names
from .students import Student
from .tables import file_problems

_MOST_MISTAKES = 12


@dataclass(frozen=True)
class Mistake:
    exercise: str
    cause: str
    students: list[str]


@dataclass(frozen=True)
class Question:
    name: str
    model: Written  # the teacher's own answer
    answers: dict[str, Written]


def _render(template: str, **values: Any) -> bytes:
    page = templates("course_kit").get_template(template)
    return page.render(shown=shown, pieces=_pieces, markdown=_markdown, **values).encode(
        "utf-8", "replace"
    )


def _markdown(text: str, pictures: dict[str, str], is_code: bool = False) -> Markup:
    """HTML in it stays text, and no picture is fetched from anywhere."""

    def picture(renderer: object, tokens: Any, n: int, *rest: object) -> str:
        address, words = str(tokens[n].attrs["src"]), tokens[n].content
        if found := pictures.get(unquote(address).removeprefix("attachment:")):
            return str(Markup('<img src="{}" alt="{}">').format(found, words))
        return str(escape(f"[{words}: {address[:200]}]"))

    if is_code:
        return Markup("<pre>{}</pre>").format(text)
    reader = MarkdownIt("js-default", {"breaks": True})
    reader.add_render_rule("image", picture)
    return Markup(reader.render(text))


def feedback_page(student: str, sheets: list[Sheet]) -> bytes:
    return _render("feedback.html", student=student, sheets=sheets, for_learner=for_learner)


def pages(
    gradebook: Gradebook,
    feedback: dict[str, bytes],
    students: dict[str, Student],
    versions: list[Assignment],
    warnings: list[str],
) -> Iterator[tuple[str, bytes]]:
    """Each page, with its path in the output folder."""
    links = _page_paths(list(gradebook))
    yield from ((links[student], page) for student, page in feedback.items())
    yield "written.html", _render("written.html", questions=_questions(gradebook, versions))
    totals = {name: sum(sheet.points for sheet in sheets) for name, sheets in gradebook.items()}
    report = _render(
        "report.html",
        links=links,
        totals=totals,
        most=max(sum(sheet.max_points for sheet in sheets) for sheets in gradebook.values()),
        median=statistics.median(totals.values()),
        counts=_status_counts(gradebook),
        mistakes=_commonest_mistakes(gradebook),
        problems={student: file_problems(gradebook, student) for student in gradebook},
        warnings=warnings,
        late={name for name, student in students.items() if student.is_late},
    )
    yield "report.html", report


def _questions(gradebook: Gradebook, versions: list[Assignment]) -> list[Question]:
    names, questions = exercise_names(gradebook), dict[tuple[str, str], Question]()
    for version in versions:
        for cell, part in zip(version.cells, version.parts, strict=True):
            if part.for_teacher and (key := (version.name, part.grade_id)) in names:
                blank = blank_answer(part, version)
                model = replace(blank, text=part.source, pictures=blank.pictures | cell.pictures)
                questions.setdefault(key, Question(names[key], model, {}))
    for student, sheet in every_sheet(gradebook):
        for answer in sheet.written:
            if question := questions.get((sheet.notebook, answer.question)):
                question.answers[student] = answer
    return list(questions.values())


def feedback_zips(
    feedback: dict[str, bytes], students: dict[str, Student]
) -> Iterator[tuple[str, bytes]]:
    """The feedback pages, under the names by which Canvas or Moodle gives each to its student."""
    for platform in ("canvas", "moodle"):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, student in students.items():
                label = student.label
                if not label or label.platform != platform:
                    continue
                path, page = (
                    f"{label.name}_{label.id}_assignsubmission_file/feedback.html",
                    feedback[name],
                )
                if platform == "canvas":
                    ending = label.own_name.rpartition(".")[2].lower()
                    # A zip of the student's has been opened, and has lost its ending.
                    ending = (
                        ending
                        if any(u.parts[1:] == (label.own_name,) for u in student.files)
                        else "zip"
                    )
                    path, page = (
                        f"{label.name}_{label.id}_{label.upload}_feedback.{ending}",
                        _as(ending, page),
                    )
                is_new = path not in archive.namelist()  # a team has one file
                if (
                    page and is_new and (label.upload or platform == "moodle")
                ):  # typed text is no file
                    archive.writestr(zipfile.ZipInfo(path), page, zipfile.ZIP_DEFLATED)
        if archive.namelist():
            yield f"feedback-{platform}.zip", content.getvalue()


def _as(ending: str, page: bytes) -> bytes:
    """Canvas gives feedback the name of the student's own file, so it has to be of that kind."""
    if ending == "zip":
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("feedback.html"), page)
        return content.getvalue()
    body = page.decode("utf-8").partition("</head>")[2]
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, Any] = {
        "cell_type": "code",
        "metadata": {},
        "source": "",
        "execution_count": None,
        "outputs": [output],
    }
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return {"ipynb": json.dumps(notebook).encode("ascii"), "html": page}.get(ending, b"")


def _pieces(message: str) -> list[str]:
    """The message cut at its pairs of backticks, so that every second piece is code."""
    return re.split(r"`([^`\n]+)`", message)


def _page_paths(students: list[str]) -> dict[str, str]:
    """File names that every system allows, and that differ by more than their case."""
    paths: dict[str, str] = {}
    taken = set()
    for student in students:
        name = base = file_name(student)
        number = 1
        while name.casefold() in taken:
            name = f"{base}-{(number := number + 1)}"
        taken.add(name.casefold())
        paths[student] = f"feedback/{name}.html"
    return paths


def _all_marks(gradebook: Gradebook) -> Iterator[tuple[str, str, Mark]]:
    for student, sheet in every_sheet(gradebook):
        yield from ((student, sheet.notebook, mark) for mark in sheet.marks if mark.exercise)


def _status_counts(gradebook: Gradebook) -> dict[str, dict[str, Counter[str]]]:
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for _, notebook, mark in _all_marks(gradebook):
        status = Status.MISSING if mark.status is Status.UNREADABLE else mark.status
        if status is Status.BY_TEACHER:
            status = Status.PASSED if mark.points == mark.max_points else Status.FAILED
        counts[notebook][mark.exercise][status] += 1
    return counts


def _commonest_mistakes(gradebook: Gradebook) -> list[Mistake]:
    mistakes: dict[tuple[str, str, str], Mistake] = {}
    for student, notebook, mark in _all_marks(gradebook):
        if mark.status is Status.FAILED:
            cause = mark.note.partition("\n")[0]
            # The same mistake quotes another line, or other numbers, for each student.
            kind = re.sub(r"( at |，出错的代码是 )`.*`|\d+", "", cause)
            mistake = Mistake(mark.exercise, cause, [])
            mistakes.setdefault((notebook, mark.exercise, kind), mistake).students.append(student)
    return sorted(mistakes.values(), key=lambda mistake: -len(mistake.students))[:_MOST_MISTAKES]
