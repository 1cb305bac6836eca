"""The Game of 24: use each of four numbers once, with + - * /, to make 24.

A move is written "4 + 8 = 12 (left: 4 6 12)". All arithmetic is in exact fractions.
"""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

from ..language import Sentence

Numbers = tuple[Fraction, ...]
WON: Numbers = (Fraction(24),)  # what is left at the end of a winning game

_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_NODES: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_SIGNS = str.maketrans("×x÷−", "**/-")
_OPERAND = r"\(?(-?\d{1,12}(?:/[1-9]\d{0,11}|\.\d{1,6})?)\)?"
# "8 / 1/3" needs its spaces to be read aright, and "8/2" has none.
_MOVES = [
    re.compile(rf"(?<![\d./]){_OPERAND}{gap}([-+*/]){gap}{_OPERAND} *=") for gap in (" +", " *")
]
_GOAL = re.compile(
    r"(?i)(?:(?:make|makes|get|get to|reach|obtain|equals?|game of|得到|算出?|凑[成出]?|等于) ?24"
    r"(?!\d|\.\d| (?!from|with|using|out|by|on|for|game)[a-z])|24 ?点|\b24[- ](?:game|puzzle))"
)
_FOUR = re.compile(r"(?<![\d.−-])\d{1,3}(?:(?:[ ,、和与]|and)+\d{1,3}){3,}(?!\d|\.\d)")


def find_cards(task: str) -> Numbers | None:
    """The four cards, if the task is a Game of 24."""
    text = unicodedata.normalize("NFKC", task.split("\n\n")[0][:1000]).strip()
    rest, goals = _GOAL.subn(";", text)
    found = _FOUR.search(rest)
    cards = re.findall(r"\d+", found[0]) if found and (goals or found[0] == text) else []
    return tuple(sorted(map(Fraction, cards))) if len(cards) == 4 else None


def show(numbers: Sequence[Fraction | int]) -> str:
    return " ".join(map(str, numbers))


def left(cards: Sequence[Fraction | int], path: Sequence[str]) -> Numbers:
    """The numbers on the table after these moves, which came from `play` or `moves`."""
    last = path[-1].rpartition("left:")[2].rstrip(")").split() if path else map(str, cards)
    return tuple(sorted(map(Fraction, last)))


def play(numbers: Sequence[Fraction | int], text: str) -> str | None:
    """The move that the text names, worked out afresh, or None if there is no legal one.

    Whatever the text claims for the result, or for the numbers left, is ignored.
    """
    text = unicodedata.normalize("NFKC", text[:200]).translate(_SIGNS)
    for pattern in _MOVES:
        if found := pattern.search(text):
            return _move(numbers, Fraction(found[1]), found[2], Fraction(found[3]))
    return None


def _move(numbers: Sequence[Fraction | int], a: Fraction, sign: str, b: Fraction) -> str | None:
    rest = list(numbers)
    try:
        rest.remove(a)
        rest.remove(b)
        result = _OPERATORS[sign](a, b)
    except (ValueError, ZeroDivisionError):
        return None
    # "8 / 1/3" would read as (8 / 1) / 3.
    first, second = (str(n) if n.denominator == 1 else f"({n})" for n in (a, b))
    return f"{first} {sign} {second} = {result} (left: {show(sorted([*rest, result]))})"


def moves(numbers: Sequence[Fraction | int]) -> list[str]:
    """One legal move for each position that can be reached."""
    found: dict[str, str] = {}
    for a, b in permutations(map(Fraction, numbers), 2):
        for sign in _OPERATORS:
            if move := _move(numbers, a, sign, b):
                found.setdefault(move.partition("left:")[2], move)
    return list(found.values())


def solvable(numbers: Sequence[Fraction | int]) -> bool:
    return _solvable(tuple(sorted(map(Fraction, numbers))))


@lru_cache(maxsize=200_000)
def _solvable(numbers: Numbers) -> bool:
    return numbers == WON or any(map(_solvable, _positions(numbers)))


def _positions(numbers: Numbers) -> Iterator[Numbers]:
    for i, j in permutations(range(len(numbers)), 2):
        a, b = numbers[i], numbers[j]
        rest = [n for k, n in enumerate(numbers) if k not in (i, j)]
        for result in [a - b, *([a / b] if b else []), *([a + b, a * b] if i < j else [])]:
            yield tuple(sorted([*rest, result]))


def expression(cards: Sequence[Fraction | int], path: Sequence[str]) -> str:
    """Three moves as one expression."""
    terms = [(Fraction(card), str(card)) for card in cards]
    for move in path:
        a, sign, b, _, result = move.split()[:5]
        used = [Fraction(n.strip("()")) for n in (a, b)]
        sides = [terms.pop([value for value, _ in terms].index(n))[1] for n in used]
        terms.append((Fraction(result), f"({sides[0]} {sign} {sides[1]})"))
    return terms[-1][1][1:-1]


def verify(answer: str, cards: Sequence[Fraction | int]) -> bool:
    """Whether the expression uses each card exactly once, and is exactly 24."""
    used = []

    def value(node: ast.expr) -> Fraction:
        if isinstance(node, ast.Constant) and type(node.value) is int:
            used.append(node.value)
            return Fraction(node.value)
        if isinstance(node, ast.BinOp) and type(node.op) in _NODES:
            return _OPERATORS[_NODES[type(node.op)]](value(node.left), value(node.right))
        raise ValueError(node)

    text = unicodedata.normalize("NFKC", answer).translate(_SIGNS).split("=")[0].strip()
    if not re.fullmatch(r"[-+*/()\d ]{1,100}", text):
        return False
    try:
        return value(ast.parse(text, mode="eval").body) == 24 and sorted(used) == sorted(cards)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return False


@dataclass(frozen=True)
class Hand:
    """The rules, for one deal. A path is the moves that have been made."""

    cards: Numbers

    def left(self, path: Sequence[str]) -> Numbers:
        return left(self.cards, path)

    def legal(self, path: Sequence[str], texts: Sequence[str]) -> list[str]:
        """The legal moves among those that the texts name, each worked out afresh."""
        return [move for text in texts if (move := play(self.left(path), text))]

    def solution(self, path: Sequence[str]) -> str:
        """The path as "expression = 24", or "" if it does not win."""
        found = expression(self.cards, path) if self.left(path) == WON else ""
        return f"{found} = 24" if verify(found, self.cards) else ""

    def why_unsolved(self) -> str:
        if solvable(self.cards):
            return Sentence("These cards can make 24: the search missed it.")
        return Sentence("These cards cannot make 24.")


def read_hand(task: str) -> Hand | None:
    return Hand(cards) if (cards := find_cards(task)) else None


def deal(*cards: int) -> str:
    """The task for these cards."""
    if len(cards) != 4 or not all(isinstance(card, int) and 0 <= card < 1000 for card in cards):
        raise ValueError(f"A hand is four whole numbers from 0 to 999, and not {show(cards)}.")
    return "Make 24 from {}, {}, {} and {}.".format(*cards)
