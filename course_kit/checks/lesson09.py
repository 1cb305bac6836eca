"""Checks for exercises 09: searches, judges and what they cost."""

import random
import re
from itertools import product
from typing import Any

from course_lib import Reply
from course_lib.agents.tree_search import State, beam_search, tree_of_thoughts
from course_lib.language import tr
from course_lib.reply import Message, content_of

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
    with_english_labels,
    without_calling,
)


class _Thinker:
    """A proposer and a judge, whose thoughts are names such as "idea-2-1": a path through a tree."""

    def __init__(self, task: str, scores: dict[str, int]) -> None:
        self._task, self._scores = task, scores
        self.asked: list[tuple[str, str]] = []

    def chat(self, messages: list[Message], **options: Any) -> Reply:
        text = "\n".join(map(content_of, messages))
        named = re.findall(r"idea(?:-\d)+", text)
        latest = max(named, key=len, default="idea")
        if self._task not in text or set(named) != set(_path_to(latest)):
            cause = tr("Each call needs the task, and all the thoughts of one state.")
            fail(cause, got=end_of(text))
        if "Next: idea" in text or "Let me think" in text:
            cause = tr("A thought is what follows `Next:`. Other lines are not thoughts.")
            fail(cause, got=end_of(text))
        if "{branch}" in text:
            cause = tr("The prompt still says {field}. Fill it in with `format`.", field="{branch}")
            fail(cause, got=text[:300])
        role = "judge" if "Score:" in with_english_labels(text) else "extend"
        if (role, latest) in self.asked:
            twice = {
                "judge": tr("It asked the model to judge the same state twice."),
                "extend": tr("It asked the model to extend the same state twice."),
            }
            fail(twice[role], got=_path_to(latest))
        self.asked.append((role, latest))
        if role == "judge":
            return Reply(f"Score: {self._scores.get(latest, 1)}")
        children = [name for name in self._scores if name[:-2] == latest]
        return Reply("\n".join(["Let me think.", *(f"Next: {name}" for name in children)]))

    def __repr__(self) -> str:
        return "llm"


def _path_to(name: str) -> tuple[str, ...]:
    return tuple(name[:end] for end in range(len("idea-1"), len(name) + 1, 2))


@without_calling(tree_of_thoughts, beam_search)
def check_method(my_tree: Answer) -> None:
    cases = [(1, 1), (1, 3), (2, 2), (2, 3), (3, 3), (2, 4)]  # the tree has only three levels
    for (width, depth), rng in zip(cases, seeded(6), strict=True):
        scores, beam, due = _tree(width, depth, rng)
        llm = _Thinker(task := f"How can we sell more {rng.choice(WORDS)}?", scores)
        got = attempt(my_tree, task, llm, width, depth, crash=tr("A level may have no proposals."))
        given = tr(
            "width={width}, depth={depth}, and the scores {scores}",
            width=width,
            depth=depth,
            scores=scores,
        )
        extended = sorted(name for role, name in llm.asked if role == "extend")
        if extended != sorted(due):
            cause = tr(
                "It should extend the best `width` states of each level, for `depth` levels. "
                "Below, a state goes by its last thought."
            )
            fail(cause, given, sorted(due), extended)
        wanted = _path_to(beam[0]) if beam else None
        if got and not isinstance(got[0], str):
            fail(tr("Return one state, and not the list of them."), given, wanted, got)
        if depth == 1 and got and got[0].strip() == min(scores, key=scores.__getitem__):
            fail(tr("That is the worst state. Is it sorting the wrong way?"), given, wanted, got)
        if (got and tuple(map(str.strip, got))) != wanted:
            cause = tr("Return the best state of the last beam, or None if it is empty.")
            fail(cause, given, wanted, got)


def _tree(
    width: int, depth: int, rng: random.Random
) -> tuple[dict[str, int], list[str], list[str]]:
    """Scores with no ties in a level, the last beam, and the states that a search should extend."""
    scores: dict[str, int] = {}
    beam, extended = ["idea"], []
    for level in range(depth):
        extended += beam
        children = [f"{name}-{n}" for name in beam for n in (1, 2, 3) if level < 3]
        scores |= zip(children, rng.sample(range(1, 11), len(children)), strict=True)
        beam = sorted(children, key=lambda name: -scores[name])[:width]
    return scores, beam, extended


def check_best_first(best_first: Answer) -> None:
    for case, rng in enumerate(seeded(30)):
        _follow_search(best_first, rng, enough=[13, 13, 99][case % 3], most=[20, 3, 20][case % 3])


