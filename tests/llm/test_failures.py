"""What passes is retried with a visible wait. The rest is one LLMError with a cause and a fix."""

import contextvars
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from fake_provider import (
    HELLO,
    Response,
    closed_port,
    configure,
    delta,
    error,
    event,
    plain,
    says,
    stream,
)

from course_lib.connect import get_llm
from course_lib.llm import LLMError
from course_lib.llm.cancel import cancelled

QUOTA = "You exceeded your current quota, please check your plan and billing details."
FIXES = {
    "key": "LLM_API_KEY",
    "forbidden": "LLM_API_KEY",
    "no_credit": "Top up",
    "quota": "Try again later",
    "model": "LLM_MODEL_ID",
    "url": "LLM_BASE_URL",
    "context": "shorter messages",
    "no_tools": "does not support tools",
    "filtered": "Reword",
    "request": "Check the messages",
    "proxy": "HTTPS_PROXY",
}


def gemini_limit(quota_id):
    details = [{"violations": [{"quotaId": quota_id}]}, {"retryDelay": "7s"}]
    fields = {"code": 429, "message": QUOTA, "status": "RESOURCE_EXHAUSTED", "details": details}
    return plain(429, [{"error": fields}])


def failure_of(llm, **options):
    with pytest.raises(LLMError) as caught:
        llm.chat(HELLO, **options)
    return caught.value


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        ("key", error(401, "Incorrect API key provided")),
        ("key", plain(401, "Invalid token")),
        ("key", plain(400, [{"error": {"message": "API key not valid."}}])),
        ("key", plain(200, {"code": 401, "msg": "令牌已过期", "success": False})),
        ("forbidden", error(403, "Country, region, or territory not supported")),
        ("no_credit", error(402, "Insufficient Balance")),
        ("no_credit", plain(402, "")),
        ("no_credit", error(400, "Access denied", code="Arrearage")),
        ("no_credit", error(429, "请充值", code="1113")),
        ("no_credit", error(429, "Suspended", type="exceeded_current_quota_error")),
        ("no_credit", error(429, QUOTA, code="insufficient_quota")),
        ("no_credit", error(429, QUOTA)),
        ("no_credit", plain(403, {"code": 30001, "message": "Your balance is insufficient"})),
        ("no_credit", error(200, "Insufficient credits")),
        ("no_credit", stream(delta(content="Hi"), {"error": {"message": "余额不足"}})),
        ("quota", gemini_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("quota", plain(429, {"errors": {"message": "You have exceeded today's quota"}})),
        ("quota", plain(429, {}, {"Retry-After": "3600"})),
        ("model", error(404, "model 'test-model' not found")),
        ("model", error(404, "The model `test-model` does not exist or you do not have access")),
        ("model", error(400, "Model Not Exist")),
        ("model", error(400, "The supported API model names are a or b, but you passed c.")),
        ("model", plain(400, {"code": 20012, "message": "Model does not exist.", "data": None})),
        ("model", error(404, "No such thing", code="DeploymentNotFound")),
        ("model", error(503, "无可用渠道", code="model_not_found")),
        ("url", plain(404, "404 page not found")),
        ("url", plain(405, "<html>Not allowed</html>")),
        ("url", plain(200, "<!doctype html>\n<html><p>Invalid API key? Log in</p></html>")),
        ("url", plain(200, "")),
        ("url", plain(200, {"status": "ok"})),
        ("url", plain(200, {"error": "Unexpected endpoint or method. Returning 200 anyway"})),
        ("url", stream({"choices": "none"})),
        ("context", error(400, "The maximum context length is 8192. Lower max_tokens.")),
        ("context", error(400, "the request exceeds the available context size")),
        ("context", error(400, "Range of input length should be [1, 30720]")),
        ("context", plain(413, "<html>Request Entity Too Large</html>")),
        ("no_tools", error(400, "library/gemma:2b does not support tools")),
        ("no_tools", error(400, '"auto" tool choice requires --enable-auto-tool-choice')),
        ("no_tools", error(500, "tools param requires --jinja flag")),
        ("no_tools", plain(400, {"code": 20037, "message": "Function call is not supported"})),
        ("no_tools", error(400, "Unsupported parameter", param="tools")),
        ("filtered", error(400, "Blocked", code="content_filter")),
        ("filtered", says(finish="content_filter")),
        ("request", error(400, "A tool message must follow a message with tool_calls")),
        ("proxy", plain(407, "Proxy Authentication Required")),
    ],
)
def test_a_lasting_failure_is_explained_at_once(llm, provider, waits, kind, response):
    provider.will(response)
    failure = failure_of(llm, max_tokens=5)
    assert failure.kind == kind
    assert FIXES[kind] in str(failure)
    assert (len(provider.requests), waits) == (1, [])


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Odd\nthing"}},
        [{"error": {"message": "Odd thing"}}],
        {"code": 20015, "message": "Odd thing"},
        {"error": "Odd thing"},
        {"detail": "Odd thing"},
        "Odd thing",
    ],
)
def test_the_servers_words_are_quoted_from_any_shape(llm, provider, body):
    provider.will(plain(400, body))
    assert str(failure_of(llm)).endswith("\nDetails: HTTP 400 Odd thing")


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (plain(429, {}, {"Retry-After": "3"}), 3),
        (plain(429, {}, {"Retry-After": "0"}), 0),
        (plain(429, {}, {"Retry-After-Ms": "250"}), 0.25),
        (plain(429, {}, {"Retry-After": "soon"}), 1),
        (plain(503, {}, {"Retry-After": formatdate(0, usegmt=True)}), 0),
        (gemini_limit("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), 7),
        (error(429, "Token limit reached. Please try again in 1m2.5s."), 62.5),
        (error(429, "Too fast, retry after 6 seconds"), 6),
        (error(500, "Oops"), 1),
        (error(503, "The authentication service is down"), 1),
        (plain(502, "<html>Bad Gateway</html>"), 1),
        (error(200, "Rate limit exceeded", code=429), 1),
        (error(200, "The engine is overloaded"), 1),
    ],
)
def test_a_passing_failure_is_retried_after_a_visible_wait(
    llm, provider, waits, capsys, response, seconds
):
    provider.will(response, says("Hi"))
    assert (llm.chat(HELLO).text, waits) == ("Hi", [seconds])
    output = capsys.readouterr()
    assert (output.out, output.err.count(f"Waiting {seconds} s")) == ("", 1)


