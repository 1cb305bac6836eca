"""Generated from notebooks/09_tree_of_thoughts.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Callable, Hashable

from course_lib.agents.lesson05 import ask
from course_lib.agents.lesson07 import write

from course_lib.agents.lesson02 import turns
from course_lib.llm import LLM
from course_lib.parsing import ParseError, parse_score
from course_lib.runtime import Stop, agent, note, parallel_map
from course_lib.tools import Toolbox
from course_lib.world import game24

State = tuple[str, ...]

PROPOSE_PROMPT = """\
Suggest up to {branch} different ways to take one small next step toward the answer.
Write each on its own line, starting with `Next:`. Write nothing else."""

PROPOSE_EXAMPLE = turns(
    "So far:\n(nothing)\n\nQuestion: Make 24 from 2, 3, 5 and 6.",
    "Next: 2 + 6 = 8 (left: 3 5 8)\nNext: 2 * 5 = 10 (left: 3 6 10)\n"
    "Next: 6 / 3 = 2 (left: 2 2 5)\nNext: 5 - 3 = 2 (left: 2 2 6)",
    "So far:\n4 + 7 = 11 (left: 1 9 11)\n\nQuestion: Make 24 from 1, 4, 7 and 9.",
    "Next: 11 + 9 = 20 (left: 1 20)\nNext: 11 - 1 = 10 (left: 9 10)\nNext: 9 * 1 = 9 (left: 9 11)",
)


def so_far(state: State) -> str:
    return "\n".join(["So far:", *(state or ["(nothing)"])])


def generate(task: str, state: State, llm: LLM, branch: int) -> list[str]:
    """Up to `branch` different thoughts that could come next."""
    text = ask(llm, PROPOSE_PROMPT.format(branch=branch), task, so_far(state), PROPOSE_EXAMPLE)
    thoughts = [line.partition("Next:")[2].strip(" *") for line in text.splitlines()]
    return list(dict.fromkeys(filter(None, thoughts)))[:branch]


JUDGE_PROMPT = """\
How likely are the steps so far to lead to a good answer to the question?
Reply with `Score:` and a number from 1 (hopeless) to 10 (certain), and nothing else."""

JUDGE_EXAMPLE = turns(
    "So far:\n2 * 3 = 6 (left: 5 6 6)\n\nQuestion: Make 24 from 2, 3, 5 and 6.",
    "Score: 8",
    "So far:\n9 * 9 = 81 (left: 1 1 81)\n\nQuestion: Make 24 from 1, 1, 9 and 9.",
    "Score: 1",
)


def rate(task: str, state: State, llm: LLM) -> float:
    """The model's score for a state, from 1 to 10, or 0 if it gives none."""
    try:
        return parse_score(ask(llm, JUDGE_PROMPT, task, so_far(state), JUDGE_EXAMPLE))
    except ParseError:
        return 0


Propose = Callable[[State], list[State]]
Evaluate = Callable[[State], float]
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
    propose: Propose,
    evaluate: Evaluate,
    width: int,
    depth: int,
    threshold: float | None = None,
    enough: float | None = None,
    key: Key = None,
    workers: int = 1,
) -> list[State]:
    """Expand the beam, score the children, keep the best. Returns the last beam, best first."""
    beam: list[State] = [()]
    seen: set[Hashable] = set()
    for _ in range(depth):
        children = [child for brood in parallel_map(propose, beam, workers) for child in brood]
        best = ranked(unseen(children, key, seen), evaluate, threshold, workers)[:width]
        beam = [state for state, _ in best]
        if best and enough is not None and best[0][1] >= enough:
            break
    return beam


def thinking(task: str, llm: LLM, branch: int) -> tuple[Propose, Evaluate, Key]:
    """The generator, the evaluator and the key for a task."""
    cards = game24.find_cards(task)

    def propose(state: State) -> list[State]:
        thoughts = generate(task, state, llm, branch)
        if cards:
            played = (game24.play(game24.left(cards, state), thought) for thought in thoughts)
            thoughts = [move for move in played if move]
        note("expanded", "", state=state, thoughts=thoughts)
        return [(*state, thought) for thought in thoughts]

    def evaluate(state: State) -> float:
        if cards and len(state) == 3:
            score = 10.0 if game24.left(cards, state) == game24.WON else 1.0
        else:  # in the game, only the rule may give a 10
            score = min(rate(task, state, llm), 9 if cards else 10)
        note("scored", "", state=state, score=score)
        return score

    return propose, evaluate, lambda state: game24.left(cards, state) if cards else state


@agent
def tree_of_thoughts(
    task: str,
    llm: LLM,
    tools: Toolbox,
    strategy: Callable[..., list[State]] = beam_search,
    width: int | None = None,
    branch: int | None = None,
    depth: int = 3,
    threshold: float | None = None,
    workers: int = 8,
) -> str:
    """Search a tree of thoughts, and answer from the best path."""
    cards = game24.find_cards(task)
    usual_width, usual_branch, enough = (5, 8, 10) if cards else (2, 3, 9)
    propose, evaluate, key = thinking(task, llm, branch or usual_branch)
    found = strategy(
        propose, evaluate, width or usual_width, depth, threshold, enough, key, workers
    )
    if not found or (cards and game24.left(cards, found[0]) != game24.WON):
        raise Stop("unsolved", "No path that was tried led to an answer.")
    note("path", " → ".join(found[0]), state=found[0])
    if not cards:
        return write(task, f"Build your answer on these steps.\n{so_far(found[0])}", llm, tools)
    answer = game24.expression(cards, found[0])
    if not game24.verify(answer, cards):
        raise Stop("unsolved", f"{answer} is not 24.")
    return f"{answer} = 24"


def depth_first_search(
    propose: Propose,
    evaluate: Evaluate,
    width: int,
    depth: int,
    threshold: float | None = None,
    enough: float | None = None,
    key: Key = None,
    workers: int = 1,
) -> list[State]:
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
