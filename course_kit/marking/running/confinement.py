"""What a submission may reach: its own folder, Python, the packages, and no solution."""

import sys
from pathlib import Path

import course_lib
from course_lib.sandbox import system_confines
from course_lib.sandbox.inside import confine, is_library
from course_lib.sandbox.system_calls import allowed

MAX_FILE = 200 * 1024 * 1024


def prepare() -> None:
    """The slow part, which a template does once for all of its copies."""
    if sys.platform == "linux" and system_confines():  # run_python could not find that out inside
        allowed(processes=True)


def confine_worker(hidden: list[str]) -> None:
    import resource

    prepare()
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE + 1, MAX_FILE + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    libraries = list(filter(is_library, sys.path))
    ours = [Path(course_lib.__file__).parent, Path(__file__).parents[2]]
    programs = [Path(sys.prefix, "pyvenv.cfg"), "/bin", "/usr/bin"]
    # A wheel has the whole course in it, with its solutions.
    courses = [ours[1] / "course", *(Path(each, "course_kit", "course") for each in libraries)]
    hidden = [
        str(Path(each).resolve()) for each in [*hidden, *map(str, courses)] if Path(each).exists()
    ]
    readable = [*libraries, *map(str, [*ours, *programs])]
    confine(str(Path.cwd()), readable, allowed(processes=True), True, tuple(hidden))
