"""A model's server for the `openai` package to talk to. It needs no socket, so it runs anywhere."""

import itertools
import json
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

import httpx2
import openai.resources.chat  # slow to import, so it must not count in a check's time

from course_lib.language import tr

from .tools import Answer, CheckFailed, Runaway, attempt, fail, must_pair_calls

Calls = list[tuple[str, str]]  # each tool's name, and its arguments as they are written
_HEAD = {"id": "1", "created": 0, "model": "stand-in"}


class CutOff(list[tuple[str, str]]):
    """Calls in a reply that reaches the token limit."""


def chunks(rng: Random, text: str, calls: Calls, ending: str, id: str) -> list[dict[str, Any]]:
    """A reply in small fragments. The calls' fragments take turns, and the last call goes first."""

    def pieces(whole: str) -> list[str]:
        width = rng.randrange(2, 9)
        return [whole[start : start + width] for start in range(0, len(whole), width)]

    def fragments(index: int, name: str, arguments: str) -> Iterator[dict[str, Any]]:
        yield {"index": index, "id": f"{id}{index}", "type": "function", "function": {"name": name}}
        for piece in pieces(arguments):
            yield {"index": index, "function": {"arguments": piece}}

    turns = itertools.zip_longest(*[fragments(n, *call) for n, call in enumerate(calls)][::-1])
    deltas: list[dict[str, Any]] = [{"role": "assistant"}, *({"content": p} for p in pieces(text))]
    deltas += [{"tool_calls": [each]} for turn in turns for each in turn if each]
    choices = [[{"index": 0, "delta": delta}] for delta in deltas]
    choices += [[{"index": 0, "delta": {}, "finish_reason": ending}]] * bool(ending)
    choices += [[{"index": 0, "delta": {}}]]  # some servers send one more, with the usage
    head = _HEAD | {"object": "chat.completion.chunk"}
    return [head | {"choices": each} for each in [[], *choices, []]]


class Client(openai.OpenAI):
    def __repr__(self) -> str:
        return "client"


class StandIn:
    """Plays its replies: a text, no text at all, or calls. It refuses what a real server would."""

    def __init__(self, rng: Random, replies: Iterable[str | Calls | None], streams: bool) -> None:
        self._rng, self._replies, self._streams = rng, list(replies), streams
        self._fault: CheckFailed | None = None
        self.requests: list[dict[str, Any]] = []

    def serve(self, answer: Answer, *args: Any, **options: Any) -> Any:
        """Call the answer, with a client of this server as its first argument."""
        connection = httpx2.Client(transport=httpx2.MockTransport(self._respond))
        url = "http://stand-in.invalid/v1"
        try:
            with Client(base_url=url, api_key="none", http_client=connection) as client:
                return attempt(answer, client, *args, **options)
        finally:
            if self._fault:  # the package would hide it in an error of its own
                raise self._fault

    def _respond(self, sent: httpx2.Request) -> httpx2.Response:
        if len(self.requests) == len(self._replies):
            raise Runaway
        request, reply = json.loads(sent.read()), self._replies[len(self.requests)]
        self.requests.append(request)
        try:
            if bool(request.get("stream")) != self._streams:
                fail(tr("This server needs stream={streams}.", streams=self._streams))
            must_pair_calls(request["messages"])
        except CheckFailed as fault:
            self._fault = fault
            return httpx2.Response(400, json={"error": {"message": str(fault)}})
        if not self._streams:
            message = {"role": "assistant", "content": reply}
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            return httpx2.Response(
                200, json=_HEAD | {"object": "chat.completion", "choices": choices}
            )
        text, calls = (reply, []) if isinstance(reply, str) else ("", reply or [])
        ending, id = "tool_calls" if calls else "stop", f"call_{len(self.requests)}_"
        ending = "length" if isinstance(reply, CutOff) else ending
        events = [*map(json.dumps, chunks(self._rng, text, calls, ending, id)), "[DONE]"]
        body = "".join(f"data: {event}\n\n" for event in events)
        return httpx2.Response(200, headers={"Content-Type": "text/event-stream"}, text=body)
