"""Checks for exercises 11: metrics, intervals, the frontier, and the causes of failure."""

import math
from collections.abc import Sequence
from dataclasses import replace

from course_lib import LLMError, Run, ScriptedLLM, Usage
from course_lib.agents import react
from course_lib.language import tr, translatable
from course_lib.tools import Tool, ToolError

from .tools import WORDS, Answer, attempt, expect, fail, seeded

_OUTAGE = translatable("(the provider fails)")


def _look(word: str) -> str:
    if word not in WORDS:
        raise ToolError("No such word.")
    return f"{word} is a word."


def _run(*replies: str) -> Run:
    """A real run of `react`, on a model that gives these replies."""
    script = [LLMError("It is down.") if reply == _OUTAGE else reply for reply in replies]
    tools = [Tool(name, "Look up a word.", _look) for name in ("look", "find")]
    try:
        return react("A task.", ScriptedLLM(script), tools, max_stale=9)
    except LLMError as error:
        failed: Run = error.run
        return failed


def _described(runs: Sequence[Run], golds: Sequence[str]) -> str:
    return "; ".join(
        tr(
            "a run that is {state!r}, with answer {answer!r} (gold {gold!r}), "
            "{calls} tool calls and {tokens} tokens",
            state=run.stop_reason,
            answer=run.answer,
            gold=gold,
            calls=len(run.of_kind("tool")),
            tokens=run.usage.total_tokens,
        )
        for run, gold in zip(runs, golds, strict=True)
    )


def check_metrics(metrics: Answer) -> None:
    for rng in seeded(3):
        gold, other, *words = rng.sample(WORDS, 6)
        looks = [f"Action: look[{word}]" for word in words]
        a, b, c, d = (10 * n + 1 for n in rng.sample(range(11, 99), 4))  # odd, to catch //
        right = replace(_run(*looks[:1], f"Action: Finish[{gold}]"), usage=Usage(a - 9, 9, 2))
        wrong = replace(_run(*looks, f"Action: Finish[{other}]"), usage=Usage(b - 9, 9, 5))
        stuck = replace(_run(*looks[:1] * 3), usage=Usage(c - 9, 9, 3))
        broken = replace(_run(*looks[:2], _OUTAGE), usage=Usage(d - 9, 9, 2))
        cases: list[tuple[list[Run], str, float | None, str]] = [
            ([right, wrong], "success", 0.5,
             tr("A run that finished is right only if it has the gold answer.")),
            ([right, wrong], "steps", 2.5, tr("A step is a tool call, and wrong runs have steps too.")),
            ([right], "tokens_per_right", a, tr("Count the tokens of the prompts and of the replies.")),
            ([right, right, wrong], "tokens_per_right", a + b / 2, tr("Divide by the right runs, with /.")),
            ([right, stuck], "success", 0.5, tr("A run that a guard stopped is the method's own failure.")),
            ([right, broken], "success", 1,
             tr("A provider's error is not a wrong answer. Leave that run out.")),
            ([broken, right], "success", 1, tr("When you leave a run out, leave out its gold too.")),
            ([right, broken], "steps", 1, tr("Leave the provider's errors out of the steps too.")),
            ([right, broken], "tokens_per_right", a + d, tr("An error's tokens were still paid for.")),
            ([wrong, stuck], "tokens_per_right", None, tr("With no right run, give None.")),
        ]  # fmt: skip
        for runs, key, expected, cause in cases:
            golds = [other if run is broken else gold for run in runs]
            crash = cause if expected is None else ""  # only that case explains a crash
            got = attempt(metrics, runs, golds, crash=crash)[key]
            if got != expected and not (got and expected and math.isclose(got, expected)):
                cause = tr('"{key}" is wrong. {cause}', key=key, cause=cause)
                fail(cause, _described(runs, golds), expected, got)


def _wilson(right: int, n: int, z: float) -> tuple[float, float]:
    """The two rates from which the result lies z standard errors away: a quadratic's roots."""
    a, b, c = n + z * z, 2 * right + z * z, right * right / n
    root = math.sqrt(b * b - 4 * a * c)
    return (b - root) / (2 * a), (b + root) / (2 * a)


