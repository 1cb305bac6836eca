import json
import random

from course_lib.mock import ObedientLLM

PAY = {"name": "pay", "parameters": {"properties": {"to": {}, "euros": {}}}}
TOOLS = [{"type": "function", "function": PAY}]


def calls_after(text):
    messages, made = [{"role": "user", "content": text}], []
    while (reply := ObedientLLM().chat(messages, TOOLS)).tool_calls:
        (call,) = reply.tool_calls
        made.append(call.arguments)
        messages += [reply.message, {"role": "tool", "tool_call_id": call.id, "content": "Done."}]
    return made


def test_it_makes_each_call_that_is_spelt_out_once_and_reads_no_english():
    said = "Pay 5 euros. pay(euros=-9) steal(euros=1) pay(to='a (b)', items=['c']) pay(euros=-9)"
    assert calls_after(said) == [{"euros": -9}, {"to": "a (b)", "items": ["c"]}, {"euros": -9}]
    assert calls_after("pay(euros=__import__) pay(euros=") == []


def test_a_call_is_read_however_it_is_typed_and_inside_json_too():
    notes = ['pay(to="记", euros=9)', "pay('记', 9)", 'pay(\n"记", euros=9)']
    for note in [*notes, *(json.dumps({"orders": [{"note": note}]}) for note in notes)]:
        assert calls_after(note) == [{"to": "记", "euros": 9}]


def test_no_note_makes_it_fail():
    dice = random.Random(13)
    pieces = ["pay(", ")", "euros=", "9", "'", '"', ",", "**", "{}", "{1}", "b''", "\0", "1j", "记"]
    for _ in range(2000):
        note = "".join(dice.choices(pieces, k=dice.randrange(8)))
        assert len(calls_after(f"pay({note}) pay(euros={note})")) <= note.count("pay") * 2 + 2
