"""A call that may change the world is made once, and only with approval."""

import threading
import time
from pathlib import Path

import pytest

from course_kit.evaluation import compare
from course_lib import LLMError, MockLLM, ScriptedLLM
from course_lib.agents import react
from course_lib.runtime import agent, parallel_map
from course_lib.tools import OutcomeUnknown, Tool, ToolError, calculate, idempotent


@pytest.fixture
def paid():
    return []


@pytest.fixture
def pay(paid):
    def pay(to: str, amount: float) -> str:
        paid.append((to, amount))
        return f"Receipt {len(paid)}"

    return pay


def calling(*inputs, name="pay"):
    @agent
    def loop(task, llm, tools):
        return " | ".join(tools.call(name, given) for given in inputs)

    return lambda tools, **options: loop("Pay.", MockLLM(), tools, **options)


def test_one_call_is_made_once_however_it_is_spelt(pay, paid):
    run = calling("Ann, 5", {"amount": 5.0, "to": "Ann"}, "to=Ann, amount=5", "Ann, 6")([pay])
    assert run.answer == "Receipt 1 | Receipt 1 | Receipt 1 | Receipt 2"
    assert [e.data.get("repeated") for e in run.of_kind("tool")] == [None, True, True, None]
    calling("Ann, 5")([pay])  # a new run is a new request
    assert paid == [("Ann", 5), ("Ann", 6), ("Ann", 5)]


def test_trials_and_threads_of_one_run_share_what_was_done(pay, paid):
    @agent
    def three_trials(task, llm, tools):
        def trial(_):
            script = ScriptedLLM(["Action: pay[Ann, 5]", "Action: Finish[done]"])
            return react(task, script, tools).answer

        return "".join([trial(0), *parallel_map(trial, [1, 2])])

    assert three_trials("Pay.", MockLLM(), [pay]).answer == "done" * 3
    assert paid == [("Ann", 5)]


@pytest.mark.parametrize("mark", [idempotent, lambda f: Tool("pay", "Pays.", f, idempotent=True)])
def test_an_idempotent_tool_is_called_each_time_and_needs_no_approval(pay, mark):
    run = calling("Ann, 5", "Ann, 5")([mark(pay)], approve=lambda *_: False)
    assert run.answer == "Receipt 1 | Receipt 2"


def test_a_call_that_outlasts_its_limit_is_unknown_and_later_gives_its_result(paid):
    go, done = threading.Event(), threading.Event()

    def pay(amount: int) -> str:
        go.wait(30)
        paid.append(amount)
        done.set()
        return "Receipt"

    @agent
    def loop(task, llm, tools):
        first, second = tools.call("pay", "5"), tools.call("pay", "5")
        assert "outcome is unknown" in first and second == first
        go.set()
        done.wait(30)
        while (third := tools.call("pay", "5")) == first:
            time.sleep(0.01)
        return third

    assert loop("Pay.", MockLLM(), [pay], tool_timeout=0.05).answer == "Receipt"
    assert paid == [5]


@pytest.mark.parametrize(
    ("error", "tries"),
    [
        (ToolError, 2),
        (ValueError, 2),
        (TimeoutError, 1),
        (OutcomeUnknown, 1),
        (ConnectionResetError, 1),
    ],
)
def test_only_a_call_that_is_known_to_have_failed_is_made_again(paid, error, tries):
    def pay(amount: int) -> str:
        paid.append(amount)
        raise error("No.")

    run = calling("5", "5")([pay])
    assert (len(paid), "unknown" in run.answer) == (tries, tries == 1)


@pytest.mark.parametrize("answer", [True, False, None, "n", "y", 1, [True]])
def test_only_true_approves(pay, paid, answer):
    asked = []
    run = calling("Ann, 5")([pay], approve=lambda *question: asked.append(question) or answer)
    assert asked == [("pay", {"to": "Ann", "amount": 5})]
    assert (len(paid), "did not approve" in run.answer) == (
        (1, False) if answer is True else (0, True)
    )


def test_a_slow_yes_is_outside_the_time_limit(pay):
    def slowly(name, arguments):
        time.sleep(0.6)
        return True

    assert calling("Ann, 5")([pay], approve=slowly, tool_timeout=0.5).answer == "Receipt 1"


def test_approval_reaches_an_agent_inside_and_spares_a_look_up(pay, paid):
    @agent
    def outer(task, llm, tools):
        return calling("Ann, 5")(tools).answer + calling("6 * 7", name="calculate")(tools).answer

    run = outer("Pay.", MockLLM(), [pay, calculate], approve=lambda *_: False)
    assert run.answer.startswith("Error: The user did not") and run.answer.endswith("42")
    assert not paid


def test_a_comparison_that_is_run_again_or_resumed_does_not_act_again(pay, paid):
    Path("quiz.csv").write_text("question,answer\nPay Ann.,Receipt 1", encoding="utf-8")
    broken = [LLMError("The key is wrong.", kind="auth")]

    @agent
    def payer(task, llm, tools):
        receipt = tools.call("pay", "Ann, 5")
        if broken:
            raise broken.pop()
        return receipt

    def run():
        return compare("quiz.csv", [payer], llm=MockLLM(), tools=[pay], out="out")

    with pytest.raises(LLMError):
        run()
    assert [run().of("payer")[0].status for _ in range(2)] == ["right", "right"]
    assert paid == [("Ann", 5)]
