"""Tells a model's answer from the reasoning, control tokens and stop sequences around it."""

import re
from collections.abc import Callable, Iterable, Sequence

from ..secrets import known_secrets, redact
from .providers import PROVIDERS

REASONING, CONTROL = PROVIDERS["markup"]["reasoning"], PROVIDERS["markup"]["control"]
_OPENINGS = {opening for opening, _ in REASONING}
_TAGS = sorted({*_OPENINGS, *(closing for _, closing in REASONING), *CONTROL})
_TAG = re.compile(f"```|{'|'.join(map(re.escape, _TAGS))}", re.IGNORECASE | re.ASCII)
_QUOTES = ("``", '""', "''", "“”")


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning and the answer.

    Reasoning opens at the start of a line. A tag in a sentence, in quotes or in a block of code
    is being talked about. A lone closing tag counts: some servers put the opening in the prompt.
    """
    thoughts: list[str] = []
    kept: list[str] = []
    start, opening, in_code, mentioned, line_is_empty = 0, "", False, False, True
    for found in _TAG.finditer(text):
        tag, before = found[0].lower(), slice(start, found.start())
        around = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        if around in _QUOTES:
            continue
        if opening:
            if [opening, tag] in REASONING:
                thoughts.append(text[before])
                start, opening = found.end(), ""
            continue
        kept.append(text[before])
        _, newline, line = kept[-1].rpartition("\n")
        line_is_empty = (line_is_empty or bool(newline)) and not line.strip()
        start, in_code = found.end(), in_code != (tag == "```")
        if tag in CONTROL and not in_code:
            continue
        if tag in _OPENINGS and line_is_empty and not in_code:
            opening = tag
        elif tag == "```" or tag in _OPENINGS or in_code or mentioned or around == "  ":
            kept.append(found[0])
            mentioned, line_is_empty = mentioned or tag in _OPENINGS, False
        else:
            thoughts.append("".join(kept))
            kept, line_is_empty = [], True
    (thoughts if opening else kept).append(text[start:])
    answer = "".join(kept)
    return "\n".join(thoughts).strip(), answer.lstrip() if thoughts else answer


def opens_reasoning(text: str) -> bool:
    return any(opening in text.lower() for opening in _OPENINGS)


def cut_at_stop(text: str, stops: Sequence[str]) -> str:
    """The text before the first stop sequence."""
    for stop in stops:
        text = text.partition(stop)[0]
    return text


def drop_stop_fragment(text: str, stops: Sequence[str]) -> str:
    """Some servers leave the start of the stop sequence behind, such as "Observ".

    It must stand apart, on a new line or after a bracket, so that no real word is lost.
    """
    for stop in stops:
        word = stop.lstrip()
        for size in range(len(word) - 1, 1, -1):
            before = text.removesuffix(word[:size])
            if before != text and before.rstrip(" ").endswith(("\n", "]", ")", "}")):
                return before.removesuffix(stop.removesuffix(word))
    return text


def settled_part(text: str, stops: Sequence[str]) -> str:
    """A growing answer, less any ending that could yet become a stop sequence, a tag or a key."""
    text = _without_start_of(redact(text), known_secrets())
    if (cut := cut_at_stop(text, stops)) != text:
        return cut
    text = _without_start_of(text, [*stops, *_TAGS])
    return text if text.strip() else ""


def _without_start_of(text: str, sequences: Iterable[str]) -> str:
    starts = (whole[:size].lower() for whole in sequences for size in range(1, len(whole)))
    ending = text[-1000:].lower()
    return text[: len(text) - max(map(len, filter(ending.endswith, starts)), default=0)]


class Echo:
    """Passes a growing text to `on_text`, without repeating itself when a call is retried."""

    def __init__(self, on_text: Callable[[str], object]) -> None:
        self._on_text = on_text
        self._shown = ""

    def show(self, text: str) -> None:
        if self._shown.startswith(text):
            return
        # What was shown cannot be taken back, so a text that differs starts on a new line.
        piece = text[len(self._shown) :] if text.startswith(self._shown) else "\n" + text
        self._shown = text
        self._on_text(piece)
