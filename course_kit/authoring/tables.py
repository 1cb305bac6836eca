"""The tables of results in the README and the manual, made from the shipped comparisons.

A page asks for one with `<!-- table: NAME -->`, and `<!-- end of table -->` below it.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..evaluation import Comparison, recorded_comparison

_PLACE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end of table -->)", re.DOTALL)
_SUITES = {
    "words-3b": "Word problems",
    "hops-3b": "Multi-hop questions",
    "functions-3b": "Small functions",
    "routes-3b": "Ferry routes",
}
# The suite, the method and its control.
_PAIRED = [
    ("words-3b", "plan_and_solve", "chain_of_thought"),
    ("hops-3b", "tool_calling", "react"),
    ("hops-3b", "plan_and_solve", "react"),
    ("hops-3b", "plan_and_execute", "react"),
    ("hops-3b", "reflexion", "retries"),
    ("hops-3b", "combined", "plan_and_execute"),
    ("gsm8k-3b", "plan_prompt", "chain_of_thought"),
    ("functions-3b", "reflection", "direct"),
    ("quixbugs-3b", "reflection", "direct"),
    ("quixbugs-3b", "reflection", "retries"),
    ("quixbugs-3b", "coding_agent", "direct"),
    ("quixbugs-3b", "coding_agent", "retries"),
    ("routes-3b", "tree_of_thoughts", "checked_chains"),
    ("routes-3b", "tree_of_thoughts", "chain_of_thought"),
    ("routes-3b", "judged_tree", "chain_of_thought"),
]
_METHODS = {
    "direct": "A direct answer",
    "chain_of_thought": "Chain of thought",
    "react": "ReAct",
    "tool_calling": "Native tool calls",
    "plan_prompt": "Plan-and-Solve, in one prompt",
    "plan_and_solve": "Plan-and-Solve, a call for each step",
    "plan_and_execute": "Plan-and-Execute",
    "reflection": "Reflection",
    "retries": "Plain retries",
    "reflexion": "Reflexion",
    "checked_chains": "Up to seven chains, checked by code",
    "judged_tree": "Tree of Thoughts, judged by the model",
    "tree_of_thoughts": "Tree of Thoughts, checked by code",
    "combined": "The methods combined",
}


def pages_with_tables(root: Path) -> dict[Path, str]:
    pages = {p: p.read_text("utf-8") for p in [*root.glob("README.md"), *root.glob("docs/*.md")]}
    read = cache(recorded_comparison)  # each is replayed, to see whether it is current
    return {
        path: _PLACE.sub(lambda place: f"{place[1]}{_table(place[2], read)}\n{place[3]}", text)
        for path, text in pages.items()
        if _PLACE.search(text)
    }


def _table(name: str, read: Callable[[str], Comparison]) -> str:
    """NAME is a suite, "headline", or "paired" for each method against its control."""
    suites = {"headline": [*_SUITES], "paired": [pair[0] for pair in _PAIRED]}.get(name, [name])
    shown = {suite: read(suite) for suite in suites}
    if name == "headline":
        rows = [
            {"Method": title} | {_SUITES[suite]: _score(shown[suite], method) for suite in shown}
            for method, title in _METHODS.items()
        ]
    elif name == "paired":
        rows = [_paired(shown[suite], *pair) for suite, *pair in _PAIRED]
    else:
        rows = shown[name].rows()
    return f"{_markdown(rows)}\n\n{' '.join(_dating(list(shown.values())))}"


def _dating(shown: list[Comparison]) -> list[str]:
    """One span of dates for each model."""
    notes = []
    for model in dict.fromkeys(each.model for each in shown):
        its = [each for each in shown if each.model == model]
        outcomes = [outcome for each in its for outcome in each.outcomes]
        older = frozenset(method for each in its for method in each.older)
        notes += replace(its[0], outcomes=outcomes, older=older).dating()
    return notes


def _score(comparison: Comparison, method: str) -> str:
    if not (summary := comparison.summaries.get(method)):
        return ""
    return f"{summary.right}{comparison.signs(method)} ({summary.tokens:,.0f})"


def _paired(comparison: Comparison, method: str, control: str) -> dict[str, str]:
    wins, losses, p = comparison.against(method, control)
    names = {"Suite": comparison.suite.name, "Method": method, "Control": control}
    return names | {"Wins": wins, "Losses": losses, "p": p}


def _markdown(rows: Sequence[Mapping[str, str]]) -> str:
    lines = [list(rows[0]), ["---", *["--:"] * (len(rows[0]) - 1)], *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines).replace("*", r"\*")
