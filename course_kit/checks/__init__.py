"""The exercises' checks. The exercise "02-off-by-one" is `check_off_by_one` in lesson02.py."""

import ast
import importlib
import inspect
import re
import textwrap
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from course_lib.language import tr

from .limits import TooSlow, run_in_time
from .tools import CheckFailed, NotAttempted, line_at_fault

__all__ = ["CheckFailed", "NotAttempted", "check"]

CHECKED: dict[str, float] = {}  # when this kernel last checked each exercise


def check(exercise: str, answer: Any) -> None:
    """Say that the answer passes, or raise CheckFailed with the reason."""
    __tracebackhide__ = True
    examine, CHECKED[exercise] = _find(exercise), time.time()
    passed = tr(
        "Passed: {exercise}", exercise=exercise
    )  # reads the catalog before the clock starts
    try:
        run_in_time(lambda: examine(answer))
    except NotImplementedError as stub:
        failure = _still_a_stub(stub)
    except TooSlow as slow:
        failure = _unfinished(line_at_fault(slow))
    except CheckFailed as error:
        failure = CheckFailed(str(error))
    except (TypeError, AttributeError, KeyError, IndexError, ValueError) as error:
        cause = tr(
            "Your result does not have the shape that the exercise describes, so it "
            "could not be read ({kind}: {error}).",
            kind=type(error).__name__,
            error=error,
        )
        failure = CheckFailed(cause)
    else:
        print(passed)
        return
    raise type(failure)(f"{exercise}: {failure}") from None  # grading strips this prefix


def _unfinished(line: str) -> CheckFailed:
    advice = tr("Look for a loop whose condition never becomes false.")
    if line:
        return CheckFailed(tr("It did not finish at `{line}`. {advice}", line=line, advice=advice))
    return CheckFailed(tr("It did not finish. {advice}", advice=advice))


def _still_a_stub(error: NotImplementedError) -> CheckFailed:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    with suppress(OSError, SyntaxError):  # there may be no source to read
        function = ast.parse(textwrap.dedent(inspect.getsource(frame.f_code))).body[0]
        code = [s for s in getattr(function, "body", []) if not isinstance(s, ast.Expr)]
        if len(code) > 1:
            cause = tr(
                "You have written code in `{function}`, but it still reaches the line "
                "`raise NotImplementedError`. Delete that line, run the cell again, and then "
                "this one.",
                function=frame.f_code.co_name,
            )
            return CheckFailed(cause)
    cause = tr(
        "not attempted. Replace `raise NotImplementedError` with your code, "
        "run that cell, and then this one."
    )
    return NotAttempted(cause)


def _find(exercise: str) -> Callable[[Any], None]:
    named = re.fullmatch(r"(\d\d)-([a-z0-9-]+)", exercise)
    try:
        module = importlib.import_module(f".lesson{named[1] if named else ''}", __name__)
        found: Callable[[Any], None] = getattr(module, f"check_{exercise[3:].replace('-', '_')}")
    except (ModuleNotFoundError, AttributeError):
        raise ValueError(tr("There is no exercise called {name!r}.", name=exercise)) from None
    return found
