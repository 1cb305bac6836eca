"""Multiple-choice questions: the choices join the question, and the answer becomes a letter."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from course_lib.language import tr

_WORD = "(?:option|choice|answer|选项|答案)"
_ONE_CHOICE = re.compile(rf"{_WORD}? ?\(?([a-j])[).、]? ?{_WORD}?|(?:option|choice|选项) ?([1-9])")
ALL_CHOICES = ("options", "choices", "选项", "备选项")  # a column that holds every choice
_LETTERS = "ABCDEFGHIJ"


def choice_columns(names: Sequence[str]) -> dict[str, int]:
    """The column of each letter. A column named A, with no B, is the A of "Q and A"."""
    columns: dict[str, int] = {}
    for position, name in enumerate(names):
        if found := _ONE_CHOICE.fullmatch(name):
            letter = found[1].upper() if found[1] else _LETTERS[int(found[2]) - 1]
            if columns.setdefault(letter, position) != position:
                raise ValueError(tr("two columns hold choice {letter}. Rename one.", letter=letter))
    return dict(sorted(columns.items())) if {"A", "B"} <= columns.keys() else {}


def lettered(choices: object) -> dict[str, str]:
    """From a list, a dict by letter, or one text such as "A. red B. green"."""
    if isinstance(choices, list) and len(choices) <= len(_LETTERS):
        choices = dict(zip(_LETTERS, choices, strict=False))
    elif isinstance(choices, str):
        pieces = re.split(r"(?<![A-Za-z])[(（]?([A-J])[.)、:．）：]", choices)
        in_order = len(pieces) > 3 and _LETTERS.startswith("".join(pieces[1::2]))
        if in_order or not choices.strip():
            texts = [piece.strip(" \n|;；,，") for piece in pieces[2::2]]
            choices = dict(zip(pieces[1::2], texts, strict=True))
    if isinstance(choices, dict) and all(key.upper() in list(_LETTERS) for key in choices):
        return {key.upper(): str(text) for key, text in choices.items() if text is not None}
    raise ValueError(tr("has choices that cannot be told apart. Give each a column: A, B, C, D."))


def as_quiz(question: str, choices: Mapping[str, str], answer: str) -> tuple[str, str]:
    """A row with no choices is an ordinary question."""
    choices = {key: _unlabelled(key, text) for key, text in choices.items() if text.strip()}
    if not (choices and question.strip() and answer.strip()):
        return question, answer
    # The answer may be a letter, a choice's own words, or both.
    label = re.fullmatch(rf"{_WORD}? ?\(?([a-j])(?:[).、: ]+(.*))?", _plain(answer), re.DOTALL)
    meant = [key for key, text in choices.items() if _plain(text) == _plain(answer)]
    if label and (key := label[1].upper()) in choices:
        meant = [key] if (label[2] or "") in ("", _plain(choices[key])) else meant
    if len(meant) != 1:
        raise ValueError(
            tr(
                "has {answer!r} as its answer, which is not one of its choices. Give one "
                "letter of {letters}.",
                answer=answer[:40],
                letters=", ".join(choices),
            )
        )
    lines = [f"{key}. {text}" for key, text in choices.items()]
    is_chinese = re.search("[一-鿿]", question)
    request = (
        "请回答正确选项的字母。" if is_chinese else "Answer with the letter of the right choice."
    )
    return "\n".join([question.strip(), *lines, request]), meant[0]


def _unlabelled(letter: str, text: str) -> str:
    return re.sub(rf"^[(（]?{letter}[.)、．）]\s*(?=\S)", "", text.strip())


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
