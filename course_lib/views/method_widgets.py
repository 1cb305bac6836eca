"""Widgets for plans, drafts and trees."""

from collections.abc import Mapping
from typing import Any

from ..language import tr
from ..mock import MockLLM
from ..pictures.drafts import round_picture, versions_of
from ..pictures.page import Picture, stacked
from ..pictures.plans import plan_picture
from ..pictures.rows import Row, draw
from ..pictures.runs import draw_outcome, draw_run
from ..runtime import Agent
from ..tools.toolbox import Toolbox
from ..trace import Run
from ..world import game24
from .panel import panel, slider, switch


def plan_lab(plan_and_execute: Agent, task: str, sound: Toolbox, broken: Toolbox) -> Any:
    """The plan's graph and timeline, with or without a broken tool."""
    workers, replans = slider(tr("Workers"), 3, 1, 4), slider(tr("Most replans"), 1, 0, 2)
    breaks = switch(tr("A tool is broken"), False)

    def picture() -> Picture:
        tools = broken if breaks.value else sound
        options = {"workers": workers.value, "max_replans": replans.value}
        run = plan_and_execute(task, MockLLM(latency=0.03), tools, **options)
        return stacked(plan_picture(run), draw_outcome(run))

    return panel(picture, [workers, replans], [breaks])


def drafts_lab(runs: Mapping[str, Run]) -> Any:
    """One round at a time, of any of these runs of `reflection`."""
    import ipywidgets

    counts = {name: len(versions_of(run)) for name, run in runs.items()}
    choice = ipywidgets.ToggleButtons(options=list(runs))
    position = slider(tr("Draft"), 2, 1, max(1, counts[choice.value]))

    def picture() -> Picture:
        position.max = max(1, counts[choice.value])
        if not counts[choice.value]:
            return draw([], tr("This run wrote no draft."))
        return round_picture(runs[choice.value], position.value)

    return panel(picture, [choice], [position])


def tree_lab(tree_of_thoughts: Agent, task: str) -> Any:
    """The search tree, under a beam, a threshold and a judge of your choosing."""
    import ipywidgets

    width, threshold = slider(tr("Beam width"), 2, 1, 5), slider(tr("Threshold"), 0, 0, 9)
    noise, seed = slider(tr("Judge noise"), 0.4, 0, 1, 0.1), slider(tr("Seed"), 0, 0, 9)
    dealt = game24.show(game24.find_cards(task) or [])
    cards = ipywidgets.Text(dealt, description=tr("Cards"), continuous_update=False)
    cards.style.description_width = width.style.description_width

    def picture() -> Picture:
        hand = game24.find_cards(cards.value)
        if dealt and not hand:
            return draw(
                [Row(tr("Cards"), tr("Type four whole numbers, each from 0 to 999."), "bad")]
            )
        llm = MockLLM(seed.value, judge_noise=noise.value)
        options = {"width": width.value, "threshold": threshold.value, "branch": 4}
        run = tree_of_thoughts(task if cards.value == dealt else cards.value, llm, **options)
        return draw_run(run)

    return panel(picture, [width, threshold], [noise, seed], [cards] if dealt else [])
