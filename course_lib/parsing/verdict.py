"""Whether a critic is satisfied.

A wrong "yes" ends the work with a fault in it, and a wrong "no" costs one more round. So only a few
exact sentences approve.
"""

import re

from .text import drop_fences, visible_text

# What a prompt asks a critic to end with. The Chinese may name the whole work, as in 该函数.
_ASKED_FOR = re.compile(
    r"(?:verdict: ?)?(?:approved|no improvement needed)"
    r"|(?:\w{0,4}[这该此][份段个篇]?[^\W并非不未没]{2})?无需改进"
)
_CORRECT = re.compile(
    r"(?:it's|it is|the (?:answer|code|solution) is) correct(?: and all the tests pass)?"
)


def is_approval(text: str) -> bool:
    """True if the last sentence is an approval, or the only one says that the work is correct."""
    text = re.sub(r"""[*_`#"“”]""", "", drop_fences(visible_text(text))).replace("’", "'")
    *before, last = re.split(r"[.!。！\n]\s*+(?=\S)", text.strip().lower())
    last = last.rstrip(".!。！")
    return bool(_ASKED_FOR.fullmatch(last) or (not before and _CORRECT.fullmatch(last)))
