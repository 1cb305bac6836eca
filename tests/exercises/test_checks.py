import importlib
import re
import tomllib
from pathlib import Path
from textwrap import dedent

import nbformat
import pytest
from answers import ROOT, blank, cells, exercise_ids, verdict
from mutants import mutants

from course_kit.checks import limits

EXPLAINED = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))
each_exercise = pytest.mark.parametrize("exercise", exercise_ids())


def variants_of(exercise):
    return importlib.import_module(f"variants.lesson{exercise[:2]}").VARIANTS[exercise]


@each_exercise
def test_the_model_answer_passes(exercise):
    assert verdict(exercise, cells("solutions")[exercise]) == "passed"


@each_exercise
def test_the_blank_is_not_attempted(exercise):
    assert f"{exercise}: not attempted" in verdict(exercise, blank(exercise))


@each_exercise
def test_a_right_answer_of_another_shape_passes(exercise):
    assert verdict(exercise, dedent(variants_of(exercise).right)) == "passed"


@each_exercise
def test_each_wrong_answer_gets_its_own_message(exercise):
    solution, causes = cells("solutions")[exercise], set()
    for old, new, cause in variants_of(exercise).wrong:
        assert old in solution
        message = verdict(exercise, solution.replace(old, new))
        assert cause in message, f"with {new!r}"
        causes.add(message.split("\n")[0])
    assert len(causes) == len(variants_of(exercise).wrong) >= 3


@each_exercise
@pytest.mark.parametrize("body", ["pass", "return 42", "return []", "return 'x'", "return 1 / 0"])
def test_a_constant_or_a_crash_fails_with_a_message(exercise, body):
    answer = re.sub("raise NotImplementedError", body, blank(exercise))
    message = verdict(exercise, answer)
    assert message.startswith(f"{exercise}: ")
    assert "not attempted" not in message


def test_an_endless_loop_that_swallows_errors_is_cut_off():
    answer = """
def thrifty_loop(task, llm, tools, max_steps):
    while True:
        try:
            llm.chat(opening(task, tools))
        except Exception:
            pass
"""
    assert "more model calls than max_steps" in verdict("02-off-by-one", answer)


@each_exercise
@pytest.mark.slow
def test_every_mutant_of_the_solution_fails_or_is_explained(exercise, monkeypatch):
    monkeypatch.setattr(limits, "WORKING_SECONDS", 1.5)
    changed = mutants(cells("solutions")[exercise])
    survivors = {name for name, source in changed.items() if verdict(exercise, source) == "passed"}
    assert survivors == set(EXPLAINED.get(exercise, {}))


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while True:\n        try:\n            while True: n = 1\n        except: pass",
        "for n in itertools.count(): check",
    ],
)
def test_an_endless_loop_gets_a_verdict(loop, monkeypatch):
    monkeypatch.setattr(limits, "WORKING_SECONDS", 0.1)
    message = verdict("03-cycle", f"import itertools\ndef cycle_length(actions):\n    {loop}")
    assert "did not finish at `" in message
    assert verdict("03-cycle", cells("solutions")["03-cycle"]) == "passed"


def test_an_answer_with_the_stub_left_in_is_told_what_to_delete():
    answer = "def cycle_length(actions):\n    n = len(actions)\n    raise NotImplementedError"
    assert "Delete that line" in verdict("03-cycle", answer)


@pytest.mark.parametrize(
    ("exercise", "answer", "cause"),
    [
        (
            "07-method",
            "from course_lib.agents import reflection\n"
            "def my_reflection(task, llm, max_rounds):\n"
            "    return reflection(task, llm, max_rounds=max_rounds).answer",
            "library's `polish`",
        ),
        ("07-verdict", "from course_lib.parsing import is_approval as approves", ""),
        (
            "05-re-ask",
            "from course_lib.agents.plan_execute import make_plan\n"
            "def plan_patiently(task, llm, tries):\n"
            "    return [step.description for step in make_plan(task, '', llm, []).values()]",
            "library's `make_plan`",
        ),
    ],
)
def test_the_librarys_own_solution_is_no_answer(exercise, answer, cause):
    message = verdict(exercise, answer)
    assert message != "passed" and cause in message


def descriptions(*texts):
    return f"descriptions = lambda: {dict(zip(['svc_1', 'svc_2', 'svc_3'], texts, strict=True))}"


