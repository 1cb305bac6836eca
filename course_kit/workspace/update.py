"""The learner's own copy of the course, which no update may overwrite."""

import itertools
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_lib.language import LANGUAGE_FILE, language_code, language_of, tr
from course_lib.language import language as present_language
from course_lib.storage import write_whole

from ..files import CourseError, checksum, course_root
from ..notebook.choosing import chosen
from ..notebook.translation import PAGES, translated_file

FORMAT = 1
MANIFEST = ".course-files.json"  # the checksum of each file as it was handed over, and the options
_CONTENTS = [
    "notebooks/*.ipynb",
    "notebooks/figures/*.svg",
    "notebooks/my_agent/*.py",
    "notebooks/my_agent/*.csv",
    "notebooks/my_agent/notes/**/*.*",
    "exercises/*.ipynb",
    "solutions/*.ipynb",
    "docs/*.md",
    "CHANGELOG.md",
    "conftest.py",
    ".env.example",
]
# It also marks the workspace as pytest's root, so that conftest.py is found from any subfolder.
_PYTEST_INI = b"[pytest]\naddopts = --nbval-current-env --nbval-cell-timeout 60\n"


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)  # a changed file, and its new version
    new_language: str = ""  # if it has just been changed
    resumed: list[str] = field(default_factory=list)  # earlier work, in that language already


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
        changes.resumed = _leave_language(folder, source, was, files, handed_over)
    for name, content in files.items():
        present = _checksum_of(folder / name)
        if present is None:
            write_whole(folder / name, content)
            changes.added.append(name)
        elif checksum(content) in (present, handed_over.get(name)):
            pass  # the course has nothing new, whatever the learner has done
        elif present == handed_over.get(name):
            write_whole(folder / name, content)
            changes.refreshed.append(name)
        else:
            changes.beside[name] = other = _free_name(folder, name, content, handed_over)
            write_whole(folder / other, content)
            handed_over[other] = checksum(content)
        handed_over[name] = checksum(content)
    if language != "en":
        write_whole(folder / LANGUAGE_FILE, f"{language}\n".encode())
    elif was != "en":
        (folder / LANGUAGE_FILE).unlink()
    manifest = {"format": FORMAT, "files": handed_over, "lessons": lessons, "solutions": solutions}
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


def _leave_language(
    folder: Path, source: Path, was: str, files: dict[str, bytes], handed_over: dict[str, str]
) -> list[str]:
    """Clear away what holds no work, so that an ordinary update can put these files in its place.

    Returns the work that is in the new language already, and so needs no fresh copy beside it.
    """
    _remove_untouched(folder, list(PAGES.get(was, {}).values()), handed_over)
    resumed = []
    for name, content in files.items():
        if checksum(content) == handed_over.get(name):
            continue  # the same in both languages
        copies = [each for each in handed_over if _is_beside(each, name)]
        for each in [name, *copies]:
            if _was_only_opened(folder / each, source, was, name):
                handed_over[each] = checksum((folder / each).read_bytes())
        _remove_untouched(folder, copies, handed_over)
        worked = [each for each in [name, *copies] if _is_worked_copy(folder / each, content)]
        untouched = (None, handed_over.get(name), checksum(content))
        if worked and _checksum_of(folder / name) not in untouched:
            resumed += worked
            handed_over[name] = checksum(content)
    return resumed


def _is_beside(other: str, name: str) -> bool:
    return other != name and re.sub(r"\.new\d*(?=\.\w+$)", "", other) == name


def _remove_untouched(folder: Path, names: list[str], handed_over: dict[str, str]) -> None:
    """They are in the language that is being left, and hold nothing of the learner's."""
    for name in names:
        if name in handed_over and _checksum_of(folder / name) == handed_over[name]:
            (folder / name).unlink()
            del handed_over[name]


def _was_only_opened(path: Path, source: Path, language: str, name: str) -> bool:
    """JupyterLab saves a notebook that is merely open, with other metadata and the same cells."""

    def cells(content: bytes) -> list[object]:
        return [("".join(c["source"]), c.get("outputs")) for c in json.loads(content)["cells"]]

    with suppress(OSError, ValueError, KeyError, TypeError):
        return cells(path.read_bytes()) == cells(translated_file(source, language, name))
    return False


def _is_worked_copy(path: Path, content: bytes) -> bool:
    """Whether the file began as this very notebook. If that is in doubt, it did not."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        mine, given = json.loads(path.read_bytes()), json.loads(content)
        if "course" in given["metadata"]:  # exercises carry the checksum of their blank cells
            return bool(mine["metadata"]["course"] == given["metadata"]["course"])
        text = "\n".join("".join(cell["source"]) for cell in mine["cells"])
        return all("".join(cell["source"]) in text for cell in given["cells"])
    return False


def _free_name(folder: Path, name: str, content: bytes, handed_over: dict[str, str]) -> str:
    """NAME.new.ipynb, or NAME.new2.ipynb if the learner has been working in that one too."""
    path = Path(name)
    names = (
        path.with_name(f"{path.stem}.new{n if n > 1 else ''}{path.suffix}").as_posix()
        for n in itertools.count(1)
    )
    return next(
        other
        for other in names
        if _checksum_of(folder / other) in (None, handed_over.get(other), checksum(content))
    )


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
