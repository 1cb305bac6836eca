"""Parts of a request that some server refuses, and what to send it instead."""

import re
import threading
from typing import Any

from ..reply import Message, Request, Usage, content_of, estimate_usage
from .failures import Failure
from .providers import PROVIDERS

Body = dict[str, Any]  # a request, as it is sent
QUIRKS = PROVIDERS["quirks"]
_BAD_VALUE = (
    r"(?i)range|between|too (large|long|many|big)|at (most|least)|(less|greater) than|[<>]="
)


def adapted(body: Body, quirk: str) -> Body:
    """The request, as a server with this quirk will take it."""
    row = QUIRKS[quirk]

    def without(part: dict[str, Any]) -> dict[str, Any]:
        kept = {name: value for name, value in part.items() if name not in row.get("drop", [])}
        kept = (row.get("with_calls", {}) if kept.get("tool_calls") else {}) | kept
        inner = [name for name in ("messages", "tool_calls") if isinstance(kept.get(name), list)]
        return kept | {
            n: [without(x) if isinstance(x, dict) else x for x in kept[n]] for n in inner
        }

    moved = [body[name] for name in row.get("drop", []) if name in body]
    renamed = {row["rename"]: moved[0]} if moved and "rename" in row else {}
    return without(body) | renamed | (row.get("with_tools", {}) if "tools" in body else {})


def find_quirk(failure: Failure, body: Body) -> tuple[str | None, bool]:
    """The quirk that the server's complaint names, and whether it will hold for later calls."""
    if failure.kind == "only_reasoning" and "stop" in body:
        return "stop", True  # it fired inside the reasoning
    if failure.kind in ("only_reasoning", "bad_call") and body.get("temperature") == 0:
        return "temperature", False  # or the same broken reply would come again
    # Gateways pass a refusal on under any status, but a plain fault is not one.
    is_refusal = failure.kind == "request" or (
        failure.kind in ("server", "url", "no_tools", "forbidden")
        and re.search("(?i)support|invalid|unknown|verified", failure.said)
    )
    if not is_refusal:
        return None, False
    wants_more = bool(re.search("(?i)missing|passed back", failure.said))
    only_this_value = bool(re.search(_BAD_VALUE, failure.said))
    # A value that is out of range is no better under another name, so the last row comes first.
    rows = [q for q in QUIRKS if ("with_calls" in QUIRKS[q]) == wants_more]
    useful = [q for q in rows[:: -1 if only_this_value else 1] if adapted(body, q) != body]
    # An error can quote the whole request, so its most exact part is searched first.
    pointers = re.findall(r'"(?:param|loc)": (\[.*?\]|".*?")', failure.details)
    for text in (*pointers, failure.said, failure.details):
        found = [(re.search(rf"(?ai)\b({QUIRKS[q]['complaint']})\b", text), q) for q in useful]
        if named := [(match.start(), quirk) for match, quirk in found if match]:
            return min(named, key=lambda pair: pair[0])[1], not only_this_value
    return None, False


class ContextWatch:
    """Notices when a server reads only part of a request. Ollama does so with no error."""

    def __init__(self) -> None:
        self._whole = threading.local()  # each thread's last request that was read whole

    def was_cut(self, request: Request, usage: Usage) -> bool:
        read, sent = usage.prompt_tokens, estimate_usage(request.messages, request.tools, {})
        if usage.estimated or sent.prompt_tokens <= 1000:
            return False
        earlier, tools, read_before = getattr(self._whole, "last", ([], None, 0))
        start, added = request.messages[: len(earlier)], request.messages[len(earlier) :]
        # A conversation that has grown must be counted as longer, unless old reasoning is dropped.
        grew = earlier and added and (start, request.tools) == (earlier, tools)
        reasons = any(key.startswith("reasoning") for message in earlier for key in message)
        shrank = grew and not reasons and read <= read_before
        if shrank or read < _fewest_tokens(request.messages):
            return True
        self._whole.last = (list(request.messages), request.tools, read)
        return False


def _fewest_tokens(messages: list[Message]) -> float:
    """Fewer than any tokenizer would count, in any script. Padding and rules count for nothing."""
    text = "\n".join(map(content_of, messages))
    words, chinese = re.findall(r"[^\W_]+", text), re.findall(r"[\u3400-\u9fff]", text)
    return max(0.75 * len(words), sum(map(len, words)) / 12, len(chinese) / 3)
