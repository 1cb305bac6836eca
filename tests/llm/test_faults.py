"""Real servers' faults. faults.jsonl is model-written and model-labelled, after public bug reports."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest
from fake_provider import HELLO, Response, call_piece, delta, error, event, plain, says, stream

from course_kit.evaluation.tasks.answers import matches
from course_lib import LLMError, Usage
from course_lib.agents import react, tool_calling
from course_lib.parsing import is_approval
from course_lib.tools import Toolbox

LINES = Path(__file__).with_name("faults.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def noting_tools(calls):
    def weather(city: str):
        calls.append(f"weather({city})")
        return "11°C, mild"

    def add(a: int, b: int):
        calls.append(f"add({a}, {b})")
        return a + b

    def clock():
        calls.append("clock()")
        return "09:30"

    return Toolbox([weather, add, clock])


def response_for(reply):
    reply = {"content": reply} if isinstance(reply, str) else reply
    if "status" in reply:
        return plain(reply["status"], {"error": reply["error"]})
    fields = ("reasoning_content", "reasoning", "content")
    chunks = [delta(**{name: letter}) for name in fields for letter in reply.get(name, "")]
    chunks += [call_piece(*call, index=n) for n, call in enumerate(reply.get("calls", []))]
    chunks.append(delta(reply.get("finish", "stop")))
    return stream(*chunks) if reply.get("done", True) else Response(list(map(event, chunks)))


def outcome(case, llm, provider):
    calls, before, after = [], list(case["replies"]), list(case.get("after_tool", []))

    def respond(body):
        queue = after if calls and after else before
        return response_for(queue.pop(0) if len(queue) > 1 else queue[0])

    provider.will(respond)
    try:
        if case["kind"] == "chat":
            return {"text": llm.chat(HELLO).text}
        agent = {"react": react, "tool_calling": tool_calling}[case["kind"]]
        return {"answer": agent("Go.", llm, noting_tools(calls)).answer, "calls": calls}
    except LLMError as failure:
        return {"error": failure.kind}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_reported_fault(case, llm, provider):
    if case["kind"] == "verdict":
        assert {"approved": is_approval(case["text"])} == case["expect"]
    elif case["kind"] == "mark":
        assert {"right": matches(case["text"], case["gold"])} == case["expect"]
    else:
        assert outcome(case, llm, provider) == case["expect"]


OSLO = '{"name": "weather", "arguments": {"city": "Oslo"}}'
SUM = '{"name": "add", "parameters": {"a": 1, "b": 2}}'


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (f"<tool_call>{OSLO}</tool_call>\n<tool_call>{SUM}</tool_call>", ["weather(Oslo)", "add(1, 2)"]),
        (f"<tool_call>\n{OSLO}", ["weather(Oslo)"]),
        (f"<think>A call.</think>\n<tool_call>{OSLO}</tool_call>\nOne moment.", ["weather(Oslo)"]),
        (f"[{OSLO}, {SUM}]", ["weather(Oslo)", "add(1, 2)"]),
        (f"I will look it up.\n```json\n{OSLO}\n```", ["weather(Oslo)"]),
        (f"<|python_tag|>{SUM}", ["add(1, 2)"]),
        (f'{{"type": "function", "function": {OSLO}}}', ["weather(Oslo)"]),
        ('{"name": "weather", "arguments": "{\\"city\\": \\"Oslo\\"}"}', ["weather(Oslo)"]),
        ('<tool_call>{"name": "clock"}</tool_call>', ["clock()"]),
        ("<tool_call>{'name': 'weather', 'arguments': {'city': 'Oslo'}}</tool_call>", []),
        ("<function=clock></function>", ["clock()"]),
        ('<invoke name="weather"><parameter name="city">Oslo</parameter></invoke>', ["weather(Oslo)"]),
        ("<tool_call>weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>", ["weather(Oslo)"]),
        ('<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>weather<｜tool▁sep｜>{"city": "Oslo"}<｜tool▁call▁end｜>', ["weather(Oslo)"]),
        ('<|tool_call_begin|>functions.add:0<|tool_call_argument_begin|>{"a": 1, "b": 2}', ["add(1, 2)"]),
        ('[weather(city="Oslo"), add(a=1, b=2)]', ["weather(Oslo)", "add(1, 2)"]),
        ('<tool_call>{"name": "weather", "arguments": {"city": "Os', []),
        ('<tool_call>{"name": "forecast", "arguments": {}}</tool_call>', []),
        ('✿FUNCTION✿: weather\n✿ARGS✿: {"city": "Oslo"}', ["weather(Oslo)"]),
        ('```tool_code\nweather(city="Oslo")\n```', []),
        ('<function=forecast>{"city": "Oslo"}</function>', []),
    ],
)  # fmt: skip
def test_a_leaked_call_is_run_or_corrected_and_is_never_the_answer(llm, provider, text, calls):
    made = []
    provider.will(says(text), says("Done."))
    assert (tool_calling("Go.", llm, noting_tools(made)).answer, made) == ("Done.", calls)
    assert provider.bodies[1]["messages"][-1]["role"] == "tool"


@pytest.mark.parametrize(
    "text",
    [
        "Some servers use <tool_call> tags for this.",
        f"For example:\n```\n<tool_call>{OSLO}</tool_call>\n```",
        f"A call looks like this:\n{OSLO}",
        f"{OSLO}\nThat is the shape of a call.",
        '{"name": "Ada", "arguments": {"for": 2, "against": 1}}',
        '{"name": "weather", "description": "Gets it.", "parameters": {"type": "object"}}',
        "R1 ends its reasoning with </think> and then answers.",
        "The weather (mild) is fine.",
        "Use:\n```xml\n<thought>\nhere\n</thought>\n```",
        "GLM writes `<|begin_of_box|>` before it.",
    ],
)
def test_talk_about_markup_is_an_answer(llm, provider, text):
    made = []
    provider.will(says(text))
    assert (tool_calling("Go.", llm, noting_tools(made)).answer, made) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "[THINK]Hmm.[/THINK]Six.",
        "<seed:think>Hmm.</seed:think>\nSix.",
        "<|channel|>analysis<|message|>Hmm.<|channel|>final<|message|>Six.<|return|>",
        "<|begin_of_thought|>Hmm.<|end_of_thought|><|begin_of_solution|>Six.<|end_of_solution|>",
    ],
)
def test_no_wrapper_is_shown_even_while_it_streams(llm, provider, text):
    provider.will(says(*text))
    pieces = []
    reply = llm.chat(HELLO, on_text=pieces.append)
    assert (reply.text, "".join(pieces), reply.reasoning) == ("Six.", "Six.", "Hmm.")


@pytest.mark.parametrize(
    "prose",
    ["Let me check that.", "Thought: It is mild.", "我需要再查一下。", "Sorry, my mistake."],
)
def test_prose_that_is_no_answer_is_never_taken_for_one(llm, provider, prose):
    provider.will(says("Action: weather[Oslo]"), says(prose))
    assert react("Go.", llm, noting_tools([])).stop_reason == "bad_format"


def test_prose_with_no_tool_behind_it_is_not_an_answer(llm, provider):
    provider.will(says("It is 11°C in Perth."))
    assert react("Go.", llm, noting_tools([])).stop_reason == "bad_format"


TOOLS = noting_tools([]).schemas()


def test_a_model_that_takes_tools_only_without_reasoning(llm, provider):
    refusal = error(
        400, "Function tools with reasoning_effort are not supported.", param="reasoning_effort"
    )
    provider.will(refusal, says("Hi"))
    for tools in (TOOLS, TOOLS, None):
        llm.chat(HELLO, tools)
    assert [body.get("reasoning_effort") for body in provider.bodies] == [
        None,
        "none",
        "none",
        None,
    ]


def test_a_limit_for_the_minute_is_waited_out_whatever_else_it_says(llm, provider, waits):
    groq = "Limit reached on tokens per minute (TPM). Try again in 2.5s. Upgrade to Dev Tier today."
    dashscope = "You exceeded your current quota. See https://a.invalid/error-code#token-limit"
    throttled = [error(429, dashscope, code="insufficient_quota")] * 6
    provider.will(error(429, groq), says("Hi"), *throttled, says("Hi"))
    assert [llm.chat(HELLO).text for _ in range(2)] == ["Hi", "Hi"]
    assert waits[0] == 2.5 and sum(waits[1:]) > 60


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (says(finish="function_call_filter: MALFORMED_FUNCTION_CALL"), "bad_call"),
        (says("Half", finish="content_filter: PROHIBITED_CONTENT"), "filtered"),
        (error(400, "Failed to call a function.", code="tool_use_failed"), "bad_call"),
        (stream(delta("stop", reasoning="Hmm.")), "only_reasoning"),
    ],
)
def test_a_broken_reply_that_keeps_coming_is_an_error(llm, provider, response, kind):
    provider.will(response)
    with pytest.raises(LLMError) as caught:
        llm.chat(HELLO, TOOLS, temperature=0)
    assert caught.value.kind == kind
    assert ("temperature" in provider.bodies[-1]) == (kind == "filtered")


def test_thinking_that_is_counted_only_in_the_total_is_paid_for(llm, provider):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 112}
    provider.will(stream(delta("stop", content="Hi"), {"choices": [], "usage": usage}))
    assert llm.chat(HELLO).usage == Usage(10, 102, 1)


def test_fragments_of_reasoning_go_back_merged(llm, provider):
    block = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "ZW5j"}
    pieces = [
        block | {"text": "Two "},
        block | {"text": "more"},
        block | {"signature": "s"},
        sealed,
    ]
    provider.will(
        stream(*(delta(reasoning_details=[p]) for p in pieces), delta("stop", content="4"))
    )
    merged = block | {"text": "Two more", "signature": "s"}
    assert llm.chat(HELLO).message["reasoning_details"] == [merged, sealed]


@pytest.mark.parametrize(
    "raw", ["Roles must alternate", '{"error": {"message": "Roles must alternate"}}']
)
def test_a_gateway_passes_on_the_real_cause(llm, provider, raw):
    provider.will(error(400, "Provider returned error", metadata={"raw": raw}))
    with pytest.raises(LLMError, match="Details: HTTP 400 Roles must alternate$"):
        llm.chat(HELLO)


def test_a_server_that_will_not_stream_is_asked_without(llm, provider):
    refusal = error(400, "Your organization must be verified to stream this model.", param="stream")
    whole = plain(200, {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]})
    provider.will(lambda body: refusal if body.get("stream") else whole)
    assert [llm.chat(HELLO).text for _ in range(2)] == ["Hi", "Hi"]
    assert [set(body) for body in provider.bodies[1:]] == [{"model", "messages"}] * 2


@pytest.mark.parametrize(
    ("counts", "is_cut"), [((2000, 4000), False), ((2000, 1900), True), ((300, 300), True)]
)
def test_a_server_that_silently_drops_messages_is_an_error(llm, provider, counts, is_cut):
    message = {"role": "user", "content": "word " * 1600}
    fails = pytest.raises(LLMError, match="OLLAMA_CONTEXT_LENGTH") if is_cut else nullcontext()
    with fails:
        for length, count in enumerate(counts, 1):
            usage = {"prompt_tokens": count, "completion_tokens": 1}
            provider.will(stream(delta("stop", content="Hi"), {"choices": [], "usage": usage}))
            assert llm.chat([message] * length).text == "Hi"


@pytest.mark.parametrize("text", ["-" * 40_000, " " * 40_000 + "Hi", "internationalisation " * 500])
def test_text_that_makes_few_tokens_is_not_taken_for_cut(llm, provider, text):
    usage = {"prompt_tokens": 1000, "completion_tokens": 1}
    provider.will(stream(delta("stop", content="Hi"), {"choices": [], "usage": usage}))
    assert llm.chat([{"role": "user", "content": text}]).text == "Hi"


def test_reasoning_in_parts_is_kept_out_of_the_answer(llm, provider):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Six sevens."}]}
    provider.will(stream(delta(content=[thought]), delta("stop", content="42")))
    reply = llm.chat(HELLO)
    assert (reply.text, reply.reasoning) == ("42", "Six sevens.")
