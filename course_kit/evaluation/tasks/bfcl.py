"""The Berkeley Function Calling Leaderboard's `multiple` set: which tool, with which arguments?

Its tools have no code behind them, so what is marked is the first reply's calls.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from course_lib import Run
from course_lib.tools import Tool, Toolbox

from . import sources
from .downloads import fetch

_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_LEFT_OUT = ""  # among an argument's accepted values


def requests() -> Iterator[tuple[str, Toolbox, dict[str, Any]]]:
    """Each question, its tools, and the accepted call: {tool: {argument: [values]}}."""
    lines = (fetch(file).splitlines() for file in (sources.BFCL_REQUESTS, sources.BFCL_CALLS))
    for request, answer in (map(json.loads, pair) for pair in zip(*lines, strict=True)):
        schemas = map(_as_json_schema, request["function"])
        tools = [Tool.from_schema(schema, _noted, idempotent=True) for schema in schemas]
        yield request["question"][0][0]["content"], Toolbox(tools), answer["ground_truth"][0]


def _noted(**arguments: Any) -> str:
    return "The request was sent."


def _as_json_schema(part: Any) -> Any:
    """The set names its types as Python does."""
    if not isinstance(part, dict):
        return part
    schema = {key: _as_json_schema(value) for key, value in part.items()}
    if isinstance(kind := schema.get("type"), str):
        schema["type"] = _JSON_TYPES.get(kind, kind)
    return {key: value for key, value in schema.items() if (key, value) != ("type", "any")}


def first_calls(run: Run) -> str:
    """The calls of the first reply, as JSON."""
    calls = [call for event in run.of_kind("model")[:1] for call in event.data["tool_calls"]]
    made = [{call["name"]: call["arguments"]} for call in calls]
    return json.dumps(made, ensure_ascii=False) if made else ""


def is_accepted(calls: str, accepted: dict[str, Any]) -> bool:
    """One call, of the right tool, in which every argument has one of its accepted values."""
    made, ((tool, arguments),) = json.loads(calls), accepted.items()
    return len(made) == 1 and tool in made[0] and _fits(made[0][tool], arguments)


def _fits(given: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return (
            isinstance(given, dict)
            and given.keys() <= wanted.keys()
            and all(
                any(_fits(given[name], value) for value in values)
                if name in given
                else _LEFT_OUT in values
                for name, values in wanted.items()
            )
        )
    if isinstance(wanted, list):
        is_as_long = isinstance(given, list) and len(given) == len(wanted)
        return is_as_long and all(map(_fits, given, wanted))
    if isinstance(wanted, str):
        return isinstance(given, str) and _bare(given) == _bare(wanted)
    return isinstance(given, bool) == isinstance(wanted, bool) and bool(given == wanted)


def _bare(text: str) -> str:
    """Case, spacing and the marks between words do not count."""
    return re.sub(r"[\s,./_*^-]", "", text).casefold()