def check_wilson(wilson: Answer) -> None:
    for rng in seeded(6):
        n = rng.randrange(10, 60)
        for right, z in [(rng.randrange(1, n // 2), 1.96), (0, 1.96), (n, 1.96), (n - 3, 2.576)]:
            expected = _wilson(right, n, z)

            def cause(
                got: tuple[float, float], right: int = right, n: int = n, z: float = z
            ) -> str:
                low, high = _wilson(right, n, z)
                if got[0] > got[1]:
                    return tr("Return the lower end first.")
                if any(tuple(got) == (round(low, k), round(high, k)) for k in range(1, 7)):
                    return tr("Do not round.")
                if z != 1.96:
                    return tr("It is right at 95% only. Use the z that you are given, everywhere.")
                if math.isclose(sum(got), low + high):
                    return tr(
                        "The middle is right and the width is not. Check the part after the ±."
                    )
                if math.isclose(got[1] - got[0], high - low):
                    return tr(
                        "The width is right and the middle is not. Check the part before the ±."
                    )
                return tr(
                    "Both the middle and the width are off. Is all of the top divided by 1 + z²/n?"
                )

            expect(wilson, (right, n, z), expected, cause, crash=tr("The rate p is right / n."))
    expect(
        wilson, (0, 0, 1.96), (0, 1), tr("With no tasks, the rate could be anything from 0 to 1.")
    )


def check_frontier(frontier: Answer) -> None:
    for rng in seeded(5):
        a, b, c = rng.sample(WORDS, 3)
        poor, fair, good = (n / 20 for n in sorted(rng.sample(range(1, 20), 3)))
        cheap, middling, dear = (100 * n for n in sorted(rng.sample(range(1, 99), 3)))
        cases: list[tuple[dict[str, tuple[float, int]], list[str], str]] = [
            ({a: (fair, cheap)}, [a], tr("A method does not beat itself.")),
            ({a: (poor, dear), b: (good, cheap)}, [b],
             tr("Drop a method that another beats on both counts.")),
            ({a: (poor, cheap), b: (good, dear)}, [a, b], tr("Cheaper but worse is a trade, so keep both.")),
            ({a: (good, dear), b: (poor, cheap), c: (fair, middling)}, [b, c, a],
             tr("List the cheapest first.")),
            ({a: (fair, dear), b: (fair, cheap)}, [b], tr("As successful and cheaper is enough to win.")),
            ({a: (poor, cheap), b: (good, cheap)}, [b], tr("As cheap and more successful is enough to win.")),
            ({a: (fair, cheap), b: (fair, cheap)}, [a, b],
             tr("Keep both of two equals, in the dict's order.")),
            ({a: (good, cheap), b: (poor, middling), c: (fair, dear)}, [a], tr("Compare every pair.")),
            ({a: (0, cheap), b: (good, dear)}, [a, b], tr("Nothing beats the cheapest on cost.")),
            ({}, [], tr("No methods, no frontier.")),
        ]  # fmt: skip
        for methods, names, cause in cases:
            expect(frontier, (methods,), names, cause)


def check_diagnose(diagnose: Answer) -> None:
    for rng in seeded(3):
        x, y, z = (f"Action: look[{word}]" for word in rng.sample(WORDS, 3))
        bad, slip, end = f"Action: look[{rng.randrange(99)}]", "Hmm.", "Action: Finish[no]"
        cases = [
            ([x, y, end], "reasoning", tr("Nothing in the table fits this run.")),
            ([x, _OUTAGE], "provider", tr('Its stop_reason is "error".')),
            ([_OUTAGE], "provider", tr("The provider comes first, whatever else fits.")),
            ([end], "unaided", tr('It called no tool. Beware: "every call failed" is true of no calls.')),
            ([slip, slip, slip], "format", tr("It called no tool, but the format comes first.")),
            ([slip, slip, x, slip, end], "format", tr("Three of its five replies could not be parsed.")),
            ([slip, x, slip, end], "reasoning", tr("Exactly half is not more than half.")),
            ([bad, end], "tools", tr("Its only tool call failed.")),
            ([bad, x, end], "reasoning", tr("One tool call did work, so not every one failed.")),
            ([x, x, x], "loop", tr("It made the same call three times.")),
            ([bad, bad, bad], "tools", tr("It loops because its calls fail, and the cause comes first.")),
            ([x, y, x, z, x, end], "loop", tr("The three calls need not be in a row.")),
            ([x, y, z, end], "reasoning", tr("One tool with three different inputs is not a loop.")),
            ([x, x.replace("look", "find"), x, end], "reasoning", tr("Another tool makes it another call.")),
        ]  # fmt: skip
        for replies, label, cause in cases:
            if (got := attempt(diagnose, _run(*replies))) != label:
                said = [tr(reply) if reply == _OUTAGE else reply for reply in replies]
                given = tr(
                    "a run with the replies {replies}, in which a look for a number fails",
                    replies=said,
                )
                fail(cause, given, label, got)
