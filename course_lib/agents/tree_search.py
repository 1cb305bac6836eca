"""Generated from notebooks/09*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from course_lib.agents.lesson02 import turns
from course_lib.agents.plan_solve import ask
from course_lib.agents.reflection_rounds import write
from course_lib.llm import LLM, Message
from course_lib.parsing import ParseError, parse_score
from course_lib.runtime import Stop, agent, note, parallel_map
from course_lib.tools import Toolbox
from course_lib.world import ferries, game24

State = tuple[str, ...]
Propose = Callable[[State], list[State]]
Evaluate = Callable[[State], float]


PROPOSE_PROMPT = """\
Say in one sentence what is possible at the point that the steps so far have reached.
Then list up to {branch} alternatives for the one next step, each on a line that starts with `Next:`."""


def so_far(task: str, state: State) -> str:
    """A request: the question, and the thoughts that lead to this state."""
    return "\n".join([f"Question: {task}\n\nSo far:", *(state or ["(nothing)"])])


def suggest(
    task: str, state: State, llm: LLM, branch: int, example: Sequence[Message] = ()
) -> list[str]:
    """Up to `branch` different thoughts that could come next."""
    reply = ask(llm, PROPOSE_PROMPT.format(branch=branch), so_far(task, state), example)
    thoughts = [line.partition("Next:")[2].strip(" *") for line in reply.splitlines()]
    return list(dict.fromkeys(filter(None, thoughts)))[:branch]


TRIP = (
    "From Aby, ferries go to Bo and Cray. From Bo, ferries go to Dun and Eke. From Eke, a ferry "
    "goes to Foy. There are no other ferries. Find a route from Aby to Foy."
)

FERRY_EXAMPLE = turns(
    so_far(TRIP, ()),
    "From Aby, ferries go to Bo and Cray.\nNext: Aby to Bo\nNext: Aby to Cray",
    so_far(TRIP, ("Aby to Cray",)),
    "No ferry goes from Cray.",
    so_far(TRIP, ("Aby to Bo",)),
    "From Bo, ferries go to Dun and Eke.\nNext: Bo to Dun\nNext: Bo to Eke",
)


JUDGE_PROMPT = """\
In one sentence, check where the last of the steps so far leads. Do not search any further.
End with `Score:` and a number from 1 (wrong, or a dead end) to 10 (the answer is reached)."""


def rate(task: str, state: State, llm: LLM, example: Sequence[Message] = ()) -> float:
    """The model's score for a state, from 1 to 10, or 0 if it gives none."""
    try:
        return parse_score(ask(llm, JUDGE_PROMPT, so_far(task, state), example))
    except ParseError:
        return 0


FERRY_SCORES = turns(
    so_far(TRIP, ("Aby to Cray",)),
    "Cray is not Foy. No ferry goes from Cray.\nScore: 1",
    so_far(TRIP, ("Aby to Bo", "Bo to Eke")),
    "Eke is not Foy. From Eke, a ferry goes to Foy.\nScore: 7",
    so_far(TRIP, ("Aby to Bo", "Bo to Eke", "Eke to Foy")),
    "Foy is the goal.\nScore: 10",
)


Key = Callable[[State], Hashable] | None


def unseen(states: list[State], key: Key, seen: set[Hashable]) -> list[State]:
    """The states whose keys are new, which are then seen. With no key, all are new."""
    fresh = []
    for state in states:
        if key is None or key(state) not in seen:
            fresh.append(state)
            seen.add(key(state) if key else None)
    return fresh


def ranked(
    states: list[State], evaluate: Evaluate, threshold: float | None, workers: int
) -> list[tuple[State, float]]:
    """The states that reach the threshold, with their scores, best first. Ties keep their order."""
    scored = zip(states, parallel_map(evaluate, states, workers), strict=True)
    kept = [pair for pair in scored if threshold is None or pair[1] >= threshold]
    return sorted(kept, key=lambda pair: -pair[1])


def beam_search(
    propose: Propose, evaluate: Evaluate, width: int, depth: int,
    threshold: float | None = None, enough: float | None = None, key: Key = None, workers: int = 1,
) -> list[State]:  # fmt: skip
    """Extend the beam, score the children, keep the best. Returns the last beam, best first."""
    beam: list[State] = [()]
    seen: set[Hashable] = set()
    for _ in range(depth):
        children = [child for some in parallel_map(propose, beam, workers) for child in some]
        best = ranked(unseen(children, key, seen), evaluate, threshold, workers)[:width]
        beam = [state for state, _ in best]
        if best and enough is not None and best[0][1] >= enough:
            break
    return beam


@dataclass
class Puzzle:
    """All that a search needs to know about one task."""

    thoughts: Callable[[State], list[str]]  # those that could come next
    evaluate: Evaluate
    answer: Callable[[State], str]  # from the best state, or "" if it is no solution
    width: int
    depth: int
    key: Callable[[State], Hashable] | None = None  # states with one key are the same
    enough: float | None = 10  # a score that ends the search
    unsolved: str = "No path that was tried led to an answer."


