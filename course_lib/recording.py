"""Record a real model once, and replay it for ever with no key."""

import difflib
import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .language import model_label, tr, tr_count
from .llm.jsonl import append_record, read_records
from .reply import LLM, LLMError, Model, Reply, Request, ToolCall, Usage, content_of
from .secrets import redact_all
from .storage import user_path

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


class Recording(Model):
    """A model that answers from a file.

    A reply is found by its request, and by how often that request has been made: a retry gets
    the next reply. A request that is not in the file goes to `live`, and is added. With no
    `live`, it raises an LLMError that shows how it differs from the nearest one.
    """

    def __init__(
        self, path: str | Path, task: str = "", method: str = "", live: LLM | None = None
    ) -> None:
        self.path, self._task, self._method, self._live = user_path(path), task, method, live
        if live is None and not self.path.is_file():
            raise LLMError(tr("There is no recording at {path}.", path=self.path), "replay_miss")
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
            if len(models) > 1:
                mixed = tr("One recording cannot mix {ids}. Use another file.", ids=sorted(models))
                raise ValueError(mixed)
        self.model_id = ", ".join(sorted(models)) or NO_MODEL
        self.label = f"{self.model_id} (recorded)"

    def reply_to(self, request: Request) -> Reply:
        options = request.as_dict()
        messages = options.pop("messages")
        saved = self._look_up(request.as_dict(), lambda llm: asdict(llm.chat(messages, **options)))
        calls = [ToolCall(**call) for call in saved.pop("tool_calls")]
        reply = Reply(tool_calls=calls, usage=Usage(**saved.pop("usage")), **saved)
        request.show(reply.text)
        return reply

    def remember(self, key: str, measure: Callable[[], Any]) -> Any:
        """Record and replay a JSON value that varies and reaches a prompt, such as a timing.

        An agent reaches this through `runtime.repeatable`.
        """
        return self._look_up({"measurement": key}, lambda _: {"value": measure()})["value"]

    def _look_up(self, request: dict[str, Any], ask: Callable[[LLM], dict[str, Any]]) -> Any:
        text = json.dumps(redact_all(request), sort_keys=True)
        request, digest = json.loads(text), hashlib.sha256(text.encode("ascii")).hexdigest()[:16]
        with self._lock:
            self._seen[digest] += 1
            occurrence = self._seen[digest]
        if (digest, occurrence) not in self._records:
            try:
                if self._live is None:
                    raise LLMError(self._explain_miss(request, occurrence), "replay_miss")
                result = ask(self._live)
            except BaseException:
                with self._lock:
                    self._seen[digest] -= 1  # a failed call leaves no gap in the numbering
                raise
            values = (self._task, self._method, self.model_id, digest, occurrence, request, result)
            self._records[digest, occurrence] = dict(zip(_FIELDS, values, strict=True))
            append_record(self.path, FORMAT, self._records[digest, occurrence])
        return redact_all(self._records[digest, occurrence]["result"])  # a copy, for the caller

    def _explain_miss(self, request: dict[str, Any], occurrence: int) -> str:
        name = self.path.name
        if occurrence > 1:
            return tr(
                "{name} holds this request {times}, and that is used up. Open the "
                "recording again to replay it from the start.",
                name=name,
                times=tr_count(occurrence - 1, "{n} time", "{n} times"),
            )
        if not self._records:
            return tr(
                "{name} holds nothing for task {task!r} and method {method!r}.",
                name=name,
                task=self._task,
                method=self._method,
            )
        diffs = (
            list(difflib.unified_diff(_lines(record["request"]), _lines(request), n=0))[2:]
            for record in list(self._records.values())
        )
        nearest = [line[:200] for line in min(diffs, key=len) if not line.startswith("@@")]
        return tr(
            "{name} does not hold this request. A recording can only answer what it was asked "
            "before. If you have changed the task or a prompt, put it back, or use get_llm() in "
            "the recording's place. What differs (- recorded, + yours):\n{lines}",
            name=name,
            lines="\n".join(nearest[:20]),
        )

    def __repr__(self) -> str:
        return model_label(self.label)


def name_of(llm: LLM) -> str:
    # The mock has a label and no id, so a recording of it still says "simulated".
    return str(getattr(llm, "model_id", None) or getattr(llm, "label", type(llm).__name__))


def _lines(request: dict[str, Any]) -> list[str]:
    lines = [f"{name}: {value}" for name, value in request.items() if name != "messages"]
    for message in request.get("messages", []):
        lines += [f"[{message['role']}] {line}" for line in content_of(message).split("\n")]
        lines += [f"[{k}] {v}" for k, v in message.items() if k not in ("role", "content")]
    return lines
