"""The whole trace of each run of a comparison, so that it can be shown without running the agent."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_lib import Event, Run
from course_lib.llm.jsonl import append_record, read_records
from course_lib.saved_runs import as_json, revived

FORMAT = 1
_FIELDS: dict[str, type] = {"method": str, "messages": list, "events": list}


def keep_trace(folder: Path, task: str, method: str, run: Run) -> None:
    """Each request repeats the one before, so every message is written once and then numbered."""
    numbers: dict[str, int] = {}
    events: list[dict[str, Any]] = [
        as_json(vars(event)) | {"time": round(event.time, 3)} for event in run.events
    ]
    for data in (event["data"] for event in events if event["kind"] == "model"):
        data["messages"] = [
            numbers.setdefault(json.dumps(m), len(numbers)) for m in data["messages"]
        ]
    record = {
        "method": method,
        "messages": [json.loads(text) for text in numbers],
        "events": events,
    }
    append_record(_file(folder, task), FORMAT, record)


def keep_trace_if_new(folder: Path, task: str, method: str, run: Run) -> None:
    def steps(run: Run) -> list[object]:
        return [(e.kind, e.text, as_json(e.data.get("messages"))) for e in run.events]

    if steps(run) != steps(read_trace(folder, task, method) or Run()):
        keep_trace(folder, task, method, run)


def same_requests(one: Run, other: Run) -> bool:
    def requests(run: Run) -> list[str]:
        sent = [[e.data["messages"], e.data.get("tools") or None] for e in run.of_kind("model")]
        return sorted(json.dumps(as_json(each), sort_keys=True) for each in sent)

    return requests(one) == requests(other)


def read_trace(folder: Path, task: str, method: str) -> Run | None:
    return read_traces(folder, task, method).get(method)


def read_traces(folder: Path, task: str, only: str = "") -> dict[str, Run]:
    """The latest run of each method on the task. A damaged one is left out."""
    runs = {}
    for record in read_records(_file(folder, task), FORMAT, _FIELDS):
        if only and record["method"] != only:
            continue
        with suppress(ValueError, TypeError, LookupError):
            run = Run()
            for event in map(revived, record["events"]):
                if event["kind"] == "model":
                    sent = event["data"]["messages"]
                    event["data"]["messages"] = [record["messages"][n] for n in sent]
                run.add(Event(**event))
            runs[record["method"]] = run
    return runs


def _file(folder: Path, task: str) -> Path:
    return folder / "traces" / f"{task}.jsonl"
