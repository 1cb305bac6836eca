"""A real model, on any server that speaks OpenAI's chat protocol: send, gather, return.

A reply arrives in chunks, which a `PartialReply` gathers. An attempt that goes wrong raises
`Failure`. If the server has refused one part of the request, that is a quirk, and the request is
sent again without it. A failure that may pass is tried again. Any other becomes an `LLMError`.
"""

import os
import threading
from contextlib import closing
from functools import cached_property
from typing import Any

from ..language import model_label, tr
from ..reply import OUT_OF_RANGE, LLMError, Model, Reply, Request
from ..secrets import redact, remember_key
from ..text import notify, notify_once
from .address import shown_url
from .cancel import pause, raise_if_cancelled
from .demands import OPTIONS, insist, narrowed, unmet
from .failures import Failure, explain
from .markup import Echo, settled_part
from .quirks import QUIRKS, Body, ContextWatch, adapted, find_quirk
from .settings import TYPED, Settings, as_typed
from .stream import PartialReply
from .tool_names import with_aliases, with_own_names

# Text past a stop sequence is read for a while: the usage, or a </think>, may come after it.
_MOST_PAST_STOP = 8000  # characters

_counting = threading.Lock()
_calls_made = 0  # by all clients, so that a runaway loop cannot run up a bill


class OpenAIClient(Model):
    """One client can serve many threads."""

    def __init__(self, settings: Settings) -> None:
        if not settings.model_id:
            raise LLMError(tr("This needs a real model. Set LLM_MODEL_ID."), kind="settings")
        remember_key(settings.api_key)
        self.model_id = settings.model_id
        self.label = redact(f"{self.model_id} (live)")
        self._settings = settings
        self._quirks: list[str] = []  # those that this server has turned out to have
        self._thinks_untagged = False  # its reasoning ends in a tag, but starts with none
        self._context = ContextWatch()  # notices if the server drops old messages

    def reply_to(self, request: Request) -> Reply:
        reply = self._ask(request)
        if unmet(request, reply) and (simpler := narrowed(request)):
            spent, reply = reply.usage, self._ask(simpler)
            reply.usage += spent
        insist(request, reply, self.model_id)
        return reply

    def _ask(self, request: Request) -> Reply:
        return with_own_names(self._send(with_aliases(request)), request)

    def _send(self, request: Request) -> Reply:
        """Send the request until it works, or until trying again cannot help."""
        _count_call(self._settings.max_calls)
        body = {"model": self.model_id, **request.as_dict()}
        body |= {"stream": True, "stream_options": {"include_usage": True}}
        for known in self._quirks:
            body = adapted(body, known)
        tried: dict[str, bool] = {}  # each quirk found now, and whether later calls have it too
        echo, retries = Echo(request.show), 0  # an Echo shows only the text that is new
        while True:
            raise_if_cancelled()
            try:
                so_far = self._gather(request, body, echo)
                reply = so_far.finish(stop_was_sent="stop" in body)
                break
            except Failure as caught:
                failure = caught  # raising in here would chain on an error that may hold the key
            refuses_effort = failure.kind == "request" and "reasoning_effort" in failure.said
            if refuses_effort and body.get("reasoning_effort"):
                failure.kind = "no_tools"  # it takes tools neither with reasoning nor without
            quirk, is_lasting = find_quirk(failure, body)
            if not quirk and (option := _refused_option(failure, body)):
                failure.kind = option  # never left out, since the caller relies on it
            if quirk:
                body, tried[quirk] = adapted(body, quirk), is_lasting
            elif wait := failure.wait_before(retries := retries + 1):
                seconds, notice = wait
                notify(f"{self.model_id}: {notice}")
                pause(seconds)
            else:
                url, timeout = self._settings.base_url, self._settings.timeout
                raise explain(failure, self.model_id, url, timeout)
        self._learn(tried, so_far, reply)
        if self._context.was_cut(request, reply.usage):
            raise LLMError(
                tr(
                    "{model} read only part of the request: {n:,} tokens. Past its context, Ollama "
                    "drops the oldest messages, your question among them. Raise "
                    "OLLAMA_CONTEXT_LENGTH and start it again, or send less.",
                    model=self.model_id,
                    n=reply.usage.prompt_tokens,
                ),
                kind="context",
            )
        echo.show(reply.text)
        return reply

    def _gather(self, request: Request, body: Body, echo: Echo) -> PartialReply:
        so_far = PartialReply(request)
        try:
            with closing(self._connection.chunks(body)) as chunks:
                for chunk in chunks:
                    so_far.add(chunk)
                    if self._thinks_untagged and not so_far.thought:
                        continue  # until the closing tag comes, all of it may be reasoning
                    if request.on_text:
                        echo.show(settled_part(so_far.answer, request.stops))
                    if so_far.past_stop > _MOST_PAST_STOP:
                        break
        except Failure as failure:
            # A connection that drops after the reply's end has lost only the usage.
            has_ended = so_far.finish_reason or so_far.past_stop
            if failure.kind not in ("cut_off", "timeout") or not has_ended:
                raise
        return so_far

    def _learn(self, tried: dict[str, bool], so_far: PartialReply, reply: Reply) -> None:
        """Keep what made this call work, and mention anything that the learner should know."""
        if so_far.thinks_untagged:
            self._thinks_untagged = True
            # If the server stopped before the tag, the reasoning would look like the answer.
            if so_far.request.stops:
                tried["stop"] = True
        self._quirks = list(dict.fromkeys(self._quirks + [q for q in tried if tried[q]]))
        notices = [tr(QUIRKS[quirk]["notice"]) for quirk in tried]
        if reply.finish_reason not in ("stop", "tool_calls", "length", OUT_OF_RANGE):
            notices.append(
                tr(
                    "ended with finish_reason {reason!r}: it may not be whole.",
                    reason=reply.finish_reason,
                )
            )
        for notice in notices:
            notify_once(f"{self.model_id} {notice}")

    @cached_property
    def _connection(self) -> Any:
        from .connection import Connection  # importing openai takes about a second

        return Connection(self._settings.base_url, self._settings.api_key, self._settings.timeout)

    def __repr__(self) -> str:
        url, limit = shown_url(self._settings.base_url), self._settings.max_calls
        about = tr("a real model at {url}, up to {n} calls in this kernel", url=url, n=limit)
        return redact(f"{model_label(self.label)}: {about}")


def _refused_option(failure: Failure, body: Body) -> str | None:
    """The demand that the server's complaint names."""
    if failure.kind not in ("request", "server", "no_tools", "url"):
        return None
    said = f"{failure.said} {failure.details}".lower().replace(" ", "_")
    return next((option for option in OPTIONS if option in body and option in said), None)


def _count_call(limit: int) -> None:
    global _calls_made
    with _counting:
        if _calls_made >= limit:
            reached = tr(
                "This kernel has made {made} real model calls, and LLM_MAX_CALLS allows {limit}.",
                made=_calls_made,
                limit=limit,
            )
            advice = tr(
                "If no loop has run away, raise LLM_MAX_CALLS in .env and run llm = get_llm() "
                "again, or restart the kernel."
            )
            said = as_typed(reached) if TYPED in os.environ else f"{reached} {advice}"
            raise LLMError(said, kind="max_calls")
        _calls_made += 1
