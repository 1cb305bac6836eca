"""What a release wrote opens whole. Every expected value here was written by that release."""

import json
import shutil
from pathlib import Path

import pytest
from grading.making import ROOT, graded, index, load, save, strip_labels, table
from stored.make import COMBINING, METHODS, PLANS, REACT, TASK, UNITS_TASK
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import compare, replay
from course_kit.files import CourseError
from course_kit.workspace.progress import check_progress
from course_kit.workspace.update import update_workspace
from course_lib import MockLLM, Recording, Run, ScriptedLLM, agents
from course_lib.tools import default_tools

pytestmark = pytest.mark.filterwarnings("error::course_lib.llm.jsonl.DamagedLine")
FIRST, LATEST = "b7cde70", "92b8d9f"


def unpack(release):
    shutil.unpack_archive(Path(__file__).with_name(f"{release}.tar.xz"), ".", filter="data")


def lines(path):
    return list(map(json.loads, Path(path).read_bytes().splitlines()))


def marks():
    columns = ("student", "exercise", "points", "max_points", "status")
    return [[row[name] for name in columns] for row in table(Path("marks/grades.csv"))]


@pytest.fixture(params=[FIRST, LATEST])
def release(request):
    unpack(request.param)
    return request.param


def test_a_recording_gives_every_reply_that_it_holds(release):
    records = lines("recording.jsonl")
    models = {name: Recording("recording.jsonl", "weather", name) for name in METHODS}
    assert {record["method"] for record in records} == set(METHODS)
    for record in records:
        assert models[record["method"]].chat(**record["request"]).text == record["result"]["text"]
    llm = Recording("recording.jsonl", "weather", "react")
    assert agents.react(TASK, llm, default_tools()).answer == "83"


def test_a_saved_run_is_drawn_as_it_was():
    unpack(LATEST)
    assert str(Run.load("run.json")) == Path("run.txt").read_text("utf-8")


def test_a_memory_still_teaches_its_lesson_and_is_only_added_to(release):
    before = Path("memory.jsonl").read_bytes()
    run = agents.reflexion(UNITS_TASK, MockLLM(), default_tools(), memory="memory.jsonl")
    lesson = lines("memory.jsonl")[0]["lesson"]
    assert lesson in run.of_kind("model")[0].data["messages"][-1]["content"]
    assert Path("memory.jsonl").read_bytes().startswith(before)


def test_a_comparison_with_the_same_prompts_goes_on_with_no_call():
    unpack(LATEST)
    before = {
        name: Path("compared", name).read_bytes() for name in ("summary.csv", "results.jsonl")
    }
    llm = ScriptedLLM([])
    llm.label = MockLLM.label
    compare("questions.csv", METHODS, llm, out="compared")
    assert {name: Path("compared", name).read_bytes() for name in before} == before
    assert not Path("compared/earlier").exists()


def test_a_comparison_with_other_prompts_keeps_its_rows_apart(capsys):
    unpack(FIRST)
    before = {
        name: Path("compared", name).read_bytes() for name in ("summary.csv", "results.jsonl")
    }
    with pytest.raises(CourseError, match="Nothing was run"):
        compare("questions.csv", METHODS, MockLLM(), out="compared", confirm=lambda: False)
    assert {name: Path("compared", name).read_bytes() for name in before} == before
    now = compare("questions.csv", METHODS, MockLLM(), out="compared")
    assert "The requests of plan_and_solve have changed" in capsys.readouterr().out
    assert {name: Path("compared/earlier/1", name).read_bytes() for name in before} == before
    rows = {row["method"]: row["prompt_tokens"] for row in lines("compared/results.jsonl")}
    assert len(rows) == len(lines("compared/results.jsonl")) == 4
    old = {row["method"]: row["prompt_tokens"] for row in lines("compared/earlier/1/results.jsonl")}
    assert [method for method in old if old[method] != rows[method]] == ["plan_and_solve"]
    assert replay(now.suite.tasks[0].id, "plan_and_solve", out="compared").answer == "391"
    compare("questions.csv", METHODS, MockLLM(), out="compared")
    assert not Path("compared/earlier/2").exists()


