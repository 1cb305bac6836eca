"""`tool_choice` and `response_format`: a reply that meets them, or an error."""

import json

import openai
import pytest
from fake_provider import HELLO, call_piece, delta, error, says, stream
from pydantic import BaseModel

from course_lib import LLMError, MockLLM, Recording, agents
from course_lib.mock import serve_mock
from course_lib.runtime import agent
from course_lib.tools import default_tools

TOOLS = default_tools().only("weather", "calculator").schemas()
WEATHER = {"type": "function", "function": {"name": "weather"}}
ANY_JSON = {"type": "json_object"}


class Total(BaseModel):
    total: int


class Two(Total):
    unit: str


def calls(name):
    return stream(call_piece(name, "{}", id="a"), delta("tool_calls"))


def asking(question):
    return [{"role": "user", "content": question}]


def test_both_are_sent_as_given_and_only_when_given(llm, provider):
    provider.will(calls("weather"), says('{"total": 3}'))
    llm.chat(HELLO, TOOLS, tool_choice=WEATHER)
    assert llm.chat(HELLO, response_format=Total, tool_choice="auto").text == '{"total": 3}'
    first, second = provider.bodies
    assert first["tool_choice"] == WEATHER and "response_format" not in first
    assert second["response_format"]["json_schema"]["schema"]["required"] == ["total"]
    assert "tool_choice" not in second


@pytest.mark.parametrize(
    ("options", "response", "said"),
    [
        ({"tool_choice": "required"}, says("Hello"), "called no tool"),
        ({"tool_choice": WEATHER}, calls("calculator"), "called calculator"),
        ({"tool_choice": "none"}, calls("weather"), "called weather"),
        ({"tool_choice": "required"}, error(400, "Unknown field: tool_choice"), "refused"),
        ({"tool_choice": "required"}, error(400, "Tool choice is not supported"), "refused"),
        ({"response_format": Total}, error(500, "response_format is unavailable"), "refused"),
        ({"response_format": ANY_JSON}, says("```json\n{}\n```"), "not JSON"),
        ({"response_format": ANY_JSON}, says('{"a": NaN}'), "not JSON"),
        ({"response_format": ANY_JSON}, says("[1]"), "not of type 'object'"),
        ({"response_format": Total}, says('{"total": "many"}'), r"\$\.total"),
        ({"response_format": Total}, says('{"total": ', finish="length"), "Raise max_tokens"),
    ],
)
def test_a_server_that_ignores_or_refuses_one_gives_an_error(
    llm, provider, options, response, said
):
    provider.will(response)
    with pytest.raises(LLMError, match=said) as caught:
        llm.chat(HELLO, TOOLS, **options)
    assert caught.value.kind in options and caught.value.kind in str(caught.value)


def test_a_server_that_knows_only_required_is_offered_the_one_tool(llm, provider):
    provider.will(lambda body: calls(body["tools"][-1]["function"]["name"]))
    reply = llm.chat(HELLO, TOOLS, tool_choice=WEATHER)
    assert ([call.name for call in reply.tool_calls], reply.usage.calls) == (["weather"], 2)
    assert provider.bodies[1]["tool_choice"] == "required"


def test_a_chosen_tool_goes_under_its_alias(llm, provider):
    provider.will(lambda body: calls(body["tool_choice"]["function"]["name"]))
    tool = {"type": "function", "function": {"name": "maps.route"}}
    assert llm.chat(HELLO, [tool], tool_choice=tool).tool_calls[0].name == "maps.route"
    assert "." not in provider.bodies[0]["tool_choice"]["function"]["name"]


@pytest.mark.parametrize(
    "options",
    [
        {"tool_choice": "required"},
        {"tools": TOOLS, "tool_choice": "weather"},
        {"tools": TOOLS, "tool_choice": {"type": "function", "function": {"name": "other"}}},
        {"response_format": "json"},
        {"response_format": {"type": "object"}},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "int"}}}},
    ],
)
def test_a_mistake_in_either_is_refused_before_any_call(llm, provider, options):
    with pytest.raises(ValueError, match=list(options)[-1]):
        llm.chat(HELLO, **options)
    assert provider.bodies == []


def test_a_recording_tells_requests_apart_by_them(llm, provider):
    provider.will(says("Three"), says('{"total": 3}'))
    recording = Recording("r.jsonl", live=llm)
    recording.chat(HELLO), recording.chat(HELLO, response_format=Total)
    replay = Recording("r.jsonl")
    assert replay.chat(HELLO, response_format=Total).text == '{"total": 3}'
    assert replay.chat(HELLO).text == "Three"


def test_the_mock_meets_them():
    mock, sum_ = MockLLM(), asking("What is 17 * 23?")
    assert mock.chat(sum_, TOOLS, tool_choice="none").text == "391"
    assert mock.chat(sum_, TOOLS, tool_choice="required").tool_calls[0].name == "calculator"
    assert json.loads(mock.chat(sum_, response_format=Total).text) == {"total": 391}
    assert json.loads(mock.chat(sum_, response_format=ANY_JSON).text) == {"answer": 391}


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("What is 17 * 23?", {"tools": TOOLS, "tool_choice": WEATHER}),
        ("Hello", {"tools": TOOLS, "tool_choice": "required"}),
        ("What is 17 * 23?", {"response_format": Two}),
        ("What is 1 / 8?", {"response_format": Total}),
        ("Describe the sea.", {"response_format": ANY_JSON}),
    ],
)
def test_or_says_that_it_cannot(question, options):
    with pytest.raises(LLMError, match="--local-model"):
        MockLLM().chat(asking(question), **options)
    loop = agent(lambda task, llm, tools: llm.chat(asking(task), **options).text)
    assert loop(question, MockLLM()).stop_reason == "mock_out_of_range"


def test_so_does_its_server():
    with serve_mock() as url, openai.OpenAI(base_url=url, api_key="none") as client:
        parse, sum_ = client.chat.completions.parse, asking("What is 17 * 23?")
        done = parse(model="mock", messages=sum_, response_format=Total)
        assert done.choices[0].message.parsed == Total(total=391)
        with pytest.raises(openai.BadRequestError, match="one field only"):
            parse(model="mock", messages=sum_, response_format=Two)


def test_tool_calling_streams_and_sends_no_tool_choice(llm, provider):
    provider.will(calls("recent_orders"), says("Thought: Done.\n", "Answer: ", "three"))
    pieces = []
    run = agents.tool_calling("How many orders?", llm, default_tools(), on_text=pieces.append)
    assert run.answer == "three" and len(pieces) > 1 and "".join(pieces).endswith("three")
    assert not any("tool_choice" in body for body in provider.bodies)


def test_its_examples_suit_a_server_that_wants_reasoning_beside_every_call(llm, provider):
    def strict(body):
        if any("tool_calls" in m and "reasoning_content" not in m for m in body["messages"]):
            return error(400, "The reasoning_content in the thinking mode must be passed back")
        return says("Answer: 5")

    provider.will(strict)
    assert agents.tool_calling("What is 2 + 3?", llm, default_tools()).answer == "5"
