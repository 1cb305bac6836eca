"""Gathers a stream's chunks into one Reply."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..reply import Reply, Request, Usage, content_of, estimate_usage
from ..secrets import redact, redact_all
from .failures import Failure
from .markup import cut_at_stop, drop_stop_fragment, opens_reasoning, split_reasoning
from .providers import PROVIDERS
from .tool_calls import PartialCall, add_piece, finish_calls, leaked_calls


@dataclass
class PartialReply:
    """A reply, as far as it has arrived."""

    request: Request
    content: str = ""
    thinking: str = ""
    reasoning: dict[str, str] = field(default_factory=dict)  # under the server's own name for it
    extras: dict[str, Any] = field(default_factory=dict)  # other fields that it wants back
    calls: list[PartialCall] = field(default_factory=list)
    usage: Usage | None = None
    finish_reason: str = ""

    def add(self, chunk: dict[str, Any]) -> None:
        try:
            choice = (chunk.get("choices") or [None])[0] or {}
            self._add_delta(choice.get("delta") or {})
            self._add_usage(chunk.get("usage") or choice.get("usage") or {})
        except (AttributeError, KeyError, TypeError, ValueError):
            raise Failure("url", f"a chunk of an unknown shape: {chunk}") from None
        if choice.get("finish_reason") not in (None, "", "null"):
            self.finish_reason = str(choice["finish_reason"])
        elif chunk.get("[DONE]") and (self.content or self.calls):
            self.finish_reason = self.finish_reason or "stop"  # some servers never give one

    def _add_delta(self, delta: dict[str, Any]) -> None:
        content = delta.get("content") or delta.get("refusal") or ""
        for part in content if isinstance(content, list) else [{"text": content}]:
            self.content += part.get("text") or ""
            self.thinking += content_of({"content": part.get("thinking")})  # as Mistral sends it
        for name in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(name), str):
                self.reasoning[name] = self.reasoning.get(name, "") + delta[name]
        if delta.get("extra_content"):
            self.extras["extra_content"] = delta["extra_content"]
        for piece in delta.get("reasoning_details") or []:
            _merge_detail(self.extras.setdefault("reasoning_details", []), piece)
        for piece in delta.get("tool_calls") or []:
            add_piece(self.calls, piece)

    def _add_usage(self, usage: dict[str, Any]) -> None:
        kinds = ("prompt", "completion", "total")
        read, written, total = (int(usage.get(f"{kind}_tokens") or 0) for kind in kinds)
        if read or written:  # where usage repeats it is a running total, so the last one counts
            # Gemini counts its thinking only in the total.
            self.usage = Usage(read, max(written, total - read), calls=1)

    @property
    def answer(self) -> str:
        return split_reasoning(self.content)[1]

    @property
    def thought(self) -> str:
        return (
            next(filter(None, [*self.reasoning.values(), self.thinking]), "")
            or split_reasoning(self.content)[0]
        )

    @property
    def past_stop(self) -> int:
        """How many characters the server has written from a stop sequence on."""
        if not any(stop in self.content for stop in self.request.stops):
            return 0
        return len(self.answer) - len(cut_at_stop(self.answer, self.request.stops))

    @property
    def thinks_untagged(self) -> bool:
        """Whether its reasoning has a closing tag and no opening one."""
        return bool(split_reasoning(self.content)[0]) and not opens_reasoning(self.content)

    def finish(self, stop_was_sent: bool) -> Reply:
        """The whole reply, or a Failure if there is not one."""
        ending = "stop" if self.past_stop and not self.calls else self.finish_reason
        for kind, words in PROVIDERS["endings"].items():
            if re.search(words, ending, re.IGNORECASE):
                raise Failure(kind, f"the stream ended with finish_reason {ending or None}")
        text, partials = cut_at_stop(redact(self.answer), self.request.stops), self.calls
        if ending == "stop" and stop_was_sent and not self.past_stop:
            text = drop_stop_fragment(text, self.request.stops)
        if self.request.tools and not partials:
            offered = [tool["function"]["name"] for tool in self.request.tools]
            text, partials = leaked_calls(text, offered)
            partials = partials or leaked_calls("" if text.strip() else self.thought, offered)[1]
        if not text.strip() and not partials and (ending == "length" or self.thought):
            raise Failure("length" if ending == "length" else "only_reasoning")

        calls = finish_calls(partials, out_of_tokens=ending == "length")
        ending = "tool_calls" if calls and ending == "stop" else ending
        reply = Reply(text, calls, finish_reason=ending, reasoning=redact(self.thought))
        # Some providers refuse the next request unless their reasoning comes back in it.
        reasoning = {name: said for name, said in self.reasoning.items() if said or calls}
        reply.message |= redact_all(reasoning | self.extras)
        for call, partial in zip(reply.message.get("tool_calls", []), partials, strict=True):
            call |= redact_all(partial.extras)
        written = reply.message | {"content": self.thought + self.answer}
        reply.usage = self.usage or estimate_usage(
            self.request.messages, self.request.tools, written
        )
        return reply


def _merge_detail(details: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """OpenRouter streams a block of reasoning in fragments, and wants it back in one piece."""
    last = details[-1] if details else {}
    same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not details or not same_block or "data" in piece:  # encrypted data comes whole
        details.append(dict(piece))
        return
    for key, value in piece.items():
        if value:
            last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
