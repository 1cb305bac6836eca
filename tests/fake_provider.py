"""A loopback server that speaks OpenAI's protocol over real HTTP, faults included."""

import json
import os
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest

from course_lib import secrets, text
from course_lib.llm import client

KEY = "sk-test-4f9a1c77e2b0d5"
HELLO = [{"role": "user", "content": "Hello"}]


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


@dataclass
class Response:
    blocks: Iterable[bytes]
    status: int = 200
    content_type: str = "text/event-stream"
    headers: dict[str, str] = field(default_factory=dict)
    drop_line: bool = False  # close the connection in the middle of the body


def event(data: Any) -> bytes:
    return f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def delta(finish: str | None = None, **fields: Any) -> dict[str, Any]:
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def usage(prompt: int, completion: int) -> dict[str, Any]:
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": completion}}


def call_piece(name: Any = None, arguments: Any = None, **fields: Any) -> dict[str, Any]:
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def stream(*chunks: Any) -> Response:
    return Response([*map(event, chunks), b"data: [DONE]\n\n"])


def says(*pieces: str, finish: str = "stop") -> Response:
    return stream(*(delta(content=piece) for piece in pieces), delta(finish))


def plain(status: int, body: Any, headers: dict[str, str] | None = None) -> Response:
    if isinstance(body, str):
        return Response([body.encode()], status, "text/html", headers or {})
    return Response([json.dumps(body).encode()], status, "application/json", headers or {})


def error(status: int, message: str, **fields: Any) -> Response:
    return plain(status, {"error": {"message": message, **fields}})


def closed_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class FakeProvider:
    """Gives its responses in turn, and repeats the last. A function gets the request's body."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.closing = threading.Event()
        self._responses: list[Any] = [says("Hi")]
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def will(self, *responses: Response | Callable[[dict[str, Any]], Response]) -> None:
        self._responses = list(responses)

    @property
    def bodies(self) -> list[dict[str, Any]]:
        return [request.body for request in self.requests]

    def respond(self, request: Request) -> Response:
        with self._lock:
            self.requests.append(request)
            response = self._responses.pop(0) if len(self._responses) > 1 else self._responses[0]
        return response(request.body) if callable(response) else response

    def close(self) -> None:
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    provider: FakeProvider
    request_queue_size = 32


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.provider.respond(Request(self.path, headers, body))
        with suppress(ConnectionError):  # the client may leave first
            self.send_response(response.status)
            fixed = {"Transfer-Encoding": "chunked", "Connection": "close"}
            for header in {
                "Content-Type": response.content_type,
                **fixed,
                **response.headers,
            }.items():
                self.send_header(*header)
            self.end_headers()
            for block in filter(None, response.blocks):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(block), block))
            if not response.drop_line:
                self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args: Any) -> None:
        """Quiet, since tests read what the client writes to stderr."""


def isolate(monkeypatch: pytest.MonkeyPatch, folder: os.PathLike[str]) -> None:
    """Start like a new kernel in an empty folder, with no settings and no proxy."""
    for name in list(os.environ):
        ours = name.startswith(("LLM_", "OPENAI_", "SERPAPI_", "COURSE_FORCE", "COURSE_DATA"))
        if ours or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(client, "_calls_made", 0)
    monkeypatch.setattr(secrets, "_secrets", set())
    monkeypatch.setattr(text, "_notified", {})


def configure(monkeypatch: pytest.MonkeyPatch, provider: FakeProvider) -> None:
    monkeypatch.setenv("LLM_MODEL_ID", "test-model")
    monkeypatch.setenv("LLM_API_KEY", KEY)
    monkeypatch.setenv("LLM_BASE_URL", provider.url)


def record_waits(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """The client's waits go into the list, and take no time."""
    waits: list[float] = []
    monkeypatch.setattr(client, "pause", waits.append)
    return waits
