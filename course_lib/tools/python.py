"""Runs model-written code in the sandbox, and says what came of it."""

import os
import re
import site
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..parsing.code import unfence
from ..sandbox import INSIDE, MAX_MEMORY, run_script
from ..sandbox.process import MB, Limits, Outcome
from ..secrets import redact
from .arguments import NOT_FOR_MODELS
from .toolbox import ToolError, idempotent

MAX_TIMEOUT = 300  # seconds
MAX_OUTPUT = 100_000  # bytes
MAX_FOLDER = 50 * MB


@dataclass(frozen=True)
class PythonResult:
    ok: bool
    output: str  # what the code printed, followed by its error if it had one
    seconds: float  # including Python's start

    def __str__(self) -> str:
        if not self.ok:
            return f"Error: the code failed.\n{self.output.rstrip()}"
        return (
            self.output.rstrip() or "The code ran and printed nothing. Use print() to see a value."
        )


@idempotent
def run_python(
    code: str,
    timeout: float = 5,
    *,
    guard: Annotated[bool, NOT_FOR_MODELS] = True,
    files: Annotated[dict[str, str] | None, NOT_FOR_MODELS] = None,
) -> PythonResult:
    """Run a short Python program, for work that needs loops, logic or a test of some code.
    Not for simple arithmetic, the internet or the user's files; nothing is kept between calls.
    Input: a whole program that prints its result, such as print(sum(range(10))).
    Returns what it printed, or its error."""
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ToolError(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
    # The margin lets the system's own memory limit, where there is one, always come first.
    limits = Limits(timeout, MAX_MEMORY + 64 * MB, MAX_OUTPUT, MAX_FOLDER)
    with tempfile.TemporaryDirectory(prefix="run-python-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        _lay_out(files or {}, folder)
        script = folder / "main.py"
        while script.exists():  # one of the files has the name
            script = script.with_stem(f"{script.stem}_")
        script.write_bytes(_tidy(code).encode("utf-8", errors="backslashreplace"))
        started = time.perf_counter()
        outcome = run_script(script, limits, guard)
        seconds = time.perf_counter() - started
    ok = outcome.status == 0 and not outcome.exceeded
    return PythonResult(ok, redact(_hide_paths(_describe(outcome), folder)), seconds)


def _lay_out(files: dict[str, str], folder: Path) -> None:
    for name, text in files.items():
        path = (folder / name).resolve()
        if folder not in path.parents:
            raise ToolError(f"{name!r} is not the name of a file inside the folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", errors="backslashreplace"))


def _tidy(code: str) -> str:
    code = unfence(code.removeprefix("\ufeff"))
    return textwrap.dedent(code) if code.lstrip("\r\n").startswith((" ", "\t")) else code


def _describe(outcome: Outcome) -> str:
    """What was printed, and why the code ended if that does not already say so."""
    printed = outcome.output.decode("utf-8", errors="replace").replace("\r\n", "\n")
    if outcome.exceeded:
        reason = f"Stopped: {outcome.exceeded}"
    elif outcome.status == 0 or (outcome.status == 1 and printed):  # 1 follows a traceback
        return printed
    else:
        reason = f"The code ended with exit status {outcome.status}."
    return f"{printed.rstrip()}\n{reason}\n".lstrip("\n")


def _hide_paths(text: str, folder: Path) -> str:
    """Remove what differs between runs and machines, so that the same code reads the same."""
    guard_frame = rf'  File "{re.escape(str(INSIDE))}", line .*\n(?:    .*\n)*'
    text = re.sub(guard_frame, "", text)
    installation = [str(Path(os.__file__).parent), *site.getsitepackages()]
    installation += [site.getusersitepackages() or "/", sys.prefix, sys.base_prefix]
    stand_ins = {
        **{path: "<python>" for path in installation if path not in ("/", "/usr", "/usr/local")},
        str(INSIDE): "<guard>",
        str(folder) + os.sep: "",
        str(folder): ".",
        folder.name: "run-python",
    }
    for path in sorted(stand_ins, key=len, reverse=True):
        for spelling in (path.replace("\\", "\\\\"), path, path.replace("\\", "/")):  # for Windows
            text = text.replace(spelling, stand_ins[path])
    return text
