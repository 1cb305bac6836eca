"""The worker of a browser, which has no processes: a learner's own cells run in this very Python."""

import getpass
import importlib
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..marking.running.execution import Session
from ..marking.running.guard import Guard
from ..marking.running.messages import Request, Result
from ..marking.running.process import ENVIRONMENT, Watch, differ, timed_out, write_files
from ..marking.running.shell import ipython
from .alarm import call_within
from .python import as_a_new_python


class InsideWorker:
    def __init__(self, watch: Watch) -> None:
        self._session, self._seconds = Session(), watch.seconds

    def has_changed(self, files: dict[str, bytes]) -> bool:
        return differ(Path(), files)

    def run(self, request: Request) -> Result:
        try:
            return call_within(lambda: self._session.run(request), self._seconds)
        except TimeoutError:
            raise timed_out(self._seconds) from None


@contextmanager
def started_inside(
    files: dict[str, bytes], lessons: list[str], watch: Watch
) -> Iterator[InsideWorker]:
    """Like `started_worker`. Afterwards the notebook that called it goes on as it was."""
    from IPython.core.interactiveshell import InteractiveShell

    for lesson in lessons:
        with suppress(ModuleNotFoundError):
            importlib.import_module(f"course_kit.checks.lesson{lesson}")
    guard, ask_secretly = Guard([]), getpass.getpass
    # With the notebook's shell out of sight, a cell's pictures and magics cannot reach it.
    shell, hooks = InteractiveShell._instance, (sys.displayhook, sys.excepthook)
    with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as name:
        write_files(Path(name), files)
        try:
            InteractiveShell._instance = None
            with as_a_new_python(Path(name), ENVIRONMENT):
                yield InsideWorker(watch)
        finally:
            guard.restore()
            ipython.cache_clear()
            InteractiveShell._instance, getpass.getpass = shell, ask_secretly
            sys.displayhook, sys.excepthook = hooks
