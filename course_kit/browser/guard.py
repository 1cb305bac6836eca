"""Keeps `run_python`'s code from the learner's notebooks, which are in the same Python.

The browser itself confines that Python. Inside it there is no system to ask, so this listens for
the files, sockets and processes that Python announces to an audit hook. That stops accidents.
"""

# ruff: noqa: PTH100, PTH112

import os
import sys
from types import FrameType
from typing import Any, NoReturn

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


class Guard:
    """Lets code change one folder and read a few more. No network, and no other processes."""

    def __init__(self, folder: str, readable: list[str]) -> None:
        self.writable = [folder, os.path.realpath(os.devnull)]
        self.readable = [*readable, *map(os.path.realpath, readable)]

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
