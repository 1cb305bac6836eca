"""Whether a reply gives the right answer. What it gives is read without looking at the gold one."""

import re
import textwrap
import unicodedata
from fractions import Fraction

from course_lib.parsing import ParseError, parse_code
from course_lib.runtime import clip
from course_lib.tools import run_python
from course_lib.world import game24

_JUDGEMENT = (
    r"[ ]?(?:correct|right|reliable|consistent|based|verified|reasonable|(?:正确|可靠|合理|对)的)"
)
_LABEL = re.compile(
    rf"""
      \banswer\**: | ^[#* ]*(?:final[ ])?answer[* ]*$ | 答案?: | (?P<box>\\boxed[ ]?\{{)
    | (?: (?<!this[ ])(?<!that[ ])\banswer[ ]is\b:? | (?<!个)答案[是为] ) (?!{_JUDGEMENT})
    | ^\#\#\#\#(?=.*\s*\Z)                                    # GSM8K's last line, and not a heading
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# As in "30 (source: a.md, page 2)". It is no part of the answer.
_SOURCE = re.compile(
    r"(?im)(?:[(（\[]|^|(?<=[.,] )|(?<=。))(?:sources?|来源|出处)[:：][^\n)）\]]*.?"
)
# Other spellings of a number, and the plain one.
_SPELLINGS = [
    (r"(?<=\d)(?:\{,\}|,\\!|\\[,;! ])(?=\d{3})", ","),  # 4{,}350
    (r"\\(?:text\w*|math\w+|mbox)\{([^{}]*)\}", r" \1"),
    (r"(\d) ?\\[dt]?frac(?=\{)", r"\1 + \\frac"),  # a mixed number is a sum, and not 21/2
    (r"\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}|\\[dt]?frac(\d)(\d)", r"\1\3/\2\4"),
    (r"\^\{?\\circ\}?", "°"),
    (r"(?<=[A-Za-z米])\^\{?-?\d\}?", ""),  # the power of a unit
    (r"\\[$%,;!]", ""),
    (r"[−–—‑](?=[$€£¥]?\.?\d)|(?:零下|负|\b(?:negative|(?<!\d )minus) )(?=\d)", "-"),
    (r"-([$€£¥])(?=\d)", r"\1-"),
]
_DENIAL = r"(?i)\b(?:not|never|neither|nor|no(?! doubt)|non|cannot)\b|n['’]t\b|[不没]|[非未无] ?$"
_CALLED_WRONG = r"(?i)\b(?:is|was|be) (?:wrong|incorrect|false|not)|.(?:不对|错误?$|是错的)"
_CLAUSE_END = r"[,;:.!?。](?!\d)|\n|\bbut\b|而是"
_SENTENCE_END = r"(?<=[^\W\d_]{2}[.!?])\s|(?<=\d[.!?])\s|[。\n]"
_ASIDE = r"(?i)\b(?:(?:al)?though|but|while|whereas|unlike|than|instead of)\b|;|虽然|但|比"
_HEDGE = r"(?i)\b(?:or|either|but|maybe|perhaps)\b|或|还是|但"
_LISTED = r"@ (?:and|&) (?:[A-Z]|yes|no\b)|(?:[A-Z]\w*|yes|no) (?:and|&) @|@ ?[/、和]|[/、和] ?@"
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_IN_WORDS = {word: n for n, word in enumerate(_UNITS.split())}
for _n, _tens in enumerate(
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2
):
    _IN_WORDS |= {
        f"{_tens} {u}".removesuffix(" zero"): 10 * _n + i for i, u in enumerate(_UNITS.split()[:10])
    }
_LETTER = r"(?<![A-Za-z\d'’])(?!I[ '’][a-z]|A (?!is|and|or)[a-z])[A-Z](?![A-Za-z\d+#])"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?(?:/[1-9]\d{0,9})?"
_NUMBER = re.compile(rf"(?<![A-Za-z\d.])(?:(?<![)%])-)?(?:{_DIGITS}|\.\d{{1,30}})")
_SIGN = r"[ )%]{0,4}(?:[-+*×÷x^]|/ |\\times|\\cdot|\\div)[ ($€£¥-]{0,4}"
_SUM = re.compile(rf"{_NUMBER.pattern}(?:{_SIGN}{_DIGITS})+")
_CODE_SECONDS = 10
_END = "The last test has run."


def _plain(text: str) -> str:
    # A Chinese comma parts two numbers, and must not turn into a thousands separator.
    text = re.sub("[²³]", r"^\g<0>", text.replace("，", ", "))
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    for spelling, plain in _SPELLINGS:
        text = re.sub(spelling, plain, text)
    return text


def _labelled(reply: str) -> str | None:
    """What is in the last box, or on the line after the last "Answer:"."""
    text = _plain(reply)
    for label in reversed(list(_LABEL.finditer(text))):
        after = text[label.end() :]
        if label["box"]:
            after = re.match(r"(?:[^{}]|\{[^{}]*\})*", after)[0]  # type: ignore[index]
        if lines := [line for line in after.splitlines() if re.search(r"\w", line)]:
            return lines[0]
    return None


def final_part(reply: str) -> str:
    """The part that is labelled as the answer, or the whole reply if none is."""
    return _labelled(reply) or _plain(reply)


def _statements(reply: str) -> list[str]:
    """The sentences that may hold the answer, the likeliest first, with remarks in brackets last."""
    sentences = re.split(r"(?<=[.!?])\s|[。\n]", final_part(reply))
    ordered = sentences if _labelled(reply) else sentences[::-1]
    return [re.sub(r"\([^()]*[^\W\d]{2}[^()]*\)", " ", each) for each in ordered] + ordered


def _affirms(text: str, start: int) -> bool:
    """Whether no word of denial stands before this place, or calls it wrong, in its clause."""
    before = re.split(_CLAUSE_END, text[max(0, start - 200) : start])[-1]
    after = re.split(_CLAUSE_END, text[start : start + 60])[0]
    return not re.search(_DENIAL, before) and not re.search(_CALLED_WRONG, after)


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
    sentence = next(filter(_numbers, _statements(reply)), "")
    if not sentence:  # a number in words counts if it is the whole answer, or ends it after "is"
        said = re.split(r"\b(?:is|are) ", final_part(reply).lower().replace("-", " "))[-1]
        value = _IN_WORDS.get(said.strip(" .!*\n"))
        return None if value is None else Fraction(value)
    if re.search(r"\d\W* (?:or|或者?) ?\W?\d|\d或\d", sentence):
        return None  # a hedge
    sentence = re.sub(rf"(?i)(?:\bnot|n't|不是|不等于) ?\W?{_NUMBER.pattern}", " ", sentence)
    sides = _SUM.sub(" ", sentence).split("=")
    last = next(filter(None, map(_numbers, reversed(sides))), [])
    asked = _numbers(question)
    return next(reversed([number for number in last if number not in asked] or last), None)


def letter_given(reply: str) -> str | None:
    """The one choice that the reply makes. Letters that it goes on to discuss are passed over."""
    text = final_part(reply)
    if re.search(
        r"\b[A-Z]\W? ?(?:or|and|/|或者?|和) ?\W?[A-Z]\b", re.split(_SENTENCE_END, text)[0]
    ):
        return None  # a hedge
    chosen = re.findall(
        rf"(?:(?<!不)选择?|(?<!not )(?i:choose|pick|choice is)) ?\W?({_LETTER})", text
    )
    opening = re.match(rf"\W*({_LETTER})[.)、](?!.*\n)", text)
    if not _labelled(reply) and (chosen or opening):
        return str(chosen[-1]) if chosen else opening and opening[1]
    for sentence in _statements(reply):
        for clause in re.split(
            rf"(?!, ?{_LETTER}(?! ?[a-z]))(?:{_CLAUSE_END}|because|since)", sentence
        ):
            letters = {m[0] for m in re.finditer(_LETTER, clause) if _affirms(clause, m.start())}
            if letters and not re.search(r"wrong|incorrect|is not|错|不[对正]", clause):
                return letters.pop() if len(letters) == 1 else None
    return None


def _words(text: str) -> list[tuple[str | Fraction, int]]:
    """Each word and its place. A number is its value, a Chinese character a word, and C++ not C."""
    found = re.finditer(rf"({_NUMBER.pattern})|[一-鿿]|[^\W_一-鿿\d][^\W_一-鿿]*[+#]*", text)
    return [(_value(word[0]) if word[1] else word[0].casefold(), word.start()) for word in found]


def _states(reply: str, gold: str, question: str) -> bool:
    """Whether the gold answer is what the reply gives, and not merely something that it mentions."""
    wanted = [word for word, _ in _words(_plain(gold))]
    if not wanted:
        return final_part(reply).strip() == gold.strip()

    def places(text: str) -> list[int]:
        said, at = zip(*_words(text), strict=True) if _words(text) else ((), ())
        return [at[n] for n in range(len(said)) if list(said[n : n + len(wanted)]) == wanted]

    def is_alone(text: str) -> bool:
        return [word for word, _ in _words(text)] == wanted

    def ends(text: str) -> bool:
        return [word for word, _ in _words(text)][-len(wanted) :] == wanted

    whole = re.sub(r"(?i)(?:\bnot|n't)\b[^,.;\n]*,? but\b", "", final_part(reply))  # not A but B
    if is_alone(whole):
        return True
    sentences = [each for each in re.split(_SENTENCE_END, whole) if _words(each)]
    if not all(_affirms(whole, at) for at in places(whole)) or not places(whole):
        return False
    if is_alone(re.split(_CLAUSE_END, sentences[0])[0]):  # as in "Paris, on the Seine."
        return not re.search(_HEDGE, sentences[0])
    # The answer is in the one sentence that takes up the question, or ends the first or the last.
    asked = {word for word, _ in _words(question) if len(str(word)) > 3}
    shared = [len(asked & {word for word, _ in _words(each)}) for each in sentences]
    most = max(shared)
    closest = [each for each, n in zip(sentences, shared, strict=True) if n == most]
    for sentence in [*closest * (len(closest) == 1), *filter(ends, [sentences[0], sentences[-1]])]:
        marked = re.sub(re.escape(_plain(gold)), "@", sentence, flags=re.IGNORECASE)
        main = re.split(_ASIDE, marked)[0]
        if ("@" in main or places(main)) and not re.search(f"{_HEDGE}|(?-i:{_LISTED})", marked):
            return True
    return False


def matches(reply: str, gold: str, question: str = "") -> bool:
    """A number must be equal, and a choice the same. Any other answer must be stated."""
    reply = _SOURCE.sub("", reply)
    if (number := as_number(gold)) is not None:
        return number_given(reply, question) == number
    if re.fullmatch("[A-Z]", gold):
        letter = letter_given(reply)
        return letter == gold if letter else _is_choice(final_part(reply), gold, question)
    return _states(reply, gold, question)


def _is_choice(text: str, letter: str, question: str) -> bool:
    """Whether the text is just the words that the question lists after that letter."""
    listed = re.findall(rf"(?m)^{letter}\. (.+)", question)
    return any(
        _plain(words).casefold() == _plain(text).casefold().strip(" .。") for words in listed
    )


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
