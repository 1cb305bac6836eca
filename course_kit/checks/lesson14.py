"""Checks for exercises 14: a coding agent's loop, its edits, its honesty and its context."""

import re
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from course_lib import Reply, ToolCall, count_tokens
from course_lib.agents.lesson14 import fix
from course_lib.language import tr
from course_lib.llm import Message
from course_lib.tools import Toolbox

from .tools import (
    WORDS,
    Answer,
    Script,
    attempt,
    expect,
    fail,
    must_pair_calls,
    seeded,
    shown,
    without_calling,
)


def check_loop(coding_loop: Answer) -> None:
    for rng in seeded(3):
        # How many edits the project needs, how many each reply makes, and the limit on steps.
        cases: list[tuple[int, list[int], int, bool, str]] = [
            (0, [], 3, True, tr("The tests pass already, so make no call, and return True.")),
            (1, [1], 3, True, tr("Once the tests pass, return True, and make no more calls.")),
            (3, [2, 1], 5, True, tr("Run every call of a reply.")),
            (1, [0, 0, 1], 5, True, tr("The model said that it was done, but a test failed. Go on.")),
            (2, [1, 1], 2, True, tr("The last step fixed it. Run the tests after that step too.")),
            (9, [1, 0, 1], 3, False, tr("Make max_steps calls at most, and then return False.")),
        ]  # fmt: skip
        for case in cases:
            with without_calling(fix):
                _run_loop(coding_loop, rng, *case)


def _run_loop(
    coding_loop: Answer, rng: Random, needed: int, edits: list[int], limit: int, fixed: bool, cause: str
) -> None:  # fmt: skip
    task, test = rng.sample(WORDS, 2)
    made: list[str] = []

    def edit(line: str) -> str:
        """Change a line."""
        made.append(line)
        return f"Changed {line}."

    def run_tests() -> str:
        return f"test_{test} failed at line {len(made)}" if len(made) < needed else ""

    llm = Script(
        Reply("Done.", [ToolCall(f"c{n}{k}", "edit", {"line": f"{n}{k}"}) for k in range(count)])
        for n, count in enumerate(edits)
    )
    got = attempt(coding_loop, task, llm, Toolbox([edit]), run_tests, limit, runaway=cause)
    if got is not fixed or (len(llm.requests), len(made)) != (len(edits), sum(edits)):
        done = {"result": got, "calls": len(llm.requests), "edits": len(made)}
        wanted = {"result": fixed, "calls": len(edits), "edits": sum(edits)}
        fail(cause, f"max_steps={limit}", wanted, done)
    for n, request in enumerate(llm.requests):
        must_pair_calls(request["messages"], request["tools"])
        latest = f"test_{test} failed at line {sum(edits[:n])}"
        llm.must_hold(n, tr("Tell the model the task, and the latest failure."), task, latest)
        results = [f"Changed {line}." for line in made[: sum(edits[:n])]]
        llm.must_hold(n, tr("Keep each tool's result in the conversation."), *results)
        if request["messages"][-1]["role"] == "assistant":
            fail(tr("After a reply with no call, send the failure again, as the user."))


def check_edit(replace_once: Answer) -> None:
    for rng in seeded(4):
        a, b, c, d = rng.sample(WORDS, 4)
        gap = rng.randrange(2, 9)
        once = tr("The text is there once, so replace it.")
        for text, old, new, result, cause in [
            (f"{a}\n{b}\n", a, c, f"{c}\n{b}\n", once),
            (f"{a}\n{b}\n{a}", f"{b}\n{a}", "", f"{a}\n", once),
            (f"{a}[0] + {a}0", f"{a}[0]", r"\1", rf"\1 + {a}0",
             tr("Take both texts as they are, not as patterns.")),
            (f"{a}\r\n{b}\r\n", f"{a}\n{b}", f"{c}\n{d}", f"{c}\r\n{d}\r\n",
             tr("Keep the file's own line endings.")),
        ]:  # fmt: skip
            expect(replace_once, (text, old, new), result, cause)
        twice = tr("The text is there more than once. Raise ValueError with each line's number.")
        for text, old, lines, cause in [
            (a, b, [], tr("The text is not there, so raise ValueError.")),
            (a[0], "", [], tr("An empty text matches everywhere, so raise ValueError.")),
            ("", "", [], tr("An empty text matches everywhere, so raise ValueError.")),
            (a + "\n" * gap + f"{b} {a}\n{a}", a, [1, gap + 1, gap + 2], twice),
            (f"\n{a}\n{a}\n{a}", f"{a}\n{a}", [2, 3], tr("Matches that overlap count too.")),
            ("\n" * gap + "---", "--", [gap + 1], tr("Matches that overlap count too.")),
        ]:
            got = attempt(replace_once, text, old, c, allow=(ValueError,))
            named = set(map(int, re.findall(r"\d+", str(got))))
            if not isinstance(got, ValueError) or not set(lines) <= named:
                fail(cause, shown(replace_once, text, old, c), ValueError(*lines), got)


