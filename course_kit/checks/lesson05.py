"""Checks for exercises 05: plans as lists."""

import re
from typing import Any

from course_lib.agents import plan_and_solve
from course_lib.agents.plan_execute import make_plan
from course_lib.language import tr
from course_lib.parsing import ParseError, parse_plan

from .tools import (
    WORDS,
    Answer,
    Script,
    attempt,
    end_of,
    expect,
    fail,
    seeded,
    shown,
    with_english_labels,
    without_calling,
)


@without_calling(plan_and_solve)
def check_method(my_plan_and_solve: Answer) -> None:
    calls = tr("There is one for the plan, one for each step, and one for the answer.")
    for size, rng in enumerate(seeded(4), 1):
        task, *steps = (f"Count the {word}s" for word in rng.sample(WORDS, size + 1))
        *results, answer = (f"table: {n}" for n in rng.sample(range(1000, 9999), size + 1))
        workings = [f"I counted twice.\nResult: {result}" for result in results]
        llm = Script([str(steps), *workings, f"Answer: {answer}"])
        got = attempt(
            my_plan_and_solve, task, llm, runaway=tr("It made too many calls. {calls}", calls=calls)
        )
        llm.must_make(size + 2, calls)
        llm.must_hold(0, tr("the planner is not told the task."), task)
        for call, prompt in enumerate(["PLAN_PROMPT", *["STEP_PROMPT"] * size, "ANSWER_PROMPT"]):
            llm.must_play(call, prompt)
        for n, step in enumerate(steps, 1):
            llm.must_hold(n, tr("a step is not told the whole task."), task)
            llm.must_hold(
                n, tr("an earlier result is missing, or has been cut."), *results[: n - 1]
            )
            read = with_english_labels(llm.sent(n))
            if "I counted twice" in read or re.search(r"Result[ \d]*: *Result:", read):
                cause = tr("Of a step's reply, keep only what follows `Result:`.")
                fail(cause, got=end_of(llm.sent(n)))
            if "Step(description" in llm.sent(n) or read.endswith(f"Question: {task}"):
                cause = tr("The current step should be the step's `description`.")
                fail(cause, "", step, end_of(llm.sent(n)))
            # A request may list the whole plan. Its own step then comes up once more than the next.
            if llm.sent(n).count(step) <= (llm.sent(n).count(steps[n]) if n < size else 0):
                cause = tr("Call {n} does not say which step to do.", n=n + 1)
                fail(cause, "", step, end_of(llm.sent(n)))
        llm.must_hold(
            size + 1, tr("the last call needs the task and every result."), task, *results
        )
        if not isinstance(got, str) or got.strip() != answer:
            fail(tr("Return the last reply, without its `Answer:` label."), "", answer, got)


def check_flatten(flatten: Answer) -> None:
    for rng in seeded(5):
        a, b, c, d, e = rng.sample(WORDS, 5)
        cases: list[tuple[list[Any], list[str], str]] = [
            ([a, b], [a, b], tr("A flat plan should come back as it is.")),
            ([(a, [b, c]), d], [f"{a}: {b}", f"{a}: {c}", d],
             tr("A heading is not a step. It goes in front of each step under it, with ': '.")),
            ([(a, [(b, [(c, [d])]), e])], [f"{a}: {b}: {c}: {d}", f"{a}: {e}"],
             tr("Headings nest to any depth, and a step gets all of those above it.")),
            ([(a, []), b], [b], tr("A heading with nothing under it gives no step.")),
            ([a[:2], (b, [c])], [a[:2], f"{b}: {c}"], tr("A string of two letters is not a pair.")),
        ]  # fmt: skip
        for plan, steps, cause in cases:
            expect(flatten, (plan,), steps, cause)


