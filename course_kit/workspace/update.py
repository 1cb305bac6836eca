"""The learner's own copy of the course, in which each plain name is the current text."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_lib.language import LANGUAGE_FILE, LANGUAGES, language_code, language_of, tr
from course_lib.language import language as present_language
from course_lib.storage import write_whole

from ..files import CourseError, checksum, course_root
from ..notebook.choosing import chosen
from ..notebook.translation import PAGES, translated_file
from .backup import gathered, restore, unpacked
from .carrying import marks_of
from .replacing import EARLIER, Replacer

FORMAT = 1
MANIFEST = ".course-files.json"  # the checksum of each file as it was handed over, and the options
_CONTENTS = [
    "notebooks/*.ipynb",
    "notebooks/figures/*.svg",
    "notebooks/my_agent/*.py",
    "notebooks/my_agent/*.csv",
    "notebooks/my_agent/notes/**/*.*",
    "notebooks/my_project/*.py",
    "notebooks/my_support/*.py",
    "exercises/*.ipynb",
    "solutions/*.ipynb",
    "docs/*.md",
    "CHANGELOG.md",
    "conftest.py",
    ".env.example",
]
# It also marks the workspace as pytest's root, so that conftest.py is found from any subfolder.
_PYTEST_INI = (
    f"[pytest]\naddopts = --nbval-current-env --nbval-cell-timeout 60\nnorecursedirs = .* {EARLIER}\n"
).encode()
_BESIDE = re.compile(r"\.new\d*(?=\.\w+$|$)")  # release 92b8d9f put an update in NAME.new.ipynb


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the learner's versions of those
    report: str = ""  # where they are
    new_language: str = ""  # if it has just been changed


def workspace_around(folder: Path) -> Path | None:
    """The workspace that this folder is, or is in."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / MANIFEST).is_file()), None)


def language_for(*paths: Path | None) -> str:
    """COURSE_LANG, or else that of the first workspace that one of these paths is in, or holds."""
    places = [each for top in paths if top for each in (top, top / "my-course")]
    found = next(filter(None, map(workspace_around, places)), None)
    forced = language_code(os.environ.get("COURSE_LANG", ""))
    return forced or (language_of(found) if found else present_language())


def local_model_of(folder: Path) -> str:
    """The source of the model that is served beside this workspace, if one is."""
    return str(_read_manifest(folder).get("local_model", ""))


def update_workspace(
    folder: Path,
    solutions: bool | None = None,
    source: Path | None = None,
    lessons: str = "",
    language: str = "",
    local_model: str | None = None,
) -> Changes:
    """Copy the course to the folder, or bring a copy up to date. An option not given is as before."""
    source = source or course_root()
    if folder.exists() and not folder.is_dir():
        raise CourseError(tr("{folder} is a file. Name a folder for the course.", folder=folder))
    if folder.resolve() == source.resolve():
        raise CourseError(
            tr("{folder} is the course itself. Name another folder for your copy.", folder=folder)
        )
    if not (folder / MANIFEST).exists() and (outer := workspace_around(folder)):
        raise CourseError(
            tr(
                "{folder} is inside your course, {outer}. Name that, or a folder outside it.",
                folder=folder,
                outer=outer,
            )
        )
    before = _read_manifest(folder)
    handed_over, lessons = before.get("files", {}), lessons or str(before.get("lessons", "all"))
    if solutions is None:  # the first release kept no options, but its list of files shows this one
        had_them = not handed_over or any(name.startswith("solutions/") for name in handed_over)
        solutions = bool(before.get("solutions", had_them))
    was = language_of(folder) if (folder / LANGUAGE_FILE).exists() else "en"
    language, changes = language or was, Changes()
    files = course_files(source, solutions, lessons, language)
    if handed_over and language != was:
        changes.new_language = language
        held_back = set(_names(source, True, "all", language)) & handed_over.keys() - files.keys()
        for name in (name for name in sorted(held_back) if (folder / name).exists()):
            files[name] = translated_file(source, language, name)  # from before --lessons, say
        for name in PAGES.get(was, {}).values():
            if _checksum_of(folder / name) == handed_over.pop(name, ""):
                (folder / name).unlink()
    replacer, cells = Replacer(folder), dict(before.get("cells", {}))
    for name in sorted({_BESIDE.sub("", each) for each in handed_over if _BESIDE.search(each)}):
        if name not in files and (source / name).is_file():  # held back since, by --lessons
            files[name] = translated_file(source, language, name)
    for name, content in files.items():
        beside = sorted(each for each in handed_over if _BESIDE.sub("", each) == name != each)
        present, marks = _checksum_of(folder / name), marks_of(content)
        is_new = checksum(content) not in (present, handed_over.get(name))
        if present is None or is_new or beside:
            changed = [
                each
                for each in [name, *beside]
                if _checksum_of(folder / each) not in (None, handed_over.get(each))
            ]
            best = _best_answers(folder, changed) if len(changed) > 1 else {}
            copies = {each: (folder / each).read_bytes() for each in changed}
            replacer.replace(name, content, copies, cells.get(name, "").split(), best)
            (changes.added if present is None else changes.refreshed).append(name)
        for each in beside:
            (folder / each).unlink(missing_ok=True)
            del handed_over[each]
        handed_over[name] = checksum(content)
        cells |= {name: marks} if marks else {}
    changes.kept, changes.report = replacer.kept, replacer.report()
    if language != "en":
        write_whole(folder / LANGUAGE_FILE, f"{language}\n".encode())
    elif was != "en":
        (folder / LANGUAGE_FILE).unlink()
    manifest = {"format": FORMAT, "files": handed_over, "lessons": lessons, "solutions": solutions}
    manifest["cells"] = cells
    if local_model := before.get("local_model") if local_model is None else local_model:
        manifest["local_model"] = local_model
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True).encode("utf-8"))
    return changes


