"""Record a real model once, and replay it for ever with no key."""

from __future__ import annotations

import difflib
import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .jsonl import append_record, read_records
from .reply import LLM, LLMError, Message, Reply, ToolCall, Usage, check_messages, content_of
from .secrets import redact_all

FORMAT = 1
NO_MODEL = "no model"  # the model of a recording that holds nothing
_FIELDS: dict[str, type] = {
    "task": str,
    "method": str,
    "model": str,
    "hash": str,
    "occurrence": int,
    "request": dict,
    "result": dict,
}


class Recording:
    """A model that answers from a file.

    A reply is found by task, method, request and occurrence, since a plain retry repeats its
    request. With `live`, a request that is not in the file goes to that model and is added.
    Without it, such a request raises an LLMError that shows how it differs from the nearest.
    """

    def __init__(
        self, path: str | Path, task: str = "", method: str = "", live: LLM | None = None
    ) -> None:
        self.path, self._task, self._method, self._live = Path(path), task, method, live
        if live is None and not self.path.is_file():
            raise LLMError(f"There is no recording at {self.path}.", "replay_miss")
        self._records = {
            (record["hash"], record["occurrence"]): record
            for record in read_records(self.path, FORMAT, _FIELDS)
            if (record["task"], record["method"]) == (task, method)
        }
        self._seen: Counter[str] = Counter()
        self._lock = threading.Lock()
        models = {record["model"] for record in self._records.values()}
        if live is not None:
            models.add(name_of(live))
        if live is not None and len(models) > 1:
            raise ValueError(f"One recording cannot mix {sorted(models)}. Use another file.")
        self.model_id = ", ".join(sorted(models)) or NO_MODEL
        self.label = f"{self.model_id} (recorded)"

    def chat(
        self,
        messages: list[Message],
        tools: list[dict[str, Any]] | None = None,
        stop: str | Sequence[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        *,
        on_text: Callable[[str], object] | None = None,
    ) -> Reply:
        check_messages(messages)
        options: dict[str, Any] = {
            "tools": tools or None,
            "stop": [stop] if isinstance(stop, str) else list(stop or []) or None,
            "temperature": None if temperature is None else float(temperature),
            "max_tokens": max_tokens,
        }
        options = {name: value for name, value in options.items() if value is not None}

        def ask(live: LLM) -> dict[str, Any]:
            return asdict(live.chat(messages, **options))

        saved = self._look_up({"messages": messages, **options}, ask)
        calls = [ToolCall(**call) for call in saved.pop("tool_calls")]
        reply = Reply(tool_calls=calls, usage=Usage(**saved.pop("usage")), **saved)
        if on_text and reply.text:
            on_text(reply.text)
        return reply

    def remember(self, key: str, measure: Callable[[], Any]) -> Any:
        """Record and replay a JSON value that varies and reaches a prompt, such as a timing."""
        return self._look_up({"measurement": key}, lambda _: {"value": measure()})["value"]

    def _look_up(
        self, request: dict[str, Any], produce: Callable[[LLM], dict[str, Any]]
    ) -> dict[str, Any]:
        text = json.dumps(redact_all(request), sort_keys=True)
        digest = hashlib.sha256(text.encode("ascii")).hexdigest()[:16]
        with self._lock:
            self._seen[digest] += 1
            key = (digest, self._seen[digest])
        if key not in self._records:
            try:
                if self._live is None:
                    raise LLMError(self._explain_miss(json.loads(text), *key), "replay_miss")
                result = produce(self._live)
            except BaseException:
                with self._lock:
                    self._seen[digest] -= 1  # a failed call leaves no gap in the numbering
                raise
            record = {"task": self._task, "method": self._method, "model": self.model_id}
            rest = {"hash": digest, "occurrence": key[1], "request": json.loads(text)}
            self._records[key] = {**record, **rest, "result": result}
            append_record(self.path, FORMAT, self._records[key])
        copied: dict[str, Any] = redact_all(self._records[key]["result"])
        return copied

    def _explain_miss(self, request: dict[str, Any], digest: str, occurrence: int) -> str:
        name = self.path.name
        if occurrence > 1:
            return (
                f"{name} holds this request {occurrence - 1} time(s), and they are used up. "
                "Open the recording again to replay it from the start."
            )
        if not self._records:
            return f"{name} holds nothing for task {self._task!r} and method {self._method!r}."
        diffs = (
            list(difflib.unified_diff(_lines(record["request"]), _lines(request), n=0))[2:]
            for record in list(self._records.values())
        )
        nearest = [line[:200] for line in min(diffs, key=len) if not line.startswith("@@")]
        return (
            f"{name} does not hold this request. A recording can only answer what it was asked, "
            "so undo the change or use get_llm(). Against the nearest (- recorded, + yours):\n"
            + "\n".join(nearest[:20])
        )

    def __repr__(self) -> str:
        return self.label


def name_of(llm: LLM) -> str:
    # The mock has a label and no id, so a recording of it still says "simulated".
    return str(getattr(llm, "model_id", None) or getattr(llm, "label", type(llm).__name__))


def _lines(request: dict[str, Any]) -> list[str]:
    lines = [f"{name}: {value}" for name, value in request.items() if name != "messages"]
    for message in request.get("messages", []):
        lines += [f"[{message['role']}] {line}" for line in content_of(message).split("\n")]
        lines += [f"[{k}] {v}" for k, v in message.items() if k not in ("role", "content")]
    return lines
