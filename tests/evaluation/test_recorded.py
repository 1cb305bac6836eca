"""The shipped comparisons are dated evidence: a changed prompt marks them, and breaks nothing."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from models import Counted
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import (
    challenge,
    compare,
    evidence,
    recorded_comparison,
    replay,
    sign_test,
)
from course_kit.evaluation.evidence import RECORDED, SCORED, SHIPPED, record_row
from course_kit.evaluation.methods import METHODS, attempt, handed_in
from course_kit.evaluation.running import Runner
from course_kit.evaluation.tasks.suites import SUITES
from course_kit.evaluation.traces import read_trace
from course_kit.files import CourseError
from course_lib import MockLLM, Reply, ScriptedLLM
from course_lib.agents import lesson03, plan_solve, reflection_rounds
from course_lib.tools import calculate


@pytest.mark.parametrize("suite", RECORDED)
@pytest.mark.slow
def test_each_result_is_what_its_trace_earns_and_what_its_calls_replay_to(suite):
    saved = recorded_comparison(suite)
    tasks = {task.id: task for task in saved.suite.tasks}
    assert len(saved.outcomes) == RECORDED[suite] * len(saved.suite.methods)
    assert {outcome.model for outcome in saved.outcomes} == {"smollm3:3b-q4"}
    replayer = Runner(saved.suite, METHODS, SHIPPED / suite, None)
    for outcome in saved.outcomes:
        run = read_trace(SHIPPED / suite, outcome.task, outcome.method)
        assert (run.stop_reason, run.usage.total_tokens) == (outcome.stop_reason, outcome.tokens)
        if outcome.method not in saved.older:
            assert replayer.replayed(outcome.method, tasks[outcome.task]) == outcome
        elif answer := handed_in(run, saved.suite):
            assert tasks[outcome.task].is_right(answer) == (outcome.status == "right")
    assert not list(Path().iterdir())


def test_a_changed_prompt_marks_its_rows_and_they_still_show(monkeypatch):
    def shown():
        return compare("hops-3b", ["react", "plan_and_solve"], limit=2)

    before, trace = shown(), str(replay("hops-01", "plan_and_solve", "3b"))
    monkeypatch.setattr(plan_solve, "PLAN_PROMPT", plan_solve.PLAN_PROMPT + " Please.")
    after = shown()
    assert after.outcomes == before.outcomes
    assert str(replay("hops-01", "plan_and_solve", "3b")) == trace
    assert (before.older, after.older) == (set(), {"plan_and_solve"})
    assert "plan_and_solve† |" in repr(after) and "† Older than the code" in repr(after)
    monkeypatch.setattr(evidence, "RECORDED", {"hops-3b": 1})
    listed = CliRunner().invoke(app, ["evidence"]).output
    assert "hops-3b under plan_and_solve is older" in listed and "under react" not in listed


@pytest.mark.parametrize(
    ("option", "is_older"),
    [({"temperature": 0.5}, True), ({"max_steps": 1}, True), ({"max_steps": 50}, False)],
)
def test_a_changed_option_marks_a_row_only_if_it_changes_a_request(monkeypatch, option, is_older):
    monkeypatch.setitem(METHODS, "react", replace(METHODS["react"], options=lambda *_: option))
    assert bool(compare("hops-3b", ["react"], limit=2).older) == is_older


def test_words_that_are_never_sent_mark_nothing(monkeypatch):
    monkeypatch.setattr(plan_solve, "STEP_PROMPT", "For steps with no tools.")
    assert not compare("hops-3b", ["plan_and_solve"], limit=2).older


def test_a_changed_tool_marks_only_the_rows_that_were_given_it(monkeypatch):
    before = recorded_comparison("words").older
    monkeypatch.setattr(calculate, "__doc__", "Does sums.")
    assert recorded_comparison("words").older == before | {"react", "tool_calling"}


def test_only_an_older_row_is_recorded_again(monkeypatch, tmp_path):
    shutil.copytree(SHIPPED / "words-3b", tmp_path / "words-3b")
    monkeypatch.setattr(evidence, "RECORDED", {"words-3b": 5})
    monkeypatch.setattr(evidence, "SHIPPED", tmp_path)
    monkeypatch.setattr(lesson03, "RULES", lesson03.RULES + " Please.")
    before, llm = recorded_comparison("words"), MockLLM()
    llm.model_id = before.model
    assert len(list(record_row("words", "react", lambda model: llm))) == 5
    after = recorded_comparison("words")
    assert after.older == before.older - {"react"} != before.older
    assert after.of("direct") == before.of("direct")
    assert replay("words-01", "react").stop_reason == "mock_out_of_range"
    assert not list(record_row("words", "direct", None))


@pytest.mark.parametrize("suite", SCORED)
def test_public_data_ships_as_scores_alone_and_shows_with_no_download(suite, monkeypatch):
    monkeypatch.setitem(SUITES, suite.partition("-")[0], None)
    saved = compare(suite)
    assert {summary.tasks for summary in saved.summaries.values()} == {SCORED[suite]}
    assert {outcome.answer + outcome.detail for outcome in saved.outcomes} == {""}
    assert {path.name for path in (SHIPPED / suite).iterdir()} == {"prompts.json", "results.jsonl"}
    with pytest.raises(CourseError, match="scores and no runs"):
        replay(saved.outcomes[0].task, saved.outcomes[0].method)


def test_a_changed_prompt_marks_a_scored_row(monkeypatch):
    before = recorded_comparison("quixbugs").older
    monkeypatch.setattr(reflection_rounds, "CRITIC_PROMPT", "Be kind.")
    assert recorded_comparison("quixbugs").older == before | {"reflection"}


def test_a_saved_search_draws_its_tree():
    assert "states scored" in str(replay("routes-03", "tree_of_thoughts"))


def test_one_run_replays_with_its_trace():
    saved = recorded_comparison("hops").of("react")[0]
    run = replay(saved.task, "react")
    assert (run.usage.total_tokens, run.model) == (saved.tokens, f"{saved.model} (recorded)")
    with pytest.raises(CourseError, match="hops-01 to hops-20"):
        replay("hops-21", "react")


def test_with_no_model_the_command_replays():
    result = CliRunner().invoke(app, ["compare", "--methods", "react", "--limit", "3"])
    assert result.exit_code == 0
    assert "No call is made" in result.output
    assert Path("comparisons/hops-recorded/report.html").is_file()


@pytest.mark.parametrize(("limit", "words"), [(1, "hops, 1 task, on"), (2, "hops, 2 tasks, on")])
def test_the_title_counts_the_tasks(limit, words):
    assert compare("hops", ["direct"], limit=limit).title.startswith(words)


@pytest.mark.parametrize(("wins", "losses", "p"), [(0, 0, 1), (4, 0, 1 / 8), (2, 9, 134 / 2048)])
def test_the_sign_test(wins, losses, p):
    assert sign_test(wins, losses) == pytest.approx(p)


def test_a_paired_test_counts_the_tasks_that_only_one_method_solves():
    assert "tool_calling | 1 | 3 | 0.62" in repr(
        recorded_comparison("hops").paired("react", "tool_calling")
    )


@pytest.mark.parametrize("lesson", ["02", "05", "07", "09"])
def test_a_challenge_sends_the_learners_prompt_and_scores_it_apart(lesson):
    with pytest.raises(CourseError, match="--local-model"):
        challenge(lesson, "Mine")
    systems = []

    def reply(number, messages, options):
        systems.append(messages[0]["content"])
        knows = messages[0]["content"].startswith("Answer the question by")
        return Reply("Action: Finish[Wendle Bay]" if knows else "```python\nx = 1\n```")

    shown = repr(challenge(lesson, "Mine {branch}", Counted(reply)))
    assert "Mine 3" in systems and len(set(systems)) > 1
    assert lesson != "02" or "right | 1/5 | 0/5" in shown


def test_the_trees_control_samples_chains_until_the_timetable_accepts_one():
    suite, method = SUITES["routes"](), METHODS["checked_chains"]
    route = "Answer: Corve to Dray, Dray to Ivel, Ivel to Fenn, Fenn to Elsby"
    llm = ScriptedLLM(["Answer: Corve to Elsby", route])
    assert attempt(method, suite, suite.tasks[1], llm).answer == route
    assert [request["temperature"] for request in llm.requests] == [0, 0.7]


def test_quixbugs_is_refused_where_its_tests_cannot_run(monkeypatch):
    monkeypatch.setenv("COURSE_SANDBOX", "interpreter")
    with pytest.raises(CourseError, match="cannot run the tests of QuixBugs"):
        compare("quixbugs", llm=MockLLM())
