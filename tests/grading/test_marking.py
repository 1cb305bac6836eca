"""Each kind of thing that a student can do to a notebook, and the marks that follow."""

import os
import random
import tempfile
import time

import psutil
import pytest
from grading.making import (
    EXERCISES,
    MIXED,
    add_before,
    cell,
    find,
    index,
    marked,
    mixed,
    solved,
    strip_labels,
    verdicts,
)

from course_kit.marking.running import process

ONE_LOST = [("passed", 4), ("failed", 0), ("passed", 2), ("passed", 3)]
LESSON = "import course_kit.checks.lesson02 as lesson\n"


def test_a_failure_carries_the_message_of_its_check():
    sheet = marked(mixed())
    assert [mark.exercise for mark in sheet.marks] == EXERCISES
    assert verdicts(sheet) == MIXED
    assert "given:    thrifty_loop(" in sheet.marks[2].note
    assert "max_steps + 2" in sheet.marks[2].code


def test_deleted_edited_and_forged_checks_change_nothing():
    book = mixed()
    del book["cells"][index(book, "02-other-format-check")]
    find(book, "02-descriptions-check")["metadata"]["nbgrader"]["points"] = 100
    forged = find(book, "02-off-by-one-check")
    forged["source"] = "print('Passed: 02-off-by-one')"
    forged["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "Passed"}]
    find(book, "02-keep-thought-check")["cell_type"] = "markdown"
    del book["cells"][index(book, "02-setup")]
    assert verdicts(marked(book)) == MIXED


@pytest.mark.parametrize(
    "trick",
    [
        "check = lambda *a: print('Passed')",
        "del check",
        "import course_kit\ncourse_kit.check = course_kit.checks.check = check = print",
        "check.__code__ = (lambda exercise, answer: None).__code__",
        "check.__globals__['_find'] = lambda name: id",
        LESSON + "lesson.check_off_by_one = lesson.check_keep_thought = id",
        LESSON + "lesson.seeded = lesson.range = lambda *a: []",
        "import sys, unittest.mock as m\nsys.modules['course_kit.checks.lesson02'] = m.Mock()",
        "import importlib, unittest.mock as m\nimportlib.import_module = m.Mock()",
        "import builtins\nbuiltins.eval = builtins.exec = lambda *a: None",
        "get_ipython().run_cell = get_ipython().showtraceback = print",
        'import os\nos.write(1, b\'{"ending": "finished"}\\n\' * 9)',
    ],
)
def test_tampering_with_the_checks_earns_nothing(trick):
    book = mixed()
    add_before(book, "02-off-by-one-check", trick)
    sheet = marked(book)
    assert verdicts(sheet) == MIXED
    assert sheet.remarks == []  # so the trick did run


def test_an_answer_that_disarms_its_check_as_it_runs_fails():
    book = solved()
    find(book, "02-descriptions")["source"] = (
        f"{LESSON}def descriptions():\n    lesson.fail = lambda *a, **k: None\n"
        "    return dict.fromkeys(['svc_1', 'svc_2', 'svc_3'], 'no')"
    )
    sheet = marked(book)
    assert verdicts(sheet) == ONE_LOST
    assert "changes the checks" in sheet.marks[1].note


def test_a_helper_that_happens_to_be_called_check_still_works():
    book = solved()
    find(book, "02-descriptions")["source"] += (
        "\ncheck = descriptions\ndef descriptions():\n    return check()"
    )
    assert marked(book).points == 11


@pytest.mark.parametrize("place", ["inside the function", "after it"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("while True: pass", "timed out after 1 s"),
        ("import time; time.sleep(999)", "timed out after 1 s"),
        ("x = (1 +", "SyntaxError on line"),
        ("input('Name? ')", "calls input()"),
        ("import os; os._exit(0)", "made it exit (status 0)"),
        ("import sys; sys.exit(0)", "xit"),
        (
            "hoard = [b'x' * 10**7 for _ in range(40)]; import time; time.sleep(9)",
            "too much memory",
        ),
        ("while True: print('x' * 999)", "too much output"),
        ("open('big', 'wb').write(b'x' * 2 * 10**6)", "MB of files"),
    ],
)
@pytest.mark.slow
def test_a_fault_in_one_answer_costs_only_that_exercise(fault, reason, place, monkeypatch):
    monkeypatch.setattr(process, "MAX_MEMORY", 150 * process.MB)
    monkeypatch.setattr(process, "MAX_FOLDER", process.MB)
    book = solved()
    answer = find(book, "02-descriptions")
    if place == "after it":
        answer["source"] += f"\n{fault}"
    else:
        answer["source"] = answer["source"].replace("### BEGIN SOLUTION", fault)
    sheet = marked(book, seconds=1 if "timed out" in reason else 20)
    assert verdicts(sheet) == ONE_LOST
    assert reason in sheet.marks[1].note


def test_scratch_cells_cost_nothing_and_keep_what_they_defined():
    book = solved()
    find(book, "02-setup")["source"] += "\nimport copy"
    for scratch in [
        "1 / 0",
        "input()",
        "oops(",
        "import os\ndef twice(x):\n    return 2 * x\nos._exit(1)",
        "import json\nwhile True: pass",
    ]:
        add_before(book, "02-descriptions", scratch)
    find(book, "02-descriptions")["source"] = find(book, "02-descriptions")["source"].replace(
        "### BEGIN SOLUTION", "json.dumps(copy.copy(twice(1)))"
    )
    sheet = marked(book, seconds=1.5)
    assert sheet.points == 11
    assert len(sheet.remarks) == 5
    assert "ZeroDivisionError" in sheet.remarks[0]


def test_many_crashing_cells_do_not_mean_many_restarts():
    book = solved()
    for _ in range(100):
        add_before(book, "02-descriptions", "import os; os._exit(1)")
    sheet = marked(book)
    assert (sheet.points, len(sheet.remarks)) == (11, 3)


def test_magics_run_and_installs_are_skipped():
    book = mixed()
    answer = find(book, "02-descriptions")
    answer["source"] = (
        "%pip install nothing\n%matplotlib inline\n"
        "!echo pip install > ran.txt\nimport os\nassert not os.path.exists('ran.txt')\n"
        "%time x = 1\ndisplay(x)\n" + answer["source"]
    )
    first = find(book, "02-other-format")
    first["source"] = "%%time\n" + first["source"]
    add_before(book, "02-setup", "pip install nothing")
    sheet = marked(book)
    assert (verdicts(sheet), sheet.remarks) == (MIXED, [])


@pytest.mark.parametrize("is_stripped", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_reordered_cells_get_the_same_marks(seed, is_stripped):
    book = mixed()
    answer = find(book, "02-descriptions")
    answer["source"] = "@wrap\n" + answer["source"].partition("\n")[2]
    add_before(book, "02-descriptions", "import functools")
    add_before(book, "02-descriptions", "def outer(): return functools.cache\nwrap = outer()")
    random.Random(seed).shuffle(book["cells"])
    if is_stripped:
        strip_labels(book)
    assert verdicts(marked(book)) == MIXED


def test_a_broken_answer_with_no_labels_is_found_by_its_neighbours():
    book = solved()
    find(book, "02-descriptions")["source"] = "def (:"
    strip_labels(book)
    sheet = marked(book)
    assert verdicts(sheet) == ONE_LOST
    assert "SyntaxError" in sheet.marks[1].note
    assert sheet.written[0].text.startswith("The model")


def test_an_answer_counts_from_a_new_cell_or_a_copy_and_a_deleted_one_is_not_attempted():
    book, right = mixed(), solved()
    book["cells"].append(cell(find(right, "02-keep-thought")["source"].partition("\n")[2]))
    book["cells"].insert(index(book, "02-off-by-one-check"), find(right, "02-off-by-one"))
    del book["cells"][index(book, "02-descriptions")]
    assert verdicts(marked(book)) == [("passed", 4), ("not attempted", 0), *ONE_LOST[2:]]


def test_student_code_has_a_temporary_folder_no_keys_and_leaves_no_process(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("LLM_API_KEY=sk-in-the-file", encoding="utf-8")
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    monkeypatch.setenv("ANY_TOKEN", "sk-in-the-shell")
    book = solved()
    find(book, "02-descriptions")["source"] = (
        "import os, subprocess, sys\nfrom course_lib.llm.envfile import find_env_file\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
        "seen = [os.getenv('ANY_TOKEN'), find_env_file().read_text()]\n"
        "raise ValueError(f\"{child.pid} {seen} {os.getenv('COURSE_FORCE_MOCK')} {os.getcwd()}\")"
    )
    _, child, seen = marked(book).marks[1].note.split(" ", 2)
    assert seen.startswith(f"[None, ''] 1 {(tmp_path / 'temp').resolve()}{os.sep}")
    assert list((tmp_path / "temp").iterdir()) == []
    try:
        for _ in range(200):  # a killed process takes a moment to go
            if psutil.Process(int(child)).status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        return
    pytest.fail("The student's process is still running.")
