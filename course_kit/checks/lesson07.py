"""Checks for exercises 07: verdicts, memory, and knowing when to stop."""

from course_lib.agents.reflection_rounds import polish, reflection
from course_lib.language import tr

from .tools import (
    WORDS,
    Answer,
    Runaway,
    Script,
    attempt,
    end_of,
    expect,
    fail,
    seeded,
    without_calling,
)


@without_calling(reflection, polish)
def check_method(my_reflection: Answer) -> None:
    calls = tr(
        "After the first draft, a round has a critique and, unless that approves, a new draft."
    )
    cases = [(0, True, 2), (2, True, 3), (2, False, 2), (1, False, 1), (0, False, 0)]
    for (rewrites, approved, most), rng in zip(cases, seeded(5), strict=True):
        task = f"Describe {rng.randint(100, 999)} trees."
        drafts = [f"They are like {word}." for word in rng.sample(WORDS, rewrites + 1)]
        critiques = [
            f"Line {n} is wrong, so it cannot be approved.\nVerdict: revise"
            for n in rng.sample(range(99), rewrites)
        ]
        rounds = [text for pair in zip(critiques, drafts[1:], strict=True) for text in pair]
        replies = [drafts[0], *rounds, *["It is clear.\nVerdict: approved"] * approved]
        llm = Script(replies)
        late = (
            tr("It went on after an approval.")
            if approved
            else tr("It went on after the last round.")
        )
        got = attempt(my_reflection, task, llm, most, runaway=late)
        if rewrites and len(llm.requests) == 2:
            cause = tr(
                "It stopped at a critique that only mentions approval. Looking for a word is not "
                "enough: read the verdict, as `is_satisfied` does."
            )
            fail(cause, critiques[0])
        llm.must_make(len(replies), calls)
        for call in range(len(replies)):
            llm.must_hold(call, tr("every role needs the task."), task)
            llm.must_play(call, "CRITIC_PROMPT" if call % 2 else "WRITER_PROMPT")
            n = (call - 1) // 2
            if call % 2:
                llm.must_hold(call, tr("the critic is not shown the latest draft."), drafts[n])
                if any(draft in llm.sent(call) for draft in drafts[:n]):
                    cause = tr("the critic should see the latest draft, and no earlier one.")
                    cause = tr("Call {n}: {cause}", n=call + 1, cause=cause)
                    fail(cause, got=end_of(llm.sent(call)))
            elif call:
                llm.must_hold(
                    call,
                    tr("the refiner needs the draft and its critique."),
                    drafts[n],
                    critiques[n],
                )
        if got != drafts[-1]:
            fail(tr("Return the latest draft."), f"max_rounds={most}", drafts[-1], got)


def check_verdict(approves: Answer) -> None:
    only_mentioned = tr("The verdict here is REVISE. Are you looking for APPROVE anywhere in it?")
    for rng in seeded(4):
        remark = f"I looked at the {rng.choice(WORDS)} function."
        for critique, verdict, cause in [
            (f"{remark}\nVERDICT: APPROVE", True, tr("This ends with a plain approval.")),
            (f"{remark} I cannot APPROVE.\nVERDICT: REVISE", False, only_mentioned),
            (f"VERDICT: APPROVE\n{remark} Wait, no.", False, tr("Only the last line counts.")),
            (f"{remark}\nVERDICT: APPROVE once it is mended", False, tr("The line must say no more.")),
            (f"{remark}\nI will not write VERDICT: APPROVE", False, tr("The line must say no more.")),
            (f"{remark}\nVERDICT: APPROVE\n \n", True, tr("Blank lines at the end do not count.")),
            (f"{remark}\nVerdict: approve", True, tr("Forgive the letter case.")),
            (f"{remark}\n**VERDICT:**  APPROVE.", True, tr("Forgive bold, spaces and a full stop.")),
            (f"{remark}\nNo improvement needed.", False, tr("Only the agreed line is a verdict.")),
            (f"{remark}\nAPPROVE", False, tr("The line must have its label.")),
            (f"{remark}\nVERDICT: DISAPPROVE", False, tr("This only ends in the same letters.")),
            (f"{remark}\nVERDICT: APPROVE?", False, tr("Forgive a full stop, and no other mark.")),
            ("VERDICT: APPROVE\nVERDICT: REVISE", False, tr("Only the last line counts.")),
            ("VERDICT: REVISE\nBut it is fixed.\nVERDICT: APPROVE", True, tr("Only the last line counts.")),
            ("  VERDICT: APPROVE", True, tr("The verdict may be the only line.")),
            ("", False, tr("An empty critique is no approval.")),
        ]:  # fmt: skip
            expect(approves, (critique,), verdict, cause)


