"""What a release wrote opens whole. Every expected value here was written by that release."""

import json
import shutil
from pathlib import Path

import pytest
from grading.making import ROOT, find, graded, index, load, save, strip_labels, table
from stored.make import COMBINING, METHODS, PLANS, REACT, TASK, UNITS_TASK
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import compare, replay
from course_kit.files import CourseError
from course_kit.workspace.progress import check_progress
from course_kit.workspace.update import MANIFEST, update_workspace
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


def written(path):
    cells = [c for c in load(path)["cells"] if c["metadata"].get("nbgrader", {}).get("solution")]
    return {c["metadata"]["nbgrader"]["grade_id"]: c["source"] for c in cells}


def test_a_workspace_goes_to_chinese_and_back_and_loses_no_work(release, capsys):
    mine, work = Path("workspace/exercises", REACT), Path("class/Ann", REACT)
    shutil.copy(work, mine)
    for language in ("", "zh", "en"):
        update_workspace(Path("workspace"), lessons="02,05", language=language)
        assert written(mine) == written(work)
    kept = [path.read_bytes() for path in Path("workspace/earlier-work").rglob("*.ipynb")]
    assert work.read_bytes() in kept and len(kept) == 3
    assert len(load(mine)["cells"]) == len(load(ROOT / "exercises" / REACT)["cells"])
    assert not Path("workspace/solutions").exists()
    assert "05-method" in Path("workspace/exercises", PLANS).read_text("utf-8")
    check_progress(mine, 20, 1)
    assert "11 of 11 points" in capsys.readouterr().out


def test_the_new_files_of_a_workspace_come_into_the_plain_name_with_the_best_answers(capsys):
    unpack(LATEST)
    old, new = Path("workspace/exercises", REACT), Path("workspace/exercises/02_react.new.ipynb")
    manifest = json.loads(Path("workspace", MANIFEST).read_bytes())
    manifest["files"]["exercises/02_react.new.ipynb"] = manifest["files"][f"exercises/{REACT}"]
    Path("workspace", MANIFEST).write_text(json.dumps(manifest), "utf-8")
    right, first, second = written(Path("class/Ann", REACT)), load(old), load(old)
    find(first, "02-descriptions")["source"] = right["02-descriptions"]
    find(first, "02-off-by-one")["source"] = "def react(*given): return 'a first try'"
    find(second, "02-off-by-one")["source"] = right["02-off-by-one"]
    work = {save(first, old).read_bytes(), save(second, new).read_bytes()}
    update_workspace(Path("workspace"), lessons="02")
    assert not new.exists() and "a first try" in old.read_text("utf-8")
    assert {p.read_bytes() for p in Path("workspace/earlier-work").rglob("*.ipynb")} == work
    check_progress(old, 20, 1)
    assert "4 of 11 points" in capsys.readouterr().out


def test_model_answers_of_a_release_are_not_taken_for_the_learners():
    unpack(LATEST)
    Path("workspace/solutions").mkdir()
    shutil.copy(Path("class/Ann", PLANS), "workspace/solutions")
    assert update_workspace(Path("workspace"), solutions=True, lessons="05").report == ""


@pytest.mark.parametrize("name", [PLANS, COMBINING])
def test_start_brings_back_a_notebook_that_was_set_aside(name):
    unpack(FIRST)
    mine = shutil.copy(Path("class/Ann", name), Path("workspace/exercises", name))
    update_workspace(Path("workspace"), lessons=name[:2])
    sources = [cell["source"] for cell in load(mine)["cells"]]
    assert all(answer in sources for answer in written(Path("class/Ann", name)).values())
    check_progress(mine, 20, 1)  # which raises if it is still set aside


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
