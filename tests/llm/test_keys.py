"""A key goes to its own provider, and appears nowhere else."""

import traceback
from urllib.parse import quote

import pytest
from fake_provider import HELLO, KEY, call_piece, delta, error, plain, says, stream

from course_lib.connect import get_llm
from course_lib.llm import LLMError
from course_lib.llm.settings import load_settings
from course_lib.secrets import HIDDEN, redact

OPENAI_KEY = "sk-proj-70c1d2e3f4a5b6"


@pytest.mark.parametrize(
    "response",
    [
        error(401, f"Incorrect API key provided: {KEY}"),
        error(400, "x" * 375 + KEY),
        error(500, f"Bearer {KEY} crashed the server"),
        plain(200, f"You sent {KEY}"),
        stream(delta(content="Hi"), {"error": {"message": KEY}}),
        stream({"choices": KEY}),
    ],
)
def test_an_echoed_key_is_in_no_error(llm, provider, capsys, response):
    provider.will(response)
    with pytest.raises(LLMError) as caught:
        llm.chat(HELLO)
    failure = caught.value
    assert HIDDEN in str(failure)
    assert failure.__context__ is None and failure.__cause__ is None
    assert KEY[:10] not in "".join(traceback.format_exception(failure)) + capsys.readouterr().err


def test_an_echoed_key_is_in_no_reply(llm, provider):
    provider.will(
        stream(
            delta(reasoning_content=KEY),
            *(delta(content=character) for character in f"It is {KEY}, yes"),
            call_piece("save", f'{{"key": "{KEY}"}}', index=0, id="a"),
            call_piece("save", f'{{"key": "{KEY}', index=1, id="b"),
            delta("tool_calls"),
        )
    )
    pieces = []
    reply = llm.chat(HELLO, on_text=pieces.append)
    assert "".join(pieces) == reply.text == f"It is {HIDDEN}, yes"
    assert KEY not in f"{reply!r} {reply.message}"


def test_no_repr_holds_a_key(llm, monkeypatch, provider):
    monkeypatch.setenv("SERPAPI_API_KEY", "serp-0123456789")
    monkeypatch.setenv("LLM_BASE_URL", f"http://me:hunter2@{provider.address}/v1?key=q-0123456789")
    assert repr(get_llm()) == (
        f"test-model (live): a real model at {provider.url}, up to 500 calls in this kernel"
    )
    shown = f"{load_settings()} {vars(get_llm())}"
    assert not [secret for secret in (KEY, "0123456789", "hunter2") if secret in shown]


def test_every_key_seen_is_remembered_even_if_unused(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("SERPAPI_API_KEY=from/the+file=1", encoding="utf-8")
    monkeypatch.setenv("SERPAPI_API_KEY", "from-the-shell-2")
    monkeypatch.setenv("OPENAI_API_KEY", OPENAI_KEY)
    load_settings()
    seen = ["from/the+file=1", quote("from/the+file=1", safe=""), "from-the-shell-2", OPENAI_KEY]
    assert [redact(key) for key in seen] == [HIDDEN] * 4


@pytest.mark.parametrize("own_key", [KEY, ""])
def test_openais_variables_never_reach_another_server(llm, monkeypatch, provider, own_key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    monkeypatch.setenv("LLM_API_KEY", own_key)
    get_llm().chat(HELLO)
    (request,) = provider.requests
    assert "private" not in repr(request)
    assert request.headers["authorization"] == f"Bearer {own_key or 'none'}"


def test_openai_api_key_is_the_fallback_and_goes_to_its_own_address(monkeypatch, provider):
    provider.will(says("Hi"))
    monkeypatch.setenv("LLM_MODEL_ID", "test-model")
    monkeypatch.setenv("OPENAI_API_KEY", OPENAI_KEY)
    assert (load_settings().api_key, load_settings().base_url) == (OPENAI_KEY, None)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    get_llm().chat(HELLO)
    assert provider.requests[0].headers["authorization"] == f"Bearer {OPENAI_KEY}"