def course_files(source: Path, solutions: bool, lessons: str, language: str) -> dict[str, bytes]:
    """What a workspace is given, by each file's path in it."""
    names = _names(source, solutions, lessons, language)
    files = {name: translated_file(source, language, name) for name in names}
    return files | {"pytest.ini": _PYTEST_INI}


def _names(source: Path, solutions: bool, lessons: str, language: str) -> list[str]:
    patterns = [p for p in _CONTENTS if solutions or not p.startswith("solutions")]
    paths = [path for pattern in patterns for path in sorted(source.glob(pattern))]
    if lessons != "all":
        released = chosen(
            lessons, sorted(p.stem for p in source.glob("notebooks/*.ipynb")), "--lessons"
        )
        paths = [path for path in paths if path.suffix != ".ipynb" or path.stem in released]
    names = [path.relative_to(source).as_posix() for path in paths]
    foreign = [page for code in PAGES if code != language for page in PAGES[code].values()]
    return [name for name in names if "/." not in name and name not in foreign]


def _best_answers(folder: Path, names: list[str]) -> dict[str, str]:
    """The file with the best answer to each exercise, as release 92b8d9f counted them."""
    from .progress import mark_each, marks_by_file, own_notebooks

    notebooks = []
    for name in names:
        with suppress(CourseError):  # it is damaged, or has no exercise that can be marked
            notebooks += own_notebooks(folder / name)[0]
    versions = mark_each(notebooks, 20, 1).values() if len(notebooks) > 1 else []
    best = [pair for each in versions for pair in marks_by_file(each)]
    return {mark.exercise: path.relative_to(folder).as_posix() for path, mark in best}


def restore_into(folder: Path, saved: Path) -> str:
    """Bring a zip or folder of work, from the site or from `hand-in`, into a workspace."""
    if not saved.exists():
        raise CourseError(tr("There is no {path}.", path=saved))
    if folder.resolve().is_relative_to(saved.resolve()):
        raise CourseError(tr("{folder} holds this course. Name the saved work.", folder=saved))
    files = gathered(saved) if saved.is_dir() else unpacked(saved.read_bytes(), saved.name)
    course = course_files(course_root(), True, "all", language_of(folder))
    return restore(folder, files, course.get, _marks_in_every_language)


def _marks_in_every_language(name: str) -> list[str]:
    texts = (translated_file(course_root(), code, name) for code in LANGUAGES)
    return " ".join(map(marks_of, texts)).split()


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        newer, files = manifest["format"] > FORMAT, dict(manifest["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # every file that differs then counts as changed, so nothing is lost
    if newer:
        raise CourseError(
            tr(
                "{folder} was made by a newer version of the course. Update this one.",
                folder=folder,
            )
        )
    return {**manifest, "files": files}


def _checksum_of(path: Path) -> str | None:
    return checksum(path.read_bytes()) if path.exists() else None
