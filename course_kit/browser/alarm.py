"""A time limit with no thread or process, for a browser. An alarm interrupts the code that runs."""

import math
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeVar

from course_lib.host import Interrupted

Result = TypeVar("Result")
_NAP = 0.05  # seconds


@dataclass(eq=False)
class _Limit:
    end: float
    owner: FrameType


_limits: list[_Limit] = []  # the outermost first


class TimeIsUp(Interrupted):
    """Unwinds to the `call_within` that set the limit, past any `except Exception`."""

    def __init__(self, limit: _Limit) -> None:
        self.limit = limit

    def __del__(self) -> None:
        """A bare `except:` has swallowed this, so raise another on the next line that runs."""
        limit = self.limit

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            if event == "line" and limit in _limits:
                raise TimeIsUp(limit)
            return on_line

        if limit in _limits:
            for frame in _frames_below(limit, sys._getframe(1)):
                frame.f_trace = on_line
            sys.settrace(lambda *_: None)


def call_within(function: Callable[[], Result], seconds: float) -> Result:
    """The function's result, or a TimeoutError. One long call into C cannot be interrupted."""
    limit, tracer = _Limit(time.monotonic() + seconds, sys._getframe()), sys.gettrace()
    signal.signal(signal.SIGALRM, _ring)
    try:
        try:
            _limits.append(limit)
            _set_alarm(seconds_left())
            return function()
        finally:
            _limits.remove(limit)
            _set_alarm(seconds_left())
    except TimeIsUp as up:
        if up.limit is not limit:
            raise
        sys.settrace(tracer)
        raise TimeoutError from up


def seconds_left() -> float:
    return max(0.0, min((limit.end for limit in _limits), default=math.inf) - time.monotonic())


def raise_if_time_is_up() -> None:
    _ring(signal.SIGALRM, sys._getframe())


def limited(sleep: Callable[[float], None]) -> Callable[[Any], None]:
    """`time.sleep`, in short naps, since no alarm or stop button is heard during one."""

    def limited_sleep(seconds: float) -> None:
        end = time.monotonic() + seconds
        sleep(min(seconds, seconds_left(), _NAP))
        while (left := end - time.monotonic()) > 0:
            raise_if_time_is_up()
            sleep(min(left, _NAP))

    return limited_sleep


def _ring(number: int, frame: FrameType | None) -> None:
    now = time.monotonic()
    for limit in _limits:
        frames = _frames_below(limit, frame) if now >= limit.end else []
        if frames and not any(map(_is_importing_a_library, frames)):
            raise TimeIsUp(limit)


def _frames_below(limit: _Limit, frame: FrameType | None) -> list[FrameType]:
    """Those of the limited call. There are none if it is waiting while other work runs."""
    frames = list(_callers(frame))
    below = frames[: frames.index(limit.owner)] if limit.owner in frames else []
    # The outermost is ours only while the limit is being set or lifted.
    return below if below and below[-1].f_globals is not globals() else []


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_importing_a_library(frame: FrameType) -> bool:
    """Cut off halfway, it would stay broken for every later cell."""
    return frame.f_code.co_name == "<module>" and "site-packages" in frame.f_code.co_filename


def _set_alarm(seconds: float) -> None:
    """It rings after that long, and then again and again until it is set anew."""
    import course_page

    course_page.set_alarm(seconds)
