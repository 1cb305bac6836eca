"""The script that `run_python` starts: it sets limits, installs the guard and runs the code.

Python announces each file, socket and process that it is about to open to any "audit hook",
and a hook that raises cancels the act. That stops accidents. It is no boundary against hostile
code, which can go round Python altogether, through `ctypes` for one.
"""

# This runs before every snippet, so it imports little: os.path, say, and not pathlib.
# ruff: noqa: PTH100, PTH112, PTH118, PTH119, PTH120, PTH123

from __future__ import annotations

import atexit
import os
import sys
from types import FrameType, ModuleType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

TRACEBACK_FRAMES = 4

PROCESS_EVENTS = {
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.spawn"),
    *("os.posix_spawn", "os.startfile", "_winapi.CreateProcess", "webbrowser.open"),
}
LISTING_EVENTS = {"os.listdir", "os.scandir"}
# For each event that changes something, how many of its first arguments are paths.
CHANGING_EVENTS = {
    **dict.fromkeys(["os.remove", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"], 1),
    **dict.fromkeys(["os.chdir", "os.chmod", "os.chown", "os.chflags", "os.utime"], 1),
    **dict.fromkeys(["os.setxattr", "os.removexattr"], 1),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink", "_winapi.CopyFile2"], 2),
}
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# What zoneinfo, mimetypes and platform read in the course of their work.
SYSTEM_DATA = [
    *("/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types", "/etc/apache2/mime.types"),
    *(os.path.join(sys.base_prefix, "share", "zoneinfo"), "/dev/urandom", sys.executable),
]


def main() -> None:
    script, seconds, memory_bytes, file_bytes, guard = sys.argv[1:]
    with open(script, encoding="utf-8") as file:
        source = file.read()
    folder = os.path.dirname(script)

    set_limits(int(seconds), int(memory_bytes), int(file_bytes))
    if guard == "on":
        # An editable install puts a whole project on sys.path, with its .env. Leave that out.
        sys.path[:] = filter(is_library, sys.path)
        Guard(folder, readable=sys.path + SYSTEM_DATA).install()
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


class Guard:
    """Lets code change one folder and read a few more. No network, and no other processes."""

    def __init__(self, folder: str, readable: list[str]) -> None:
        self.writable = [folder, os.path.realpath(os.devnull)]
        self.readable = [*readable, *map(os.path.realpath, readable)]

    def install(self) -> None:
        if sys.platform != "win32":
            import _posixsubprocess

            # multiprocessing can start a process through this, and Python does not announce it.
            _posixsubprocess.fork_exec = refuse_process
        sys.addaudithook(self.check_event)

    def check_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = args
            # An open folder is a handle through which its files can be removed.
            self.check_path(path, changing=bool(flags & WRITING_FLAGS) or os.path.isdir(path))
        elif event in LISTING_EVENTS:
            self.check_path(args[0] or ".", changing=False)
        elif event in CHANGING_EVENTS:
            for path in args[: CHANGING_EVENTS[event]]:
                self.check_path(path, changing=True)
        elif event == "sqlite3.connect":
            self.check_path(database_path(os.fsdecode(args[0])), changing=True)
        elif event in PROCESS_EVENTS:
            refuse_process()
        elif event in ("os.kill", "os.killpg") and args[0] != os.getpid():
            raise PermissionError("run_python does not allow signalling other processes.")
        elif event.startswith("socket.") and event != "socket.gethostname" and not in_socketpair():
            raise PermissionError("run_python does not allow network access.")

    def check_path(self, path: str | bytes | int, changing: bool) -> None:
        if isinstance(path, int):
            return  # a file that is already open
        name = os.fsdecode(path)
        target = os.path.realpath(name)  # where ".." and links really lead
        if is_inside(target, self.writable):
            return
        # Some installers fill site-packages with links, so there the name alone will do.
        if not changing and is_inside(os.path.abspath(name), self.readable):
            return
        raise PermissionError(
            f"run_python does not allow files outside its working folder: {name}. "
            "Use a plain file name, such as data.txt."
        )


def refuse_process(*args: object, **kwargs: object) -> NoReturn:
    raise PermissionError("run_python does not allow starting other processes.")


def is_library(path: str) -> bool:
    """Whether this entry of sys.path is the standard library or holds installed packages."""
    names = ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    return path == os.path.dirname(os.__file__) or os.path.basename(path) in names


def is_inside(path: str, folders: list[str]) -> bool:
    path = os.path.normcase(path) + os.sep
    return any(path.startswith(os.path.normcase(folder) + os.sep) for folder in folders)


def database_path(name: str) -> str:
    """The file that SQLite means by a name, which may be an address such as file:a.db?mode=ro."""
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    return "." if name == ":memory:" else name


def in_socketpair() -> bool:
    """asyncio cannot start without a pair of sockets, which lead only to each other."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__") == "socket" and "socketpair" in frame.f_code.co_name:
            return True
        frame = frame.f_back
    return False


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
