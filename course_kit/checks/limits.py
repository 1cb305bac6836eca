"""Ends an answer that never returns, with no thread and no signal."""

import dis
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from course_lib.host import replaceable

WORKING_SECONDS = 3.0  # of the processor's time, so that a busy machine fails nobody
WAITING_SECONDS = 15.0  # for a loop that sleeps


class TooSlow(BaseException):
    """An answer's `except Exception` cannot swallow it."""


def is_being_graded() -> bool:
    """The grader watches from outside, with the teacher's own time limit."""
    return os.environ.get("COURSE_GRADING") == "1"


@replaceable
def run_in_time(examine: Callable[[], None]) -> None:
    with time_limit():
        examine()


@contextmanager
def time_limit() -> Iterator[None]:
    """Python calls a trace function before each line. Once time is up, ours raises TooSlow."""
    worked, waited = time.process_time() + WORKING_SECONDS, time.monotonic() + WAITING_SECONDS
    earlier, is_on = sys.gettrace(), not is_being_graded()

    class TimeIsUp(TooSlow):
        def __del__(self) -> None:
            # Raising turns tracing off. If a bare `except:` has swallowed this, turn it on again.
            if is_on:
                for frame, _ in traceback.walk_stack(sys._getframe(1)):
                    frame.f_trace = on_call(frame)
                sys.settrace(on_call)

    def on_line(frame: FrameType, event: str, arg: Any) -> Any:
        is_late = time.process_time() > worked or time.monotonic() > waited
        if is_on and is_late and event in ("line", "opcode"):
            raise TimeIsUp
        return on_line

    def on_call(frame: FrameType, event: str = "", arg: Any = None) -> Any:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_ours = package.startswith("course_") or package in sys.stdlib_module_names
        # Watching is slow, and a loop of the learner's always comes back to a line of their own.
        if is_ours or "site-packages" in frame.f_code.co_filename:
            return None
        frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
        return on_line

    sys.settrace(on_call if is_on else earlier)
    try:
        yield
    finally:
        is_on = False
        sys.settrace(earlier)


@lru_cache(maxsize=1000)
def _jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` never reaches a new line, so it has to be watched more closely."""
    return any("JUMP" in op.opname and op.argval == op.offset for op in dis.get_instructions(code))
