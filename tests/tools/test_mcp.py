import asyncio
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from course_lib import ScriptedLLM
from course_lib.agents import react
from course_lib.tools import ToolError, mcp, mcp_tools

SERVER = [sys.executable, Path(__file__).with_name("mcp_server.py")]


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def have_ended(ids):
    for pid in ids:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            psutil.Process(pid).wait(0.5)
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_every_page_of_tools_comes_and_each_kind_of_result_is_text():
    with mcp_tools(SERVER) as tools:
        assert len(tools) == 9
        assert [tools.call("add", given) for given in ("2, 3", {"a": 2, "b": "3"})] == ["5", "5"]
        assert tools.call("add", "two").startswith("Error: Bad arguments")
        assert tools.call("fail") == "Error: No such city."
        assert tools.call("picture") == "[image image/png: not shown]\nA page."
        assert tools.call("data") == '{"city": "北京"}'
        assert tools.call("nothing") == "(The tool returned nothing.)"
        run = react("Add.", ScriptedLLM(["Action: add[40, 2]", "Action: Finish[ok]"]), tools)
        assert run.of_kind("tool")[0].text == "42"
    assert "`with` block is over" in tools.call("add", "2, 3")


def test_the_server_gets_no_key_unless_it_is_given_one(monkeypatch):
    for name in ("LLM_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "sk-not-for-the-server")
    with mcp_tools(SERVER, env={"ITS_OWN": "yes"}) as tools:
        seen = json.loads(tools["env"].run({}))
    assert seen["ITS_OWN"] == "yes" and "sk-not-for-the-server" not in seen.values()


@pytest.mark.parametrize(
    ("last_call", "result"),
    [("nothing", "returned nothing"), ("die", "has stopped"), ("hang", "no answer in 3 seconds")],
)
@pytest.mark.slow
def test_however_the_server_ends_its_children_end_too(last_call, result):
    with mcp_tools(SERVER, timeout=3) as tools:
        ids = json.loads(tools.call("spawn"))
        assert result in tools.call(last_call)
        if last_call == "die":
            assert tools.call("add", "1, 2").startswith("Error: The MCP server has stopped.")
    assert have_ended(ids)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ([*SERVER, "crash"], "has stopped. It printed: I need a licence file"),
        ([*SERVER, "silent"], "no answer in 2 seconds"),
        ([*SERVER, "endless"], "does not end"),
        (["no-such-program-anywhere"], "no-such-program-anywhere did not start"),
    ],
)
@pytest.mark.slow
def test_a_server_that_does_not_start_says_why(command, cause, monkeypatch):
    monkeypatch.setattr(mcp, "_MOST_PAGES", 10)
    with pytest.raises(ToolError, match=cause), mcp_tools(command, timeout=2):
        pass


def test_it_works_inside_a_running_loop_and_lets_the_blocks_own_error_through():
    async def cell():
        with mcp_tools(SERVER) as tools:
            raise KeyError(tools.call("add", "1, 2"))

    with pytest.raises(KeyError, match="3"):
        asyncio.run(cell())


def test_a_command_in_one_string_is_refused():
    with pytest.raises(ValueError, match="should be a list"), mcp_tools("python server.py"):
        pass


@pytest.mark.skipif(not os.environ.get("COURSE_TEST_OTHERS"), reason="set COURSE_TEST_OTHERS")
def test_the_published_time_server():
    with mcp_tools(
        [os.environ["COURSE_TEST_OTHERS"], "-m", "mcp_server_time"], timeout=90
    ) as tools:
        assert "T21:00:00+09:00" in tools.call("convert_time", "UTC, 12:00, Asia/Tokyo")
        assert tools.call("get_current_time", "Mars/Olympus").startswith("Error:")


def test_an_odd_tool_costs_no_other_and_structured_results_are_shown(capsys):
    with mcp_tools([*SERVER, "odd"]) as tools:
        assert len(tools) == 11 and "broken" in capsys.readouterr().err
        assert (tools.call("add", "2, 3"), tools.call("ADD_2", {})) == ("5", "the other")
        assert [tool.name for tool in tools if tool.idempotent] == ["ADD_2"]
        assert tools.call("both", {"word": "x"}) == 'Found one.\n{"id": 7}'
