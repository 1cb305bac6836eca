"""The programs of docs/frameworks.md, each in its framework."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from answers import ROOT

from course_lib import Reply, ToolCall
from course_lib.mock import MockLLM, serve_mock

PAGE = (ROOT / "docs" / "frameworks.md").read_text(encoding="utf-8")
START, *PROGRAMS = re.findall(r"(?s)```python\n(.*?)```", PAGE)
NAMES = ["course_lib", "smolagents", "langgraph", "agents"]


def forecaster(self, request):
    """Asks for the weather until the request holds a reading, and then passes that on."""
    offered = [tool["function"]["name"] for tool in request.tools]
    reading = re.search(r"Oslo: (\d+)", json.dumps(request.messages))
    if not reading:
        assert "weather" in offered
        call = ToolCall("call_1", "weather", {"city": "Oslo"})
    elif "final_answer" in offered:
        call = ToolCall("call_2", "final_answer", {"answer": f"It is {reading[1]}."})
    else:
        return Reply(f"It is {reading[1]}.")
    return Reply("", [call], finish_reason="tool_calls")


@pytest.mark.parametrize(("name", "program"), list(zip(NAMES, PROGRAMS, strict=True)), ids=NAMES)
def test_it_calls_the_tool_and_answers_from_it(name, program, monkeypatch):
    python = sys.executable if name == "course_lib" else os.environ.get("COURSE_TEST_OTHERS")
    if not python:
        pytest.skip("set COURSE_TEST_OTHERS: see tests/others/requirements.txt")
    assert f"from {name}" in program
    monkeypatch.setattr(MockLLM, "reply_to", forecaster)
    with serve_mock() as url:
        settings = {"LLM_MODEL_ID": "scripted", "LLM_BASE_URL": url, "LLM_API_KEY": "none"}
        quiet = {"COURSE_FORCE_MOCK": "0", "LANGSMITH_TRACING": "false", "HF_HUB_OFFLINE": "1"}
        Path("program.py").write_text(START + program, encoding="utf-8")
        result = subprocess.run(
            [python, "program.py"],
            env=os.environ | settings | quiet,
            capture_output=True,
            text=True,
        )
    assert re.fullmatch(r"It is 17\. [3-9]\n", result.stdout), result.stdout + result.stderr
