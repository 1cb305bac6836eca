"""Work in threads, or without them, and the ways to end it early."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from ..host import replaceable
from ..language import Sentence

_POLL_SECONDS = 0.05  # on Windows, only a wait with a time-out can be interrupted
_threads = True

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stop(Exception):
    """Raise it in an agent to give up. `reason` becomes the run's `stop_reason`.

    With `values`, the detail's {fields} are filled in, and the course can translate it.
    """

    def __init__(self, reason: str, detail: str = "", **values: object) -> None:
        self.reason, self.detail = reason, Sentence(detail, **values) if values else detail
        super().__init__(self.detail or reason)


class Halt(BaseException):
    """The runtime's own Stop. It unwinds to its owner, past any `except Exception`."""

    def __init__(self, owner: object, reason: str, detail: str = "") -> None:
        self.owner, self.reason, self.detail = owner, reason, detail


def use_threads(allowed: bool) -> None:
    """With False, tools and parallel steps run one at a time, in the thread that calls them."""
    global _threads
    _threads = allowed


class Workers(Generic[Result]):
    """Runs up to `limit` jobs at once.

    The threads are daemons: unlike those of a ThreadPoolExecutor, a stuck one cannot block
    Python's exit. A waiting job starts only when a result is taken, so an error ends the queue.
    """

    def __init__(self, limit: int = 8) -> None:
        if limit < 1:
            raise ValueError(f"workers should be 1 or more, not {limit}.")
        self._limit, self._running = limit if _threads else 1, 0
        self._waiting: deque[Callable[[], None]] = deque()
        self._outcomes: queue.Queue[tuple[Any, BaseException | None]] = queue.Queue()

    @property
    def busy(self) -> bool:
        """Whether any result has yet to be taken."""
        return bool(self._running or self._waiting)

    def start(self, function: Callable[..., Result], *args: Any) -> None:
        def job() -> None:
            try:
                self._outcomes.put((function(*args), None))
            except BaseException as error:
                self._outcomes.put((None, error))

        self._waiting.append(partial(copy_context().run, job))  # so that it knows its run
        self._start_waiting_jobs()

    def next_result(self, timeout: float = float("inf")) -> Result:
        """The result of whichever job ends next, or its exception raised here."""
        if not self.busy:
            raise ValueError("No job has been started, so no result will come.")
        result: Result
        result, error = self._wait(timeout)
        if error is None:
            self._start_waiting_jobs()
            return result
        self._waiting.clear()
        while self._running and isinstance(error, Halt | Stop):
            _, other = self._wait(timeout)  # calls under way are paid for, so let them be recorded
            error = other if other and not isinstance(other, Halt | Stop) else error
        raise error

    def drain(self) -> None:
        """Start no more jobs, and wait until those under way have ended, however they do."""
        self._waiting.clear()
        while self._running:
            self._wait(float("inf"))

    def _start_waiting_jobs(self) -> None:
        while self._waiting and self._running < self._limit:
            self._running += 1
            start_job(self._waiting.popleft())

    def _wait(self, timeout: float) -> tuple[Any, BaseException | None]:
        deadline = time.monotonic() + timeout
        while True:
            with suppress(queue.Empty):
                outcome = self._outcomes.get(timeout=min(_POLL_SECONDS, timeout))
                self._running -= 1
                return outcome
            if time.monotonic() >= deadline:
                raise TimeoutError


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int = 8
) -> list[Result]:
    """`[function(item) for item in items]`, with up to `workers` of them running at once."""
    pool: Workers[tuple[int, Result]] = Workers(workers)
    if workers == 1:
        return [function(item) for item in items]
    for position, item in enumerate(items):
        pool.start(lambda position, item: (position, function(item)), position, item)
    results = {}
    while pool.busy:
        position, result = pool.next_result()
        results[position] = result
    return [results[position] for position in sorted(results)]


@replaceable
def start_job(job: Callable[[], None]) -> None:
    if _threads:
        threading.Thread(target=job, daemon=True).start()
    else:
        job()


@replaceable
def call_with_timeout(function: Callable[[], Result], seconds: float) -> Result:
    """The function's result, or a TimeoutError. After `use_threads(False)` there is no limit."""
    worker: Workers[Result] = Workers(1)
    worker.start(function)
    return worker.next_result(seconds)


@contextmanager
def temporarily(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    """Give the variable this value inside the block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
