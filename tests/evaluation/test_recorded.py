"""The shipped comparisons. If one fails here, a prompt has changed: see docs/writing-a-lesson.md."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import compare, recorded_comparison, replay
from course_kit.evaluation.comparing import RECORDED
from course_kit.files import CourseError
from course_lib.agents import lesson03


@pytest.mark.parametrize("suite", RECORDED)
def test_every_run_replays_to_its_saved_result(suite):
    saved = recorded_comparison(suite)
    assert compare(suite).outcomes == saved.outcomes
    assert len(saved.outcomes) == RECORDED[suite] * len(saved.suite.methods)
    assert {outcome.model for outcome in saved.outcomes} == {"smollm2-instruct:1.7b-q8"}
    assert not list(Path().iterdir())


def test_a_changed_prompt_makes_the_recording_stale(monkeypatch):
    monkeypatch.setattr(lesson03, "RULES", lesson03.RULES + " Please.")
    with pytest.raises(CourseError, match="do not hold all the calls of react"):
        compare("hops", ["react"], limit=1)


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
