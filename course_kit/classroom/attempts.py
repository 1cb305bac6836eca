"""Sorts one student's files by the notebook that each is, and by the attempt that it belongs to."""

import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from course_lib.language import LANGUAGE_FILE, translatable

from ..marking.edition import Assignment, Role
from ..marking.matching import identify, is_lesson, match_cells, named_by, version_of
from ..marking.own_files import within_limits
from ..marking.releases import SetAside, outdated
from ..marking.stray_answers import second_tries, written_text
from ..notebook.files import language_of_text
from ..notebook.reading import Unreadable, read_cells
from .uploads import Upload

_MOST_ATTEMPTS = 5
_COPYING_SECONDS = 60  # files that are dated so close together were copied together
_UPDATE = re.compile(r"(?i)\.new\d*(?=(-\d+)?\.ipynb)")
_COURSES_OWN = (
    "notebooks",
    "solutions",
    "docs",
    "conftest.py",
    "pytest.ini",
    "CHANGELOG.md",
    LANGUAGE_FILE,
)


@dataclass(frozen=True, eq=False)
class Version:
    upload: Upload
    answers: int = 0  # how many were attempted
    fault: Unreadable | None = None
    given: Assignment | None = None  # the teacher's version that it was made from
    language: str = ""  # empty if it cannot be told

    @property
    def problem(self) -> str:
        """Why it cannot be marked, as a sentence."""
        return self.fault.about(path_of(self.upload)) if self.fault else ""

    @property
    def is_set_aside(self) -> bool:
        return isinstance(self.fault, SetAside)


Attempt = list[Version]  # files that count together, as NAME.ipynb and NAME.new.ipynb do


@dataclass
class HandedIn:
    attempts: dict[Assignment, list[Attempt]] = field(default_factory=dict)  # the first counts
    strays: list[Version] = field(default_factory=list)  # notebooks that are no assignment's
    others: list[Upload] = field(default_factory=list)
    courses_own: list[Upload] = field(default_factory=list)  # the rest of a whole workspace

    def has_answered(self, assignment: Assignment) -> bool:
        return any(v.answers for attempt in self.attempts.get(assignment, []) for v in attempt)

    @property
    def language(self) -> str:
        """That of the notebooks with the most answers, or empty if none could be read."""
        counted = [v for first, *_ in self.attempts.values() for v in first]
        known = [version for version in counted + self.strays if version.language]

        def use(language: str) -> tuple[int, int]:
            answers = [version.answers for version in known if version.language == language]
            return sum(answers), len(answers)

        return max((version.language for version in known), key=use, default="")


def sort_files(uploads: list[Upload], edition: list[Assignment]) -> HandedIn:
    """It keeps no cells, so that a large class takes little more memory than a small one."""
    handed_in = HandedIn()
    workspaces = {u.parts[:-2] for u in uploads if u.parts[-2:-1] == ("exercises",)}
    found: dict[Assignment, list[Version]] = defaultdict(list)
    for upload in uploads:
        places = [(upload.parts[:n], part) for n, part in enumerate(upload.parts)]
        if any(above in workspaces and part in _COURSES_OWN for above, part in places):
            handed_in.courses_own.append(upload)
        elif not upload.is_notebook:
            handed_in.others.append(upload)
        else:
            assignment, version = _examine(upload, edition)
            (found[assignment] if assignment else handed_in.strays).append(version)
    handed_in.attempts = {each: _latest_first(_attempts(found[each])) for each in found}
    return handed_in


def _attempts(versions: list[Version]) -> list[Attempt]:
    """`check` counts an answer in NAME.new.ipynb, or in any file of exercises/, and so do we."""
    attempts: dict[object, Attempt] = {}
    for version in sorted(versions, key=lambda v: (v.upload.name.count(".new"), v.upload.order)):
        folder, name = version.upload.origin[:-1], version.upload.name
        key: object = folder if folder[-1:] == ("exercises",) else version
        for other, (first, *_) in attempts.items():
            if (first.upload.origin[:-1], first.upload.name) == (folder, _UPDATE.sub("", name)):
                key = other if _UPDATE.search(name) else key
        attempts.setdefault(key, []).append(version)
    return list(attempts.values())


