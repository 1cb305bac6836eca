"""Sends one request through the openai package, and yields the reply's chunks as plain dicts."""

import json
import re
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from ..host import replaceable
from .address import OPENAI_URL, proxy_for
from .cancel import raise_if_cancelled
from .failures import Failure, read_failure

Chunk = dict[str, Any]
_SERVER_FAULT = r"(?i)overload|busy|internal|upstream|unavailable|server.?error|try again"
_PLAIN_HEADERS = {
    *("host", "connection", "user-agent", "authorization"),
    *("accept", "accept-encoding", "content-type", "content-length"),
}


class Connection:
    def __init__(self, base_url: str | None, api_key: str | None, timeout: float) -> None:
        self._timeout = timeout
        self._proxy = proxy_for(base_url)
        try:
            transport = httpx2.HTTPTransport(proxy=self._proxy)
        except (ImportError, ValueError, httpx2.InvalidURL):  # SOCKS, or a mistyped address
            raise Failure("proxy") from None
        except OSError as error:
            raise Failure("tls", f"the certificates cannot be loaded: {error}") from None
        url, _, query = (base_url or OPENAI_URL).partition("?")
        key = api_key or "none"  # a local server needs no key, but the SDK wants one
        hooks = [_drop_openai_headers] if base_url else []
        self._sdk = openai.OpenAI(
            api_key=key,
            base_url=url,
            default_query=dict(parse_qsl(query)),
            default_headers={"Authorization": f"Bearer {key}"},  # wins over OPENAI_CUSTOM_HEADERS
            timeout=httpx2.Timeout(timeout, connect=connect_seconds(timeout)),
            max_retries=0,  # the SDK would wait in silence, and retry an empty account too
            http_client=openai.DefaultHttpxClient(
                transport=transport, event_hooks={"request": hooks}
            ),
        )

    def chunks(self, request: dict[str, Any]) -> Generator[Chunk, None, None]:
        # The raw response is read, because the SDK's own reader takes a web page or an error
        # with status 200 for an empty stream.
        try:
            path = "/chat/completions"
            response = self._sdk.post(path, cast_to=httpx2.Response, body=request, stream=True)
            with closing(response):
                kind = response.headers.get("content-type", "")
                if "event-stream" in kind or response.read().startswith(b"data:"):
                    yield from _events(response, self._timeout)
                else:
                    yield _whole_reply(_json_or_text(response.text))
        except openai.APIStatusError as error:
            wait = _retry_after(error.response.headers)
            raise read_failure(error.status_code, error.body or "", wait) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIError) else error
            raise Failure(network_kind(cause, self._proxy), str(cause or "")) from None


@replaceable
def connect_seconds(timeout: float) -> float:
    return min(timeout, 15)


@replaceable
def network_kind(error: BaseException | None, proxy: str | None) -> str:
    if isinstance(error, httpx2.TooManyRedirects | httpx2.UnsupportedProtocol):
        return "url"
    if isinstance(error, httpx2.ConnectError) and re.search("SSL|certificate", str(error)):
        return "tls"
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return "proxy" if proxy else "connection"
    return "timeout" if isinstance(error, httpx2.TimeoutException) else "cut_off"


def _drop_openai_headers(request: httpx2.Request) -> None:
    """The SDK makes headers of OPENAI_ORG_ID and the like, which are not for other providers."""
    for name in set(request.headers) - _PLAIN_HEADERS:
        del request.headers[name]


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, mktime_tz(date) - time.time()) if date else None


def _events(response: httpx2.Response, timeout: float) -> Iterator[Chunk]:
    last_heard = time.monotonic()

    def watched() -> Iterator[bytes]:
        for block in response.iter_bytes():
            raise_if_cancelled()
            yield block
            if time.monotonic() - last_heard > timeout:  # a busy server sends keep-alives for ever
                raise Failure("timeout")
        yield b"\n\n"  # some servers leave the last event open

    kind = {"content-type": "text/event-stream; charset=utf-8-sig"}
    stream = httpx2.Response(200, headers=kind, content=watched(), request=response.request)
    for event in httpx2.EventSource(stream):
        if (data := event.data.strip()) == "[DONE]":
            yield {"[DONE]": True}
            return
        if not data.startswith(("{", "[")):
            continue  # such as a ping
        if isinstance(chunk := _json_or_text(data), str):
            raise Failure("cut_off", "an event in the stream was not whole")
        if event.event == "error" or _is_error(chunk):
            raise read_failure(200, chunk)
        yield chunk
        last_heard = time.monotonic()


def _whole_reply(body: Any) -> Chunk:
    """Some gateways ignore stream=True, and some send an error with the status 200."""
    try:
        choice = body["choices"][0]
        calls = enumerate(choice["message"].get("tool_calls") or [])
        delta = {**choice["message"], "tool_calls": [{**call, "index": n} for n, call in calls]}
    except (AttributeError, LookupError, TypeError):
        failure = read_failure(200, body or "an empty body")
        if failure.kind == "server" and not re.search(_SERVER_FAULT, failure.said):
            failure.kind = "url"  # whatever answered, it is not a chat API in trouble
        raise failure from None
    ending = choice.get("finish_reason") or "stop"
    return {**body, "choices": [{"delta": delta, "finish_reason": ending}]}


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _is_error(event: Any) -> bool:
    if not isinstance(event, dict) or event.get("error"):
        return True
    return not event.get("choices") and bool(event.get("message") or event.get("msg"))