def _split_among_few(most: int, cents: int, people: int) -> list[int]:
    return _split(cents, min(people, most))


def _split(cents: int, people: int) -> list[int]:
    return [(cents + n) // people for n in range(people)]


def check_special_case(counterexample: Answer) -> None:
    visible = {(100, 4): [25] * 4, (10, 3): [4, 3, 3]}
    for most in (5, 8):
        fixes: list[tuple[Callable[[int, int], Any], str]] = [
            (lambda c, p: visible.get((c, p), [c]),
             tr("This fix knows only the visible tests. Try other inputs, and count the shares.")),
            (lambda c, p: [c // p] * p, tr("This fix loses cents. Check the sum.")),
            (lambda c, p: [c // p + c % p] + [c // p] * (p - 1),
             tr("This fix is unfair. Compare the shares.")),
            (lambda c, p: _split(c, p) if p % 3 else [c // p + 2, *_split(c - c // p - 2, p - 1)],
             tr("This fix is unfair. Compare the shares.")),
            (lambda c, p: [c // 2 + 1, c // 2 - 1] if c and p == 2 and c % 2 == 0 else _split(c, p),
             tr("This fix is unfair. Compare the shares.")),
            (lambda c, p: [*_split(c, p)[:-1], float(_split(c, p)[-1])] if p > 1 else [c],
             tr("This fix gives floats. Check the type.")),
            (partial(_split_among_few, most), tr("This fix leaves people out. Count the shares.")),
            (lambda c, p: list(map(float, _split(c, p))), tr("This fix gives floats. Check the type.")),
            (lambda c, p: _split(c, p * (p - 1) // (p - 1)),
             tr("This fix crashes for one person, which is wrong too.")),
        ]  # fmt: skip
        for wrong, cause in fixes:
            got = attempt(counterexample, _named(wrong), crash=cause)
            if got is None:
                fail(cause, got=got)
            if _is_right(wrong, *got):
                fail(
                    tr("The fix keeps every rule for that bill, or the bill is not valid."), got=got
                )
    for right in (_split, lambda c, p: _split(c, p)[::-1]):
        if (got := attempt(counterexample, _named(right))) is not None:
            fail(tr("This fix is right, so return None. The shares may be in any order."), got=got)


def _named(function: Callable[[int, int], Any]) -> Callable[[int, int], Any]:
    def split_bill(cents: int, people: int) -> Any:
        if cents < 0 or people < 1:
            raise ValueError("There is no such bill.")
        return function(cents, people)

    return split_bill


def _is_right(function: Callable[[int, int], Any], cents: int, people: int) -> bool:
    try:
        shares = function(cents, people) if cents >= 0 and people > 0 else None
    except ZeroDivisionError:
        return False
    return shares is None or repr(sorted(shares)) == repr(_split(cents, people))


def _step(rng: Random, number: int) -> list[Message]:
    calls = [ToolCall(f"c{number}{k}", "read_file", {}) for k in range(1 + number % 2)]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": " ".join(rng.sample(WORDS, 8))}
        for call in calls
    ]
    return [Reply(rng.choice(WORDS), calls).message, *results]


def check_budget(within: Answer) -> None:
    def size(messages: list[Message]) -> int:
        return count_tokens(str(messages))

    for rng in seeded(3):
        opening = [{"role": "system", "content": "Fix bugs."}, {"role": "user", "content": "Go."}]
        *old, newest = (_step(rng, n) for n in range(rng.randrange(3, 6)))
        whole = [*opening, *sum(old, []), *newest]
        expect(within, (whole, size(whole)), whole, tr("It fits, so change nothing."))
        for step in old:
            for n in range(1, len(step)):
                step[n] = step[n] | {"content": "(dropped)"}
                wanted = [*opening, *sum(old, []), *newest]
                cause = tr("Drop the oldest results first, and no more than you must.")
                expect(within, (whole, size(wanted)), wanted, cause)
        for n in range(1, len(old) + 1):
            too_large, wanted = wanted, [*opening, *sum(old[n:], []), *newest]
            cause = tr("Then remove the oldest steps, each with all of its results.")
            for budget in (size(too_large) - 1, size(wanted)):
                expect(within, (whole, budget), wanted, cause)
        got = attempt(within, whole, size(wanted) - 1, allow=(ValueError,))
        if not isinstance(got, ValueError):
            fail(tr("The opening and the newest step do not fit, so raise ValueError."), got=got)
