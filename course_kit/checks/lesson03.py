"""Checks for exercises 03: sharper guards, and a parser that counts brackets."""

from typing import Any

from course_lib.language import tr
from course_lib.parsing import parse_action

from .tools import WORDS, Answer, expect, seeded, without_calling


def check_reworded(is_rewording: Answer) -> None:
    for rng in seeded(8):
        a, b, c, d = rng.sample(WORDS, 4)
        x, y = rng.sample(range(2, 99), 2)
        first = ("search", f"{a} {b} {c}")
        cases: list[tuple[list[tuple[str, str]], int, bool, str]] = [
            ([first] * 3, 3, True, tr("These actions are identical.")),
            ([first, ("search", f"{a} {b} {d}")], 2, False, tr("One of the words is different.")),
            ([first, ("search", f"{c} {a} {b}")], 2, True, tr("Word order should not count.")),
            ([first, ("search", first[1].title())], 2, True, tr("Letter case should not count.")),
            ([first, ("search", f"{a}, {b} {c}?")], 2, True, tr("Punctuation should not count.")),
            ([("search", f"{a} {x}"), ("search", f"{a} {y}")], 2, False, tr("A number is a word too.")),
            ([first, ("weather", first[1])], 2, False, tr("These use different tools.")),
            ([first, ("search", f"{a} {b}")], 2, False, tr("One of the words is missing.")),
            ([("search", f"{a} {b}"), first], 2, False, tr("One of the words is new.")),
            ([("search", a), ("search", a[::-1])], 2, False, tr("Compare words, not their letters.")),
            ([("search", f"{a} {b}"), ("search", a + b)], 2, False, tr("Two words are not one.")),
            ([("search", "北京"), ("search", "上海")], 2, False, tr("A word need not be in English.")),
            ([("search", d), first, first], 3, False, tr("The first of the last `times` differs.")),
            ([first], 1, True, tr("One action is the same as itself.")),
            ([("weather", f"{a} {b}"), ("weather", f"{b} {a}")], 2, True,
             tr("Only the calculator minds the order.")),
            ([("calculator", f"{x} - {y}"), ("calculator", f"{x} + {y}")], 2, False,
             tr("For the calculator, punctuation matters.")),
            ([first] * 2, 3, False, tr("There are fewer actions than `times`.")),
            ([("search", d), first, first], 2, True, tr("Only the last `times` actions count.")),
            ([first, ("search", d), first], 3, False, tr("All of the last `times` must match.")),
            ([("calculator", f"{x} - {y}"), ("calculator", f"{y} - {x}")], 2, False,
             tr("For the calculator, order matters.")),
            ([("calculator", f"{x} - {y}"), ("calculator", f"{x}-{y}")], 2, True,
             tr("For the calculator, spaces do not matter.")),
        ]  # fmt: skip
        for actions, times, expected, cause in cases:
            expect(is_rewording, (actions, times), expected, cause)


def check_cycle(cycle_length: Answer) -> None:
    for case, rng in enumerate(seeded(12)):
        size = 1 + case % 4
        lead, other, *block = rng.sample(WORDS, size + 2)
        cases: list[tuple[list[str], int, str]] = [
            ([lead, *block, *block], size, tr("This ends with a block of {size}, twice running.", size=size)),
            (block * 2, size, tr("The cycle may fill the whole list.")),
            (block * 4, size, tr("When several blocks repeat, give the shortest.")),
            ([*block, *block, other], 0, tr("The cycle is over. Only the end of the list counts.")),
            ([lead, *block, other, *block], 0, tr("A block must come twice with nothing in between.")),
            ([], 0, tr("An empty list has no cycle.")),
        ]  # fmt: skip
        for actions, expected, cause in cases:
            expect(cycle_length, (actions,), expected, cause)


def check_ungrounded(ungrounded: Answer) -> None:
    for rng in seeded(8):
        a, b, c = rng.sample(range(11, 99), 3)
        cases: list[tuple[str, str, list[str], list[float], str]] = [
            (f"{c} or {a} or {b}", "Which?", [f"{a}°C"], [c, b],
             tr("Return the numbers that appear nowhere else, as floats, in the answer's order.")),
            (f"{a} and {b}.", "Both?", [f"Got {a} km", f"It is {b}."], [], tr("Look in every observation.")),
            (f"It is {a}", f"Is it {a}?", [], [], tr("A number from the task is grounded too.")),
            (f"{a}", "How far?", [f"1{a} km"], [a], tr("Compare whole numbers, not pieces of text.")),
            (f"{a},200 people", "How many?", [f"{a}200"], [], tr("A comma may group the thousands.")),
            (f"{a}.0", "How much?", [f"{a}"], [], tr("Compare values, not spellings.")),
            (f"{a}.{b}", "How much?", [f"{a} and {b}"], [float(f"{a}.{b}")],
             tr("A decimal is one number.")),
            (f"It is -{a}", "How cold?", [f"{a}°C"], [-a], tr("The minus sign is part of the number.")),
            (f"{a}{b}", "Which?", [f"{a}", f"{b}"], [a * 100 + b],
             tr("Two observations have run together into one number.")),
        ]  # fmt: skip
        for answer, task, observations, expected, cause in cases:
            expect(ungrounded, (answer, task, observations), [float(n) for n in expected], cause)


@without_calling(parse_action)
def check_greedy(first_action: Answer) -> None:
    for rng in seeded(6):
        a, b, c = rng.sample(WORDS, 3)
        nested = f"max([{rng.randint(1, 9)}, [{rng.randint(10, 99)}]]) - 2"
        invented = f"\nObservation: {b}\nAction: Finish[{c}]"
        cases: list[tuple[str, Any, str]] = [
            (f"Thought: See [1].\nAction: search[{a}]", ("search", a),
             tr("Return (name, input), no brackets.")),
            (f"Action: search[{a}]{invented}", ("search", a),
             tr("The input has run on into what the model invented.")),
            (f"Action: calculator[{nested}]{invented}", ("calculator", nested),
             tr("The input should end at the matching bracket, not at the first.")),
            (f"Action: Finish[{a}\n{b}]", ("Finish", f"{a}\n{b}"), tr("An input may hold line breaks.")),
            (f"Action: search[{a}] as in [2]", ("search", a),
             tr("A bracket later on the line is not part of the input.")),
            (f"Thought: {a}", None, tr("With no action, return None.")),
            (f"Action: Finish[{a} [1] and", None, tr("This bracket is never closed, so return None.")),
        ]  # fmt: skip
        for text, expected, cause in cases:
            expect(first_action, (text,), expected, cause)
