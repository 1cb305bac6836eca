"""Lets a call that is under way learn that nobody is waiting for it any more."""

import time
from collections.abc import Callable
from contextvars import ContextVar

from ..reply import LLMError

_POLL_SECONDS = 0.05

# Says whether the run that started this work has ended.
cancelled: ContextVar[Callable[[], bool]] = ContextVar("cancelled", default=lambda: False)


def raise_if_cancelled() -> None:
    if cancelled.get()():
        raise LLMError("The call was cancelled.", kind="cancelled")


def pause(seconds: float) -> None:
    """Sleep in short naps, so that a cancelled call does not sit out its wait."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        raise_if_cancelled()
        time.sleep(min(left, _POLL_SECONDS))
