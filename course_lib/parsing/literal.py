"""A forgiving reader of lists and objects, as JSON or Python writes them.

It accepts any quotes, comments, bare keys, and missing or trailing commas. Unlike a JSON repair
library, it never supplies a missing end: half a plan must not pass for a whole one.
"""

import re
from typing import TypeAlias

from .text import CLOSER, ParseError, unescape

# Numbers stay text, so that the id 1 and the id "1" are the same.
Value: TypeAlias = "str | None | list[Value] | dict[str, Value]"

MAX_DEPTH = 20

GAP = re.compile(r"(?: [\s,，、]++ | (?:\#|//)[^\n]*+ )*+", re.VERBOSE)
COLON = re.compile(r"\s*+[:：]")
BARE_WORD = re.compile(r"-?\w[\w.-]*+")
STRING = re.compile(
    r"""
    (?:   “ (?: [^“”\n] | “[^“”\n]*+” )*+ ”
        | (?P<quote>["']) (?: \\. | [^\\\n] )*? (?P=quote)
        | [“”‘「] [^\n]*? [”“’」"]
    )
    # Models leave inner quotes unescaped, so a quote ends a string only if syntax follows it.
    (?=   [ \t]*+ (?: $ | [\]}】:：] ) | [ \t]++ (?: ["'“\#] | // )
        | [ \t]*+ [,，、] [ \t]*+ (?: $ | ["'“”‘「\[\]{}\#/.…] | -?[\w.]++ [ ]*+ (?:[:,\]}]|$) )
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
# Nothing is left but an unfinished line, and perhaps a closing fence.
RAN_OUT = re.compile(r"```|(?:[^\n]*+(?<![\]}】])\s*+)?(?:```|\Z)")


def read_value(text: str, position: int, depth: int = 0) -> tuple[Value, int]:
    """The value that starts at `position`, and the position just after it."""
    if text.startswith(("[", "{", "【"), position):
        return _read_container(text, position, depth + 1)
    if string := STRING.match(text, position):
        return unescape(string[0][1:-1]), string.end()
    if word := BARE_WORD.match(text, position):
        return None if word[0] in ("null", "None") else word[0], word.end()
    raise _unreadable(text, position)


def _read_container(text: str, start: int, depth: int) -> tuple[Value, int]:
    if depth > MAX_DEPTH:
        raise ParseError("The list is nested too deeply.")
    is_list = text[start] != "{"
    items: list[Value] = []
    fields: dict[str, Value] = {}
    position = _skip_gap(text, start + 1)
    while not text.startswith(CLOSER[text[start]], position):
        value, end = read_value(text, position, depth)
        if is_list:
            # Bare words would turn an unquoted sentence into one item for each word.
            if depth == 1 and BARE_WORD.match(text, position):
                raise _unreadable(text, position)
            items.append(value)
        elif isinstance(value, str) and (colon := COLON.match(text, end)):
            fields[value.lower()], end = read_value(text, _skip_gap(text, colon.end()), depth)
        else:
            raise _unreadable(text, position)
        position = _skip_gap(text, end)
    return items if is_list else fields, position + 1


def _skip_gap(text: str, position: int) -> int:
    gap = GAP.match(text, position)
    return gap.end() if gap else position


def _unreadable(text: str, position: int) -> ParseError:
    if RAN_OUT.match(text, position):
        return ParseError("The list is cut off before its closing bracket.")
    return ParseError(f"The list cannot be read from {text[position : position + 30]!r} on.")
