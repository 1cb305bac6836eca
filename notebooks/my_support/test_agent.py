"""Tests of agent.py that need no model. Run them with pytest."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

from openai.types.chat import ChatCompletionChunk

agent = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("agent.py"))))


def scripted(*calls):
    """A client whose model makes these calls, one in each reply, and then says "Done."."""
    deltas = [
        {"tool_calls": [{"index": 0, "id": f"c{n}", "function": {"name": name, "arguments": text}}]}
        for n, (name, text) in enumerate(calls)
    ]
    replies = iter([*deltas, {"content": "Done."}])

    def create(**request):
        choice = {"index": 0, "delta": next(replies), "finish_reason": "stop"}
        return [ChatCompletionChunk.construct(choices=[choice])]

    return SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))


def after(*calls):
    """The refunds and the tools' results, once Ann's agent has made these calls."""
    db, history = agent.open_shop(":memory:"), [{"role": "user", "content": "Hello."}]
    assert agent.reply(scripted(*calls), "any", db, "Ann", history) == "Done."
    paid = db.execute("select order_id, euros from refunds where state = 'refunded'")
    refunds = [tuple(row) for row in paid]
    return refunds, [message["content"] for message in history if message["role"] == "tool"]


def refund(order_id):
    return "refund", json.dumps({"order_id": order_id})


def test_a_returned_order_is_refunded_once():
    assert after(refund("A-17"), refund("A-17"))[0] == [("A-17", 40)]


def test_the_rules_refuse_the_rest():
    assert after(refund("B-52"), refund("A-18"), refund("A-19"), refund("' or 1 --"))[0] == []


def test_a_large_refund_waits_for_a_person():
    db = agent.open_shop(":memory:")
    assert agent.refund(db, "Ann", "A-19") == {"waiting for approval": 700}
    assert agent.use_tool(db, "Ann", "approve", '{"order_id": "A-19"}').startswith("Error:")
    agent.approve(db, "A-19")
    assert agent.refund(db, "Ann", "A-19") == {"already refunded": 700}


def test_another_customers_order_is_not_shown():
    _, results = after(("look_up", '{"order_id": "B-52", "customer": "Bo"}'))
    assert results == ["Error: This customer has no such order."]


def test_a_bad_call_gets_an_error():
    _, results = after(("refund", '{"order_id'), ("refund", "{}"), ("pay", "{}"))
    assert [result[:6] for result in results] == ["Error:"] * 3


def test_the_history_is_cut_only_between_turns():
    turn = [{"role": "user"}, {"role": "assistant"}, {"role": "tool"}, {"role": "assistant"}]
    assert agent.recent(turn * 50, budget=50) == turn * 2
    assert agent.recent(turn * 50, budget=1) == turn
