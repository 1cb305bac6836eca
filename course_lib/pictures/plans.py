"""A plan as a graph, with a timeline of when its steps ran."""

from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from typing import Any

from ..events import Event, Trace
from ..language import tr
from .drawing import Drawing, box_lines
from .page import Picture, stacked
from .rows import Row, draw

_BOX_WIDTH, _BOX_HEIGHT, _GAP = 210, 66, 44
_MOST_STEPS = 24


@dataclass
class _Outcome:
    """What became of one step of one plan."""

    text: str = field(default_factory=lambda: tr("not run"))
    tone: str = "plain"
    tries: list[tuple[float, float, bool]] = field(default_factory=list)  # from, to, worked


def plan_picture(run: Trace) -> Picture:
    """Each plan that the run made, one below the other, on one scale of time."""
    plans: list[tuple[list[dict[str, Any]], list[_Outcome]]] = []
    began: dict[str, float] = {}
    for event in run.events:
        if event.kind == "plan" and "steps" in event.data:
            plans.append((event.data["steps"], [_Outcome() for _ in event.data["steps"]]))
        elif event.kind in ("model", "tool"):
            began.setdefault(event.part, event.time - event.data["seconds"])
        elif event.kind in ("kept", "result", "failed") and plans and "number" in event.data:
            outcome = plans[-1][1][event.data["number"] - 1]
            if event.kind == "kept":
                outcome.text, outcome.tone = tr("kept: {result}", result=event.text), "note"
                continue
            worked = event.kind == "result"
            outcome.tries.append((began.pop(event.part, event.time), event.time, worked))
            outcome.text = (
                f"✓ {event.text}" if worked else f"✗ {event.text.rpartition('Error: ')[2]}"
            )
            outcome.tone = "tool" if worked else "bad"
    if not plans:
        words = tr("This run made no plan.")
        return Picture(f"<div>{words}</div>", words)
    seconds = max(run.events[-1].time, 1e-6)
    pictures = []
    for number, (steps, outcomes) in enumerate(plans, 1):
        pictures.append(_one_plan(number, steps, outcomes, seconds))
        failed = [
            Row(tr("step {n}", n=n), outcome.text.removeprefix("✗ "), "bad", "✗")
            for n, outcome in enumerate(outcomes, 1)
            if outcome.tone == "bad"
        ]
        if failed:  # a box has room for only the start of a cause
            pictures[-1] = replace(pictures[-1], html=pictures[-1].html + draw(failed).html)
    return stacked(*pictures)


def plans_of(run: Trace) -> list[Event]:
    """The notes that hold a plan's steps. A learner's own note of a plan may be only text."""
    return [event for event in run.of_kind("plan") if "steps" in event.data]


def _one_plan(
    number: int, steps: list[dict[str, Any]], outcomes: list[_Outcome], seconds: float
) -> Picture:
    title = tr("Plan {n}", n=number)
    lines = [f"{n}. {s['description']}: {outcomes[n - 1].text}" for n, s in enumerate(steps, 1)]
    drawing = Drawing()
    if len(steps) > _MOST_STEPS:
        words = tr("{plan} has {n} steps, which is too many to draw.", plan=title, n=len(steps))
        drawing.text(14, 22, words)
        return drawing.picture(760, 36, "\n".join([title, *lines]))
    drawing.text(14, 22, title, bold=True)
    places = _layout({n: step["depends_on"] for n, step in enumerate(steps, 1)})
    for n, (x, y) in places.items():
        for before in steps[n - 1]["depends_on"]:
            left, top = places[before]
            drawing.link(left + _BOX_WIDTH, top + _BOX_HEIGHT / 2, x, y + _BOX_HEIGHT / 2)
            drawing.path(f"M{x - 6} {y + _BOX_HEIGHT / 2 - 4}l6 4l-6 4")
    for n, (x, y) in places.items():
        outcome = outcomes[n - 1]
        line = "dashed" if outcome.tone == "plain" else "thin"
        drawing.box(x, y, _BOX_WIDTH, _BOX_HEIGHT, outcome.tone, line)
        for row, words in enumerate(box_lines(f"{n}. {steps[n - 1]['description']}", 34, 2)):
            drawing.text(x + 8, y + 19 + 15 * row, words)
        drawing.text(x + 8, y + 56, box_lines(outcome.text, 30, 1)[0], bold=True)
    right = max(x for x, _ in places.values()) + _BOX_WIDTH + 36
    bottom = max(y for _, y in places.values()) + _BOX_HEIGHT + 14
    left, top = (
        (right, 0.0) if right < 800 else (14.0, bottom)
    )  # below, if it would make it too wide
    end = _timeline(drawing, outcomes, seconds, left, top)
    return drawing.picture(max(right, left + 300), max(bottom, end), "\n".join([title, *lines]))


def _layout(needs: dict[int, list[int]]) -> dict[int, tuple[float, float]]:
    """Each step goes one column to the right of the last step that it waits for."""
    column: dict[int, int] = {}
    for n in TopologicalSorter(needs).static_order():
        column[n] = 1 + max((column[before] for before in needs[n]), default=-1)
    groups = [[n for n in needs if column[n] == c] for c in range(max(column.values()) + 1)]
    tallest = max(map(len, groups))
    return {
        n: (
            14 + c * (_BOX_WIDTH + _GAP),
            34 + (row + (tallest - len(group)) / 2) * (_BOX_HEIGHT + 8),
        )
        for c, group in enumerate(groups)
        for row, n in enumerate(group)
    }


def _timeline(
    drawing: Drawing, outcomes: list[_Outcome], seconds: float, left: float, top: float
) -> float:
    drawing.text(left, top + 22, tr("When each step ran"), bold=True)
    scale, start = 230 / seconds, left + 52
    for row, outcome in enumerate(outcomes):
        y = top + 36 + 24 * row
        drawing.text(left, y + 13, tr("step {n}", n=row + 1))
        for began, ended, worked in outcome.tries:
            width = max(2, (ended - began) * scale)
            drawing.box(start + began * scale, y, width, 17, "tool" if worked else "bad")
            drawing.text(start + began * scale + width / 2, y + 13, "" if worked else "✗", "middle")
    y = top + 40 + 24 * len(outcomes)
    drawing.path(f"M{start} {y + 4}v-4h230v4")
    drawing.text(start, y + 17, "0", "middle")
    rounded = f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"
    drawing.text(start + 236, y + 17, tr("{seconds} s", seconds=rounded), "end")
    return y + 28
