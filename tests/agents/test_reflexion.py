import json
import subprocess
import sys

import pytest
from models import Overruled

from course_lib import MockLLM
from course_lib.agents import reflexion
from course_lib.agents.reflexion_trials import recall, remember
from course_lib.llm.jsonl import DamagedLine
from course_lib.tools import default_tools

TASK = "How much longer is the River Issen than Lantern Bridge, in metres?"
WRITER = """
import sys
from pathlib import Path
from course_lib.agents.reflexion_trials import remember
for n in range(int(sys.argv[3])):
    remember(Path(sys.argv[1]), "learnt", "k", "t", f"{sys.argv[2]} {n} " + "长" * 4000)
    print(n, flush=True)
"""


def solve(llm, task=TASK, right="227588", **options):
    return reflexion(task, llm, default_tools(), evaluate=lambda answer: answer == right, **options)


def writer(path, name, count):
    command = [sys.executable, "-c", WRITER, str(path), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def test_the_reflection_is_what_mends_the_error():
    run = solve(MockLLM())
    assert (run.answer, len(run.of_kind("verdict"))) == ("227588", 2)
    for control in [solve(Overruled("has failed", "banana")), solve(MockLLM(), reflects=False)]:
        assert (control.stop_reason, control.answer, control.best) == ("max_trials", None, "-184")


def test_with_no_evaluator_a_critic_judges():
    assert reflexion(TASK, MockLLM(), default_tools()).answer == "227588"


def test_a_lesson_outlives_the_run_and_serves_its_own_kind_only(tmp_path):
    memory = tmp_path / "new folder" / "memory.jsonl"
    solve(MockLLM(), memory=memory, kind="lengths")
    other = ("How much longer is the River Marrow than Heron Bridge, in metres?", "172732")
    assert (
        solve(MockLLM(), *other, memory=str(memory), kind="lengths", max_trials=1).answer
        == "172732"
    )
    assert solve(MockLLM(), *other, memory=memory, kind="poems", max_trials=1).answer is None


def test_one_failed_run_does_not_retire_a_lesson(tmp_path):
    memory = tmp_path / "memory.jsonl"
    solve(MockLLM(), memory=memory)
    solve(MockLLM(), "Who founded Orrin?", "nobody", memory=memory)
    assert solve(MockLLM(), memory=memory, max_trials=1).answer == "227588"


def test_an_evaluators_no_is_never_taken_for_a_yes():
    assert (
        reflexion("What is 1 + 1?", MockLLM(), evaluate=lambda answer: [False, "No."]).answer
        is None
    )
    with pytest.raises(TypeError, match="True or False"):
        reflexion("What is 1 + 1?", MockLLM(), evaluate=lambda answer: "Wrong.")


def test_recall_ranks_by_relevance_and_retires_what_does_not_help(tmp_path):
    memory = tmp_path / "memory.jsonl"
    for task in ["long river bridge", "河流的长度", "cheap phone", "long river"]:
        remember(memory, "learnt", "k", task, f"About {task}")
    assert recall(memory, "k", "a long river bridge", 2) == [
        "About long river bridge",
        "About long river",
    ]
    assert recall(memory, "k", "这条河流", 1) == ["About 河流的长度"]
    for event in ["no help", "no help", "helped", "no help", "no help"]:
        remember(memory, event, "k", "t", "About cheap phone")
    assert "About cheap phone" in recall(memory, "k", "phone")
    remember(memory, "no help", "k", "t", "About cheap phone")
    assert "About cheap phone" not in recall(memory, "k", "phone", 9)


@pytest.mark.filterwarnings("error")
def test_two_processes_can_write_at_once(tmp_path):
    memory = tmp_path / "memory.jsonl"
    for process in [writer(memory, name, 60) for name in "ab"]:
        process.communicate()
    assert len(recall(memory, "k", "t", most=999)) == 120


@pytest.mark.filterwarnings("ignore::course_lib.llm.jsonl.DamagedLine")
def test_a_killed_writer_loses_nothing_that_it_had_written(tmp_path):
    memory = tmp_path / "memory.jsonl"
    process = writer(memory, "a", 10**6)
    for _ in range(10):
        process.stdout.readline()
    process.kill()
    process.communicate()
    remember(memory, "learnt", "k", "t", "After the crash")
    lessons = recall(memory, "k", "t", most=10**6)
    assert len(lessons) >= 11
    assert "After the crash" in lessons


@pytest.mark.parametrize(
    "damage", [b'{"format": 1, "event": "lea', b"\xff\xfe", b"[1]", b'{"format": 1}']
)
def test_a_damaged_line_is_reported_and_the_rest_loads(tmp_path, damage):
    memory = tmp_path / "memory.jsonl"
    remember(memory, "learnt", "k", "t", "Before")
    memory.write_bytes(memory.read_bytes() + damage)
    remember(memory, "learnt", "k", "t", "After")
    with pytest.warns(DamagedLine, match="line 2"):
        assert recall(memory, "k", "t") == ["After", "Before"]


def test_format_1_opens_and_a_newer_format_is_refused(tmp_path):
    memory = tmp_path / "memory.jsonl"
    record = {"format": 1, "event": "learnt", "kind": "k", "task": "t", "lesson": "Mind the gap."}
    memory.write_text(json.dumps(record) + "\r\n", encoding="utf-8-sig")
    assert recall(memory, "k", "t") == ["Mind the gap."]
    memory.write_text(json.dumps({**record, "format": 2}), encoding="utf-8")
    with pytest.raises(ValueError, match="Update the course"):
        recall(memory, "k", "t")
