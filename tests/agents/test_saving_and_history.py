import json
import random
from pathlib import Path

import pytest

from course_lib import MockLLM, Run, ScriptedLLM, agents
from course_lib.runtime import agent, note
from course_lib.tools import default_tools

SUM = "How much warmer is Beijing than Harbin?"
CARDS = "Make 24 from 4, 9, 10 and 13."


@pytest.mark.parametrize("name", agents.__all__)
def test_a_saved_run_opens_as_it_was(name):
    task = CARDS if name == "tree_of_thoughts" else SUM
    run = getattr(agents, name)(task, MockLLM(), default_tools())
    run.save("runs/一.json")
    loaded = Run.load("runs/一.json")
    assert json.loads(Path("runs/一.json").read_bytes())["format"] == 1
    assert (loaded.answer, loaded.usage, loaded.stop_reason) == (run.answer, run.usage, "finished")
    assert loaded._repr_html_() == run._repr_html_()


def test_no_key_is_saved_and_any_note_is(monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "tok-in-the-shell")
    Path(".env").write_text('MAPS_API_KEY="key-in-the-file"  # mine', encoding="utf-8")

    @agent
    def leaky(task, llm, tools):
        note("mine", "key-in-the-file", odd={1: {Path("tok-in-the-shell")}})
        return "tok-in-the-shell \ud83d"

    leaky("Go.", MockLLM()).save("run.json")
    assert b"-in-the-" not in Path("run.json").read_bytes()
    assert Run.load("run.json").answer == "[key hidden] \ud83d"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is damaged"),
        (b"\xff\x00\x01", "is damaged"),
        (b"[1]", "'format' is missing"),
        (b'{"format": 1}', "'events' is missing"),
        (b'{"format": 1, "events": [{"kind": "end"}]}', "'text' is missing"),
        (b'{"format": 2}', "Update the course"),
        (b"[" * 100_000, "is damaged"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_damaged_file_gets_a_clear_error(content, cause):
    Path("run.json").write_bytes(content)
    with pytest.raises(ValueError, match=f"run.json .*{cause}"):
        Run.load("run.json")


def test_any_damage_either_opens_or_is_named():
    agents.plan_and_execute(SUM, MockLLM(), default_tools()).save("run.json")
    whole, refused = Path("run.json").read_bytes(), 0
    for dice in map(random.Random, range(150)):
        saved = json.loads(whole)
        event = dice.choice(saved["events"])
        place = dice.choice([event, event["data"]])
        place[dice.choice(list(place))] = dice.choice([None, 3, "x", [[]], {"a": 1}])
        Path("run.json").write_text(json.dumps(saved), encoding="utf-8")
        try:
            assert str(Run.load("run.json"))
        except ValueError as error:
            refused += "run.json is damaged" in str(error) or pytest.fail(str(error))
    assert refused > 50


@pytest.mark.parametrize("method", [agents.react, agents.tool_calling])
def test_a_follow_up_is_shown_the_earlier_questions_and_answers(method):
    first = method(SUM, MockLLM(), default_tools())
    llm = ScriptedLLM(["Action: Finish[x]"])
    run = method("And than Oslo?", llm, default_tools(), history=[first])
    sent = llm.requests[0]["messages"][-1]["content"]
    assert SUM in sent and f"You answered: {first.answer}" in sent and "°C," not in sent
    assert run.task == "And than Oslo?"
    assert method("What is 17 * 23?", MockLLM(), default_tools(), history=first).answer == "391"


def test_the_history_is_bounded():
    runs = [Run(task=f"q{n} " + "x" * 9000, answer="y" * 9000) for n in range(100)]
    agents.tool_calling("Next?", llm := ScriptedLLM(["Done."]), history=runs)
    sent = llm.requests[0]["messages"][-1]["content"]
    assert "q95 " in sent and "q99 " in sent and "q94 " not in sent and len(sent) < 7800


def test_an_agent_with_a_history_option_of_its_own_keeps_it():
    @agent
    def mine(task, llm, tools, history=()):
        return f"{task} {history}"

    assert mine("Go", MockLLM(), history=["a"]).answer == "Go ['a']"
    with pytest.raises(TypeError, match="list of earlier runs"):
        agents.react("Go", MockLLM(), history=["a"])
