"""What a child process does to itself before it runs any code: limits, and then confinement.

`run_python` starts this file as a script. The grader's workers call `confine`.
"""

# This runs before every snippet, so it imports little: os.path, say, and not pathlib.
# ruff: noqa: PTH112, PTH118, PTH119, PTH120, PTH123

from __future__ import annotations

import atexit
import os
import site
import sys
from types import ModuleType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TRACEBACK_FRAMES = 4

# What zoneinfo, mimetypes and platform read in the course of their work.
SYSTEM_DATA = [
    *("/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types", "/etc/apache2/mime.types"),
    *(os.path.join(sys.base_prefix, "share", "zoneinfo"), "/dev/urandom", sys.executable),
]
# What Python's compiled modules load.
SYSTEM_LIBRARIES = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
    os.path.join(sys.base_prefix, "lib"),
]


def main() -> None:
    script, seconds, memory_bytes, file_bytes, calls, *libraries = sys.argv[1:]
    with open(script, encoding="utf-8") as file:
        source = file.read()
    folder = os.path.dirname(script)

    set_limits(int(seconds), int(memory_bytes), int(file_bytes))
    if calls != "unconfined":
        sys.path[:] = libraries
        site.setquit()
        confine(folder, sys.path, bytes.fromhex(calls))
    else:
        atexit.register(end_children)

    # From here on, things look as they would after `python main.py`.
    sys.path.insert(0, folder)
    sys.argv = [script]
    sys.excepthook = print_short_traceback
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = script
    exec(compile(source, script, "exec", dont_inherit=True), vars(module))


def set_limits(seconds: int, memory_bytes: int, file_bytes: int) -> None:
    """Have the system enforce what it can. `run_python` also watches from outside.

    The time limit here comes later than that one: it is for when the notebook's kernel has died.
    """
    if sys.platform == "win32":
        import faulthandler

        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        import resource
        import signal

        signal.alarm(seconds)
        limits = {
            resource.RLIMIT_DATA: memory_bytes,
            resource.RLIMIT_FSIZE: file_bytes,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            try:
                resource.setrlimit(kind, (limit, limit))
            except (ValueError, OSError):
                continue  # this system lacks the limit, or has a lower one already


def confine(
    folder: str,
    readable: list[str],
    calls: bytes,
    processes: bool = False,
    hidden: tuple[str, ...] = (),
) -> None:
    """From now on this process can change the folder, read a few more, and reach nothing else.

    `calls` is from `system_calls.allowed`. No file under a `hidden` path can be read, though it lies
    in a readable folder. Call this while the process has only one thread.
    """
    nono = _load_nono()
    rights = nono.CapabilitySet()
    grants = dict.fromkeys([*readable, *SYSTEM_DATA, *SYSTEM_LIBRARIES], nono.AccessMode.READ)
    grants |= dict.fromkeys([folder, os.devnull], nono.AccessMode.READ_WRITE)
    for path in filter(os.path.exists, grants):
        (rights.allow_path if os.path.isdir(path) else rights.allow_file)(path, grants[path])
    if sys.platform == "darwin":
        rights.block_network()
        if not processes:
            rights.platform_rule("(deny process-fork)")
        for path in filter(lambda path: path.startswith(tuple(readable)), hidden):
            quoted = path.replace("\\", "\\\\").replace('"', '\\"')
            rights.platform_rule(f'(deny file-read-data (subpath "{quoted}"))')
        nono.apply(rights)
        return
    import ctypes

    class Program(ctypes.Structure):
        _fields_ = [("length", ctypes.c_ushort), ("code", ctypes.c_char_p)]

    if hidden:
        from .hiding import hide

        hide(hidden, list(grants))
    nono.apply_landlock(rights)  # for files. The filter is for all the rest
    prctl, set_seccomp, as_filter = ctypes.CDLL(None).prctl, 22, ctypes.c_ulong(2)
    if prctl(set_seccomp, as_filter, ctypes.byref(Program(len(calls) // 8, calls))):
        raise OSError("The filter of system calls could not be set.")


def _load_nono() -> Any:
    """Only its compiled part. The whole package takes five times as long as Python to start."""
    from importlib.machinery import PathFinder

    package = PathFinder.find_spec("nono_py")
    places = package.submodule_search_locations if package else []
    spec: Any = PathFinder.find_spec("nono_py._nono_py", places)
    spec.loader.exec_module(module := spec.loader.create_module(spec))
    return module


def is_library(path: str) -> bool:
    """Whether this entry of sys.path is the standard library or holds installed packages."""
    names = ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    return path == os.path.dirname(os.__file__) or os.path.basename(path) in names


def end_children() -> None:
    """Once this process has gone, nothing shows whose children they were. So end them now."""
    from contextlib import suppress

    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


def print_short_traceback(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Show the last few lines of the code's own that led to the error, and no library's."""
    if issubclass(kind, MemoryError):  # there may be no room left to do more
        os.write(2, b"MemoryError: the code used too much memory.\n")
        return
    import traceback

    frames = [
        (frame.filename, frame.lineno or 0, frame.name, frame.line)
        for frame in traceback.extract_tb(trace)
        if frame.filename == sys.modules["__main__"].__file__
    ]
    if frames:
        sys.stderr.write("Traceback (most recent call last):\n")
        sys.stderr.writelines(traceback.format_list(frames[-TRACEBACK_FRAMES:]))
    sys.stderr.writelines(traceback.format_exception_only(error))


if __name__ == "__main__":
    main()
