"""What a release wrote opens whole. Every expected value here was written by that release."""

import csv
import json
from dataclasses import asdict

import pytest
from released.pin import TASK, UNITS_TASK

from course_kit.evaluation import compare
from course_kit.grading.classroom import grade
from course_kit.workspace import update_workspace
from course_lib import LLMError, MockLLM, Recording, ScriptedLLM, agents
from course_lib.tools import default_tools

pytestmark = pytest.mark.filterwarnings("error::course_lib.llm.jsonl.DamagedLine")


def rows(path, *columns):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [[row[name] for name in columns or row] for row in csv.DictReader(file)]


FROZEN = {
    "plan_and_solve": "lesson05",
    "plan_and_execute": "lesson06",
    "reflection": "lesson07",
    "reflexion": "lesson08",
    "tree_of_thoughts": "lesson09",
    "combined": "lesson10",
}


def test_a_recording_replays_under_every_agent_that_made_it(released):
    runs = json.loads((released / "runs.json").read_text(encoding="utf-8"))
    assert len(runs) == 8
    for name, saved in runs.items():
        llm = Recording(released / "recording.jsonl", "weather", name)
        home = getattr(agents, FROZEN[name]) if name in FROZEN else agents
        run = getattr(home, name)(TASK, llm, default_tools())
        assert {"answer": run.answer, "usage": asdict(run.usage)} == saved, name


@pytest.mark.parametrize(
    "name", ["plan_and_solve", "plan_and_execute", "tree_of_thoughts", "combined"]
)
def test_an_agent_with_new_prompts_names_the_one_that_replays_an_old_recording(released, name):
    llm = Recording(released / "recording.jsonl", "weather", name)
    with pytest.raises(LLMError, match=f"earlier release.*course_lib.agents.{FROZEN[name]}.{name}"):
        getattr(agents, name)(TASK, llm, default_tools())


def test_a_memory_still_teaches_its_lesson_and_is_only_added_to(released):
    memory = released / "memory.jsonl"
    before = memory.read_bytes()
    lesson = json.loads(before.splitlines()[0])["lesson"]
    run = agents.reflexion(UNITS_TASK, MockLLM(), default_tools(), memory=memory)
    assert lesson in run.of_kind("model")[0].data["messages"][-1]["content"]
    assert memory.read_bytes().startswith(before)


def test_a_comparison_goes_on_with_no_new_call_and_the_same_figures(released):
    out, llm = released / "comparison", ScriptedLLM([])
    llm.label = MockLLM.label
    summary, results = rows(out / "summary.csv"), (out / "results.jsonl").read_bytes()
    compare(released / "questions.csv", ["react", "plan_and_solve", "reflexion"], llm, out=out)
    assert llm.requests == []
    assert rows(out / "summary.csv") == summary
    assert (out / "results.jsonl").read_bytes().startswith(results)


def test_a_class_gets_the_same_marks_out_of_the_same_total(released):
    def marks():
        columns = ("student", "exercise", "points", "max_points", "status")
        totals = rows(released / "marks/gradebook.csv", "student", "total", "max_points", "percent")
        return rows(released / "marks/grades.csv", *columns), totals

    before = marks()
    grade(released / "class", released / "marks", None, 20, 2)
    assert marks() == before
    assert not list(released.glob("marks/*.edited.*"))


def test_a_workspace_is_updated_and_loses_no_work(released):
    workspace = released / "workspace"
    mine = workspace / "exercises" / "02_react.ipynb"
    mine.write_bytes(work := (released / "class/One wrong/02_react.ipynb").read_bytes())
    changes = update_workspace(workspace)
    assert mine.read_bytes() == work
    assert set(changes.beside) <= {"exercises/02_react.ipynb"}
