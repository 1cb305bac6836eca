import json
import re
import threading

import pytest
from models import Overruled, Tampered

from course_lib import MockLLM, Reply, ScriptedLLM
from course_lib.agents import plan_and_execute, plan_and_solve
from course_lib.agents.plan_execute import review_plan
from course_lib.tools import ToolError, default_tools, weather

APPLES = "15 apples on Monday, twice that on Tuesday, five fewer on Wednesday. How many in all?"
AVERAGE = "What is the average temperature of Beijing, Harbin and Shanghai?"
both_planners = pytest.mark.parametrize("agent", [plan_and_solve, plan_and_execute])


def graph(*needs):
    steps = [
        {"step_id": n, "description": "Calculate 1 + 1", "depends_on": d}
        for n, d in enumerate(needs, 1)
    ]
    return json.dumps(steps)


def failing(times):
    """The tools, with Harbin's weather failing so many times."""
    failures = iter(range(times))

    def patchy(city):
        if city == "Harbin" and next(failures, None) is not None:
            raise ToolError("Down.")
        return weather(city)

    return default_tools().replace("weather", patchy)


def asked(run):
    return sorted((call.data["name"], call.data["input"]) for call in run.of_kind("tool"))[1:]


@both_planners
def test_the_executor_needs_the_earlier_results(agent):
    assert agent(APPLES, MockLLM()).answer == "70"
    forgetful = Tampered(lambda text: re.sub(r"(?m)^Result:.*", "", text))
    run = agent(APPLES, forgetful)
    assert run.answer is None
    assert "without the result of step 1" in run.events[-1].data["detail"]


def test_independent_steps_run_at_once():
    everyone = threading.Barrier(3, timeout=10)

    def together(city):
        everyone.wait()
        return weather(city)

    assert (
        plan_and_execute(AVERAGE, MockLLM(), default_tools().replace("weather", together)).answer
        == "24"
    )


def test_a_step_starts_as_soon_as_its_own_needs_are_met():
    sum_started, waits = threading.Event(), []

    def slow(city):
        waits.append(sum_started.wait(10))
        return weather(city)

    def calculator(expression):
        if expression == "2 + 2":
            sum_started.set()
        return "2"

    steps = [
        ("Find the temperature in Oslo", []),
        ("Calculate 1 + 1", []),
        ("Calculate 2 + 2", [2]),
    ]
    plan = json.dumps([{"description": text, "depends_on": needs} for text, needs in steps])
    tools = default_tools().replace("weather", slow).replace("calculator", calculator)
    plan_and_execute("What is 1 + 1?", Overruled("depends_on", plan), tools)
    assert waits == [True]


def test_a_step_sees_the_results_that_it_depends_on_and_no_others():
    llm = Overruled("depends_on", graph([], [], [2]))
    run = plan_and_execute("What is 1 + 1?", llm, workers=1)
    (third,) = (call for call in run.of_kind("model") if call.part == "step 3")
    assert re.findall(r"Step \d", third.data["messages"][-1]["content"]) == ["Step 2"]


def test_a_refused_plan_is_asked_for_again_above_temperature_0():
    llm = ScriptedLLM(["No."] * 3)
    assert plan_and_execute("What is 1 + 1?", llm).stop_reason == "bad_plan"
    assert [request["temperature"] > 0 for request in llm.requests] == [False, True, True]


@both_planners
def test_a_step_may_show_its_working(agent):
    llm = ScriptedLLM([graph([]), "One and one make two.\nResult: 2", "Answer: 2"])
    assert agent("What is 1 + 1?", llm).answer == "2"
    assert llm.requests[-1]["messages"][-1]["content"].endswith("Result: 2")


def test_a_passing_fault_is_retried_with_no_new_plan():
    assert plan_and_solve(AVERAGE, MockLLM(), failing(1)).answer == "24"
    run = plan_and_execute(AVERAGE, MockLLM(), failing(1))
    assert (run.answer, len(run.of_kind("plan"))) == ("24", 1)


def test_a_replan_keeps_the_finished_steps():
    def satellite(city: str):
        """Estimate the temperature."""
        return weather(city)

    tools = failing(99)
    tools.add(satellite)
    run = plan_and_execute(AVERAGE, MockLLM(), tools)
    assert (run.answer, len(run.of_kind("plan"))) == ("24", 2)
    cities = ["Beijing", "Harbin", "Harbin", "Shanghai"]
    assert asked(run) == [("satellite", "Harbin")] + [("weather", city) for city in cities]


@pytest.mark.parametrize("cap", [0, 2])
def test_replanning_stops_at_its_cap(cap):
    run = plan_and_execute(AVERAGE, MockLLM(), failing(99), max_replans=cap)
    assert (run.stop_reason, len(run.of_kind("plan"))) == ("max_replans", cap + 1)
    assert "26°C" in run.best


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (graph([2], [1]), "cycle|wait"),
        (graph([], [7]), "unknown id"),
        (graph([], [1])[:-20], "cut off"),
        (Reply("1. Look it up\n2. Add the", finish_reason="length"), "cut off"),
        (graph(*[[]] * 9), "at most 8"),
    ],
)
def test_a_bad_plan_goes_back_with_the_reason(bad, reason):
    llm = Overruled("depends_on", bad, graph([]))
    assert plan_and_execute("What is 1 + 1?", llm).answer == "2"
    assert re.search(reason, llm.requests[1][-1]["content"])
    assert (
        plan_and_execute("What is 1 + 1?", Overruled("depends_on", bad)).stop_reason == "bad_plan"
    )


def test_the_review_sends_an_incomplete_plan_back():
    llm = Overruled("depends_on", graph([]))
    run = plan_and_execute(AVERAGE, llm, default_tools(), review=review_plan)
    assert run.stop_reason == "bad_plan"
    assert "incomplete" in llm.requests[1][-1]["content"]
    assert plan_and_execute(AVERAGE, MockLLM(), default_tools(), review=review_plan).answer == "24"
