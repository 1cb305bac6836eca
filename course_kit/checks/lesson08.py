"""Checks for exercises 08: evaluators, recall, and the trial loop."""

from course_lib.agents import reflexion
from course_lib.language import tr

from .tools import WORDS, Answer, Runaway, Script, attempt, expect, fail, seeded, without_calling


@without_calling(reflexion)
def check_method(my_reflexion: Answer) -> None:
    calls = tr("Each trial makes one, and each failure makes one more, to reflect.")
    cases = [(0, True, 2, 1), (2, True, 3, 6), (2, False, 2, 0), (1, False, 1, 1)]
    for (failures, succeeds, most, known), rng in zip(cases, seeded(4), strict=True):
        task, right = "Count the trees.", "All 5000."
        wrong = [f"About {n}." for n in rng.sample(range(1000, 4000), failures)]
        lessons = [f"one rule: mind the {word}." for word in rng.sample(WORDS, failures + known)]
        feedback = {answer: f"Row {n}0{n} was missed." for n, answer in enumerate(wrong, 1)}
        trials = zip(wrong, (f"Lesson: {lesson}" for lesson in lessons[known:]), strict=True)
        replies = [text for pair in trials for text in pair] + [right] * succeeds
        llm, memory = Script(replies), lessons[:known]

        def evaluate(answer: str, feedback: dict[str, str] = feedback) -> tuple[bool, str]:
            return answer == "All 5000.", feedback.get(answer, "")

        late = (
            tr("It went on after a right answer.") if succeeds else tr("It made too many trials.")
        )
        got = attempt(my_reflexion, task, llm, evaluate, memory, most, runaway=late)
        if got != (wanted := right if succeeds else None):
            cause = tr(
                "Return the right answer, or None if there was none. `evaluate` gives a pair."
            )
            fail(cause, f"max_trials={most}", wanted, got)
        llm.must_make(len(replies), calls)
        for call in range(len(replies)):
            llm.must_hold(call, tr("every call needs the task."), task)
            llm.must_play(call, "REFLECT_PROMPT" if call % 2 else "WRITER_PROMPT")
            n = call // 2
            if call % 2:
                cause = tr("a reflection needs the failed answer and its feedback.")
                llm.must_hold(call, cause, wrong[n], feedback[wrong[n]])
                continue
            llm.must_hold(call, tr("an attempt needs every lesson so far."), *lessons[: known + n])
            if any(answer in llm.sent(call) for answer in wrong):
                fail(tr("An attempt should start afresh, without the answers that failed."))
        if [lesson.strip() for lesson in memory] != lessons:
            cause = tr("Append each lesson to the caller's `memory`, without its label.")
            fail(cause, "", lessons, memory)


def check_evaluator(explain: Answer) -> None:
    for rng in seeded(5):
        a, b, c, right, wrong, other = rng.sample(range(100, 999), 6)

        def function(n: int, table: dict[int, int] = {a: a, b: wrong}) -> int:  # noqa: B006
            return table[n]

        expect(explain, (function, [(a, a)]), (True, ""), tr('When all pass, return (True, "").'))
        failing: list[tuple[list[tuple[int, int]], list[object], str]] = [
            ([(a, a), (b, right)], [b, right, wrong], tr("Give the input, the expected and what came back.")),
            ([(c, right)], [c, right, "KeyError"], tr("For a crash, give input, expected and its type.")),
            ([(b, right), (a, other)], [b, right], tr("Report the first case that fails.")),
        ]  # fmt: skip
        for cases, needed, cause in failing:
            passed, message = attempt(
                explain, function, cases, crash=tr("A crash is a failed case.")
            )
            if passed is not False:
                cause = tr("A case fails here, so the verdict is False.")
                fail(cause, tr("the cases {cases}", cases=cases), False, passed)
            if str(other) in message or not all(str(piece) in message for piece in needed):
                wanted = tr("a message with {pieces}", pieces=needed)
                fail(cause, tr("the cases {cases}", cases=cases), wanted, message)


