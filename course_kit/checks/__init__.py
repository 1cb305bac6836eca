"""The exercises' checks. The exercise "02-off-by-one" is `check_off_by_one` in lesson02.py."""

import ast
import importlib
import inspect
import re
import textwrap
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .limits import TooSlow, time_limit
from .tools import CheckFailed, NotAttempted, line_at_fault

__all__ = ["CheckFailed", "NotAttempted", "check"]


def check(exercise: str, answer: Any) -> None:
    """Say that the answer passes, or raise CheckFailed with the reason."""
    __tracebackhide__ = True
    examine = _find(exercise)
    try:
        with time_limit():
            examine(answer)
    except NotImplementedError as stub:
        failure = _still_a_stub(exercise, stub)
    except TooSlow as slow:
        failure = CheckFailed(
            f"{exercise}: It did not finish{line_at_fault(slow)}. Look for a loop whose "
            "condition never becomes false."
        )
    except CheckFailed as error:
        failure = CheckFailed(f"{exercise}: {error}")
    except (TypeError, AttributeError, KeyError, IndexError, ValueError) as error:
        failure = CheckFailed(
            f"{exercise}: Your result does not have the shape that the exercise describes, so it "
            f"could not be read ({type(error).__name__}: {error})."
        )
    else:
        print(f"Passed: {exercise}")
        return
    raise failure from None


def _still_a_stub(exercise: str, error: NotImplementedError) -> CheckFailed:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    with suppress(OSError, SyntaxError):  # there may be no source to read
        function = ast.parse(textwrap.dedent(inspect.getsource(frame.f_code))).body[0]
        code = [s for s in getattr(function, "body", []) if not isinstance(s, ast.Expr)]
        if len(code) > 1:
            return CheckFailed(
                f"{exercise}: You have written code in `{frame.f_code.co_name}`, but it still "
                "reaches the line `raise NotImplementedError`. Delete that line, run the cell "
                "again, and then this one."
            )
    return NotAttempted(
        f"{exercise}: not attempted. Replace `raise NotImplementedError` with your code, "
        "run that cell, and then this one."
    )


def _find(exercise: str) -> Callable[[Any], None]:
    named = re.fullmatch(r"(\d\d)-([a-z0-9-]+)", exercise)
    try:
        module = importlib.import_module(f".lesson{named[1] if named else ''}", __name__)
        found: Callable[[Any], None] = getattr(module, f"check_{exercise[3:].replace('-', '_')}")
    except (ModuleNotFoundError, AttributeError):
        raise ValueError(f"There is no exercise called {exercise!r}.") from None
    return found
