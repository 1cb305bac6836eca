"""A learner's and a teacher's first commands, with no browser. CI also runs this under Wine."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from answers import cells

from course_lib.sandbox import system_confines
from course_lib.tools import run_python


def run(*arguments, status=0, **options):
    options |= {
        "capture_output": True,
        "encoding": "utf-8",
        "env": os.environ | {"PYTHONIOENCODING": "utf-8"},
    }
    done = subprocess.run([sys.executable, *map(str, arguments)], **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_from_start_to_a_mark():
    mine = Path("我的 course")
    run("-m", "course_kit", "start", mine, "--no-launch", "--lessons", "02")
    run("-m", "course_kit", "doctor", cwd=mine)
    assert " passed" in run(
        "-m", "pytest", "-q", "--nbval-lax", "notebooks/02_react.ipynb", cwd=mine
    )

    path = mine / "exercises/02_react.ipynb"
    book = json.loads(path.read_bytes())
    answer = next(
        cell for cell in book["cells"] if "# Exercise 02-off-by-one" in "".join(cell["source"])
    )
    answer["source"] = cells("solutions")["02-off-by-one"] + "\n# 注释"
    path.write_text(json.dumps(book, ensure_ascii=False, indent=1), encoding="utf-8")
    assert "2 of 11 points" in run("-m", "course_kit", "check", cwd=mine, status=1)
    assert "2 of 11 points" in run("-m", "course_kit", "hand-in", "--name", "李明", cwd=mine)

    Path("class").mkdir()
    shutil.copy(mine / "李明.zip", "class")
    unconfined = [] if system_confines() else ["--unconfined"]
    run("-m", "course_kit", "grade", "class", "--out", "marks", "--only", "02", *unconfined)
    with Path("marks/grades.csv").open(encoding="utf-8-sig") as file:
        assert [
            (r["student"], r["points"]) for r in csv.DictReader(file) if r["status"] == "passed"
        ] == [("李明", "2")]


def test_run_python_runs_code_and_keeps_it_from_a_decoy(tmp_path):
    (decoy := tmp_path / "decoy.txt").write_text("decoy", encoding="utf-8")
    assert run_python("print('中', 6 * 7)").output == "中 42\n"
    assert not run_python(f"print(open({str(decoy)!r}).read())").ok
    assert run_python("import getpass; getpass.getuser()", guard=False).ok


def test_lesson_12s_server_reads_utf_8():
    server = Path(__file__).parents[2] / "notebooks/my_agent/server.py"
    call = {"id": 1, "method": "tools/call", "params": {"arguments": {"day": "明天"}}}
    sent = json.dumps(call, ensure_ascii=False).encode() + b"\n"
    ansi = os.environ | {"PYTHONIOENCODING": "cp1252"}
    reply = subprocess.run(
        [sys.executable, server], input=sent, capture_output=True, env=ansi
    ).stdout
    assert "明天" in json.loads(reply)["result"]["content"][0]["text"]
