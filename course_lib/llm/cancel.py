"""Lets a call that is under way learn that nobody is waiting for it any more."""

import time
from collections.abc import Callable
from contextvars import ContextVar

from ..reply import LLMError

_POLL_SECONDS = 0.05

# Says whether the run that started this work has ended.
cancelled: ContextVar[Callable[[], bool] | None] = ContextVar("cancelled", default=None)


def is_in_a_run() -> bool:
    return cancelled.get() is not None


def raise_if_cancelled() -> None:
    if (has_ended := cancelled.get()) and has_ended():
        raise LLMError("The call was cancelled.", kind="cancelled")


def pause(seconds: float) -> None:
    """Sleep in short naps, so that a cancelled call does not sit out its wait."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        raise_if_cancelled()
        time.sleep(min(left, _POLL_SECONDS))
