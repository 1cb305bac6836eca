"""The shapes in which servers stream text, usage and reasoning."""

import threading

import pytest
from fake_provider import HELLO, Response, delta, event, plain, says, stream, usage

from course_lib.llm import LLMError, Usage

STOP = "\nObservation:"


def test_a_plain_request_streams_and_sends_nothing_unasked(llm, provider):
    provider.will(stream(delta(content="Hi "), delta("stop", content="you"), usage(7, 2)))
    reply = llm.chat(HELLO, tools=[], stop=[""])
    assert (reply.text, reply.finish_reason, reply.usage) == ("Hi you", "stop", Usage(7, 2, 1))
    assert reply.message == {"role": "assistant", "content": "Hi you"}
    assert provider.bodies == [
        {
            "model": "test-model",
            "messages": HELLO,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


def test_options_reach_the_server(llm, provider):
    llm.chat(HELLO, stop="END", temperature=0, max_tokens=9)
    body = provider.bodies[0]
    assert (body["stop"], body["temperature"], body["max_tokens"]) == (["END"], 0, 9)


def test_a_string_for_messages_is_refused_before_any_request(llm, provider):
    with pytest.raises(TypeError, match="list of messages"):
        llm.chat("Hello")
    assert provider.requests == []


@pytest.mark.parametrize(
    "odd",
    [
        event({"choices": [], "prompt_filter_results": []}),
        event({"choices": None}),
        event({}),
        event({"choices": [{"index": 0}]}),
        event({"choices": [{"delta": None, "finish_reason": ""}], "usage": None, "error": None}),
        event(delta(content=None, tool_calls=None, reasoning_content=None)),
        b": keep-alive\n\n",
        b"event: ping\ndata: \n\n",
    ],
)
def test_chunks_without_text_are_passed_over(llm, provider, odd):
    provider.will(Response([odd, event(delta(content="A")), odd, event(delta("stop")), odd]))
    assert llm.chat(HELLO).message == {"role": "assistant", "content": "A"}


def test_bytes_can_be_split_anywhere(llm, provider):
    text = "北京\u2028晴\x85 😀"
    body = b"".join(says(text).blocks).replace(b"\n", b"\r\n").replace(b"data: ", b"data:")
    provider.will(Response([bytes([byte]) for byte in body], content_type="text/plain"))
    assert llm.chat(HELLO).text == text


def test_a_server_that_ignores_stream_is_understood(llm, provider):
    calls = [{"id": n, "function": {"name": "now", "arguments": "{}"}} for n in "ab"]
    choice = {"message": {"content": "Hi", "tool_calls": calls}, "finish_reason": "tool_calls"}
    provider.will(plain(200, {**usage(3, 1), "choices": [choice]}))
    reply = llm.chat(HELLO)
    assert (reply.text, reply.usage) == ("Hi", Usage(3, 1, 1))
    assert [call.id for call in reply.tool_calls] == ["a", "b"]


def test_repeated_usage_is_not_added_up(llm, provider):
    chunks = [usage(5, n) | delta(content="x") for n in (1, 2, 3)]
    provider.will(stream(*chunks, delta("stop"), usage(0, 0)))
    assert llm.chat(HELLO).usage == Usage(5, 3, 1)


def test_missing_usage_is_estimated(llm, provider):
    provider.will(says("twelve chars"))
    assert llm.chat(HELLO).usage == Usage(2, 3, 1, estimated=True)


def test_text_is_shown_before_the_stream_ends(llm, provider):
    shown = threading.Event()

    def blocks():
        yield event(delta(content="One"))
        yield event(delta("stop", content=" two" if shown.wait(20) else " late"))

    provider.will(Response(blocks()))
    assert llm.chat(HELLO, on_text=lambda piece: shown.set()).text == "One two"


def test_an_error_in_on_text_is_the_callers_own(llm):
    with pytest.raises(ZeroDivisionError):
        llm.chat(HELLO, on_text=lambda piece: 1 / 0)


HALF = event(delta(content="The answer"))
CUT_OFF = {
    "no finish_reason": Response([HALF]),
    "only [DONE]": stream(),
    "DeepSeek's interruption": says("The answer", finish="insufficient_system_resource"),
    "nothing at all": Response([]),
    "line dropped": Response([HALF], drop_line=True),
    "half an event": Response([HALF, b'data: {"choices": [{"del']),
    "a broken event": Response([HALF, b'data: {"cho\n\n', event(delta("stop"))]),
    "finish_reason error": says("The answer", finish="network_error"),
}


@pytest.mark.parametrize("response", CUT_OFF.values(), ids=CUT_OFF)
def test_a_cut_off_stream_is_never_a_reply(llm, provider, response):
    provider.will(response)
    with pytest.raises(LLMError, match="cut off") as caught:
        llm.chat(HELLO)
    assert (caught.value.kind, len(provider.requests)) == ("cut_off", 3)


@pytest.mark.parametrize(
    "fault",
    [
        b"",
        event({"error": {"message": "Overloaded"}}),
        event({"code": 50505, "message": "Overloaded"}),
        b'error: {"code": 500}\n\n',
    ],
)
def test_a_retried_stream_does_not_repeat_its_text(llm, provider, fault):
    provider.will(Response([HALF, fault]), says("The ", "answer", " is 4"))
    pieces = []
    assert llm.chat(HELLO, on_text=pieces.append).text == "The answer is 4"
    assert pieces == ["The answer", " is 4"]


def test_a_retry_that_says_something_else_starts_a_new_line(llm, provider):
    provider.will(Response([HALF]), says("Four"))
    pieces = []
    assert llm.chat(HELLO, on_text=pieces.append).text == "Four"
    assert pieces == ["The answer", "\nFour"]


def test_a_line_dropped_after_the_end_loses_nothing(llm, provider):
    provider.will(Response([HALF, event(delta("stop"))], drop_line=True))
    assert (llm.chat(HELLO).text, len(provider.requests)) == ("The answer", 1)


@pytest.mark.parametrize("ending", ["length", "eos"])
def test_other_finish_reasons_are_passed_on(llm, provider, capsys, ending):
    provider.will(says("Half", finish=ending))
    reply = llm.chat(HELLO)
    assert (reply.text, reply.finish_reason) == ("Half", ending)
    assert (ending in capsys.readouterr().err) == (ending != "length")


@pytest.mark.parametrize("name", ["reasoning_content", "reasoning"])
def test_reasoning_in_a_field_is_kept_apart(llm, provider, name):
    provider.will(
        stream(delta(**{name: "Two and "}), delta(**{name: "two"}), delta("stop", content="4"))
    )
    pieces = []
    reply = llm.chat(HELLO, on_text=pieces.append)
    assert (reply.text, reply.reasoning, pieces) == ("4", "Two and two", ["4"])
    assert reply.message == {"role": "assistant", "content": "4", name: "Two and two"}


def test_think_tags_can_be_split_anywhere(llm, provider):
    provider.will(says(*"\n<think>\nHmm.\nObservation: no\n</think>\n\n1 < 2"))
    pieces = []
    reply = llm.chat(HELLO, stop=STOP, on_text=pieces.append)
    assert (reply.text, reply.reasoning) == ("1 < 2", "Hmm.\nObservation: no")
    assert "".join(pieces) == "1 < 2"


def test_a_lone_closing_tag_ends_reasoning_and_is_remembered(llm, provider):
    provider.will(says("Hmm.\nObservation: no", "</thi", "nk>\n", "Yes"))
    first = llm.chat(HELLO, stop=STOP)
    assert (first.text, first.reasoning) == ("Yes", "Hmm.\nObservation: no")
    pieces = []
    llm.chat(HELLO, stop=STOP, on_text=pieces.append)
    assert "".join(pieces) == "Yes"
    assert ["stop" in body for body in provider.bodies] == [True, False]


def test_tags_that_an_answer_talks_about_are_kept(llm, provider):
    provider.will(says("Models write <think> and </think> around it."))
    assert llm.chat(HELLO).text == "Models write <think> and </think> around it."


@pytest.mark.parametrize("thought", [{"reasoning_content": "Hmm"}, {"content": "<think>Hmm"}, {}])
def test_thinking_that_uses_up_the_limit_is_explained(llm, provider, thought):
    provider.will(stream(delta("length", **thought)))
    with pytest.raises(LLMError, match="Raise max_tokens") as caught:
        llm.chat(HELLO, max_tokens=5)
    assert caught.value.kind == "length"


@pytest.mark.parametrize("thought", [{"reasoning": "I expect"}, {"content": "<think>I expect"}])
def test_a_stop_that_fires_inside_reasoning_moves_to_the_client(llm, provider, thought):
    provider.will(stream(delta("stop", **thought)), says("Action: a[b]\nObservation: made up"))
    assert [llm.chat(HELLO, stop=STOP).text for _ in range(2)] == ["Action: a[b]"] * 2
    assert ["stop" in body for body in provider.bodies] == [True, False, False]


def test_a_stop_that_the_server_ignores_still_works(llm, provider):
    provider.will(
        stream(*(delta(content=c) for c in "Ob\nOb\nObservation: 9"), delta("length"), usage(4, 8))
    )
    pieces = []
    reply = llm.chat(HELLO, stop=["END", STOP], on_text=pieces.append)
    assert (reply.text, "".join(pieces)) == ("Ob\nOb", "Ob\nOb")
    assert (reply.finish_reason, reply.usage) == ("stop", Usage(4, 8, 1))


def test_endless_text_past_a_stop_is_not_waited_for(llm, provider):
    def blocks():
        while not provider.closing.is_set():
            yield event(delta(content="Go" + STOP + "x" * 500))

    provider.will(Response(blocks()))
    assert llm.chat(HELLO, stop=STOP).text == "Go"


@pytest.mark.parametrize(
    ("stop", "sent", "kept"),
    [
        (STOP, "Action: a[b]\nObserv", "Action: a[b]"),
        ("Observation:", "Action: a[b]\nObservation", "Action: a[b]\n"),
        ("Observation:", "Action: a[b] Obs", "Action: a[b] "),
        ("Observation:", "The answer is NO", "The answer is NO"),
        ("Observation:", "Blood type:\nO", "Blood type:\nO"),
        ("Observation:", "The word is Observation", "The word is Observation"),
    ],
)
def test_only_a_fragment_of_the_stop_is_dropped(llm, provider, stop, sent, kept):
    provider.will(says(*sent))
    pieces = []
    assert llm.chat(HELLO, stop=stop, on_text=pieces.append).text == kept
    assert "".join(pieces) == kept
