"""The mock behind a real HTTP server, so that the bare `openai` package can talk to it."""

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..host import replaceable
from ..reply import LLM, LLMError
from .model import MockLLM


@replaceable
@contextmanager
def serve_mock(llm: LLM | None = None) -> Iterator[str]:
    """Serve chat calls on this computer alone while the block runs. Gives the base URL.

    The replies are the mock's, or those of `llm`, such as a recording.
    """
    from http.server import BaseHTTPRequestHandler, HTTPServer
    from unittest.mock import patch

    model = llm or MockLLM()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            status, kind, body = respond(
                model, self.rfile.read(int(self.headers["Content-Length"]))
            )
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args: Any) -> None:
            pass

    no_proxy = patch.dict(os.environ, NO_PROXY="*", no_proxy="*")  # a proxy would take the call
    with HTTPServer(("127.0.0.1", 0), Handler) as server, no_proxy:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def respond(llm: LLM, sent: bytes) -> tuple[int, str, bytes]:
    """The status, the content's type, and the content."""
    request = json.loads(sent)
    status, body = _complete(llm, request)
    if status == 200 and request.get("stream"):
        return status, "text/event-stream", _as_events(body).encode("ascii")
    return status, "application/json", json.dumps(body).encode("ascii")


def _complete(llm: LLM, request: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    names = ("tools", "stop", "temperature", "max_tokens", "tool_choice", "response_format")
    options = {name: request.get(name) for name in names}
    try:
        reply = llm.chat(request.get("messages", []), **options)
    except (TypeError, ValueError, LLMError) as error:
        return 400, {"error": {"message": str(error)}}
    counts = ("prompt_tokens", "completion_tokens", "total_tokens")
    return 200, {
        "id": "mock",
        "object": "chat.completion",
        "created": 0,
        "model": getattr(llm, "label", "mock"),
        "choices": [{"index": 0, "message": reply.message, "finish_reason": reply.finish_reason}],
        "usage": {name: getattr(reply.usage, name) for name in counts},
    }


def _as_events(completion: dict[str, Any]) -> str:
    """The completion as a stream, a word at a time."""
    (choice,) = completion["choices"]
    message = choice["message"]
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": word} for word in re.findall(r"\s*\S+|\s+", message["content"] or "")]
    calls = [call | {"index": n} for n, call in enumerate(message.get("tool_calls", []))]
    choices: list[dict[str, Any]] = [{"delta": delta, "finish_reason": None} for delta in deltas]
    choices += [{"delta": {"tool_calls": calls or None}, "finish_reason": choice["finish_reason"]}]
    chunk = completion | {"object": "chat.completion.chunk"}
    events = [json.dumps(chunk | {"choices": [each | {"index": 0}]}) for each in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
