"""The logs that the authors of Tree of Thoughts and of Reflexion published, as plain data."""

import json
import re
from dataclasses import dataclass
from typing import Any

from .tasks import sources
from .tasks.downloads import fetch

State = tuple[str, ...]


@dataclass(frozen=True)
class LoggedTree:
    """GPT-4's search on one hand. A state is a tuple of its thoughts, as it wrote them."""

    cards: tuple[int, ...]
    children: dict[State, list[State]]  # of each state that it expanded, in the order proposed
    values: dict[State, float]


@dataclass(frozen=True)
class Attempt:
    """One trial of one HotpotQA question."""

    question: str
    actions: tuple[str, ...]
    observations: tuple[str, ...]


def game24_trees() -> list[LoggedTree]:
    """The 100 searches of the Tree of Thoughts log."""
    return [_tree(game["steps"]) for game in json.loads(fetch(sources.GAME24_TREE_LOG))]


def _tree(levels: list[dict[str, Any]]) -> LoggedTree:
    tree = LoggedTree(tuple(map(int, levels[0]["x"].split())), {}, {})
    states: dict[str, State] = {"": ()}  # the log writes a state as all its thoughts in one text
    for level in levels:
        for text, value in zip(level["new_ys"], level["values"], strict=True):
            parent = max((y for y in level["ys"] if text.startswith(y)), key=len)
            state = states.setdefault(text, (*states[parent], text[len(parent) :].strip()))
            tree.children.setdefault(states[parent], []).append(state)
            tree.values.setdefault(state, value)  # a repeat is logged with the value 0
    return tree


def game24_samples(method: str) -> list[list[bool]]:
    """For each hand, whether each of 100 samples was right, by the authors' marking.

    `method` is "direct" or "chain of thought".
    """
    logs = {"direct": sources.GAME24_DIRECT_LOG, "chain of thought": sources.GAME24_CHAIN_LOG}
    games = json.loads(fetch(_choose(logs, method)))
    return [game.get("accs") or [bool(info["r"]) for info in game["infos"]] for game in games]


def hotpotqa_trials(method: str) -> list[list[Attempt]]:
    """Everything that the log lists under each of its five trials, repeats and all.

    `method` is "react" or "reflexion".
    """
    logs = {"react": sources.HOTPOTQA_REACT_LOG, "reflexion": sources.HOTPOTQA_REFLEXION_LOG}
    trials = fetch(_choose(logs, method)).decode("utf-8").split("\nBEGIN TRIAL ")[1:]
    entry = re.compile(r"(?ms)^Question: (.*?)\nCorrect answer: ")
    return [[_attempt(text) for text in entry.findall(trial)] for trial in trials]


def _attempt(text: str) -> Attempt:
    opening, *steps = re.split(r"\n(Thought|Action|Observation) \d+:", text)
    said = list(zip(steps[::2], map(str.strip, steps[1::2]), strict=True))
    return Attempt(
        question=opening.split("\n")[0].partition("You have attempted")[0].strip(),
        actions=tuple(words for label, words in said if label == "Action"),
        observations=tuple(words for label, words in said if label == "Observation"),
    )


def _choose(logs: dict[str, Any], method: str) -> Any:
    if method not in logs:
        raise ValueError(f"There is no log for {method!r}. Choose from {list(logs)}.")
    return logs[method]