def _follow_search(best_first: Answer, rng: random.Random, enough: int, most: int) -> None:
    states = [state for depth in (1, 2, 3) for state in product("ab", repeat=depth)]
    scores = dict(zip(states, rng.sample(range(1, 15), 14), strict=True))
    expanded: list[State] = []
    judged: list[State] = []

    def children(state: State) -> list[State]:
        return [child for child in states if child[:-1] == state]

    def propose(state: State) -> list[State]:
        if state in expanded:
            raise Runaway
        expanded.append(state)
        return children(state)

    def evaluate(state: State) -> int:
        judged.append(state)
        return scores[state]

    order: list[State] = []
    frontier: list[State] = [()]
    winners: list[State] = []
    while frontier and len(order) < most and not winners:
        order.append(frontier.pop())
        winners = [child for child in children(order[-1]) if scores[child] >= enough]
        frontier = sorted(frontier + children(order[-1]), key=scores.__getitem__)
    got = attempt(
        best_first, propose, evaluate, enough, most,
        runaway=tr("It expanded a state twice. Take a state off the frontier when you expand it."),
        crash=tr("The root is not scored, and the frontier can run out."),
    )  # fmt: skip
    named = {"".join(state): score for state, score in scores.items()}
    given = tr(
        "enough={enough}, max_expansions={most}, and the scores {named}",
        enough=enough,
        most=most,
        named=named,
    )
    if expanded[: len(order)] != order[: len(expanded)]:
        cause = tr("It should expand the best state in the whole tree so far.")
        fail(cause, given, order, expanded)
    if len(expanded) != len(order):
        cause = tr(
            "Stop at the first good enough child, at max_expansions, or with nothing left. "
            "Below is what was expanded."
        )
        fail(cause, given, order, expanded)
    wanted = winners[0] if winners else None
    if got != wanted and got not in winners:
        fail(tr("Return the state that scored enough, or else None."), given, wanted, got)
    if len(judged) != len(set(judged)):
        fail(tr("It scored a state twice, and each score is a model call."), given, got=judged)


def check_vote(vote: Answer) -> None:
    for rng in seeded(3):
        numbers = " ".join(str(rng.randint(1, 13)) for _ in range(3))
        for replies, total, cause in [
            (["sure", "likely", "impossible"], 21.001, tr("Add the three votes: 20, 1 and 0.001.")),
            (["Sure.", "LIKELY", "likely"], 22.0, tr("A vote may be in any letter case.")),
            (["Not sure... impossible", "Impossible? No: likely", "likely"], 2.001,
             tr("The last one counts.")),
            (["unlikely", "To measure it", "likely"], 1.0, tr("Only whole words count, and no vote adds 0.")),
        ]:  # fmt: skip
            llm = Script(rng.sample(replies, 3))
            got = attempt(
                vote, numbers, llm, crash=cause, runaway=tr("It made more than three calls.")
            )
            if len(llm.requests) != 3:
                fail(tr("It should ask three times."), numbers, 3, len(llm.requests))
            if abs(got - total) > 1e-9:
                fail(cause, tr("the replies {replies}", replies=replies), total, got)
        if not all(
            word in llm.sent(0).lower() for word in (numbers, "sure", "likely", "impossible")
        ):
            fail(tr("The prompt should hold the numbers and the three verdicts."), got=llm.sent(0))
        if not all(request["temperature"] for request in llm.requests):
            fail(tr("Set a temperature above 0, or the three votes may all be the same one."))


def check_ladder(ladder: Answer) -> None:
    for rng in seeded(6):
        letters = rng.sample("abcdefghijklmnop", 9)
        start, goal, odd = "".join(letters[:4]), "".join(letters[4:8]), letters[8]
        rungs = [goal[:n] + start[n:] for n in range(1, 5)]
        decoy = start[:3] + odd
        words = rng.sample([start, *rungs, decoy, start[::-1]], 7)
        propose, evaluate = attempt(ladder, start, goal, words)
        given = f"start={start!r}, goal={goal!r}, words={words}"
        for state, nexts, cause in [
            ((), [decoy, rungs[0]], tr("From the root, offer each word one letter from start, as a state.")),
            ((rungs[0],), [rungs[1]], tr("Go on from the last rung, and never back to start.")),
            (tuple(rungs[:2]), [rungs[2]], tr("Never go back to a word that is on the ladder.")),
        ]:  # fmt: skip
            got, wanted = (
                attempt(propose, state, crash=cause),
                sorted((*state, word) for word in nexts),
            )
            if sorted(got) != wanted:
                fail(cause, f"{given}, state={state}", wanted, got)
        scores = [attempt(evaluate, tuple(rungs[:n])) for n in range(1, 5)]
        if scores != sorted(set(scores)):
            cause = tr("The score should rise with each letter that is right.")
            fail(cause, f"{given}, {rungs}", got=scores)
        if scores[-1] != 10:
            fail(tr("The goal should score 10."), given, 10, scores[-1])
        found = attempt(beam_search, propose, evaluate, 1, 6, enough=10)
        if found != [tuple(rungs)]:
            cause = tr("The lesson's beam search did not climb the ladder.")
            fail(cause, given, [tuple(rungs)], found)


def _measured_calls(branch: int, width: int, depth: int) -> int:
    calls: list[State] = []

    def propose(state: State) -> list[State]:
        calls.append(state)
        return [(*state, str(n)) for n in range(branch)]

    def evaluate(state: State) -> float:
        calls.append(state)
        return 1

    beam_search(propose, evaluate, width, depth)
    return len(calls)


def check_predict(beam_calls: Answer) -> None:
    cases = [
        ((4, 2, 1), tr("The first level expands the root alone, and scores each of its children.")),
        ((4, 2, 3), tr("After each level, only `width` states are left to expand.")),
        ((2, 7, 4), tr("A beam cannot hold more states than the level has.")),
    ]
    for rng in seeded(25):
        sizes = (rng.randint(1, 6), rng.randint(1, 12), rng.randint(1, 5))
        cases.append((sizes, tr("The real search made a different number of calls.")))
    for sizes, cause in cases:
        expect(beam_calls, sizes, _measured_calls(*sizes), cause)
