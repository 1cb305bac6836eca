import subprocess
import sys

import pytest
from models import Tampered

from course_lib import MockLLM, Reply, ScriptedLLM, ToolCall
from course_lib.agents import react, tool_calling
from course_lib.agents.lesson02 import REACT_PROMPT
from course_lib.agents.lesson03 import RULES
from course_lib.tools import default_tools

TASK = "What is the temperature in Beijing times 3, plus 5?"
both_loops = pytest.mark.parametrize("agent", [react, tool_calling])


@both_loops
def test_it_solves_the_temperature_task_through_the_tools(agent):
    run = agent(TASK, MockLLM(), default_tools())
    assert (run.answer, run.stop_reason, run.usage.calls) == ("83", "finished", 3)
    assert [call.data["name"] for call in run.of_kind("tool")] == ["weather", "calculator"]
    assert "simulated" in run.model


def test_without_the_observations_it_repeats_itself():
    blind = Tampered(lambda text: "" if text.startswith("Observation:") else text)
    run = react(TASK, blind, default_tools())
    assert (run.answer, run.stop_reason) == (None, "repeated_action")
    assert run.best == "Beijing: 26°C, sunny"


def test_a_prompt_reworded_within_the_contract_still_works():
    listed = "\n".join(f"- {tool.name}: {tool.description}" for tool in default_tools())
    reworded = f"Ahoy! Kit aboard:\n{listed}\nSay Action: name[text], or Action: Finish[result]."
    original = (REACT_PROMPT + RULES).replace("{tools}", default_tools().describe())
    swapped = []

    def reword(text):
        swapped.append(text == original)
        return reworded if text == original else text

    assert react(TASK, Tampered(reword), default_tools()).answer == "83"
    assert any(swapped)


@both_loops
@pytest.mark.parametrize(
    ("report", "answer"),
    [("Beijing: 31°C", "98"), ("On 2031-07-09 at 14:00 it is -4°C", "-7"), ("10", "35")],
)
def test_the_answer_follows_the_weather_tool(agent, report, answer):
    tools = default_tools().replace("weather", lambda city: report)
    assert agent(TASK, MockLLM(), tools).answer == answer


def test_an_invented_observation_never_reaches_the_history():
    llm = ScriptedLLM([Reply("Action: weather[Oslo]\n**Observation**: 99°C"), "Action: Finish[12]"])
    react("How warm is Oslo?", llm, default_tools())
    assert "99" not in str(llm.requests[1]["messages"])
    assert react(TASK, MockLLM(invented_observations=1), default_tools()).answer == "83"


def test_a_format_slip_is_fed_back():
    llm = ScriptedLLM(["Let me see.", "Action: Finish[7]"])
    assert react("Pick one.", llm).answer == "7"
    assert "Error: The reply has no action" in llm.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("inputs", "reason", "calls"),
    [
        (["Oslo"] * 9, "repeated_action", 3),
        (["Oslo", "Lima"] * 5, "no_new_information", 5),
        (["Oslo", "Lima", "Paris", "Cairo", "Delhi", "Tokyo", "Seoul"], "max_steps", 6),
    ],
)
def test_each_guard_stops_its_own_kind_of_loop(inputs, reason, calls):
    llm = ScriptedLLM(f"Action: weather[{city}]" for city in inputs)
    run = react("Go on.", llm, default_tools(), max_steps=6)
    assert (run.stop_reason, run.usage.calls, run.answer) == (reason, calls, None)
    assert run.best.startswith(inputs[calls - 1])


def test_native_calls_are_each_answered_by_id_even_when_bad():
    calls = [
        ToolCall("a", "weather", {"city": "Oslo"}),
        ToolCall("b", "weather", {"town": "Oslo"}),
        ToolCall("c", "weather", {}, error="The arguments are not JSON."),
    ]
    llm = ScriptedLLM([Reply("", calls), "Done."])
    assert tool_calling("Go on.", llm, default_tools()).answer == "Done."
    results = {m["tool_call_id"]: m["content"] for m in llm.requests[1]["messages"][-len(calls) :]}
    assert results["a"] == "Oslo: 12°C, windy"
    assert results["b"].startswith("Error: Bad arguments")
    assert results["c"] == "Error: The arguments are not JSON."


def test_a_cut_off_reply_is_no_answer():
    run = tool_calling("Go on.", ScriptedLLM([Reply("The answer is", finish_reason="length")]))
    assert (run.answer, run.stop_reason) == (None, "cut_off")


def test_importing_the_library_loads_nothing_heavy():
    code = (
        "import sys, course_lib, course_lib.agents, course_lib.views, course_kit;"
        "course_lib.get_llm(); print({'openai', 'matplotlib', 'ipywidgets'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
