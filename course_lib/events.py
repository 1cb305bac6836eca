"""What an agent did on one task: the events, and what they add up to."""

from dataclasses import dataclass, field
from typing import Any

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
class Trace:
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
