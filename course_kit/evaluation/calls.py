"""The model that a method gets in a comparison: it keeps every call, so none is paid for twice."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from course_lib.llm import LLM, LLMError, Message, Reply
from course_lib.recording import NO_MODEL, Recording

_ANY_METHOD = "any"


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
        self._over = over
        path = calls_file(folder, task_id)
        self._shared = Recording(path, task_id, _ANY_METHOD, live)
        self._own = Recording(path, task_id, method, live)
        self.label = (self._own if self._shared.model_id == NO_MODEL else self._shared).label

    def chat(
        self,
        messages: list[Message],
        tools: list[dict[str, Any]] | None = None,
        stop: str | Sequence[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        if self._over.is_set():
            raise LLMError("The comparison has ended.", "cancelled")
        recording = self._shared if temperature == 0 else self._own
        return recording.chat(messages, tools, stop, temperature, max_tokens)

    def remember(self, key: str, measure: Callable[[], Any]) -> Any:
        return self._shared.remember(key, measure)
