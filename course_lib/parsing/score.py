"""A judge's score from 1 to 10."""

import re
import unicodedata

from .text import ParseError, drop_fences, visible_text

WANTED = "Write `Score: N`, where N is one number from 1 to 10."

_SCALE = re.compile(r"\(?\b1 ?(?:-|to) ?10\b\)?|满分10分?")
_NUMBER = r"""(?<![\d.]) (-?\d++(?:\.\d++)?+) 分?
    (?: [ ]?(?:/|out[ ]of)[ ]?(\d++) )?+ ( [ ]?(?:[-–~%=+×]|to[ ]|or[ ])[ ]?\d | [%a-z] )?"""
_LABELLED, _ALONE, _ANYWHERE = (
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"(?:score|rating|评分|得分|分数) [ ]*+:\s*+ {_NUMBER}",
        rf"\A {_NUMBER} \.? (?:\n|\Z)",
        _NUMBER,
    )
)


def parse_score(text: str) -> float:
    """The number after `Score:`, or alone on the first line, or the only one beside the scale."""
    text = unicodedata.normalize("NFKC", drop_fences(visible_text(text))).replace("−", "-")
    text, scales = _SCALE.subn("", re.sub(r"""[*_`#"\[\]]""", "", text).strip())
    found = _LABELLED.findall(text) or _ALONE.findall(text)
    found = found or [each for each in _ANYWHERE.findall(text) if scales or each[1] == "10"]
    if not found:
        raise ParseError(f"The reply has no score. {WANTED}")
    if len({float(number) for number, _, _ in found}) > 1 or any(more for _, _, more in found):
        raise ParseError(f"The reply gives more than one score. {WANTED}")
    if any(most not in ("", "10") for _, most, _ in found):
        raise ParseError(f"The score is not out of 10. {WANTED}")
    if not 1 <= (score := float(found[0][0])) <= 10:
        raise ParseError(f"The score {score:g} is off the scale. {WANTED}")
    return score
