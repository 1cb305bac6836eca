"""The model that a method gets in a comparison: it keeps every call, so none is paid for twice."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from course_lib import Run
from course_lib.language import tr
from course_lib.llm import LLM, LLMError, Message, Reply
from course_lib.llm.jsonl import append_record, read_records
from course_lib.recording import FORMAT, NO_MODEL, Recording
from course_lib.runtime.actions import Action
from course_lib.secrets import redact
from course_lib.text import notify_once
from course_lib.tools.toolbox import MAY_STILL_HAPPEN

from .traces import read_trace

ANY_METHOD = "any"


def calls_file(folder: Path, task_id: str) -> Path:
    return folder / "calls" / f"{task_id}.jsonl"


class KeptCalls:
    """Replays what the folder holds, and asks `live`, if there is one, for the rest.

    Methods share their calls at temperature 0. So Reflexion and its control start from the very
    same first attempt, and differ only in what they do next. Each is still charged for it.
    Two methods must therefore not run on one task at the same time.
    """

    def __init__(
        self, folder: Path, task_id: str, method: str, live: LLM | None, over: Event
    ) -> None:
        self._over, self._method, self._is_live = over, method, live is not None
        self._folder, self._task = folder, task_id
        self._made: Counter[str] = Counter()
        path = calls_file(folder, task_id)
        self._shared = Recording(path, task_id, ANY_METHOD, live)
        self._own = Recording(path, task_id, method, live)
        self.label = (self._own if self._shared.model_id == NO_MODEL else self._shared).label

    def chat(
        self,
        messages: list[Message],
        tools: list[dict[str, Any]] | None = None,
        stop: str | Sequence[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        **options: Any,
    ) -> Reply:
        if self._over.is_set():
            raise LLMError("The comparison has ended.", "cancelled")
        recording = self._shared if temperature == 0 else self._own
        return recording.chat(messages, tools, stop, temperature, max_tokens, **options)

    def remember(self, key: str, measure: Callable[[], Any]) -> Any:
        return self._shared.remember(key, measure)

    def keep_action(self, action: Action, act: Callable[[], str]) -> str:
        """What a call that may change the world gave before. It is made only if it never was."""
        path, key = self._folder / "actions" / f"{self._task}.jsonl", redact(action.key)
        self._made[key] += 1  # one that failed may be made again
        which = {"method": self._method, "call": key, "occurrence": self._made[key]}
        lines = read_records(path, FORMAT, {"observation": str})
        kept = [line["observation"] for line in lines if which.items() <= line.items()]
        if kept := kept or self._in_trace(action, self._made[key]):
            notify_once(
                tr(
                    "{tool} is not marked idempotent, so its earlier results are used, and its "
                    "calls are not made again. For fresh ones, use another folder.",
                    tool=action.name,
                )
            )
            return str(kept[-1])
        if not self._is_live:
            raise LLMError(f"{action.name} has yet to be called.", "replay_miss")
        # First, in case we are interrupted while it runs.
        unknown = f"Error: {action.name} was interrupted.{MAY_STILL_HAPPEN}"
        append_record(path, FORMAT, which | {"observation": unknown})
        append_record(path, FORMAT, which | {"observation": (observation := act())})
        return observation

    def _in_trace(self, action: Action, occurrence: int) -> list[str]:
        """Release 92b8d9f kept a tool's results only in the trace."""
        run = read_trace(self._folder, self._task, self._method) or Run()
        calls = run.of_kind("tool")
        same = [e.text for e in calls if (e.data["name"], e.data["input"]) == action.as_written]
        return same[occurrence - 1 : occurrence]
