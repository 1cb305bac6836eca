"""Checks for exercises 00: conversations, costs, streams and retries."""

from functools import partial
from typing import Any

from course_lib import LLMError
from course_lib.language import tr

from .tools import WORDS, Answer, Script, attempt, expect, fail, seeded


def check_forget(forget: Answer) -> None:
    def cause(system: list[Any], keep: int, wanted: int, got: Any) -> str:
        if got[: len(system)] != system:
            return tr("The system message is gone. It should stay, and stay first.")
        if not system and len(got) == wanted + 1:
            return tr(
                "This conversation has no system message, so its first message is not special."
            )
        if keep == 0:
            return tr("With keep=0 no turn stays. Note that x[-0:] is the whole of x.")
        if len(got) < wanted:
            return tr(
                "Too few messages stayed. A turn is two messages, and keep may exceed the turns."
            )
        return tr("These are not the system message and the latest turns, once each and in order.")

    for case, rng in enumerate(seeded(40)):
        system = [{"role": "system", "content": "Be brief."}] * (case < 20)
        turns, keep = (2, 1) if case in (0, 20) else (rng.randint(0, 5), rng.randint(0, 6))
        rest = [
            {"role": ("user", "assistant")[n % 2], "content": f"{rng.choice(WORDS)} {n}"}
            for n in range(2 * turns)
        ]
        kept = system + rest[max(0, 2 * (turns - keep)) :]
        expect(forget, (system + rest, keep), kept, partial(cause, system, keep, len(kept)))


def check_cost(chat_cost: Answer) -> None:
    for case, rng in enumerate(seeded(20)):
        system = rng.randint(10, 400)
        turns = [(rng.randint(5, 90), rng.randint(5, 300)) for _ in range((case + 1) % 6)]
        prices = rng.choice([0.5, 2, 3]), rng.choice([4, 10, 15])
        read = sum(system + sum(map(sum, turns[:n])) + asked for n, (asked, _) in enumerate(turns))
        cost = (read * prices[0] + sum(replied for _, replied in turns) * prices[1]) / 1e6

        def cause(got: float, cost: float = cost, calls: int = len(turns)) -> str:
            if got > 1000 * cost > 0:
                return tr("That is far too much. The prices are for a million tokens.")
            if calls == 0:
                return tr("With no turns there are no calls, and nothing to pay.")
            if calls == 1:
                return tr("One call reads the system and user messages, and writes the reply.")
            return tr(
                "Each call reads the whole history again: system message, questions and replies."
            )

        expect(chat_cost, (system, turns, *prices), cost, cause)


def check_gather(gather: Answer) -> None:
    def used(tokens: int) -> dict[str, int]:
        return {"total_tokens": tokens}

    for rng in seeded(5):
        words, total = rng.sample(WORDS, 3), rng.randint(20, 99)
        text = "".join(words)
        pieces: list[dict[str, Any]] = [{"choices": [{"delta": {"content": w}}]} for w in words]
        blanks: list[dict[str, Any]] = [{"delta": {"content": None}}, {"delta": {}}, {}]
        running = [{**piece, "usage": used(total - 2 + n)} for n, piece in enumerate(pieces)]
        last = {"choices": [], "usage": used(total)}
        cases: list[tuple[list[dict[str, Any]], int | None, str]] = [
            (pieces, None, tr("Return the pair (text, tokens), with None when no usage comes.")),
            ([{"choices": []}, *pieces], None, tr("A chunk with empty choices can come first.")),
            ([*pieces, last], total, tr("The chunk with no choices may still hold the usage.")),
            ([*({"choices": [blank]} for blank in blanks), *pieces], None,
             tr("The content may be None, and the content or the delta may be missing.")),
            (running, total, tr("The usage is a running total on any chunk: keep the last.")),
            ([*running, {"choices": [], "usage": None}], total, tr("A usage of None is no count.")),
        ]  # fmt: skip
        for chunks, tokens, cause in cases:
            expect(gather, (chunks,), (text, tokens), cause)


def check_retry(ask_patiently: Answer) -> None:
    for case, rng in enumerate(seeded(30)):
        tries, word = rng.randint(2, 5), rng.choice(WORDS)
        busy = tries if case % 3 == 2 else rng.randrange(tries)
        replies: list[str | BaseException] = [LLMError("Busy.", "rate_limit") for _ in range(busy)]
        replies += [[word], [LLMError("Wrong key.", "key")], []][case % 3]  # type: ignore[arg-type]
        llm = Script(replies)
        waits: list[float] = []

        def sleep(seconds: float, waits: list[float] = waits) -> None:
            waits.append(seconds)

        given = tr("tries={tries}, and a model that gives {replies}", tries=tries, replies=replies)
        too_many = (tr("It called again after a reply."), tr("It retried a wrong key, which cannot help."),
                    tr("It made more calls than `tries`."))[case % 3]  # fmt: skip
        messages = [{"role": "user", "content": "Hello"}]
        got = attempt(
            ask_patiently, llm, messages, tries, sleep, allow=(LLMError,), runaway=too_many
        )
        if len(llm.requests) < len(replies):
            due = tr("{n} calls", n=len(replies))
            fail(tr("It gave up with tries to spare."), given, due, len(llm.requests))
        if isinstance(replies[-1], LLMError) and not isinstance(got, LLMError):
            fail(tr("It hid the failure. The caller needs the LLMError."), given, replies[-1], got)
        if isinstance(replies[-1], str) and got != word:
            fail(tr("It should return the reply's text."), given, word, got)
        wanted = [2**n for n in range(len(replies) - 1)]
        if len(waits) > len(wanted):
            fail(tr("It waited when no further try was coming."), given, wanted, waits)
        if waits != wanted:
            cause = tr("The waits passed to `sleep` should start at 1 and double.")
            fail(cause, given, wanted, waits)
