"""The mock with the user's files. It cannot understand them, so it only quotes them."""

import re

from ...language import tr
from ..words import OutOfRange, Words, says

_PASSAGE = re.compile(
    r"(?ms)^(?:[\w ]+: )?File: ([^\n]+?)(?:, page \d+ of \d+)?\n(.*?)(?=^[\w :]*File: |\Z)"
)
_ASKING = "when|where|who|which|why|was|were|did|should|on|my|our|we|many|哪[里个天]?|谁|时候|在"
_POINTS_BACK = r"\b(?:its?|they|them|their|he|she|his|her|that|those|there)\b|[它他她]|那[个里]"


def passages_in(text: str) -> list[tuple[str, str]]:
    """Each file's name and text, as `folder_tools` gives them."""
    return _PASSAGE.findall(text)


def key_words(question: str) -> list[str]:
    words = Words(question)
    words.take_all(_ASKING)
    if says(_POINTS_BACK, question) or not words.unread:
        raise OutOfRange(tr("With files, I need a question that makes sense alone."))
    return words.unread


def quotation(question: str, passages: list[tuple[str, str]]) -> str:
    """The one sentence that, with the name of its file, has every key word of the question."""
    stems = [re.escape(word.removesuffix("s")) for word in key_words(question)]
    wanted = [rf"(?<![a-z\d]){stem}s?(?![a-z\d])" for stem in stems]
    found = {
        f"{sentence.strip()} (source: {name})"
        for name, text in passages
        for line in text.splitlines()
        if not re.match(r"(?:Question|Thought|Action|Current step|Step \d+):|[>#]", line)
        for sentence in re.split(r"(?<=[.!?] )|(?<=[。！？])", line)
        if any(says(word, sentence) for word in wanted)
        if all(says(word, f"{name} {sentence}") for word in wanted)
    }
    if len(found) != 1:
        raise OutOfRange(
            tr("With files, I can only quote the one sentence that has all your words.")
        )
    return found.pop()
