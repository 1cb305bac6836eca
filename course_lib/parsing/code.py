"""The Python code in a reply."""

import re
import textwrap
from collections.abc import Iterator

from .text import ParseError, visible_text

WANTED = "Send the whole program in one fenced block that starts with ```python and ends with ```."
PYTHON_LABELS = {"", "py", "py3", "python", "python3"}

OPENING_FENCE = re.compile(
    r"""
    (?: ^(?P<indent>[ \t]*+) | (?<![`\n]) (?=```py) )             # also in `Here it is: ```python`
    (?P<fence> `{3,}+ | ~{3,}+ ) [ ]*+ (?P<label>[\w+\#-]*+) [^`\n]*+ $
    """,
    re.VERBOSE | re.MULTILINE,
)
CLOSING_FENCE = re.compile(
    r"(?: ^(?P<indent>[ \t]*+) | (?<![`~\s]) ) (?P<fence> `{3,}+ | ~{3,}+ ) [ \t\r]*+ $",
    re.VERBOSE | re.MULTILINE,
)
INLINE = re.compile(r"(`++)(?:(?<=```)(?:python3?|py|sql) )?(?P<code>[^`]++)\1")


def parse_code(text: str) -> str:
    """The longest Python or unlabelled fenced block, or the whole reply if it has no fence."""
    text = visible_text(text)
    blocks = list(_blocks(text)) or [("", unfence(text), True)]
    if not all(is_closed for _, _, is_closed in blocks):
        raise ParseError(f"The code is cut off: its fence is never closed. {WANTED}")
    programs = [
        textwrap.dedent(code).strip() for label, code, _ in blocks if label in PYTHON_LABELS
    ]
    if not any(programs):
        raise ParseError(f"The reply holds no Python code. {WANTED}")
    return max(programs, key=len)


def unfence(text: str) -> str:
    """The code inside the first fence, or inside `backticks`. Bare code is left as it is."""
    for _, code, _ in _blocks(text):
        return code
    inline = INLINE.fullmatch(text.strip())
    return inline["code"] if inline else text


def _blocks(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each fenced block's label and code, and whether its fence is closed."""
    opening = OPENING_FENCE.search(text)
    if opening and any(text.count(quotes, 0, opening.start()) % 2 for quotes in ("'''", '"""')):
        return  # the fence is inside a string of some bare code
    while opening:
        deepest = len(opening["indent"] or "") + 3  # a fence indented further is in a docstring
        closings = (
            each
            for each in CLOSING_FENCE.finditer(text, opening.end())
            if each["fence"].startswith(opening["fence"]) and len(each["indent"] or "") <= deepest
        )
        closing = next(closings, None)
        code = text[opening.end() + 1 : closing.start() if closing else None]
        yield opening["label"].lower(), code, bool(closing)
        opening = closing and OPENING_FENCE.search(text, closing.end())
