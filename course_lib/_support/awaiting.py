"""Waits for an `async` function's result, from code that is not async, in Jupyter or out of it."""

import threading
from collections.abc import Awaitable
from typing import Any

from .threads import call_with_timeout

_lock = threading.Lock()
_loops: list[Any] = []
_THREAD = "async tools"


def wait_for(awaitable: Awaitable[Any]) -> Any:
    """Jupyter's own loop is busy running the cell, so the work goes to a loop in another thread."""
    import asyncio  # only now, since it is slow to import

    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            return await awaitable, None
        except BaseException as error:  # a SystemExit would end the loop for every later tool
            return None, error

    if threading.current_thread().name == _THREAD:  # one async tool has called another
        result, error = call_with_timeout(lambda: asyncio.run(outcome()), float("inf"))
    else:
        result, error = asyncio.run_coroutine_threadsafe(outcome(), _shared_loop()).result()
    if isinstance(error, asyncio.CancelledError):
        raise RuntimeError("The work was cancelled.")
    if error:
        raise error
    return result


def _shared_loop() -> Any:
    """One for all calls, since a client that a tool keeps open belongs to the loop that opened it."""
    import asyncio

    with _lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name=_THREAD, daemon=True).start()
        return _loops[0]
