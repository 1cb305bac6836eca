r"""What every parser needs: the error, the size limit, quotes and brackets.

The patterns in this package use possessive repeats (`*+`, `++`), which never give back what they
have matched. That keeps the time linear when a model gets stuck and repeats one character.
"""

import json
import re

from .._support.markup import split_reasoning

MAX_BYTES = 1_000_000

CLOSER = {"[": "]", "(": ")", "{": "}", "【": "】", "（": "）", "［": "］"}
HALF_WIDTH = {"【": "[", "】": "]", "［": "[", "］": "]", "（": "(", "）": ")"}

FENCE_LINE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)\w*+[ \t]*+$", re.MULTILINE)

QUOTED = r"""(?:
      \"\"\"(?s:.*?)\"\"\" | '''(?s:.*?)'''
    | "(?: [^"\\] | \\(?s:.) )*+"
    | '(?: [^'\\\n] | \\. | (?<=\w)'(?=\w) )*+'     # 'it's' holds an apostrophe
    | “[^“”]*+” | ‘[^‘’]*+’ | 「[^「」]*+」
)"""
ONE_STRING = re.compile(QUOTED, re.VERBOSE)
ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})++|\\[nt"'\\/]""")

BRACKET_OR_SKIPPED = re.compile(
    rf"""
      (?<![A-Za-z0-9\\]) (?!'\d\ds) (?>{QUOTED}) (?![A-Za-z0-9])     # not what's, 5" or '90s
    | \[ [-\d.]++ ,[ ]? [-+\w.∞]++ \)                         # the interval [0, 1) opens nothing
    | [\[\](){{}}【】（）［］]
    """,
    re.VERBOSE,
)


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
    opener, depth = HALF_WIDTH.get(text[start], text[start]), 1
    for token in BRACKET_OR_SKIPPED.finditer(text, start + 1):
        mark = HALF_WIDTH.get(token[0], token[0])
        depth += (mark == opener) - (mark == CLOSER[opener])
        if depth == 0:
            return token.start()
    return None


def unquote(text: str) -> str:
    """Take the quotes off one whole string. `"a" or "b"` is two strings, and stays as it is."""
    string = ONE_STRING.match(text)
    if not string or string.end() < len(text):
        return text
    width = 3 if text.startswith(('"""', "'''")) else 1
    return unescape(text[width:-width])


def unescape(text: str) -> str:
    r"""Read the escapes that JSON and Python share, and leave others, such as `\d`, alone."""
    return ESCAPE.sub(lambda e: "'" if e[0] == r"\'" else str(json.loads(f'"{e[0]}"')), text)
