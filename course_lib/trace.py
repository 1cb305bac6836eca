"""A Run is everything that an agent did on one task, as a list of events."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ._support.saved_runs import damaged, read_events, write_events
from ._support.text import counted
from .reply import Usage


@dataclass(frozen=True)
class Event:
    """One thing that happened.

    kind     text             data
    "start"  the task         method, model
    "model"  the reply        messages, tools, tool_calls, usage, seconds
    "tool"   the observation  name, input, ok, seconds
    "end"    the stop reason  answer, best, detail
    Any other kind is a note from the agent, such as "plan".
    """

    kind: str
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict, repr=False)
    time: float = 0.0  # seconds since the run began
    part: str = ""  # the part of the work that it belongs to, such as "step 2"


@dataclass(repr=False)
class Run:
    """`answer` is None unless `stop_reason` is "finished"; `best` is then the best so far."""

    task: str = ""
    method: str = ""
    model: str = ""
    answer: str | None = None
    best: str | None = None
    stop_reason: str = "running"
    usage: Usage = Usage()
    events: list[Event] = field(default_factory=list)

    def add(self, event: Event) -> None:
        self.events.append(event)
        if event.kind == "start":
            self.task = event.text
            self.method, self.model = event.data["method"], event.data["model"]
        elif event.kind == "model":
            self.usage += event.data["usage"]
        elif event.kind == "end":
            self.stop_reason = event.text
            self.answer, self.best = event.data["answer"], event.data["best"]

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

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

    def draw(self) -> Any:
        """The run as a picture, with `.text` and `.html`."""
        raise NotImplementedError  # course_lib/__init__.py puts views.picture.draw_run here

    def __str__(self) -> str:
        return str(self.draw().text)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:  # Jupyter calls these two
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return str(self.draw().html)
