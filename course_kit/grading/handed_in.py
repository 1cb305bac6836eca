"""Sorts one student's files by the notebook that each is, and chooses between versions."""

import re
from dataclasses import dataclass, field

from .edition import Assignment, Role
from .matching import identify, match_cells, named_by, version_of
from .reading import MB, Unreadable, read_cells
from .uploads import Upload

_MOST_MODULES = 50


@dataclass(frozen=True)
class Version:
    upload: Upload
    answers: int = 0  # how many were attempted
    problem: str = ""  # why it cannot be marked, as a sentence
    given: Assignment | None = None  # the teacher's version that it was made from


@dataclass
class HandedIn:
    versions: dict[Assignment, list[Version]] = field(default_factory=dict)  # the best first
    strays: list[Version] = field(default_factory=list)


def sort_files(uploads: list[Upload], edition: list[Assignment]) -> HandedIn:
    """It keeps no cells, so that a large class takes little more memory than a small one."""
    handed_in = HandedIn()
    for upload in (upload for upload in uploads if upload.is_notebook):
        assignment, version = _examine(upload, edition)
        if assignment:
            handed_in.versions.setdefault(assignment, []).append(version)
        else:
            handed_in.strays.append(version)
    for versions in handed_in.versions.values():
        versions.sort(key=_rank, reverse=True)
    return handed_in


def notice_about(versions: list[Version]) -> str:
    if len(versions) == 1:
        return ""
    chosen, *others = (path_of(version.upload) for version in versions)
    problems = "".join(f" {version.problem}" for version in versions[1:] if version.problem)
    return (
        f"Duplicate: {len(versions)} versions of this notebook were handed in. "
        f"Graded {chosen}, and not {', '.join(others)}.{problems}"
    )


def modules_beside(notebook: Upload, uploads: list[Upload]) -> dict[str, bytes]:
    """The student's own .py files, which the notebook may import."""
    modules: dict[str, bytes] = {}
    for upload in uploads:
        is_module = (
            re.fullmatch(r"\w+\.py", upload.name) and upload.size <= MB and not upload.is_folder
        )
        if is_module and upload.parts[:-1] == notebook.parts[:-1] and len(modules) < _MOST_MODULES:
            try:
                modules[upload.name] = upload.read()
            except Unreadable:
                continue  # importing it then fails, and the mark says so
    return modules


def path_of(upload: Upload) -> str:
    return "/".join(upload.parts[1:] or upload.parts)


def _examine(upload: Upload, edition: list[Assignment]) -> tuple[Assignment | None, Version]:
    try:
        cells = read_cells(upload.read())
    except Unreadable as problem:
        return named_by(upload.name, edition), Version(upload, 0, f"{path_of(upload)} {problem}.")
    assignment = identify(cells, upload.name, edition)
    if assignment is None:
        return None, Version(upload, 0, f"{path_of(upload)} holds none of the exercises.")
    given = version_of(cells, assignment)
    answers = sum(map(match_cells(cells, given).is_attempted, given.having(Role.ANSWER)))
    return assignment, Version(upload, answers, given=given)


def _rank(version: Version) -> tuple[bool, int, float, int, tuple[str, ...]]:
    upload = version.upload  # among equals, "NAME-2" and "NAME (1)" came after "NAME"
    return not version.problem, version.answers, upload.changed, len(upload.name), upload.parts
