"""Another process, kept from the user's keys, watched, and ended with its children."""

import os
import signal
import site
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

MB = 1024 * 1024
HOMES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
_PAUSE = 0.05  # seconds between two looks at the process
_FLOOD_SAMPLE = 2000  # bytes: enough of a flood to see what it was
# A list of what may pass, since no list of what to remove could name every key.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT")


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_bytes: int
    output_bytes: int
    folder_bytes: int


@dataclass(frozen=True)
class Outcome:
    output: bytes
    status: int
    exceeded: str | None  # the limit that ended it, as a sentence


class Child:
    """A process with a folder for its home, and whatever processes it starts."""

    def __init__(self, command: list[Any], folder: Path, env: dict[str, str], **pipes: Any) -> None:
        env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(HOMES, str(folder)),
            "USERNAME": "sandbox",  # Windows has no other way to answer getpass.getuser()
            "OPENBLAS_NUM_THREADS": "1",  # or numpy reserves memory for every core
            "PYTHONHASHSEED": "0",  # so that the same code gives the same result every time
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` puts packages
            "PYTHONUTF8": "1",
            **env,
        }
        # A new session makes it a process group, which can be ended as one.
        # On Windows the flag does a like job: it keeps the user's Ctrl-C from reaching the process.
        apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        process = subprocess.Popen(
            command, cwd=folder, env=env, start_new_session=True, creationflags=apart, **pipes
        )
        self.watch(process, folder)

    def watch(self, process: "subprocess.Popen[bytes]", folder: Path) -> None:
        import psutil  # only now: a browser has none

        self.process, self.folder = process, folder
        self.unless_gone = suppress(psutil.Error, OSError)  # it may have ended, or we be confined
        self.watched = psutil.Process(self.process.pid)
        self._family = {self.watched}

    def find_children(self) -> None:
        with self.unless_gone:
            self._family.update(self.watched.children(recursive=True))

    def exceeded(self, memory_bytes: int, folder_bytes: int) -> str | None:
        """The limit that it has passed, if any, as a sentence."""
        memory = disk = 0
        for member in self._family:
            with self.unless_gone:
                memory += member.memory_info().rss
                held = map(Path.stat, Path(f"/proc/{member.pid}/fd").glob("*"))
                disk += sum(
                    file.st_size for file in held if not file.st_nlink
                )  # open, and nameless
        errors: list[OSError] = []
        for parent, folders, files in os.walk(self.folder, onerror=errors.append):
            for name in folders + files:
                with suppress(OSError):
                    disk += max(Path(parent, name).lstat().st_size, 4096)  # an empty file costs too
        if memory > memory_bytes:
            return f"The code used too much memory: over {memory_bytes // MB:,} MB."
        if disk > folder_bytes or any(isinstance(error, PermissionError) for error in errors):
            return f"The code wrote over {folder_bytes // MB} MB of files."
        return None

    def end(self) -> None:
        self.find_children()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for member in self._family:  # Windows has no such groups, and a child can leave its own
            with self.unless_gone:
                member.kill()
        with suppress(OSError):
            self.process.kill()  # inside a sandbox, psutil cannot see it
        self.process.wait()


def run_watched(command: list[str], folder: Path, limits: Limits) -> Outcome:
    """Run the command in the folder. When this returns or raises, the command has ended."""
    deadline, output, exceeded = time.monotonic() + limits.seconds, bytearray(), None
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    child = Child(command, folder, {}, **pipes)
    try:
        # Reading a pipe blocks, and only a thread gets round that on every system.
        arguments = (child.process.stdout, output, limits.output_bytes)
        reader = threading.Thread(target=_read, args=arguments, daemon=True)
        reader.start()
        reader.join(_PAUSE)  # most snippets are over by then
        while not exceeded and len(output) <= limits.output_bytes and _still_runs(child.process):
            child.find_children()
            exceeded = child.exceeded(limits.memory_bytes, limits.folder_bytes)
            if time.monotonic() > deadline:
                exceeded = timed_out(limits)
    finally:
        child.end()
    reader.join(1)  # bounded, in case a process that got away holds the pipe open
    return outcome_of(bytes(output), child.process.returncode, exceeded, limits)


def timed_out(limits: Limits) -> str:
    return f"The code timed out after {limits.seconds:g} s. Look for an endless or slow loop."


def outcome_of(output: bytes, status: int, exceeded: str | None, limits: Limits) -> Outcome:
    if len(output) > limits.output_bytes:
        output = output[:_FLOOD_SAMPLE]
        exceeded = f"The code printed over {limits.output_bytes:,} bytes. Print less."
    return Outcome(output, status, exceeded)


def _read(pipe: IO[bytes], output: bytearray, limit: int) -> None:
    with pipe:
        while len(output) <= limit and (chunk := os.read(pipe.fileno(), 65536)):
            output += chunk


def _still_runs(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_PAUSE)
    return process.returncode is None
