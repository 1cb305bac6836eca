"""Lesson 14's agent, with a scripted model and real files."""

import shutil
import subprocess
from pathlib import Path

import pytest
from answers import ROOT

from course_kit.evaluation import compare
from course_kit.evaluation.methods import METHODS, attempt
from course_kit.evaluation.tasks.suites import Suite, Task
from course_kit.files import CourseError
from course_lib import MockLLM, Reply, ScriptedLLM, ToolCall
from course_lib.agents.lesson14 import diff, fitted, fix, load, project_tools, run_pytest, run_tests
from course_lib.sandbox import system_confines

PROJECT = ROOT / "notebooks" / "my_project"
READ = ("read_file", {"name": "basket.py"})
MEND = ("replace", {"name": "basket.py", "old": "goods - postage", "new": "goods + postage"})


def model(*steps):
    calls = [s if isinstance(s, str) else Reply("", [ToolCall("c", *s)]) for s in steps]
    return ScriptedLLM(calls)


def test_the_tests_say_when_it_is_done_and_the_folder_is_not_changed():
    before = load(PROJECT)
    files, llm = dict(before), model("It is fixed.", READ, MEND, "never asked for")
    history = fix("Fix it.", files, llm)
    assert "should be 2900, not 1900" in history[2]["content"]
    assert (len(llm.requests), history[-1]["content"]) == (3, "Changed. All tests pass.")
    assert load(PROJECT) == before != files


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("ending", ["\n", "\r\n", ""])
def test_its_diff_is_one_that_git_applies(ending):
    Path("pkg").mkdir()
    Path("pkg/a.py").write_bytes(f"x = '记'\ny = 1{ending}".encode())
    after = {"pkg/a.py": f"x = '记'\ny = 2{ending}"}
    Path("fix.diff").write_bytes(diff(load("."), after).encode())
    subprocess.run(["git", "apply", "fix.diff"], check=True)
    assert load(".") == after


def test_nothing_outside_the_folder_is_copied_even_by_a_link(tmp_path):
    for name in [
        "outside/decoy.py",
        "mine/a.py",
        "mine/.venv/b.py",
        "mine/.hidden.py",
        "mine/venv/site-packages/c.py",
    ]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name, encoding="utf-8")
    try:
        Path("mine/file.py").symlink_to(tmp_path / "outside/decoy.py")
        Path("mine/folder").symlink_to(tmp_path / "outside", target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    assert (files := load("mine")) == {"a.py": "mine/a.py"}
    for name in ["../outside/decoy.py", "file.py", str(tmp_path / "outside/decoy.py")]:
        assert project_tools(files, run_tests).call("read_file", {"name": name}).startswith("Error")


def test_code_that_it_writes_cannot_reach_a_decoy(tmp_path):
    (decoy := tmp_path / "decoy.txt").write_text("decoy", encoding="utf-8")
    files = {"test_a.py": f"def test_a():\n    open({str(decoy)!r}, 'w').write('changed')"}
    assert "test_a failed" in run_tests(files) and decoy.read_text("utf-8") == "decoy"


@pytest.mark.parametrize("name", ["test_a.py", "a_test.py", "tests/data.py", "a/conftest.py"])
def test_it_may_not_change_a_test(name):
    tools = project_tools(files := {name: "x = 1"}, run_tests)
    tools.call("read_file", {"name": name})
    assert "may not be changed" in tools.call("replace", {"name": name, "old": "1", "new": "2"})
    assert files == {name: "x = 1"}


def test_code_that_exits_early_does_not_pass():
    files = load(PROJECT) | {"basket.py": "raise SystemExit(0)"}
    assert run_tests(files)
    assert run_tests({"test_a.py": "async def test_a():\n    assert False"})


@pytest.mark.skipif(not system_confines(), reason="pytest needs the system's sandbox")
def test_pytest_runs_a_project_with_packages_and_fixtures():
    test = "from shop.tax import RATE\n\ndef test_rate(tmp_path):\n    assert RATE == 20"
    files = {"shop/__init__.py": "", "shop/tax.py": "RATE = 19", "tests/test_tax.py": test}
    assert "assert 19 == 20" in run_pytest(files)
    assert run_pytest(files | {"shop/tax.py": "RATE = 20"}) == ""
    assert run_pytest({"shop/tax.py": ""})


def test_old_results_go_before_any_decision():
    messages = [{"role": role, "content": "x" * 400} for role in ["assistant", "tool"] * 3]
    assert [len(m["content"]) == 400 for m in fitted(messages, 600)] == [1, 0, 1, 1, 1, 1]
    assert [len(m["content"]) == 400 for m in fitted(messages, 0)] == [1, 0, 1, 0, 1, 1]


def test_in_a_comparison_it_reads_a_file_as_it_is_now():
    task = Task("t", "Fix.", bool, "assert one() == 1", broken={"a.py": "def one(): return 3\n"})
    read = ("read_file", {"name": "a.py"})
    edits = [("replace", {"name": "a.py", "old": f"{n}", "new": f"{n - 1}"}) for n in (3, 2)]
    llm = model(read, edits[0], read, edits[1])
    run = attempt(METHODS["coding_agent"], Suite("quixbugs", [task], ()), task, llm)
    assert llm.requests[-1]["messages"][-1]["content"] == "def one(): return 2\n"
    assert run.answer == "```python\ndef one(): return 1\n```"
    with pytest.raises(CourseError, match="needs a program to fix"):
        compare("functions", ["coding_agent"], MockLLM())
