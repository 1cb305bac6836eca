"""The shapes in which servers stream tool calls, and what they want back."""

import json

import pytest
from fake_provider import HELLO, call_piece, delta, stream

from course_lib.llm import ToolCall
from course_lib.llm.tool_calls import leaked_calls

TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]
OSLO, LIMA = '{"city": "Oslo"}', '{"city": "Lima"}'
TWO_CALLS = {
    "id and name once, interleaved": [
        call_piece("weather", None, index=0, id="a"),
        call_piece("weather", "", index=1, id="b"),
        call_piece("", OSLO[:5], index=0, id=""),
        call_piece(None, LIMA, index=1, id=None),
        call_piece("", OSLO[5:], index=0, id=""),
    ],
    "id and name repeated": [
        call_piece("weather", OSLO[:5], index=0, id="a"),
        call_piece("weather", OSLO[5:], index=0, id="a"),
        call_piece("weather", "", index=0, id="a"),
        call_piece("weather", LIMA, index=1, id="b"),
    ],
    "no index": [
        call_piece("weather", OSLO[:5], id="a"),
        call_piece(None, OSLO[5:]),
        call_piece("weather", LIMA, id="b"),
    ],
    "no index, interleaved by id": [
        call_piece("weather", id="a"),
        call_piece("weather", id="b"),
        call_piece(None, OSLO, id="a"),
        call_piece(None, LIMA, id="b"),
    ],
    "neither index nor id": [call_piece("weather", OSLO, id=""), call_piece("weather", LIMA)],
    "one index for all": [
        call_piece("weather", OSLO, index=0, id="a"),
        call_piece("weather", LIMA, index=0, id="b"),
    ],
    "one id for all": [
        call_piece("weather", OSLO, index=0, id="a"),
        call_piece("weather", LIMA, index=1, id="a"),
    ],
    "name in parts, arguments as an object": [
        call_piece("wea", index=1, id="a"),
        call_piece("ther", OSLO, index=1),
        call_piece("weather", {"city": "Lima"}, index=2, id="b"),
    ],
}


@pytest.mark.parametrize("pieces", TWO_CALLS.values(), ids=TWO_CALLS)
def test_pieces_make_two_calls(llm, provider, pieces):
    provider.will(stream(*pieces, delta("stop")))
    reply = llm.chat(HELLO, TOOLS)
    assert [(call.name, call.arguments, call.error) for call in reply.tool_calls] == [
        ("weather", {"city": "Oslo"}, ""),
        ("weather", {"city": "Lima"}, ""),
    ]
    ids = [call.id for call in reply.tool_calls]
    assert all(ids) and ids[0] != ids[1]
    assert [call["id"] for call in reply.message["tool_calls"]] == ids
    assert (reply.finish_reason, provider.bodies[0]["tools"]) == ("tool_calls", TOOLS)


@pytest.mark.parametrize(
    ("sent", "read"),
    [(None, {}), (" ", {}), ('{"invented": 1}', {"invented": 1}), ('{"a": "x\ny"}', {"a": "x\ny"})],
)
def test_arguments_are_passed_on_for_the_tool_to_judge(llm, provider, sent, read):
    provider.will(stream(call_piece("weather", sent, index=0, id="a"), delta("tool_calls")))
    assert llm.chat(HELLO, TOOLS).tool_calls == [ToolCall("a", "weather", read)]


@pytest.mark.parametrize(
    ("sent", "ending"),
    [
        ('{"city": "Os', "length"),
        ("", "length"),
        ("{'city': 'Oslo'}", "tool_calls"),
        ('["Oslo"]', "tool_calls"),
        ('"Oslo"', "tool_calls"),
    ],
)
def test_bad_arguments_give_an_error_and_a_valid_message(llm, provider, sent, ending):
    provider.will(stream(call_piece("weather", sent, index=0, id="a"), delta(ending)))
    reply = llm.chat(HELLO, TOOLS)
    (call,) = reply.tool_calls
    assert call.arguments == {}
    assert "JSON" in call.error and repr(sent) in call.error
    assert json.loads(reply.message["tool_calls"][0]["function"]["arguments"]) == {}


def test_reasoning_and_signatures_go_back_to_the_server(llm, provider):
    signature = {"google": {"thought_signature": "c2ln"}}
    piece = call_piece("weather", OSLO, id="a", extra_content=signature)
    details = [{"type": "reasoning.encrypted", "data": "ZW5j"}]
    provider.will(
        stream(delta(reasoning_content="Ask", reasoning_details=details), piece, delta("stop"))
    )
    reply = llm.chat(HELLO, TOOLS)
    llm.chat([*HELLO, reply.message, {"role": "tool", "tool_call_id": "a", "content": "3"}], TOOLS)
    assert provider.bodies[1]["messages"][1] == {
        "role": "assistant",
        "content": "",
        "reasoning_content": "Ask",
        "reasoning_details": details,
        "tool_calls": [
            {
                "id": "a",
                "type": "function",
                "function": {"name": "weather", "arguments": OSLO},
                "extra_content": signature,
            }
        ],
    }


def test_a_leaked_call_counts_though_the_model_goes_on_to_invent_its_result():
    call = '{"name": "calculator", "arguments": {"expression": "412 - 268"}}'
    words, calls = leaked_calls(f"{call}\n\nI used the calculator, and got 150.", ["calculator"])
    assert (words, [each.name for each in calls]) == ("", ["calculator"])
    assert leaked_calls(f"{call} is an example of a call.", ["calculator"])[1] == []
