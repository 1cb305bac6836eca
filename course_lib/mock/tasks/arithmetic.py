"""Sums as people word them: "twice the temperature", "times 3, plus 5", "how much warmer"."""

import re

from ..words import NUMBER, Words, says
from .recipe import SIGN_WORDS, Recipe, Step, read_last_number

_N = rf"({NUMBER})"
_IT = r"(?: +(?:it|that|this|them|the|its|result|number|value|answer|current|of|in|'s))* +"
# Each way of wording an operation, and the operation: x is the quantity, and n the number given.
_ANYWHERE = [
    (r"square root|平方根", "sqrt(x)"),
    (r"squared?|平方", "x ^ 2"),
    (r"twice|doubled?|翻倍", "x * 2"),
    (r"tripled?|thrice", "x * 3"),
    (r"half|halved?|一半", "x / 2"),
]
_AFTER = [
    (rf"(?:times|multipl\w+{_IT}by|[x×*]|乘[以上]?) ?{_N}", "x * n"),
    (rf"{_N} ?倍", "x * n"),
    (rf"(?:divid\w+{_IT}by|[÷/]|除以) ?{_N}", "x / n"),
    (rf"(?:plus|add(?:ing)?|increased?{_IT}by|\+|加上?) ?{_N}", "x + n"),
    (
        rf"(?:minus|less|subtract(?:ing)?|take away|(?:decrease|reduce)d?{_IT}by|减去?| - ) ?{_N}",
        "x - n",
    ),
]
_BEFORE = [
    (rf"{_N} ?(?:times|[x×*]|乘以?)", "x * n"),
    (rf"add {_N} to|{_N} (?:plus|more than)", "x + n"),
    (rf"subtract {_N} from|{_N} less than", "x - n"),
]
_TIGHTNESS = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_PAUSE = r"[,;.，；。]|then|and|[再后]"


def with_operations(expression: str, words: Words, start: int, end: int) -> str:
    """The expression, which words[start:end] stand for, with the operations around it applied."""
    before, after = [], []
    for table, side in [(_ANYWHERE, ""), (_AFTER, "after"), (_BEFORE, "before")]:
        for pattern, operation in table:
            for found in Words(words.left).take_all(pattern):
                number = next(filter(None, found.groups()), "")
                entry = (found.end(), found.start(), re.sub(r"\bn\b", number, operation))
                if found.end() <= start and side != "after":
                    before.append(entry)
                elif found.end() > end and side != "before":
                    after.append(entry)
                else:
                    continue
                words.blank(found)
    for _, _, operation in sorted(before, reverse=True):  # the nearest comes first
        expression = _apply(operation, expression)
    for position, (op_end, op_start, operation) in enumerate(sorted(after)):
        # "Plus 5 times 3" can be read in two ways, unless a pause comes between the two.
        follows_closely = (position or before) and not says(_PAUSE, words.text[end:op_start])
        if follows_closely and _needs_brackets(operation, expression):
            words.left += " ambiguous"
        expression, end = _apply(operation, expression), op_end
    return expression


def _needs_brackets(operation: str, expression: str) -> bool:
    tightness = _TIGHTNESS.get(operation[2], 0)
    signs = re.findall(r"(?<=[\d) ])[-+*/^]", re.sub(r"\([^()]*\)", "0", expression))
    return any(_TIGHTNESS[sign] < tightness or sign == "^" == operation[2] for sign in signs)


def _apply(operation: str, expression: str) -> str:
    is_negative_base = operation[2] == "^" and expression.startswith("-")
    bracketed = is_negative_base or _needs_brackets(operation, expression)
    return operation.replace("x", f"({expression})" if bracketed else expression)


def calculation(expression: str, label: str = "calculate") -> Step:
    return Step(f"{label} {expression}", "calculator", expression, read_last_number)


def plain_sum(words: Words) -> Recipe | None:
    """What is 17 * (3 + 4)? Calculate 26 times 3, plus 5."""
    is_step = words.take(r"^(?:note|work out|add up) [^:]{1,30}: ")  # as in the mock's own plans
    for sign, word in (SIGN_WORDS | {"^": "to the power of", "×": "(?<=% )of"}).items():
        for found in re.finditer(rf"(?<=[\d)%]) {word} (?=[-\d(])", words.left):
            words.blank(found, f" {sign}")
    written = words.take(r"(?:abs|sqrt)?[-(（]*\d(?:[\d()（） ]|\.\d|[-+*/×÷^%](?=[ (（*\d-]))*")
    if not written:
        return None
    words.take(r"= *\??$")
    start = " ".join(written[0].split())
    expression = with_operations(start, words, written.start(), written.end() - 1)
    is_only_a_number = re.fullmatch(NUMBER, expression) and not is_step
    return None if is_only_a_number or says(r"\d +\d", start) else Recipe([calculation(expression)])
