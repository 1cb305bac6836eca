"""One worker, in a temporary folder and with no keys, watched while each cell runs."""

import json
import queue
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from course_lib.host import replaceable
from course_lib.language import LANGUAGE_FILE, language, tr
from course_lib.sandbox.process import Child

from ...files import CourseError
from ...notebook.reading import MB
from .forking import Copy, Template, Templates
from .messages import Ending, Request, Result, signed

MAX_MEMORY = 1024 * MB
MAX_FOLDER = 200 * MB
_PAUSE = 0.1  # seconds between two looks at the process
_START_SECONDS = 120
_SLOW = 2  # seconds
_KILLED = (-1, -9, -15)  # from outside, as when the machine is short of memory
_LONGEST_REPLY = 100_000  # bytes
ENVIRONMENT = {
    "COURSE_FORCE_MOCK": "1",
    "COURSE_GRADING": "1",
    "MPLBACKEND": "agg",
    "PIP_NO_INDEX": "1",  # for a cell that runs pip through subprocess
    "PYTHONBREAKPOINT": "0",
}
_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from course_kit.marking.running.worker import main; main(*sys.argv[2:])"
)
_COMMAND = [sys.executable, "-P", "-c", _START, Path(__file__).parents[3]]


@dataclass(frozen=True)
class Watch:
    seconds: float  # for each cell
    cancelled: threading.Event = field(default_factory=threading.Event)
    templates: Templates | None = None  # for many notebooks, on Linux
    hidden: list[Path] | None = None  # what a confined worker must never read; None if unconfined

    def get_ready(self, workers: int) -> None:
        """Start the templates, which then do their imports while the caller does something else."""
        while self.templates and self.templates.idle.qsize() < workers:
            self.templates.idle.put(Template(_COMMAND, ENVIRONMENT))

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled


@contextmanager
def watching_many(seconds: float, hidden: list[Path] | None = None) -> Iterator[Watch]:
    templates = Templates()
    try:
        yield Watch(
            seconds, templates=templates if sys.platform == "linux" else None, hidden=hidden
        )
    finally:
        templates.end()


class _CopiedChild(Child):
    def __init__(self, copy: Any, folder: Path) -> None:
        self.watch(copy, folder)


class Lost(Exception):
    """The worker has died, or has exceeded a limit and must be ended."""

    is_unsure = False  # whether the machine may be to blame


def timed_out(seconds: float) -> Lost:
    return Lost(
        tr("The code timed out after {seconds:g} s. Look for an endless loop.", seconds=seconds)
    )


class Cancelled(Exception):
    """The user has interrupted the command."""


