"""The mock as the proposer and the judge of a Tree of Thoughts."""

import re

from ...language import tr
from ...world import ferries, game24
from ..prompt import Prompt
from ..tasks.engine import is_design_question
from ..tasks.families import GAME, recipe_for
from ..tasks.recipe import describe
from ..words import OutOfRange, understands

_DEFAULT_BRANCH = 8
# For "how can we make a website faster?": the thoughts that may follow each, with made-up scores.
IDEAS = {
    "": {"Buy a bigger server": 5, "Cache the pages": 7, "Rewrite it from scratch": 2},
    "Buy a bigger server": {"Measure what it waits for": 6, "Rent by the hour": 4},
    "Cache the pages": {
        "Cache every page for a day": 4,
        "Cache the busiest pages": 8,
        "Cache in each browser": 5,
    },
    "Measure what it waits for": {"Index the slowest query": 8, "Add more memory": 5},
    "Cache the busiest pages": {
        "Refresh a page when it changes": 9,
        "Refresh every minute": 7,
        "Never refresh": 2,
    },
}


def _path(prompt: Prompt) -> list[str]:
    """The steps after `So far:`, one to a line."""
    text = "".join(prompt.texts("state")[-1:]).split("\n\n")[0]
    return [line.strip() for line in text.splitlines() if line.strip() not in ("", "(nothing)")]


def _numbers_left(prompt: Prompt) -> game24.Numbers | None:
    numbers = game24.find_cards(prompt.task) if understands(prompt.task, GAME) else None
    for line in _path(prompt):
        if numbers and (move := game24.play(numbers, line)):
            numbers = game24.left(numbers, [move])
    return numbers


def _options(prompt: Prompt, path: list[str]) -> dict[str, int]:
    """The thoughts that could follow the path, each with its worth."""
    if (trip := ferries.read_trip(prompt.task)) and ferries.is_only_a_trip(prompt.task):
        return _legs(trip, path)
    if is_design_question(prompt.task):
        return IDEAS.get(path[-1] if path else "", {})
    if not (recipe := recipe_for(prompt.task)):
        raise OutOfRange
    goals = [describe(step) for step in recipe.steps]
    if len(path) >= len(goals) or path != goals[: len(path)]:
        return {}
    return {goals[len(path)]: 9 if len(path) + 1 == len(goals) else 7, "Guess the answer": 2}


def _legs(trip: ferries.Trip, path: list[str]) -> dict[str, int]:
    """At a dead end the mock invents a ferry to the goal, as small models do."""
    here = [trip.start, *trip.towns_in(" ".join(path))][-1]
    worth = {town: 10 if town == trip.goal else 7 if to else 2 for town, to in trip.ferries.items()}
    legs = {f"{here} to {town}": worth[town] for town in trip.ferries[here]}
    return legs or {f"{here} to {trip.goal}": 1}


def propose(prompt: Prompt) -> str:
    asked = re.search(r"(?i)up to (\d{1,3})", prompt.instructions)
    branch = int(asked[1]) if asked else _DEFAULT_BRANCH
    if numbers := _numbers_left(prompt):
        # If some move can still win, one such is offered, so that the search is what is tested.
        legal = game24.moves(numbers)
        prompt.dice.random.shuffle(legal)
        good = next((m for m in legal if game24.solvable(game24.left(numbers, [m]))), None)
        thoughts = legal[:branch]
        if good and thoughts and good not in thoughts:
            thoughts[prompt.dice.random.randrange(len(thoughts))] = good
    else:
        thoughts = list(_options(prompt, _path(prompt)))[:branch]
    return "\n".join(f"Next: {thought}" for thought in thoughts) or "I have nothing to add."


def score(prompt: Prompt) -> str:
    path = _path(prompt)
    if not path:
        raise OutOfRange(tr("I see no steps to judge after `So far:`."))
    if numbers := _numbers_left(prompt):
        worth = 8 if game24.solvable(numbers) else 2
    else:
        worth = _options(prompt, path[:-1]).get(path[-1], 1)
    return (
        f"Score: {prompt.dice.random.randint(1, 10) if prompt.dice.fault('judge_noise') else worth}"
    )
