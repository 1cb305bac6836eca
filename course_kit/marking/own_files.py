"""The student's own modules and data, which are put beside their notebook."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from course_lib.language import tr

from ..files import file_name
from ..notebook.reading import MB, Unreadable

OWN = "_own_"  # in front of a student's module, where the teacher has one of that name
LARGEST_MODULE, LARGEST_DATA, MOST_BYTES, MOST_FILES = MB, 10 * MB, 50 * MB, 100

Offered = dict[str, tuple[int, Callable[[], bytes]]]  # by relative path: its size, and its reader


def within_limits(offered: Offered) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files that are taken, and why each other one is not. Modules come first."""
    files, refused, room = dict[str, bytes](), {}, MOST_BYTES
    for name in sorted(
        offered, key=lambda name: (not name.endswith(".py"), offered[name][0], name)
    ):
        size, read = offered[name]
        most = LARGEST_MODULE if name.endswith(".py") else LARGEST_DATA
        if size > most:
            refused[name] = tr(
                "{file} was left out: the limit for it is {n} MB.", file=name, n=most // MB
            )
        elif size > room or len(files) == MOST_FILES:
            refused[name] = tr(
                "{file} was left out: the limit in all is {most} files and {n} MB.",
                file=name,
                most=MOST_FILES,
                n=MOST_BYTES // MB,
            )
        else:
            try:
                files[name], room = read(), room - size
            except (Unreadable, OSError):
                refused[name] = tr("{file} was left out: it cannot be read.", file=name)
    return files, refused


def in_folder(folder: Path) -> Offered:
    """What a learner has beside their notebooks, and one folder down."""
    found = {
        p.relative_to(folder).as_posix(): p for p in [*folder.glob("*"), *folder.glob("[!._]*/*")]
    }
    return {
        name: (path.stat().st_size, path.read_bytes)
        for name, path in found.items()
        if path.is_file() and path.suffix not in (".ipynb", ".zip") and "/." not in f"/{name}"
    }


def beside_the_teachers(own: dict[str, bytes], support: dict[str, bytes]) -> dict[str, bytes]:
    """The teacher's files keep their names, so that no student's can stand in for a test's."""
    files = dict(support)
    if any(name.endswith(".py") for name in clashes(own, support)):
        files |= {OWN + name: own[name] for name in own if name.endswith(".py") and "/" not in name}
    taken = [PurePosixPath(each.casefold()) for each in files]
    for name, content in own.items():
        path = PurePosixPath(name.casefold())
        hides_a_module = f"{path.parts[0].split('.')[0]}.py" in map(str.casefold, support) and (
            path.suffix in (".py", ".pyc", ".so", ".pyd")
        )
        is_plain = all(map(_can_be_written, name.split("/")))
        if (
            is_plain
            and not hides_a_module
            and not any(path.is_relative_to(t) or t.is_relative_to(path) for t in taken)
        ):
            files[name] = content
            taken.append(path)
    return files


def _can_be_written(part: str) -> bool:
    """On this system, and inside the folder. A notebook may open it by this very name."""
    if os.name == "nt":
        return part == file_name(part, 255)
    return part not in ("", ".", "..") and "\0" not in part and len(os.fsencode(part)) <= 255


def clashes(own: dict[str, bytes], support: dict[str, bytes]) -> list[str]:
    return [name for name in own if name in support and own[name].split() != support[name].split()]
