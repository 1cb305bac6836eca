"""The whole trace of each run of a comparison, so that it can be shown without running the agent."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from course_lib import Event, Run, Usage
from course_lib.llm.jsonl import append_record, read_records

FORMAT = 1
_FIELDS: dict[str, type] = {"method": str, "messages": list, "events": list}


def keep_trace(folder: Path, task: str, method: str, run: Run) -> None:
    """Each request repeats the one before, so every message is written once and then numbered."""
    numbers: dict[str, int] = {}
    events: list[dict[str, Any]] = [
        asdict(event) | {"time": round(event.time, 3)} for event in run.events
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


def read_trace(folder: Path, task: str, method: str) -> Run | None:
    records = [
        r for r in read_records(_file(folder, task), FORMAT, _FIELDS) if r["method"] == method
    ]
    if not records:
        return None
    run = Run()
    for event in records[-1]["events"]:
        data: dict[str, Any] = event["data"]
        if event["kind"] == "model":
            data["messages"] = [records[-1]["messages"][n] for n in data["messages"]]
            data["usage"] = Usage(**data["usage"])
        if "state" in data:  # a path in a tree, which JSON has turned into a list
            data["state"] = tuple(data["state"])
        run.add(Event(**event))
    return run


def _file(folder: Path, task: str) -> Path:
    return folder / "traces" / f"{task}.jsonl"