class Worker:
    def __init__(self, child: Child, watch: Watch) -> None:
        self._child, self._watch = child, watch
        self._process, self._watched = child.process, child.watched
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._key, self._sent = secrets.token_hex(), b""
        # Reading a pipe blocks, and only a thread gets round that on every system.
        threading.Thread(target=self._listen, daemon=True).start()

    def begin(self) -> None:
        hidden = [str(path.resolve()) for path in self._watch.hidden or []]
        self._send([self._key, None if self._watch.hidden is None else hidden])
        self.wait(_START_SECONDS)

    def run(self, request: Request) -> Result:
        self._send([secrets.token_hex(), asdict(request)])  # so that no result serves twice
        began, used = time.monotonic(), self._processor_time()

        def was_kept_waiting() -> bool:
            """A time limit that passed in that while may have been a busy machine's doing."""
            worked, passed = self._processor_time() - used, time.monotonic() - began
            limit = self._watch.seconds
            return passed > min(_SLOW, limit) and worked < 0.8 * min(passed, limit)

        try:
            result = self.wait(self._watch.seconds)
        except Lost as lost:
            lost.is_unsure = self._process.poll() in _KILLED or was_kept_waiting()
            raise
        is_unsure = result.ending is not Ending.FINISHED and was_kept_waiting()
        return replace(result, is_unsure=result.is_unsure or is_unsure)

    def has_changed(self, files: dict[str, bytes]) -> bool:
        return differ(self._child.folder, files)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        self._sent = json.dumps(message).encode("ascii") + b"\n"
        with suppress(OSError):  # if it has died, the wait says so
            self._process.stdin.write(self._sent)
            self._process.stdin.flush()

    def wait(self, seconds: float) -> Result:
        spent, last_look, last_used = 0.0, time.monotonic(), self._processor_time()
        while not self._watch.cancelled.is_set():
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_PAUSE)
                self._check_space()  # now, so that the next cell is not blamed
                return self._read(reply)
            if self._process.poll() is not None:
                self._replies.put(b"")  # a child of its own may be holding the pipe open
            self._child.find_children()
            self._check_space()
            # A busy machine must cost no marks, so waiting for a turn on it does not count.
            look, used = time.monotonic(), self._processor_time()
            spent += max(used - last_used, (look - last_look) * self._share_of_waiting())
            last_look, last_used = look, used
            if spent > seconds:
                raise timed_out(seconds)
        raise Cancelled

    def end(self) -> None:
        self._child.end()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while (line := pipe.readline(_LONGEST_REPLY)).endswith(b"\n"):
                self._replies.put(line)
        self._replies.put(b"")

    def _read(self, reply: bytes) -> Result:
        result = reply.partition(b" ")[2]
        if reply and reply != signed(self._key.encode("ascii"), self._sent, result):
            raise Lost(tr("The code writes to the grader's own pipe."))
        with suppress(ValueError, TypeError, KeyError):
            fields = json.loads(result)
            return Result(**fields | {"ending": Ending(fields["ending"])})
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode
        raise Lost(tr("The code crashed Python or made it exit (status {status}).", status=status))

    def _check_space(self) -> None:
        if exceeded := self._child.exceeded(MAX_MEMORY, MAX_FOLDER):  # a model's, so in English
            raise Lost(
                tr("The code used too much memory: over {n:,} MB.", n=MAX_MEMORY // MB)
                if "memory" in exceeded
                else tr("The code wrote over {n} MB of files.", n=MAX_FOLDER // MB)
            )

    def _processor_time(self) -> float:
        with self._child.unless_gone:
            return sum(self._watched.cpu_times()[:2])
        return 0.0

    def _share_of_waiting(self) -> float:
        """How much of the time off the processor counts: all if it sleeps, none if it is in a queue."""
        if sys.platform != "linux":  # other systems call a sleeping process "running" too
            import psutil

            return 0.1 if psutil.cpu_percent() > 80 else 1
        with self._child.unless_gone:
            return float(self._watched.status() != "running")
        return 1


@replaceable
@contextmanager
def started_worker(files: dict[str, bytes], lessons: list[str], watch: Watch) -> Iterator[Worker]:
    """A worker whose folder holds these files, with the checks of these lessons loaded."""
    with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as name:
        folder, log = Path(name).resolve() / "work", Path(name) / "start.log"
        write_files(folder, files)
        arguments = [str(max(600, 30 * watch.seconds)), *lessons]  # the first is its longest life
        worker = Worker(_start(folder, arguments, log, watch), watch)
        try:
            try:
                worker.begin()
            except Lost as lost:  # no student's code has run, so it must not become a mark
                said = log.read_text(encoding="utf-8", errors="replace")[-1000:] or lost
                problem = tr("Python could not start to run the checks.")
                raise CourseError(f"{problem}\n{said}") from None
            yield worker
        finally:
            worker.end()


def differ(folder: Path, files: dict[str, bytes]) -> bool:
    def is_same(path: Path, content: bytes) -> bool:
        is_plain = (
            path.is_file()
            and not path.is_symlink()
            and not (path.with_suffix("") / "__init__.py").exists()
        )
        return is_plain and path.stat().st_size == len(content) and path.read_bytes() == content

    return not all(is_same(folder / name, content) for name, content in files.items())


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    # The nearest .env is the one that counts, so an empty one hides any further up.
    for path, content in (files | {".env": b"", LANGUAGE_FILE: language().encode()}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _start(folder: Path, arguments: list[str], log: Path, watch: Watch) -> Child:
    import psutil  # only now: a browser has none

    with log.open("wb") as errors:
        if pool := watch.templates:
            with suppress(OSError, psutil.Error):  # a new Python can then say what is wrong
                return _CopiedChild(
                    Copy(pool.take(_COMMAND, ENVIRONMENT), pool, folder, arguments), folder
                )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        return Child([*_COMMAND, "serves", *arguments], folder, ENVIRONMENT, **pipes)
