"""Whether a reply gives the right answer. What it gives is read without looking at the gold one."""

import re
import textwrap
import unicodedata
from fractions import Fraction

from course_lib.parsing import ParseError, parse_code
from course_lib.runtime import clip
from course_lib.tools import run_python
from course_lib.world import game24

_LABEL = re.compile(r"(?i)\banswer\**(?: is\b:?|:)|答案[是为:]|\\boxed|^####", re.MULTILINE)
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?(?:/[1-9]\d{0,9})?"
_NUMBER = re.compile(rf"(?<![A-Za-z\d.])(?:(?<![)%])-)?(?:{_DIGITS}|\.\d{{1,30}})")
_SIGN = r"[ )%]{0,4}(?:[-+*×÷x^]|/ |\\times|\\cdot|\\div)[ ($€£¥-]{0,4}"
_SUM = re.compile(rf"{_NUMBER.pattern}(?:{_SIGN}{_DIGITS})+")
_CODE_SECONDS = 10
_END = "The last test has run."


def _plain(text: str) -> str:
    # A Chinese comma parts two numbers, and must not turn into a thousands separator.
    return unicodedata.normalize("NFKC", text.replace("，", ", ")).replace("−", "-")


def final_part(reply: str) -> str:
    """The line that follows the last "Answer:", or the whole reply if it has no such label."""
    *before, after = _LABEL.split(_plain(reply))
    lines = [line for line in after.splitlines() if re.search(r"\w", line)]
    return lines[0] if before and lines else _plain(reply)


def _value(number: str) -> Fraction:
    above, _, below = number.replace(",", "").partition("/")  # Fraction("1.5/3") is an error
    return Fraction(above) / int(below or 1)


def as_number(text: str) -> Fraction | None:
    """The value of a text that is one number, perhaps with a currency or a percent sign."""
    bare = re.sub(r"[$€£¥%\s]", "", _plain(text))
    return _value(bare) if _NUMBER.fullmatch(bare) else None


def _numbers(text: str) -> list[Fraction]:
    return [_value(found) for found in _NUMBER.findall(_plain(text))]


def number_given(reply: str, question: str = "") -> Fraction | None:
    """The last number of the reply. In "12 are left after 3 days", the question's 3 is passed over.

    So are the terms of a sum: "12 (3 * 4)" gives 12, and "1978 - 37" gives nothing.
    """
    sentences = re.split(r"(?<=[.!?。])\s|\n", final_part(reply))
    sides = _SUM.sub(" ", next(filter(_numbers, reversed(sentences)), "")).split("=")
    last = next(filter(None, map(_numbers, reversed(sides))), [])
    asked = _numbers(question)
    return next(reversed([number for number in last if number not in asked] or last), None)


def _words(text: str) -> str:
    """Words between single spaces. Each Chinese character is a word, and C++ is not C."""
    words = re.findall(r"[一-鿿]|[^\W_一-鿿]+[+#]*", _plain(text).casefold())
    return f" {' '.join(words) or text.strip()} "


def matches(reply: str, gold: str, question: str = "") -> bool:
    """A number must be equal. Any other answer must stand, as whole words, in the final part."""
    if (number := as_number(gold)) is not None:
        return number_given(reply, question) == number
    if re.fullmatch("[A-Z]", gold):  # a choice, which the word "a" must not pass for
        return re.findall(r"\b[A-Z]\b(?<!I(?=[ '’]))", final_part(reply))[-1:] == [gold]
    return _words(gold) in _words(final_part(reply))


def makes_24(reply: str, cards: tuple[int, ...]) -> bool:
    """Whether the reply's last expression of four numbers is a solution."""
    text = final_part(reply)
    for written, sign in [("\\times", "*"), ("\\cdot", "*"), ("\\div", "/"), ("**", " ")]:
        text = text.replace(written, sign)
    text = re.sub(r"\\left|\\right|\\[()]", "", text)
    sums = [s for s in re.findall(r"[-+*/×x÷()\d ]+", text) if len(re.findall(r"\d+", s)) == 4]
    return bool(sums) and game24.verify(sums[-1].strip(" x"), cards)


def run_tests(reply: str, tests: str, opening: str = "") -> tuple[bool, str]:
    """Whether the reply's code passes, and if not why. `opening` is code that it may carry on."""
    try:
        code = parse_code(reply)
    except ParseError as error:
        return False, str(error)
    if opening and not re.search(r"(?m)^def ", code):
        code = textwrap.indent(code, "    ")  # the body alone
    result = run_python(f"{opening}\n{code}\n\n{tests}\nprint({_END!r})", timeout=_CODE_SECONDS)
    if result.ok:  # which is also so if the code called exit() before the tests
        return (True, "") if _END in result.output else (False, "It ended before the tests did.")
    return False, clip(result.output.strip().rpartition("\n")[2], 300)