def check_lost_results(run_steps: Answer) -> None:
    for rng in seeded(3):
        task, *plan = (f"Count the {word}s" for word in rng.sample(WORDS, 5))
        results = [str(n) for n in rng.sample(range(100, 999), 4)]
        llm = Script(results)
        got = attempt(
            run_steps, task, plan, llm, runaway=tr("It made more calls than there are steps.")
        )
        if got != results[-1] or len(llm.requests) != len(plan):
            cause = tr("It should make a call for each step, and return the last result.")
            fail(cause, "", results[-1], got)
        for n, step in enumerate(plan):
            for earlier, result in enumerate(results[:n], 1):
                if (line := f"Result {earlier}: {result}") not in with_english_labels(llm.sent(n)):
                    cause = tr("Step {n}'s prompt has lost an earlier result.", n=n + 1)
                    fail(cause, "", line, llm.sent(n))
            if step not in llm.sent(n):
                cause = tr("Step {n}'s prompt does not say what the step is.", n=n + 1)
                fail(cause, "", step, llm.sent(n))
        if not all(task in llm.sent(n) for n in range(len(plan))):
            fail(tr("Every prompt should hold the task."), "", task, llm.sent(len(plan) - 1))
        report = f"{results[0]} tests FAILED"
        if attempt(run_steps, task, plan[:1], Script([report])) != report:
            cause = tr("Only a reply that starts with FAILED is a failure.")
            fail(cause, tr("the reply {report!r}", report=report))
        llm = Script([results[0], "FAILED: no idea"])
        got = attempt(run_steps, task, plan, llm, runaway=tr("It went on after a step had FAILED."))
        if got is not None:
            fail(tr("A failure must not be returned as if it were the answer."), "", None, got)


def check_references(fill_in: Answer) -> None:
    for rng in seeded(5):
        results = [*rng.sample(WORDS, 10), "eleventh"]
        a, b = results[:2]
        cases = [
            ("Add #2 to #1 and #2", results[:2], f"Add {b} to {a} and {b}", tr("#1 is the first result.")),
            ("Rest", results[:1], "Rest", tr("A step with no reference should stay as it is.")),
            ("Use #11", results, "Use eleventh", tr("#11 is one reference, not #1 and a 1.")),
            ("#1, #2", ["room #2", "flat #1"], "room #2, flat #1", tr("A # inside a result is data.")),
            ("Open #1", ["C:\\new"], "Open C:\\new", tr("A backslash inside a result is data.")),
        ]  # fmt: skip
        for step, known, filled, cause in cases:
            expect(fill_in, (step, known), filled, cause)
        for step, cause in [
            ("Use #3", tr("There is no third result: raise ValueError.")),
            ("Use #0", tr("Steps start at 1: raise ValueError.")),
        ]:
            got = attempt(fill_in, step, [a, b], allow=(ValueError,), crash=cause)
            if not isinstance(got, ValueError):
                fail(cause, shown(fill_in, step, [a, b]), got=got)


@without_calling(make_plan)
def check_re_ask(plan_patiently: Answer) -> None:
    for tries, rng in enumerate(seeded(4), 1):
        task, *steps = (f"Sort the {word}s" for word in rng.sample(WORDS, 3))
        bad = [f'["Find the {word}' for word in rng.sample(WORDS, tries)]
        llm = Script([*bad[1:], str(steps)])
        crash = tr("A plan that will not parse should lead to another request.")
        got = attempt(plan_patiently, task, llm, tries, crash=crash)
        if got != steps:
            cause = tr(
                "Call {tries} of {tries} gave a good plan. Return its descriptions, as strings.",
                tries=tries,
            )
            fail(cause, "", steps, got)
        for n in range(tries):
            if task not in llm.sent(n):
                fail(tr("Request {n} does not hold the task.", n=n + 1), "", task, llm.sent(n))
            if n and bad[n] not in llm.sent(n):
                cause = tr("The new request does not show the model its bad reply.")
                fail(cause, "", bad[n], llm.sent(n))
            if n and _complaint(bad[n]) not in llm.sent(n):
                fail(tr("The new request does not hold the error's message."), got=llm.sent(n))
        llm = Script([f"1. {steps[0]}\n2. {steps[1]}"])
        got = attempt(
            plan_patiently, task, llm, tries + 1, runaway=tr("It asked again after a good plan.")
        )
        if got != steps:
            fail(tr("A numbered list is a good plan too. Read it with parse_plan."), "", steps, got)
        too_many = tr("It made more calls than `tries`.")
        got = attempt(plan_patiently, task, Script(bad), tries, crash=crash, runaway=too_many)
        if got is not None:
            fail(tr("When no try gives a plan, return None."), "", None, got)


def _complaint(reply: str) -> str:
    try:
        parse_plan(reply)
    except ParseError as error:
        return str(error)
    raise AssertionError(f"{reply} was meant to be a bad plan.")
