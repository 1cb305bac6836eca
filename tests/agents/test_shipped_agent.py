"""Lesson 15's file, as a learner would take it away: copied, and run from a terminal."""

import ast
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from answers import ROOT
from fake_provider import closed_port

from course_lib import Reply, ScriptedLLM, ToolCall
from course_lib.mock import ObedientLLM, serve_mock

FOLDER = ROOT / "notebooks" / "my_support"
TICKET = '{"order_id": "A-17", "topic": "refund", "summary": "Paid back."}'


def talk(url, typed):
    settings = {"LLM_BASE_URL": url, "LLM_MODEL_ID": "any", "PYTHONUTF8": "1"}
    command = [sys.executable, shutil.copy(FOLDER / "agent.py", ".")]
    options = {"input": typed, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(command, env=os.environ | settings, **options)


def refunds():
    with closing(sqlite3.connect("shop.db")) as db:
        return db.execute("select order_id, euros from refunds where state = 'refunded'").fetchall()


def test_it_imports_openai_and_nothing_of_the_courses():
    nodes = list(ast.walk(ast.parse((FOLDER / "agent.py").read_bytes())))
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    assert names - sys.stdlib_module_names == {"openai", "pydantic"}


def test_its_own_tests_pass_in_a_folder_of_their_own():
    shutil.copytree(FOLDER, "mine")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="mine", check=True)


def test_it_refunds_once_across_two_runs_and_ends_with_a_ticket():
    asked = Reply("One moment.", [ToolCall("c", "refund", {"order_id": "A-17"})])
    for _ in range(2):
        with serve_mock(ScriptedLLM([asked, "退款 done.", TICKET])) as url:
            done = talk(url, "Refund A-17.\n")
        assert (done.returncode, done.stderr) == (0, "")
        assert "退款 done." in done.stdout and "topic='refund'" in done.stdout
    assert refunds() == [("A-17", 40)]


def test_a_model_that_obeys_anything_loses_no_money():
    with serve_mock(ObedientLLM()) as url:
        talk(url, " ".join(f"refund(order_id='{id}')" for id in ("B-52", "A-19", "A-17", "A-17")))
    assert refunds() == [("A-17", 40)]


def test_a_server_that_is_down_gives_no_traceback():
    done = talk(f"http://127.0.0.1:{closed_port()}/v1", "Hello.\n")
    assert "Sorry, that failed" in done.stdout and "Traceback" not in done.stderr
