import pytest
from models import Overruled

from course_lib import MockLLM, Recording, ScriptedLLM
from course_lib.agents import reflection
from course_lib.agents.reflection_rounds import Round, better

PRIMES = "Write a Python function primes_up_to(n) that returns the primes up to n."
TESTS = "assert primes_up_to(11) == [2, 3, 5, 7, 11]\nassert len(primes_up_to(100_000)) == 9592"
GOOD, BROKEN = "```python\ndef f():\n    return 1\n```", "```python\ndef f():\n    return 2\n```"


def test_the_critique_leads_to_the_sieve_and_banana_does_not():
    run = reflection(PRIMES, MockLLM(), tests=TESTS)
    assert "is_prime" in run.answer
    assert [e.text.startswith("It passed the tests in") for e in run.of_kind("measured")] == [
        True
    ] * 2
    stuck = reflection(PRIMES, Overruled("strict reviewer", "banana"), tests=TESTS)
    assert stuck.answer == run.of_kind("measured")[0].data["draft"] != run.answer


def test_it_returns_the_best_draft_and_not_the_last():
    llm = ScriptedLLM([GOOD, "Change it.", BROKEN])
    assert reflection("Write f.", llm, tests="assert f() == 1", max_rounds=1).answer == GOOD


@pytest.mark.parametrize(("seconds", "winner"), [(0.11, "new"), (0.5, "old"), (0.01, "new")])
def test_a_later_draft_loses_only_when_clearly_slower(seconds, winner):
    assert better(Round("old", seconds=0.1), Round("new", seconds=seconds)).draft == winner


def test_the_critic_sees_the_failure_and_cannot_approve_it():
    llm = ScriptedLLM([BROKEN, "Verdict: approved", GOOD, "Verdict: approved"])
    assert reflection("Write f.", llm, tests="assert f() == 1").answer == GOOD
    assert "AssertionError" in llm.requests[1]["messages"][-1]["content"]


def test_code_that_never_passes_is_no_answer():
    run = reflection("Write f.", ScriptedLLM([BROKEN]), tests="assert f() == 1", max_rounds=0)
    assert (run.answer, run.best, run.stop_reason) == (None, BROKEN, "tests_failed")


def test_a_rejected_draft_that_never_changes_is_no_answer():
    run = reflection("Who won?", ScriptedLLM(["Nobody.", "That is wrong.", "Nobody."]))
    assert (run.answer, run.stop_reason) == (None, "no_progress")


def test_drafts_that_go_back_and_forth_end_the_loop():
    llm = ScriptedLLM(["A", "Change it.", "B", "Change it back.", "A"])
    assert reflection("Write a letter.", llm, max_rounds=9).usage.calls == 5


def test_a_run_with_timings_in_its_prompts_replays(tmp_path):
    path = tmp_path / "run.jsonl"
    first = reflection(PRIMES, Recording(path, live=MockLLM()), tests=TESTS)
    again = reflection(PRIMES, Recording(path), tests=TESTS)
    assert [e.text for e in again.events] == [e.text for e in first.events]


@pytest.mark.parametrize(
    "critique",
    [
        "Correct: no",
        "Verdict: Not (yet) approved",
        "Sort the list first. No other changes needed.",
        "Verdict: approved would be wrong.\nVerdict: revise",
        "I cannot give the verdict: approved",
        "Approved.",
    ],
)
def test_only_the_verdict_that_was_asked_for_approves(critique):
    llm = ScriptedLLM(["Bad draft", critique, "Better draft", "Good.\n**Verdict:** Approved."])
    assert reflection("Write a slogan for a bakery.", llm).answer == "Better draft"