@pytest.mark.parametrize(
    ("status", "kind", "expected"),
    [(429, "rate_limit", [1, 2, 4, 8, 16, 32]), (500, "server", [1, 2, 4])],
)
def test_retries_back_off_and_end(llm, provider, waits, status, kind, expected):
    provider.will(error(status, "Busy"))
    assert (failure_of(llm).kind, waits) == (kind, expected)
    assert len(provider.requests) == len(expected) + 1


@pytest.mark.usefixtures("llm")
class TestNetwork:
    def test_nothing_listening(self, monkeypatch, waits):
        url = f"http://127.0.0.1:{closed_port()}/v1"
        monkeypatch.setenv("LLM_BASE_URL", url)
        failure = failure_of(get_llm())
        assert (failure.kind, waits) == ("connection", [])
        assert url in str(failure) and "Start the server" in str(failure)

    def test_https_to_a_plain_server(self, monkeypatch, provider):
        monkeypatch.setenv("LLM_BASE_URL", f"https://{provider.address}/v1")
        assert failure_of(get_llm()).kind == "tls"

    @pytest.mark.parametrize("stall", ["before the headers", "in the stream", "with keep-alives"])
    def test_a_silent_server_times_out(self, monkeypatch, provider, waits, stall):
        def blocks():
            yield event(delta(content="Half"))
            while not provider.closing.wait(0.02):
                yield b": keep-alive\n\n" if stall == "with keep-alives" else b""

        def respond(body):
            if stall == "before the headers":
                provider.closing.wait()
            return Response(blocks())

        provider.will(respond)
        monkeypatch.setenv("LLM_TIMEOUT", "0.2")
        failure = failure_of(get_llm())
        assert (failure.kind, waits) == ("timeout", [])
        assert "Raise LLM_TIMEOUT" in str(failure)

    @pytest.mark.parametrize("scheme", ["http", "socks", "socks5"])
    def test_a_proxy_is_not_used_for_a_local_server(self, monkeypatch, scheme):
        for name in ("ALL_PROXY", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{closed_port()}")
        assert get_llm().chat(HELLO).text == "Hi"

    # In these two, the request goes to a loopback proxy or nowhere: the host is never looked up.
    def test_a_hosted_model_is_reached_through_the_proxy(self, monkeypatch, provider):
        monkeypatch.setenv("LLM_BASE_URL", "http://provider.invalid/v1")
        monkeypatch.setenv("HTTP_PROXY", provider.address)
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{closed_port()}")
        assert get_llm().chat(HELLO).text == "Hi"
        assert provider.requests[0].path == "http://provider.invalid/v1/chat/completions"

    @pytest.mark.parametrize("scheme", ["http", "socks", "socks5"])
    def test_a_proxy_that_cannot_be_used_is_named(self, monkeypatch, scheme):
        address = f"127.0.0.1:{closed_port()}"
        monkeypatch.setitem(sys.modules, "socksio", None)
        monkeypatch.setenv("LLM_BASE_URL", "http://provider.invalid/v1")
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@{address}")
        failure = failure_of(get_llm())
        assert failure.kind == "proxy"
        assert f"{scheme}://{address}" in str(failure) and "hunter2" not in str(failure)


def failure_when_cancelled(llm, is_cancelled, **options):
    context = contextvars.copy_context()
    context.run(cancelled.set, is_cancelled)
    return context.run(failure_of, llm, **options)


def test_a_call_cancelled_beforehand_sends_nothing(llm, provider):
    assert failure_when_cancelled(llm, lambda: True).kind == "cancelled"
    assert provider.requests == []


def test_cancelling_ends_a_wait(monkeypatch, provider):
    configure(monkeypatch, provider)
    provider.will(plain(429, {}, {"Retry-After": "100"}))
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    assert failure_when_cancelled(get_llm(), lambda: len(naps) > 2).kind == "cancelled"
    assert sum(naps) < 1 and len(provider.requests) == 1


def test_cancelling_ends_a_stream(llm, provider):
    def blocks():
        while not provider.closing.wait(0.01):
            yield event(delta(content="more "))

    provider.will(Response(blocks()))
    pieces = []
    failure = failure_when_cancelled(llm, lambda: bool(pieces), on_text=pieces.append)
    assert failure.kind == "cancelled"


def test_the_call_limit_spans_clients_and_threads_and_can_be_raised(llm, monkeypatch, provider):
    monkeypatch.setenv("LLM_MAX_CALLS", "5")
    clients = [get_llm(), get_llm()]
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(each.chat, HELLO) for each in clients * 4]
    failures = [call.exception() for call in calls if call.exception()]
    assert [failure.kind for failure in failures] == ["max_calls"] * 3
    assert "raise LLM_MAX_CALLS" in str(failures[0]) and len(provider.requests) == 5
    monkeypatch.setenv("LLM_MAX_CALLS", "6")
    assert get_llm().chat(HELLO).text == "Hi"
    assert failure_of(get_llm()).kind == "max_calls"
