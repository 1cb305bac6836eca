"""A provider that is strict about the names of tools, as OpenAI is."""

import json
import os
import re
from pathlib import Path

import pytest
from fake_provider import delta, error, stream

from course_lib.agents import tool_calling
from course_lib.tools import Tool

BFCL = (
    "ShishirPatil/gorilla/*/berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_multiple.json"
)
PUBLIC_DATA = Path(os.environ.get("COURSE_DATA_URL", "none"))  # read before a test clears it
TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def calls_the_last_tool(body):
    sent = body["tools"] + [call for m in body["messages"] for call in m.get("tool_calls", [])]
    names = [each["function"]["name"] for each in sent]
    if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
        return error(400, "Invalid function name.")
    if body["messages"][-1]["role"] == "tool":
        return stream(delta("stop", content=body["messages"][-1]["content"]))
    last = body["tools"][-1]["function"]["name"]
    call = {"index": 0, "id": "1", "function": {"name": last, "arguments": "{}"}}
    return stream(delta("tool_calls", tool_calls=[call]))


@pytest.mark.parametrize(
    "names", [("a_b", "a.b"), ("x" * 70 + "1", "x" * 70 + "2"), ("天气", "时间")]
)
def test_any_name_gets_through_and_comes_back_as_itself(llm, provider, names):
    provider.will(calls_the_last_tool)
    run = tool_calling("Go.", llm, [Tool(name, "A tool.", name.upper) for name in names])
    assert (run.of_kind("tool")[0].data["name"], run.answer) == (names[1], names[1].upper())


@pytest.mark.slow
def test_the_tools_of_every_bfcl_task_get_through(llm, provider):
    found = list(PUBLIC_DATA.glob(BFCL))
    if not found:
        pytest.skip("needs a copy of the public data")
    text = found[0].read_text(encoding="utf-8")
    for theirs, ours in TYPES.items():
        text = text.replace(f'"type": "{theirs}"', f'"type": "{ours}"')
    tasks = list(map(json.loads, text.splitlines()))
    assert len(tasks) == 200
    provider.will(calls_the_last_tool)
    for task in tasks:
        tools = [Tool.from_schema(each, lambda **_: "Done.") for each in task["function"]]
        run = tool_calling("Go.", llm, tools)
        assert run.stop_reason == "finished"
        assert run.of_kind("tool")[0].data["name"] == task["function"][-1]["name"]
