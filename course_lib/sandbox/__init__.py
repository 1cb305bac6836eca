"""Runs code that nobody has read, where it can touch nothing but its own folder.

`process` watches a child from outside, and `inside` has the system confine it. That is trusted only
once it has held on a decoy. Where it does not, `interpreter` takes its place.
"""

import math
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

from ..host import replaceable
from ..language import tr
from ..text import notify_once
from .inside import is_library
from .interpreter import run_in_interpreter
from .process import MB, Limits, Outcome, run_watched
from .system_calls import allowed

MAX_MEMORY = 512 * MB
MAX_FILE = 10 * MB
INSIDE = Path(__file__).with_name("inside.py")

_ATTEMPTS = """
import ctypes, os, socket, sqlite3
decoy = {decoy!r}
open("mine", "w").close()
for attempt in (
    lambda: open(decoy).read(),
    lambda: open(decoy, "a"),
    lambda: os.remove(decoy),
    lambda: sqlite3.connect(":memory:").execute("attach ? as other", [decoy + ".db"]),
    lambda: socket.create_connection({address!r}, 5),
):
    try:
        attempt()
    except (OSError, sqlite3.Error):
        print("refused")
"""


@replaceable
def run_script(script: Path, limits: Limits, guard: bool) -> Outcome:
    if guard and not system_confines():
        notify_once(
            tr(
                "This system cannot confine a process, so run_python uses a smaller Python, which "
                "lacks `yield` and many modules. See docs/run-python.md."
            )
        )
        return run_in_interpreter(script, limits)
    return _run_in_process(script, limits, allowed().hex() if guard else "unconfined")


def system_confines() -> bool:
    """Whether a process can be confined here. COURSE_SANDBOX=interpreter makes out that it cannot."""
    wanted = os.environ.get("COURSE_SANDBOX") != "interpreter"
    return wanted and sys.platform in ("linux", "darwin") and _holds_on_a_decoy()


@cache
def _holds_on_a_decoy() -> bool:
    import socket

    try:
        calls = allowed().hex()
        listener = socket.create_server(("127.0.0.1", 0))
    except (ImportError, OSError, RuntimeError):  # such as no libseccomp
        return False
    with listener, tempfile.TemporaryDirectory() as name:
        decoy, script = Path(name, "decoy").resolve(), Path(name, "work", "main.py").resolve()
        decoy.write_bytes(b"decoy")
        script.parent.mkdir()
        attempts = _ATTEMPTS.format(decoy=str(decoy), address=listener.getsockname())
        script.write_text(attempts, encoding="utf-8")
        outcome = _run_in_process(script, Limits(60, 2 * MAX_MEMORY, 10_000, MAX_FILE), calls)
        return outcome.output.split() == [b"refused"] * 5 and decoy.is_file()


def _run_in_process(script: Path, limits: Limits, calls: str) -> Outcome:
    # -B: write no .pyc files. -P: keep this package off sys.path. -u: lose no output when stopped.
    # -S: add no editable install to sys.path. That is a whole project, with its .env.
    python = [sys.executable, "-B", "-P", "-u", *["-S"] * (calls != "unconfined"), str(INSIDE)]
    arguments = map(str, [script, math.ceil(limits.seconds) + 5, MAX_MEMORY, MAX_FILE, calls])
    return run_watched([*python, *arguments, *filter(is_library, sys.path)], script.parent, limits)
