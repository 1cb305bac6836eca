"""What @agent does for a learner's own loop and tools."""

import inspect
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from course_lib import MockLLM, Recording, ScriptedLLM, agents
from course_lib.runtime import agent, use_threads
from course_lib.tools import Toolbox, default_tools

TASK = "What is the temperature in Beijing times 3, plus 5?"


def shout(text: str):
    """Shout."""
    return text.upper()


@agent
def inner(task, llm, tools):
    return tools.call("shout", task)


def added(llm, tools, function):
    tools.add(function)
    return tools.call("shout", "a")


def in_own_thread(llm, tools, function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(tools.replace("weather", function).call, "weather", "a").result()


WAYS = {
    "add": added,
    "replace": lambda llm, tools, f: tools.replace("weather", f).call("weather", "a"),
    "a new toolbox": lambda llm, tools, f: Toolbox([f]).call("shout", "a"),
    "an inner agent's own": lambda llm, tools, f: inner("a", llm, [f]).answer,
    "an inner agent with its own model": lambda llm, tools, f: inner("a", MockLLM(), [f]).answer,
    "the loop's own thread": in_own_thread,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_every_way_to_call_a_tool_is_traced_once_and_timed_out(way):
    mine, tools, release = (
        agent(lambda _, llm, tools, f: way(llm, tools, f)),
        default_tools(),
        threading.Event(),
    )
    run = mine("Go.", MockLLM(), tools, f=shout)
    assert (run.answer, [call.text for call in run.of_kind("tool")]) == ("A", ["A"])

    def hang(text):
        release.wait()

    hang.__name__ = "shout"
    run = mine("Go.", MockLLM(), tools, f=hang, tool_timeout=0.05)
    release.set()
    assert "gave no result in 0.05 seconds" in run.answer
    assert "shout" not in tools


def test_a_toolbox_with_a_call_of_its_own_keeps_it_at_any_depth():
    class Asks(Toolbox):
        def call(self, name, given=""):
            return "Refused."

    outer = agent(lambda task, llm, tools: inner(task, llm, tools.only("shout")).answer)
    run = outer("a", MockLLM(), Asks([shout]))
    assert run.answer == "A"  # `only` makes a plain Toolbox, as it does outside an agent
    run = agent(lambda task, llm, tools: inner(task, llm, tools).answer)(
        "a", MockLLM(), Asks([shout])
    )
    assert [call.text for call in run.of_kind("tool")] == ["Refused."]


@pytest.fixture
def threads_again():
    yield
    use_threads(True)


def test_a_tool_with_an_open_database_names_the_fix_and_the_fix_works(threads_again):
    with closing(sqlite3.connect(":memory:")) as database:
        tools = {"shout": lambda text: database.execute("SELECT upper(?)", [text]).fetchone()[0]}
        advice = inner("a", MockLLM(), tools).answer
        exec(advice.partition("run: ")[2].removesuffix(")"))
        assert inner("a", MockLLM(), tools).answer == "A"


@pytest.mark.parametrize("name", agents.__all__)
def test_every_agent_runs_with_no_threads(name, threads_again, monkeypatch):
    use_threads(False)
    monkeypatch.delattr(threading.Thread, "start")
    assert getattr(agents, name)(TASK, MockLLM(), default_tools()).answer == "83"


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    llm = Recording("~/tape.jsonl", live=MockLLM())
    agents.reflexion(TASK, llm, default_tools(), evaluate=lambda _: False, memory="~/memory.jsonl")
    assert {path.name for path in tmp_path.glob("home/*.jsonl")} == {"tape.jsonl", "memory.jsonl"}
    assert not Path("~").exists()


def test_a_file_under_a_folder_named_tilde_still_opens():
    ask = [{"role": "user", "content": "Hi"}]
    Recording("./x/tape.jsonl", live=ScriptedLLM(["Tom"])).chat(ask)
    Path("x").rename("~")
    assert Recording("~/tape.jsonl").chat(ask).text == "Tom"


def test_a_notebook_shows_a_models_failure_as_its_message_alone():
    shell, shown = InteractiveShell(), []
    shell._showtraceback = lambda kind, error, lines: shown.extend(lines)
    shell.run_cell(
        "from course_lib import ScriptedLLM, agents\nagents.react('Hi', ScriptedLLM([]))"
    )
    assert shown == ["The script has no reply left for call 1."]


def test_help_shows_the_loops_options_beside_the_common_ones():
    names = list(inspect.signature(agents.plan_and_solve).parameters)
    assert names == [
        "task",
        "llm",
        "tools",
        "max_plan_steps",
        "history",
        "max_calls",
        "on_event",
        "tool_timeout",
        "approve",
    ]
