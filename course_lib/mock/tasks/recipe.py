"""A task is a recipe: steps that each call one tool and read one value from its result."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..words import NUMBER

SIGN_WORDS = {"*": "times", "/": "divided by", "+": "plus", "-": "minus"}
DATE_OR_TIME = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?:\d\d"

# Takes a tool's result and the input that it was given. Returns the value, or None.
Reader = Callable[[str, str], str | None]


@dataclass(frozen=True)
class Step:
    """In `goal` and `input`, #2 stands for the value of step 2."""

    goal: str  # "find the temperature in Beijing"
    skill: str  # the kind of tool that it takes, a key of SKILLS
    input: str
    read: Reader
    fallback: tuple[Step, ...] = ()  # tried if it fails; #0 is the previous fallback's value

    @property
    def needs(self) -> list[int]:
        return sorted({int(n) for n in re.findall(r"#(\d+)", self.input)} - {0})


@dataclass(frozen=True)
class Recipe:
    steps: list[Step]
    answer: Callable[[list[str]], str] = lambda values: values[-1]


def describe(step: Step) -> str:
    """The step as a line of a plan."""
    goal = step.goal
    if step.skill == "calculator" and "(" not in goal:
        for sign, word in SIGN_WORDS.items():
            goal = goal.replace(f" {sign} ", f" {word} ")
    goal = re.sub(r"#(\d+)", r"the result of step \1", goal)
    return goal[0].upper() + goal[1:]


def fill(
    template: str, values: Mapping[int, str], as_numbers: bool = False, convert: bool = False
) -> str:
    """The template with each #n replaced by that step's value. `convert` minds the units."""
    used = [values.get(int(n), "") for n in re.findall(r"#(\d{1,4})", template)]
    convert = convert and any(text.endswith("metres") for text in used)

    def value(found: re.Match[str]) -> str:
        text = values.get(int(found[1]), found[0])
        if not as_numbers:
            return text
        number = first_number(text) or text
        if convert and text.endswith("km"):
            return f"({number} * 1000)"
        return f"({number})" if number.startswith("-") else number

    return re.sub(r"#(\d{1,4})", value, template)


def first_number(text: str) -> str | None:
    found = re.search(NUMBER, re.sub(r"(?<=\d),(?=\d{3})", "", text))
    return found[0] if found else None


def read_whole(result: str, given: str) -> str | None:
    return result.strip() or None


def read_last_number(result: str, given: str) -> str | None:
    numbers = re.findall(rf"{NUMBER}(?:e[-+]?\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", result))
    return numbers[-1] if numbers else None


def read_number(pattern: str, unit: str) -> Reader:
    """Reads the number that the pattern captures, or else the result's only number."""

    def read(result: str, given: str) -> str | None:
        text = re.sub(DATE_OR_TIME, "", result.replace("−", "-").replace(given, ""))
        if found := re.search(pattern, text, re.IGNORECASE):
            return next(group for group in found.groups() if group) + unit
        numbers = re.findall(NUMBER, text)
        return numbers[0] + unit if len(numbers) == 1 else None

    return read
