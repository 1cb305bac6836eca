"""A model that plays fixed replies, and keeps the requests for a test to look at."""

import copy
import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..language import model_label, tr
from ..llm.markup import cut_at_stop
from ..reply import LLMError, Model, Reply, Request, estimate_usage


class ScriptedLLM(Model):
    """Each reply is a string, a Reply, or an exception to raise.

    `requests` gets a dict for each call, with its messages and each of its options.
    """

    label = "ScriptedLLM (simulated)"

    def __init__(self, replies: Iterable[str | Reply | BaseException]) -> None:
        self._replies = iter([replies] if isinstance(replies, str) else replies)
        self._lock = threading.Lock()
        self.requests: list[dict[str, Any]] = []

    def __repr__(self) -> str:
        return model_label(self.label)

    def reply_to(self, request: Request) -> Reply:
        sent = copy.deepcopy({k: value for k, value in vars(request).items() if k != "on_text"})
        with self._lock:
            self.requests.append(sent)
            count, reply = len(self.requests), next(self._replies, None)
        if reply is None:
            raise LLMError(
                tr("The script has no reply left for call {count}.", count=count), "script_ended"
            )
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, str):
            reply = Reply(cut_at_stop(reply, request.stops))
        if not reply.usage.total_tokens:
            usage = estimate_usage(request.messages, request.tools, reply.message)
            reply = replace(reply, usage=usage)
        request.show(reply.text)
        return reply
