"""`progress()`: what `agent-course check` says, as a picture in a notebook."""

import os
from pathlib import Path

from course_lib.pictures.page import Picture, templates

from ..checks.limits import is_being_graded
from ..marking.marks import Status
from .progress import mark_each, marks_by_file, own_notebooks, total
from .unsaved import refuse_unsaved

_SIGNS = {Status.PASSED: "✓", Status.FAILED: "✗", Status.NOT_ATTEMPTED: "○", Status.HIDDEN: "?"}
SECONDS, JOBS = 20, min(os.cpu_count() or 1, 4)


def progress_picture(path: Path | None) -> Picture:
    if is_being_graded():  # a learner may leave the call in a notebook that they hand in
        return Picture("", "")
    own, problems = own_notebooks(path)
    refuse_unsaved({each.path: each.cells for each in own})
    versions = mark_each(own, SECONDS, JOBS)
    notebooks = [
        (
            Path(os.path.relpath(next(iter(each)))).as_posix(),
            [mark for _, mark in marks_by_file(each)],
        )
        for each in versions.values()
    ]
    summary = total([mark for _, marks in notebooks for mark in marks])
    lines = ["  ".join(f"{_SIGNS[m.status]} {m.exercise}" for m in marks) for _, marks in notebooks]
    page = templates("course_kit").get_template("progress.html")
    html = page.render(summary=summary, notebooks=notebooks, signs=_SIGNS, problems=problems)
    return Picture(html, "\n".join([summary, *lines, *problems]))
