"""The mock's one rule: it answers only when it has understood every word that carries meaning."""

import re
from collections.abc import Iterable

NUMBER = r"-?\d+(?:\.\d+)?"
_EDGE = r"(?!(?<=[a-z])[a-z]|(?<=\d)\d)"  # not inside a word or a number
_FILLER = re.compile(
    r"""
      \b(?: what | whats | s | is | are | the | an? | of | in | at | for | to | and | then | it | its
          | that | this | there | do | does | please | can | could | you | tell | give | me | i | want
          | know | find | look[ ]+up | get | check | take | work[ ]+out | calculate | compute
          | evaluate | equals? | how | much | result | value | answer | now | right[ ]now | today
          | current(?:ly)? | thanks )\b | ^(?:hi|hello)\b
    | 请问? | 帮我 | 告诉我 | 查询? | 一下 | 多少 | 什么 | 现在 | 今天 | 目前 | 当前 | 然后 | 结果 | 等于
    | 这个数字? | 计?算 | [的是为有几吗呢再后把将它了和与] | [\s,.?;:'’"“”，。？；：、] | [!！]
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: n for n, word in enumerate(_SMALL.split())}
_ENGLISH |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_CHINESE = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}


class OutOfRange(Exception):
    """The mock cannot do this task, or follow this prompt. The message, if any, says why."""


class Words:
    """A question, from which each rule takes the words that it understands."""

    def __init__(self, text: str) -> None:
        self.text = self.left = re.sub(r"(?<=[\d)])!", "‼", text)  # 5! is no exclamation

    def take(self, pattern: str) -> re.Match[str] | None:
        """Blank out the first match. The other words keep their places."""
        found = re.search(rf"{_EDGE}(?:{pattern}){_EDGE}", self.left, re.IGNORECASE)
        if found:
            self.blank(found)
        return found

    def blank(self, found: re.Match[str], instead: str = "") -> None:
        self.left = (
            self.left[: found.start()] + instead.ljust(len(found[0])) + self.left[found.end() :]
        )

    def take_all(self, pattern: str) -> list[re.Match[str]]:
        found = []
        while (match := self.take(pattern)) and match[0].strip():
            found.append(match)
        return found

    def take_names(self, names: Iterable[str]) -> None:
        for name in sorted(names, key=len, reverse=True):
            self.take_all(re.escape(name))

    @property
    def unread(self) -> list[str]:
        return _FILLER.sub(" ", self.left).split()


def understands(text: str, vocabulary: str) -> bool:
    """Whether the text says nothing beyond these words."""
    words = Words(text)
    words.take_all(vocabulary)
    return not words.unread


def says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def with_digits(text: str) -> str:
    """The text with its numbers under a hundred, in English or Chinese words, as digits."""

    def english(found: re.Match[str]) -> str:
        return str(sum(_ENGLISH[word] for word in re.split("[- ]", found[0].lower())))

    def chinese(found: re.Match[str]) -> str:
        tens, ten, units = found[0].rpartition("十")
        return str(_CHINESE.get(tens, 1) * 10 * bool(ten) + _CHINESE.get(units, 0))

    tens, units = "|".join(_TENS.split()), "|".join(_SMALL.split()[1:10])
    in_words = rf"(?:{tens})[- ](?:{units})|{'|'.join(_ENGLISH)}"
    text = re.sub(rf"(?ai)(?<!which )\b(?:{in_words})\b(?! winters)", english, text)  # a title
    numeral = "(?:[一二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
    in_sum = (
        rf"(?<=[乘加减除以上去多少了]){numeral}(?![半共下些])|{numeral}(?=倍|个?小时|[乘加减除])"
    )
    return re.sub(r"(?<=\d),(?=\d{3})", "", re.sub(in_sum, chinese, text))
