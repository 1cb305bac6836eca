"""The stop button. Once it is pressed, start.js sends SIGINT again and again until the cell ends."""

import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

_INSIST = 1.5  # seconds until a second interrupt, since Python drops one that lands in a finalizer


class StopButton:
    def __init__(self, cells_globals: dict[str, Any]) -> None:
        self._cells_globals = cells_globals
        self.release()

    def release(self) -> None:
        self._is_pressed, self._next_at = False, 0.0

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        """Only the cell is interrupted. In the event loop, an interrupt would leave it waiting."""
        self._is_pressed = True
        if any(each.f_globals is self._cells_globals for each, _ in traceback.walk_stack(frame)):
            self._interrupt()

    def heard_after(self, sleep: Callable[[float], None]) -> Callable[[float], None]:
        def nap(seconds: float) -> None:
            sleep(seconds)
            self._interrupt()

        return nap

    def _interrupt(self) -> None:
        if self._is_pressed and time.monotonic() > self._next_at:
            self._next_at = time.monotonic() + _INSIST
            raise KeyboardInterrupt
