"""A Run is everything that an agent did on one task, as a list of events."""

from pathlib import Path
from typing import Any, Self

from .events import Event, Trace
from .pictures.page import Picture
from .pictures.runs import draw_run
from .saved_runs import damaged, read_events, write_events
from .text import counted


class Run(Trace):
    """A Trace that can be saved, loaded and drawn."""

    def save(self, path: str | Path) -> None:
        """Write it as JSON: every prompt, reply and observation, with any key hidden."""
        write_events(path, self.events)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A run that `save` wrote. Opening one runs no code and calls no model."""
        run = cls()
        for fields in read_events(path):
            run.add(Event(**fields))
        try:
            run.draw()  # which reads every note, and so finds damage now and not later
        except Exception as error:
            raise damaged(path, error) from None
        return run

    def __repr__(self) -> str:
        return (
            f"Run({self.method} on {self.model}: {self.stop_reason}, "
            f"{counted(self.usage.calls, 'call')}, answer={self.answer!r})"
        )

    def draw(self) -> Picture:
        """The run as a picture, with `.text` and `.html`."""
        return draw_run(self)

    def __str__(self) -> str:
        return self.draw().text

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:  # Jupyter calls these two
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return self.draw().html
