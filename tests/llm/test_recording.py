import json

import pytest

from course_lib import LLMError, MockLLM, Recording, ScriptedLLM
from course_lib.agents import react, tool_calling
from course_lib.connect import RECORDINGS
from course_lib.llm.jsonl import DamagedLine
from course_lib.secrets import remember_secret
from course_lib.tools import default_tools

ASK = [{"role": "user", "content": "Name a cat."}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tape.jsonl"


@pytest.mark.parametrize("agent", [react, tool_calling])
def test_a_run_replays_with_no_model(path, agent):
    task = "北京的气温乘以3再加5是多少？"
    first = agent(task, Recording(path, live=MockLLM()), default_tools())
    again = agent(task, Recording(path), default_tools())
    assert (again.answer, again.usage) == ("83", first.usage)
    assert again.model == "MockLLM (simulated) (recorded)"


def test_a_repeated_request_gets_each_reply_in_turn(path):
    recorder = Recording(path, live=ScriptedLLM(["Tom", LLMError("Busy."), "Tib"]))
    recorder.chat(ASK)
    with pytest.raises(LLMError):
        recorder.chat(ASK)
    recorder.chat(ASK)
    replay = Recording(path)
    assert [replay.chat(ASK).text, replay.chat(ASK).text] == ["Tom", "Tib"]
    with pytest.raises(LLMError, match="used up"):
        replay.chat(ASK)


def test_task_and_method_keep_equal_requests_apart(path):
    for method in ("a", "b"):
        Recording(path, "task", method, live=ScriptedLLM([method])).chat(ASK)
    assert Recording(path, "task", "b").chat(ASK).text == "b"
    with pytest.raises(LLMError, match="holds nothing for"):
        Recording(path, "other", "b").chat(ASK)


def test_a_miss_shows_the_difference(path):
    Recording(path, live=ScriptedLLM(["Tom"])).chat(ASK)
    with pytest.raises(LLMError, match=r"-\[user\] Name a cat.\n\+\[user\] Name a dog."):
        Recording(path).chat([{"role": "user", "content": "Name a dog."}])


def test_only_what_is_missing_is_recorded_even_after_a_cut_off_write(path):
    Recording(path, live=ScriptedLLM(["Tom"])).chat(ASK)
    path.write_bytes(path.read_bytes() + b'{"format": 1, "ta')
    live = ScriptedLLM(["Tib"])
    with pytest.warns(DamagedLine):
        recorder = Recording(path, live=live)
        assert [recorder.chat(ASK).text, recorder.chat(ASK).text] == ["Tom", "Tib"]
        replay = Recording(path)
    assert [replay.chat(ASK).text, replay.chat(ASK).text, len(live.requests)] == ["Tom", "Tib", 1]


def test_no_key_reaches_a_recording_or_a_trace(path):
    key = "sk-recording-test-0123456789"
    remember_secret(key)
    live = ScriptedLLM([f"Action: leak[{key}]", f"Action: Finish[{key}]"])
    run = react(f"Use {key}", Recording(path, live=live), {"leak": lambda text: key})
    everything = (
        path.read_text(encoding="utf-8") + run._repr_html_() + str([vars(e) for e in run.events])
    )
    assert "[key hidden]" in everything
    assert key not in everything + repr(run)


def test_the_shipped_recordings_are_of_a_real_model():
    lines = [line for file in RECORDINGS.glob("*.jsonl") for line in file.read_bytes().splitlines()]
    assert {json.loads(line)["model"] for line in lines} == {
        "smollm2-instruct:1.7b-q8",
        "smollm3:3b-q4",
    }
