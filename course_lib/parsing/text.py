r"""What every parser needs: the error, the size limit, quotes and brackets.

The patterns in this package use possessive repeats (`*+`, `++`), which never give back what they
have matched. That keeps the time linear when a model gets stuck and repeats one character.
"""

import re

from ..llm.markup import split_reasoning
from ..llm.tool_calls import literal_arguments

MAX_BYTES = 1_000_000

CLOSER = {"[": "]", "(": ")", "{": "}", "【": "】"}

FENCE_LINE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)\w*+[ \t]*+$", re.MULTILINE)

# A string in quotes. The mark in what's, or in 5", opens none.
STRING = re.compile(
    r"""(?<![\w\\])(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|“[^“”]*+”)""", re.DOTALL
)
_BRACKET_OR_STRING = re.compile(rf"{STRING.pattern}(?!\w)|[][(){{}}【】]", re.DOTALL)


class ParseError(ValueError):
    """A reply that cannot be read. The message is written to be sent back to the model."""


def visible_text(reply: str) -> str:
    """The reply with plain line ends and without its reasoning. Refuses one past 1 MB."""
    if len(reply) > MAX_BYTES or len(reply.encode("utf-8", "surrogatepass")) > MAX_BYTES:
        raise ParseError("The reply is longer than 1 MB. Write a much shorter one.")
    plain = reply.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return split_reasoning(plain)[1]


def drop_fences(text: str) -> str:
    """Remove the lines that open and close fenced blocks, and keep what is in them."""
    return FENCE_LINE.sub("", text)


def closing_bracket(text: str, start: int) -> int | None:
    """The index of the bracket that closes `text[start]`, or None if it is never closed."""
    depth = 1
    for token in _BRACKET_OR_STRING.finditer(text, start + 1):
        depth += (token[0] == text[start]) - (token[0] == CLOSER[text[start]])
        if depth == 0:
            return token.start()
    return None


def unquote(text: str) -> str:
    """Take the quotes off one whole string. `"a" or "b"` is two strings, and stays as it is."""
    if text.startswith(('"""', "'''")) and text[3:].find(text[:3]) == len(text) - 6:
        return text[3:-3]
    if not STRING.fullmatch(text):
        return text
    values, _ = literal_arguments(text)
    return str(values[0]) if values else text[1:-1]