@pytest.mark.parametrize(
    ("texts", "passes"),
    [
        (("计算一个算式，返回结果。", "按名称查询百科词条。不用于天气。", "输入城市名，返回当前气温。"), True),
        (("Give it 26 * 3 and get 78.", "Returns the entry on a named topic.", "Says how hot a place is."), True),
        (("Evaluates a formula and returns its value.", "Background on a company or person.", "Current conditions in a city."), True),
        (("arithmetic " * 6, "search " * 6, "weather " * 6), False),
        (("arithmetic is a thing I like", "search me, I have no idea", "lovely weather we are having today"), False),
        (("Gives the weather in a city.", "Searches for a name.", "Works out a sum of numbers."), False),
        (("Not for arithmetic on numbers.", "Searches for a name.", "Gives the weather in a city."), False),
    ],
)  # fmt: skip
def test_descriptions_are_judged_by_what_they_say_in_either_language(texts, passes):
    assert (verdict("02-descriptions", descriptions(*texts)) == "passed") == passes


def test_a_tool_may_speak_chinese():
    docstring = '\nadd_days.__doc__ = "给日期加上若干天。输入：YYYY-MM-DD, 天数。"'
    assert verdict("01-date-tool", cells("solutions")["01-date-tool"] + docstring) == "passed"
    english = cells("solutions")["04-weekday"]
    chinese = english.replace(
        "Today is {today:%A}", "今天是星期{'一二三四五六日'[today.weekday()]}"
    )
    assert chinese != english and verdict("04-weekday", chinese) == "passed"


def test_a_date_tool_that_lists_the_whole_week_fails():
    week = "{[str(today + timedelta(n)) for n in range(8)]}."
    answer = cells("solutions")["04-weekday"].replace("is {day}.", f"is in {week}")
    assert "other dates too" in verdict("04-weekday", answer)


@pytest.mark.parametrize(
    ("exercise", "expected"),
    [
        ("05-method", "36"),
        ("06-method", "Harbin"),
        ("08-method", "fell short"),
        ("07-method", "range(3, n + 1, 2)"),
        ("09-method", "Refresh a page when it changes"),
        ("10-help-desk", "['Wendle Bay', None]"),
    ],
)
def test_the_example_in_a_statement_runs_on_the_model_answer(exercise, expected):
    (path,) = ROOT.glob(f"solutions/{exercise[:2]}_*.ipynb")
    (statement,) = (c for c in nbformat.read(path, 4).cells if c.id == f"{exercise}-statement")
    *example, last = re.search(r"(?s)```python\n(.*?)\n```", statement.source)[1].splitlines()
    code = [cells("solutions")[f"{exercise[:2]}-setup"], cells("solutions")[exercise], *example]
    exec("\n".join([*code, "print = str", f"result = {last}"]), namespace := {})
    assert expected in str(namespace["result"])


@pytest.mark.parametrize(
    ("exercise", "old", "new", "cause"),
    [
        ("02-other-format", '1)[1].strip()', '1)[1].strip().splitlines()[0]', "several lines"),
        ("02-other-format", '"user", "content": f"Obs', '"tool", "content": f"Obs', 'role "user"'),
        ("04-weekday", "{today}. Next {day:%A} is {day}", "{day}. Next {day:%A} is {today}", "changed places"),
        ("05-method", "llm, STEP_PROMPT", "llm, ANSWER_PROMPT", "another role's prompt"),
        ("07-method", "is_satisfied(critique)", '"approved" in critique', "only mentions approval"),
        ("07-verdict", 'bare == "VERDICT:APPROVE"', '"APPROVE" in critique', "anywhere"),
        ("09-method", ".format(branch=3)", "", "{branch}"),
        ("09-method", ", reverse=True", "", "wrong way"),
    ],
)  # fmt: skip
def test_a_usual_mistake_is_named(exercise, old, new, cause):
    solution = cells("solutions")[exercise]
    assert old in solution and cause in verdict(exercise, solution.replace(old, new))


def test_a_check_before_the_set_up_cell_says_so():
    namespace = {}
    exec(cells("solutions")["05-method"], namespace)
    with pytest.raises(AssertionError, match="set-up cell, run that cell first"):
        exec(cells("solutions")["05-method-check"], namespace)
