"""A run's events as a JSON file, and back."""

import json
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from .language import tr
from .llm.envfile import every_key
from .reply import Usage
from .secrets import redact_all
from .storage import later_format, user_path, write_whole

FORMAT = 1
LARGEST = 200_000_000  # bytes
_TEXT_OR_NONE = str | None
_EVENT: dict[str, Any] = {"kind": str, "text": str, "data": dict, "time": int | float, "part": str}
_DATA: dict[str, dict[str, Any]] = {
    "start": {"method": str, "model": str},
    "model": {"messages": list, "tool_calls": list, "usage": dict},
    "tool": {"name": object, "input": object, "ok": bool},
    "end": {"answer": _TEXT_OR_NONE, "best": object, "detail": object},
}


def write_events(path: str | Path, events: list[Any]) -> None:
    saved = {"format": FORMAT, "events": [as_json(vars(event)) for event in events]}
    text = json.dumps(redact_all(saved, every_key()), ensure_ascii=False, indent=1)
    write_whole(user_path(path), text.encode("utf-8", "backslashreplace"))


def as_json(value: Any) -> Any:
    """A note can hold any object. One that JSON has no form for is kept as its text."""
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def read_events(path: str | Path) -> list[dict[str, Any]]:
    """The fields of each event. A file that is not a whole saved run raises ValueError."""
    path = user_path(path)
    if path.stat().st_size > LARGEST:
        raise ValueError(
            tr("{file} is over the limit of {n} MB for a run.", file=path.name, n=LARGEST // 10**6)
        )
    try:
        saved = json.loads(path.read_bytes())
        _require(saved, {"format": int})
        if saved["format"] <= FORMAT:
            _require(saved, {"events": list})
            return [revived(event) for event in saved["events"]]
    except (ValueError, TypeError, RecursionError) as error:
        raise damaged(path, error) from None
    raise later_format(path, saved["format"], FORMAT)


def revived(event: Any) -> dict[str, Any]:
    """An event's fields, with the types that JSON could not keep."""
    _require(event, _EVENT)
    data = event["data"]
    _require(data, _DATA.get(event["kind"], {}))
    if event["kind"] == "model":
        _require(data["usage"], {"prompt_tokens": int, "completion_tokens": int, "calls": int})
        data["usage"] = Usage(**data["usage"])
    if isinstance(data.get("state"), list):  # a path in a tree
        data["state"] = tuple(data["state"])
    return {name: event[name] for name in _EVENT}


def damaged(path: str | Path, error: Exception) -> ValueError:
    return ValueError(
        tr("{file} is damaged, or is not a saved run: {error}", file=Path(path).name, error=error)
    )


def _require(record: Any, fields: dict[str, Any]) -> None:
    for name, kind in fields.items():
        if not (isinstance(record, dict) and name in record and isinstance(record[name], kind)):
            raise ValueError(tr("its {name!r} is missing, or of the wrong type.", name=name))
