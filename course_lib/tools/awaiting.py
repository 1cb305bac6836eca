"""Waits for an `async` function's result, from code that is not async, in Jupyter or out of it."""

import threading
from collections.abc import Awaitable, Coroutine
from contextvars import copy_context
from typing import Any

from ..host import replaceable

_lock = threading.Lock()
_loops: list[Any] = []
_THREAD = "async tools"


def wait_for(awaitable: Awaitable[Any]) -> Any:
    import asyncio  # only now, since it is slow to import

    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            return await awaitable, None
        except BaseException as error:  # a SystemExit would end the loop for every later tool
            return None, error

    result, error = run_coroutine(outcome())
    if isinstance(error, asyncio.CancelledError):
        raise RuntimeError("The work was cancelled.")
    if error:
        raise error
    return result


@replaceable
def run_coroutine(work: Coroutine[Any, Any, Any]) -> Any:
    """Jupyter's own loop is busy running the cell, so the work goes to a loop in another thread."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    if threading.current_thread().name != _THREAD:
        return asyncio.run_coroutine_threadsafe(work, _shared_loop()).result()
    with ThreadPoolExecutor(1) as pool:  # one async tool has called another
        return pool.submit(copy_context().run, asyncio.run, work).result()


def _shared_loop() -> Any:
    """One for all calls, since a client that a tool keeps open belongs to the loop that opened it."""
    import asyncio

    with _lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name=_THREAD, daemon=True).start()
        return _loops[0]
