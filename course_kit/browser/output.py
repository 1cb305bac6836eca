"""Limits what one cell can show, since a page that is sent too much freezes for good."""

import time
from collections.abc import Callable
from typing import Any

from course_lib.language import tr

MOST_CHARACTERS, MOST_LINES, MOST_DISPLAYS = 100_000, 5000, 300
_AT_ONCE, _PAUSE = 200, 0.1  # after so many writes, they are sent together, so many seconds apart


class Output:
    def __init__(self, send: Callable[[str, str], None]) -> None:
        """`send` takes a stream's name and a text."""
        self._send = send
        self._waiting: list[tuple[str, str]] = []
        self._cleared_at = 0.0
        self.start_cell()

    def start_cell(self) -> None:
        self._characters = self._lines = self._writes = self._displays = 0
        self._sent_at, self._is_full = 0.0, False

    def write(self, stream: str, text: str) -> None:
        if self._is_full:
            return
        self._waiting.append((stream, text[: MOST_CHARACTERS - self._characters]))
        self._characters += len(text)
        self._lines += text.count("\n")
        self._writes += 1
        if self._characters > MOST_CHARACTERS or self._lines > MOST_LINES:
            self._close()
        elif self._writes <= _AT_ONCE or time.monotonic() - self._sent_at > _PAUSE:
            self.flush()

    def limited(self, display: Callable[..., Any]) -> Callable[..., None]:
        def show(*args: Any) -> None:
            self.flush()
            self._displays += 1
            if self._displays > MOST_DISPLAYS and not self._is_full:
                self._close()
            if not self._is_full:
                display(*args)

        return show

    def clearing(self, clear: Callable[..., Any]) -> Callable[..., None]:
        """What has been cleared away no longer counts, unless it comes too fast to draw."""

        def cleared(*args: Any) -> None:
            if not self._is_full:
                self._waiting.clear()
                if time.monotonic() - self._cleared_at > _PAUSE:
                    self.start_cell()
                self._cleared_at = time.monotonic()
                self.limited(clear)(*args)

        return cleared

    def flush(self) -> None:
        waiting, self._waiting, self._sent_at = self._waiting, [], time.monotonic()
        for stream in dict.fromkeys(name for name, _ in waiting):
            self._send(stream, "".join(text for name, text in waiting if name == stream))

    def _close(self) -> None:
        notice = tr(
            "The rest of this cell's output is hidden. To end the cell, press the ■ button."
        )
        self._waiting.append(("stderr", f"\n{notice}\n"))
        self._is_full = True
        self.flush()