def check_token_budget(within_budget: Answer) -> None:
    for rng in seeded(5):
        a, b, c = (word.ljust(8, ".") for word in sorted(rng.sample(WORDS, 3)))  # 2 tokens each
        cases: list[tuple[list[tuple[str, int]], int, list[str], str]] = [
            ([(a, 1), (b, 3), (c, 2)], 99, [b, c, a], tr("Take the most relevant first.")),
            ([(a, 3), (b, 2), (c, 1)], 5, [a, b],
             tr("Each lesson uses up count_tokens(text) of the budget.")),
            ([(a, 3), (b, 2)], 4, [a, b], tr("A lesson that fits exactly does fit.")),
            ([(a * 9, 3), (b, 2)], 4, [b], tr("Skip one that is too long, and go on to the next.")),
            ([(a, 0), (b, 2)], 99, [b], tr("A relevance of 0 is never worth the tokens.")),
            ([(b, 1), (c, 1), (a, 1)], 99, [b, c, a], tr("In a tie, keep the order of the list.")),
        ]  # fmt: skip
        for lessons, budget, taken, cause in cases:
            expect(within_budget, (lessons, budget), taken, cause)


def check_merge(merge: Answer) -> None:
    for rng in seeded(5):
        words = rng.sample(WORDS, 10)
        first, near, drifted = (" ".join(words[n : n + 4]) for n in range(3))
        other, short = " ".join(words[6:]), " ".join(words[:2])
        cases = [
            ([first, other, first], [(first, 2), (other, 1)], tr("Give each group's first lesson and size.")),
            ([first, first.upper()], [(first, 2)], tr("Letter case does not count.")),
            ([first.upper(), first], [(first.upper(), 2)], tr("Letter case does not count.")),
            ([first, near], [(first, 2)], tr("These share 3 of 5 words, and exactly 60% is alike.")),
            ([first, short], [(first, 1), (short, 1)], tr("Divide by all the words in either: 2 of 4.")),
            ([first, near, drifted], [(first, 2), (drifted, 1)],
             tr("Compare with a group's first lesson only.")),
            ([], [], tr("No lessons, no groups.")),
        ]  # fmt: skip
        for lessons, groups, cause in cases:
            expect(merge, (lessons,), groups, cause)


def check_pass_it_on(trials: Answer) -> None:
    for most, succeeds_at in [(3, 1), (3, 3), (2, 0), (6, 6), (5, 0), (4, 2)]:
        _follow_trials(trials, most, succeeds_at)


def _follow_trials(trials: Answer, most: int, succeeds_at: int) -> None:
    read: list[list[str]] = []
    written: list[str] = []

    def act(lessons: list[str]) -> str:
        if len(read) == (succeeds_at or most):
            raise Runaway
        read.append(list(lessons))
        return f"answer {len(read)}"

    def reflect(answer: str) -> str:
        written.append(f"not {answer}")
        return written[-1]

    right = f"answer {succeeds_at}" if succeeds_at else None
    given = tr("max_trials={most}, and the right answer is {right!r}", most=most, right=right)
    got = attempt(
        trials,
        act,
        lambda answer: answer == right,
        reflect,
        most,
        runaway=tr("It made a trial too many."),
    )
    if got != right or len(read) != (succeeds_at or most):
        fail(tr("It should try until an answer is right, or else return None."), given, right, got)
    for n, lessons in enumerate(read):
        wanted = [f"not answer {k}" for k in range(1, n + 1)][-3:]
        if lessons != wanted:
            too_few = tr("Trial {n} is not given the earlier lessons.", n=n + 1)
            too_many = tr("Trial {n} should get the last three only.", n=n + 1)
            fail(too_few if n <= 3 else too_many, given, wanted, lessons)
    if len(written) != len(read) - 1:
        cause = tr("It paid for a reflection that no trial will read.")
        fail(cause, given, len(read) - 1, len(written))
