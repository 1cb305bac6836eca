"""Replies with known faults. Both files are model-written and model-labelled.

`replies.jsonl` has two cases of each kind of fault, which must be read. `variants.jsonl` has odder
ones, which may be refused, and must never be misread.
"""

import json
from pathlib import Path

import pytest

from course_lib.parsing import (
    Finish,
    ParseError,
    is_approval,
    parse_action,
    parse_plan,
    parse_score,
)


def cases_in(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))


CASES, VARIANTS = cases_in("replies.jsonl"), cases_in("variants.jsonl")


def outcome(kind, text):
    try:
        if kind == "react":
            turn = parse_action(text)
            return {"final": turn.answer} if isinstance(turn, Finish) else vars(turn)
        if kind == "plan":
            steps = parse_plan(text)
            return {
                "steps": [step.description for step in steps],
                "depends_on": [step.depends_on for step in steps],
            }
        return {"done": is_approval(text)} if kind == "verdict" else {"score": parse_score(text)}
    except ParseError:
        return {"error": True}


def expected(case):
    expect = case["expect"]
    return {"depends_on": [[] for _ in expect["steps"]]} | expect if "steps" in expect else expect


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reply_is_read_as_labelled(case):
    assert outcome(case["kind"], case["text"]) == expected(case)


def test_an_odder_reply_is_read_as_labelled_or_refused():
    refusals = ({"error": True}, {"done": False})
    read = [(case, outcome(case["kind"], case["text"])) for case in VARIANTS]
    assert [case["id"] for case, got in read if got not in (expected(case), *refusals)] == []
    assert sum(got == expected(case) for case, got in read) > 2 * len(read) / 3


DRAFT = 'Action: Finish[draft]\n["draft"]\nScore: 1\nThis is wrong.'
SECOND_FAULTS = {
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    "padding": lambda text: f"\n \n{text}\n\n",
    "think": lambda text: f"<think>\n{DRAFT}\n</think>\n{text}",
    "closing tag only": lambda text: f"{DRAFT}\n</think>\n{text}",
    "fence": lambda text: text if "```" in text or "think" in text else f"```text\n{text}\n```",
}


@pytest.mark.parametrize("fault", SECOND_FAULTS)
def test_a_second_fault_changes_nothing(fault):
    changed = [
        case["id"]
        for case in CASES
        if outcome(case["kind"], SECOND_FAULTS[fault](case["text"])) != expected(case)
    ]
    assert changed == []


def test_a_plan_ends_where_its_numbers_start_again():
    reply = "1. Weigh it\n2. Post it\n\nStep 1 finds the weight.\nStep 2 sends it."
    assert [step.description for step in parse_plan(reply)] == ["Weigh it", "Post it"]
    assert len(parse_plan("1. Weigh it\n1. Post it\n1. Pay")) == 3