def check_stale_memory(improve: Answer) -> None:
    for case, rng in enumerate(seeded(4)):
        task, notes = f"Describe a {rng.choice(WORDS)}.", ["Use short words."]
        replies = [f"text-{case}-{n}-{rng.randrange(999)}" for n in range(5)]
        llm = Script(replies)
        got = attempt(improve, task, llm, 2, *([notes] if case == 3 else []))
        if got != replies[-1]:
            fail(tr("Two rounds take five calls, and give the last draft."), "", replies[-1], got)
        if "text-" in llm.sent(0):
            cause = tr("A draft from an earlier run reached this run's first prompt.")
            fail(cause, task, got=llm.sent(0))
        if lost := [reply for reply in replies[:-1] if reply not in llm.sent(4)]:
            cause = tr("The last prompt has lost some of this run's own history.")
            fail(cause, task, lost, llm.sent(4))
    if not all("Use short words." in llm.sent(n) for n in range(5)):
        fail(tr("The caller's notes should reach every prompt."), got=llm.sent(0))
    if notes != ["Use short words."]:
        fail(tr("It changed the caller's list. Work on a copy."), got=notes)


def check_oscillation(refine_until_repeat: Answer) -> None:
    for rng in seeded(4):
        a, b, c, d = (f"{word} = {rng.randrange(99)} + 1" for word in rng.sample(WORDS, 4))
        for drafts, rounds, distinct, cause in [
            ([a, b, c], 2, 3, tr("With no repeat, it should make `rounds` calls and keep every draft.")),
            ([a, b, b], 5, 2, tr("The last draft came back unchanged, so stop, and list it once.")),
            ([a, b, c, a], 5, 3, tr("Compare with every earlier draft, and not just the last.")),
            ([a, b, a.replace(" ", "") + "  # again"], 5, 2, tr("Comments and spacing do not count.")),
            ([a, f"{b} +", f"{d} +", f"{b} +"], 5, 3, tr("Compare drafts that do not parse as text.")),
        ]:  # fmt: skip
            seen: list[str] = []

            def refine(draft: str, drafts: list[str] = drafts, seen: list[str] = seen) -> str:
                seen.append(draft)
                if len(seen) == len(drafts):
                    raise Runaway
                return drafts[len(seen)]

            late = tr(
                "It asked for another draft after {drafts}. {cause}", drafts=drafts, cause=cause
            )
            got = attempt(refine_until_repeat, a, refine, rounds, runaway=late, crash=cause)
            if got != drafts[:distinct]:
                given = tr("rounds={rounds}, and the drafts {drafts}", rounds=rounds, drafts=drafts)
                fail(cause, given, drafts[:distinct], got)
            if seen != drafts[:-1]:
                fail(tr("Each call of refine should get the latest draft."), "", drafts[:-1], seen)


def check_two_critics(review: Answer) -> None:
    for rng in seeded(6):
        criteria = rng.sample(["portability", "naming", "thread safety", "memory use"], 3)
        draft = f"def {rng.choice(WORDS)}(): pass"
        replies = rng.sample([" OK\n", "Not OK: it leaks.", "OK, but it is slow."], 3)
        llm = Script(replies)
        got = attempt(
            review, draft, criteria, llm, runaway=tr("It made more calls than there are criteria.")
        )
        if len(llm.requests) != 3:
            cause = tr("Every criterion needs a call of its own.")
            fail(cause, f"{criteria}", 3, len(llm.requests))
        for n, criterion in enumerate(criteria):
            if draft not in llm.sent(n) or "OK" not in llm.sent(n):
                fail(tr("Each request should hold the draft, and ask for OK."), got=llm.sent(n))
            if [each for each in criteria if each in llm.sent(n)] != [criterion]:
                cause = tr(
                    "Request {n} should name {criterion}, and no other.",
                    n=n + 1,
                    criterion=criterion,
                )
                fail(cause, got=llm.sent(n))
        faults = {c: r for c, r in zip(criteria, replies, strict=True) if r.strip() != "OK"}
        if got != faults:
            cause = tr("Only a reply that is just OK is an approval.")
            fail(cause, tr("the replies {replies}", replies=replies), faults, got)
