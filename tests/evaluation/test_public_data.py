"""The labs' figures, and run_python against HumanEval. These need COURSE_DATA_URL."""

import gzip
import json
import os
from pathlib import Path

import nbformat
import pytest
from answers import ROOT

from course_kit.evaluation import compare
from course_kit.evaluation.tasks import quixbugs, sources
from course_kit.evaluation.tasks.answers import as_number
from course_kit.evaluation.tasks.downloads import fetch
from course_kit.evaluation.tasks.suites import SUITES
from course_lib import Reply, ScriptedLLM, ToolCall
from course_lib.runtime import parallel_map
from course_lib.tools import run_python


def run_lab(name):
    namespace = {}
    for cell in nbformat.read(ROOT / "notebooks" / name, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    return namespace


def test_lab_a_reproduces_the_log_and_then_beats_it():
    lab = run_lab("lab_a_tree_of_thoughts.ipynb")
    assert lab["beam_search"].__module__ == "course_lib.agents.tree_search"
    assert lab["scores"] == {
        "any in the beam": [40, 51, 58, 65, 69],
        "the top answer": [40, 47, 52, 58, 62],
        "with the verifier": [57, 62, 64, 72, 76],
    }


def test_lab_b_recomputes_the_curves():
    lab = run_lab("lab_b_reflexion.ipynb")
    assert lab["curves"] == {"react": [34] * 5, "reflexion": [32, 42, 48, 50, 51]}
    assert [sum(map(len, found)) for found in lab["runs"].values()] == [364, 326]


def problems():
    return [json.loads(line) for line in gzip.decompress(fetch(sources.HUMANEVAL)).splitlines()]


def passes(code, problem):
    return run_python(f"{code}\n{problem['test']}\ncheck({problem['entry_point']})", timeout=20).ok


@pytest.mark.slow
def test_run_python_passes_every_canonical_solution():
    verdicts = parallel_map(
        lambda p: passes(p["prompt"] + p["canonical_solution"], p), problems(), 2
    )
    assert verdicts == [True] * 164


@pytest.mark.slow
def test_run_python_agrees_with_the_logged_verdicts_but_for_one_missing_import():
    logged = [json.loads(line) for line in fetch(sources.HUMANEVAL_GPT4_LOG).splitlines()]
    verdicts = parallel_map(lambda p: passes(p["solution"], p), logged, 2)
    differing = [p for p, ok in zip(logged, verdicts, strict=True) if ok != p["is_solved"]]
    assert (len(logged), [p["task_id"] for p in differing]) == (164, ["HumanEval/133"])
    assert passes("import math\n" + differing[0]["solution"], differing[0])


@pytest.mark.parametrize(("name", "size"), [("gsm8k", 1319), ("mgsm-zh", 250)])
def test_the_public_word_problems_load_whole_and_each_has_a_number(name, size):
    tasks = SUITES[name]().tasks
    assert len({task.id for task in tasks}) == size
    assert all(as_number(task.is_right.keywords["gold"]) is not None for task in tasks)


def test_mgsm_has_the_answers_of_the_problems_that_it_translates():
    for english, chinese in zip(SUITES["gsm8k"]().tasks, SUITES["mgsm-zh"]().tasks, strict=False):
        assert chinese.is_right(f"答案是{english.is_right.keywords['gold']}。")


def test_humaneval_marks_a_whole_function_or_its_body():
    rows = list(map(json.loads, gzip.decompress(fetch(sources.HUMANEVAL)).splitlines()))
    tasks = SUITES["humaneval"]().tasks
    assert len(tasks) == 164
    for row, task in list(zip(rows, tasks, strict=True))[::20]:
        body = row["canonical_solution"]
        assert body.strip() not in task.question
        assert task.is_right(f"```python\n{row['prompt']}{body}\n```")
        assert task.is_right(f"```python\n{body}\n```")
        assert not task.is_right("return None")


@pytest.mark.slow
def test_most_canonical_solutions_pass_in_the_interpreter(monkeypatch):
    monkeypatch.setenv("COURSE_SANDBOX", "interpreter")
    passed = [passes(p["prompt"] + p["canonical_solution"], p) for p in problems()]
    assert sum(passed) >= 162


def test_bfcl_accepts_every_published_call_and_no_other():
    def example(wanted):
        if isinstance(wanted, dict):
            return {name: example(values[0]) for name, values in wanted.items() if values[0] != ""}
        return list(map(example, wanted)) if isinstance(wanted, list) else wanted

    answers = [
        json.loads(line)["ground_truth"][0] for line in fetch(sources.BFCL_CALLS).splitlines()
    ]
    tasks = SUITES["bfcl"]().tasks
    assert len(tasks) == 200
    for task, answer in zip(tasks, answers, strict=True):
        ((name, wanted),) = answer.items()
        right = example(wanted)
        assert name in task.tools and task.is_right(json.dumps([{name: right}]))
        wrong = [[{"other": right}], [{name: right}] * 2, [{name: right | {"extra": 1}}]]
        wrong += [[{name: right | {argument: "zzz"}}] for argument in right]
        wrong += [[{name: {}}]] * any("" not in values for values in wanted.values())
        assert not any(task.is_right(json.dumps(calls)) for calls in wrong)


def test_bfcl_marks_the_first_reply_of_each_task():
    sides = {"side1": 5, "side2": 4, "side3": 3.0}
    call = Reply(tool_calls=[ToolCall("a", "triangle_properties.get", sides)])
    result = compare("bfcl", llm=ScriptedLLM([call, "I cannot say."]), limit=2, jobs=1)
    marks = [(each.method, each.status, each.calls) for each in result.outcomes]
    assert marks == [("tool_calling", "right", 1), ("tool_calling", "wrong", 1)]


@pytest.mark.slow
def test_each_program_of_quixbugs_fails_its_tests_until_it_is_corrected():
    corrected = Path(os.environ["COURSE_DATA_URL"], quixbugs.FOLDER, "correct_python_programs")
    tasks = SUITES["quixbugs"]().tasks
    assert len(tasks) == 31
    for task, program in zip(tasks, quixbugs.programs(), strict=True):
        assert not task.is_right(program.source), program.name
        assert task.is_right((corrected / f"{program.name}.py").read_text("utf-8")), program.name