def judged_route(task: str, llm: LLM, tools: Toolbox, branch: int | None) -> Puzzle:
    """The model proposes the legs and judges them. No code reads the timetable."""
    return Puzzle(
        thoughts=lambda state: suggest(task, state, llm, branch or 3, FERRY_EXAMPLE),
        evaluate=lambda state: rate(task, state, llm, FERRY_SCORES),
        answer=", ".join,
        width=2,
        depth=4,
        enough=None,  # a real model gives 10 to a first leg that it likes
    )


def ferry_route(task: str, llm: LLM, tools: Toolbox, branch: int | None) -> Puzzle | None:
    """The model proposes the legs, and code refuses those that do not exist."""
    if not (trip := ferries.read_trip(task)):
        return None

    def thoughts(state: State) -> list[str]:
        legs = suggest(task, state, llm, branch or 3, FERRY_EXAMPLE)
        return [leg for leg in legs if trip.can_sail([*state, leg])]

    def answer(state: State) -> str:
        return ", ".join(state) if trip.arrives(state) else ""

    return Puzzle(thoughts, lambda state: 10 if answer(state) else 5, answer, 4, len(trip.ferries))


CARDS_EXAMPLE = turns(
    so_far("Make 24 from 1, 4, 7 and 9.", ("4 + 7 = 11 (left: 1 9 11)",)),
    "Next: 11 + 9 = 20 (left: 1 20)\nNext: 11 - 1 = 10 (left: 9 10)\nNext: 9 * 1 = 9 (left: 9 11)",
)


def game_of_24(task: str, llm: LLM, tools: Toolbox, branch: int | None) -> Puzzle | None:
    """Code refuses illegal moves and knows a win. The model judges the moves on the way."""
    if not (hand := game24.read_hand(task)):
        return None

    def thoughts(state: State) -> list[str]:
        return hand.legal(state, suggest(task, state, llm, branch or 8, CARDS_EXAMPLE))

    def evaluate(state: State) -> float:
        if len(state) == 3:
            return 10 if hand.solution(state) else 1
        return min(rate(task, state, llm), 9)  # only the rule may give a 10

    return Puzzle(thoughts, evaluate, hand.solution, 5, 3, hand.left, unsolved=hand.why_unsolved())


BUILD_ON = "\n\nBuild your answer on these steps.\nSo far:"


def open_question(task: str, llm: LLM, tools: Toolbox, branch: int | None) -> Puzzle:
    """Nothing can be checked, so the model proposes, judges, and writes up the best path."""
    return Puzzle(
        thoughts=lambda state: suggest(task, state, llm, branch or 3),
        evaluate=lambda state: rate(task, state, llm),
        answer=lambda state: write(task, "\n".join([BUILD_ON, *state]), llm, tools),
        width=2,
        depth=3,
        enough=9,
    )


def any_puzzle(task: str, llm: LLM, tools: Toolbox, branch: int | None) -> Puzzle:
    """The first kind of puzzle that fits the task."""
    given = (task, llm, tools, branch)
    return ferry_route(*given) or game_of_24(*given) or open_question(*given)


def traced(puzzle: Puzzle) -> tuple[Propose, Evaluate]:
    """The puzzle's two functions as a search takes them, with each call noted for the picture."""

    def propose(state: State) -> list[State]:
        thoughts = puzzle.thoughts(state)
        note("expanded", "", state=state, thoughts=thoughts)
        return [(*state, thought) for thought in thoughts]

    def evaluate(state: State) -> float:
        note("scored", "", state=state, score=(score := puzzle.evaluate(state)))
        return score

    return propose, evaluate


@agent
def tree_of_thoughts(
    task: str, llm: LLM, tools: Toolbox, strategy: Callable[..., list[State]] = beam_search,
    width: int | None = None, branch: int | None = None, depth: int | None = None,
    threshold: float | None = None, workers: int = 8, puzzle: Callable[..., Puzzle] = any_puzzle,
) -> str:  # fmt: skip
    """Search a tree of thoughts, and answer from the best path."""
    rules = puzzle(task, llm, tools, branch)
    size = (width or rules.width, rules.depth if depth is None else depth)
    found = strategy(*traced(rules), *size, threshold, rules.enough, rules.key, workers)
    if not found or not (answer := rules.answer(found[0])):
        raise Stop("unsolved", rules.unsolved)
    note("path", " → ".join(found[0]), state=found[0])
    return answer


def depth_first_search(
    propose: Propose, evaluate: Evaluate, width: int, depth: int,
    threshold: float | None = None, enough: float | None = None, key: Key = None, workers: int = 1,
) -> list[State]:  # fmt: skip
    """Follow the best child down, and backtrack from a dead end. Tries `width` children a state."""
    seen: set[Hashable] = set()
    leaves: dict[State, float] = {}

    def search(state: State) -> list[State]:
        children = unseen(propose(state), key, seen)
        for child, score in ranked(children, evaluate, threshold, workers)[:width]:
            if enough is not None and score >= enough:
                return [child]
            if len(child) == depth:
                leaves[child] = score
            elif found := search(child):
                return found
        return []

    return search(()) or sorted(leaves, key=lambda leaf: -leaves[leaf])[:1]