def _latest_first(attempts: list[Attempt]) -> list[Attempt]:
    """By the platform's order, its arrival, its date, and a number in its name. A blank one is last."""
    dates = [version.upload.changed for attempt in attempts for version in attempt]
    are_dated = max(dates) - min(dates) > _COPYING_SECONDS

    def rank(version: Version) -> tuple[object, ...]:
        upload = version.upload
        copies = re.findall(r"(?i)(?:[-(（]|(?<![a-z])v|copy)(\d{1,2})\b", "/".join(upload.parts))
        when = (upload.order, upload.arrival, upload.changed * are_dated, sum(map(int, copies)))
        return bool(version.answers), not version.problem, when, version.answers, upload.origin

    for attempt in attempts:
        attempt.sort(
            key=lambda version: version.upload.name.removesuffix(".ipynb")
        )  # as `check` does
    return sorted(attempts, key=lambda attempt: max(map(rank, attempt)), reverse=True)


def to_be_marked(attempts: list[Attempt]) -> list[Version]:
    """Earlier attempts are marked too, so that the teacher can be told what they would earn."""
    return [v for attempt in attempts[:_MOST_ATTEMPTS] for v in attempt if not v.problem]


def files_beside(notebook: Upload, uploads: list[Upload]) -> dict[str, Upload]:
    """The student's own modules and data, by their paths from the notebook."""
    folder, files = notebook.parts[1:-1], {}
    for upload in sorted(uploads, key=lambda each: (each.arrival, each.order, each.changed)):
        if not upload.is_notebook and upload.parts[1 : len(folder) + 1] == folder:
            name = "/".join(upload.parts[len(folder) + 1 :]) or upload.name
            files[name] = upload
            if again := re.fullmatch(
                r"(\w+)(?:-\d| ?\(\d+\))(\.\w+)", name
            ):  # a second upload's name
                first = again[1] + again[2]
                files |= {first: upload} if first not in files or again[2] == ".py" else {}
    return files


def own_files(notebook: Upload, uploads: list[Upload]) -> tuple[dict[str, bytes], dict[str, str]]:
    """Those of them that are within the limits, and why each other one is left out."""
    return within_limits({n: (u.size, u.read) for n, u in files_beside(notebook, uploads).items()})


def path_of(upload: Upload) -> str:
    """As the student knows it."""
    return "/".join(upload.parts[1:] or upload.parts)


def _examine(upload: Upload, edition: list[Assignment]) -> tuple[Assignment | None, Version]:
    try:
        cells = read_cells(upload.read())
    except Unreadable as problem:  # a copy has no traceback, which would keep the file in memory
        return named_by(upload.name, edition), Version(upload, 0, copy(problem))
    if is_lesson(cells):
        fault = Unreadable(translatable("{file} is the lesson, and not its exercises."))
        language = language_of_text(cell.source for cell in cells if not cell.is_code)
        return named_by(upload.name, edition), Version(upload, 0, fault, language=language)
    unknown = Version(upload, 0, Unreadable(translatable("{file} holds none of the exercises.")))
    assignment = identify(cells, upload.name, edition)
    if assignment is None:
        return None, unknown
    match = match_cells(cells, given := version_of(cells, assignment))
    if not match.parts:
        return assignment, unknown
    answers = sum(
        match.is_attempted(a) or bool(second_tries(match, a)) for a in given.having(Role.ANSWER)
    )
    essays = sum(bool(written_text(match, part)) for part in given.having(Role.WRITTEN))
    if set_aside := outdated(cells, assignment):
        return assignment, Version(upload, answers + essays, set_aside, language=given.language)
    return assignment, Version(upload, answers + essays, given=given, language=given.language)
