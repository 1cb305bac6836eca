"""Checks for exercises 10: bounded histories, retries and budgets, and the capstone."""

from typing import Any

from course_lib import LLMError
from course_lib.language import tr
from course_lib.runtime import Stop

from .help_desk import check_help_desk  # noqa: F401 (`check` looks for it here)
from .tools import (
    WORDS,
    Answer,
    Runaway,
    Script,
    attempt,
    expect,
    fail,
    seeded,
)


def check_shorten(shorten: Answer) -> None:
    for rng in seeded(8):
        head = [{"role": "system"}, {"role": "user"}]
        groups = [
            [{"role": "assistant", "content": word}]
            + [{"role": "tool", "content": word}] * rng.randint(1, 2)
            for word in rng.sample(WORDS, 3)
        ]
        messages = head + [message for group in groups for message in group]
        for most in range(len(messages) + 2, 1, -1):
            tails = ([message for group in groups[n:] for message in group] for n in range(4))
            wanted = head + next(tail for tail in tails if len(tail) <= most - 2)

            def cause(got: list[Any], most: int = most, head: list[Any] = head) -> str:
                if got[:2] != head or any(message in head for message in got[2:]):
                    return tr("The system message and the task should come first, once each.")
                if len(got) > most:
                    return tr(
                        "That is {n} messages. The first two count toward the limit.", n=len(got)
                    )
                if got[2:] and got[2]["role"] == "tool":
                    return tr("A result has been kept without its call.")
                return tr("Keep as many of the latest messages as will fit.")

            expect(
                shorten, (messages, most), wanted, cause, crash=tr("There may be room for no step.")
            )


def check_recursion(solve: Answer) -> None:
    for retries, succeeds_at, answer in [
        (2, 1, "a"),
        (2, 3, "b"),
        (2, 0, ""),
        (0, 0, ""),
        (4, 0, ""),
        (3, 2, 0),
    ]:
        _follow_retries(solve, retries, succeeds_at, answer)


def _follow_retries(solve: Answer, retries: int, succeeds_at: int, answer: object) -> None:
    read: list[list[str]] = []
    attempts = succeeds_at or retries + 1

    def try_it(task: str, lessons: tuple[str, ...]) -> object:
        if len(read) == attempts:
            raise Runaway
        read.append(list(lessons))
        return answer if len(read) == succeeds_at else None

    late = (
        tr("It went on after the answer {answer!r}.", answer=answer)
        if succeeds_at
        else tr("It retried too often.")
    )
    got = attempt(
        solve,
        "Go.",
        try_it,
        lambda task: f"lesson {len(read)}",
        retries,
        allow=(Stop,),
        runaway=late,
    )
    given = f"retries={retries}"
    if len(read) < attempts:
        cause = tr("It gave up with retries to spare. Below are the attempts.")
        fail(cause, given, attempts, len(read))
    if succeeds_at and got != answer:
        fail(tr("It should return the answer."), given, answer, got)
    if not succeeds_at and (getattr(got, "reason", "") != "max_trials" or not got.__traceback__):
        fail(tr('With no retries left, it should raise Stop("max_trials").'), given, got=got)
    if read[-1] != (lessons := [f"lesson {n}" for n in range(1, attempts)]):
        fail(tr("Each attempt should get all the lessons so far."), given, lessons, read[-1])


def check_budget(budget: Answer) -> None:
    hello = [{"role": "user", "content": "Hello"}]

    def is_refused(model: Any) -> bool:
        got = attempt(model.chat, hello, allow=(Stop,), runaway=tr("It passed on a call too many."))
        return getattr(got, "reason", "") == "max_calls" and bool(got.__traceback__)

    for calls, rng in enumerate(seeded(4), 2):
        words = rng.sample(WORDS, calls)
        llm = Script(words)
        whole = attempt(budget, llm, calls)
        reply = attempt(whole.chat, hello, temperature=0.5)
        if getattr(reply, "text", None) != words[0] or llm.requests[0]["temperature"] != 0.5:
            fail(tr("chat should pass its options on, and return the model's reply."), got=reply)
        step = attempt(budget, whole, calls - 1)
        if any(is_refused(step) for _ in range(calls - 1)):
            fail(tr("It refused a call that was within the budget."), f"calls={calls - 1}")
        if (whole.left, step.left) != (0, 0):
            cause = tr("A call should count against both budgets' `left`.")
            fail(cause, "", (0, 0), (whole.left, step.left))
        if not is_refused(whole) or whole.left != 0:
            fail(tr('A spent budget should raise Stop("max_calls"), and `left` should stay 0.'))
    unlucky = attempt(budget, Script([LLMError("Busy.")]), 2)
    if (
        not isinstance(attempt(unlucky.chat, hello, allow=(LLMError,)), LLMError)
        or unlucky.left != 1
    ):
        cause = tr("A failed call should raise its error, and still count.")
        fail(cause, "calls=2", 1, unlucky.left)