def test_a_folder_of_marks_keeps_every_mark(release):
    before = marks()
    for _ in range(2):
        graded(Path("class"), Path("marks"))
        # Bo sent only lesson 02, and what the others are worth has changed since the first release.
        assert [row for row in marks() if row[4] != "missing"] == [
            row for row in before if row[4] != "missing"
        ]
    assert not list(Path("marks").glob("*.edited.*"))


def test_a_workspace_goes_to_chinese_and_back_and_loses_no_work(release):
    mine = Path("workspace/exercises", REACT)
    mine.write_bytes(work := Path("class/Bo", REACT).read_bytes())
    for language in ("", "zh", "en"):
        update_workspace(Path("workspace"), lessons="02,05", language=language)
        assert mine.read_bytes() == work
    assert not Path("workspace/solutions").exists()
    assert "05-method" in Path("workspace/exercises", PLANS).read_text("utf-8")


@pytest.mark.parametrize("name", [PLANS, COMBINING])
@pytest.mark.parametrize("has_labels", [True, False])
def test_check_sets_aside_a_notebook_whose_exercises_have_changed(name, has_labels):
    unpack(FIRST)
    book = load(Path("class/Ann", name))
    if not has_labels:
        strip_labels(book)
    save(book, Path("mine.ipynb"))
    with pytest.raises(CourseError, match="set aside.*b7cde70.*agent-course start"):
        check_progress(Path("mine.ipynb"), 20, 1)


def test_grade_gives_it_no_mark_and_nor_does_the_gradebook(capsys):
    unpack(FIRST)
    Path("class/Ann", COMBINING).unlink()
    save(load(ROOT / "exercises" / PLANS), Path("class/Ann/05_plan_and_solve.new.ipynb"))
    (row,) = [r for r in graded(Path("class"), Path("new")) if r["status"] == "set aside"]
    assert (row["student"], row["notebook"], row["points"]) == ("Ann", "05_plan_and_solve", "")
    assert f"Warning: Ann: {PLANS} is set aside" in capsys.readouterr().out
    ann = table(Path("new/gradebook.csv"))[0]
    assert [ann[name] for name in ("02_react", "05_plan_and_solve", "percent")] == ["11", "", ""]
    assert "b7cde70" in Path("new/feedback/Ann.html").read_text("utf-8")
    export = "Student,ID,Section,new (1)\nPoints Possible,,,26\nAnn,1,A,\nBo,2,A,\n"
    Path("export.csv").write_text(export, "utf-8")
    done = CliRunner().invoke(app, ["gradebook", "new", "--out", "up.csv", "--lms", "export.csv"])
    assert done.exit_code == 1 and "set aside" in done.output
    bo = table(Path("marks/gradebook.csv"))[1]["total"]
    assert [row["new (1)"] for row in table(Path("up.csv"))] == ["26", "", f"{bo}.00"]


@pytest.mark.parametrize(
    "line",
    ["from course_lib.agents.lesson05 import ask", "from course_lib.agents import react, lesson07"],
)
def test_an_import_that_is_gone_sets_a_notebook_aside(line):
    book = load(ROOT / "solutions" / REACT)
    book["cells"].append({"cell_type": "code", "metadata": {}, "source": line})
    save(book, Path(REACT))
    with pytest.raises(CourseError, match="set aside.*lesson0.*b7cde70.*CHANGELOG"):
        check_progress(Path(REACT), 20, 1)


def test_deleting_an_exercise_does_not_make_a_notebook_an_old_one():
    book = load(ROOT / "solutions" / PLANS)
    start = index(book, "05-method") - 1
    del book["cells"][start : start + 4]
    save(book, Path("class/Ann", PLANS))
    graded(Path("class"), Path("marks"))
    (ann,) = table(Path("marks/gradebook.csv"))
    assert (ann["total"], ann["max_points"]) == ("10", "15")
