"""Accuracy against cost: a dot for each method, with its interval."""

import math
from collections.abc import Sequence

from course_lib.language import tr
from course_lib.pictures.drawing import Drawing
from course_lib.pictures.page import Picture
from course_lib.text import columns_of

from .metrics import Summary

_WIDTH, _HEIGHT = 760, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 730, 44, 344
_TICKS = [step * 10**power for power in range(9) for step in (1, 2, 5)]
_LETTER = 6.4  # the mean width of one, in pixels

Box = tuple[float, float, float, float]  # left, top, right, bottom


def cost_plot(summaries: Sequence[Summary], title: str) -> Picture:
    shown = [summary for summary in summaries if summary.tasks]
    costs = [min(max(summary.tokens, 2), _TICKS[-3]) for summary in shown] or [100]
    least = max(tick for tick in _TICKS if tick <= min(costs) / 1.1)
    most = min(tick for tick in _TICKS if tick >= max(costs) * 1.5)

    def across(tokens: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * math.log(tokens / least, most / least), 1)

    def up(share: float) -> float:
        return round(_BOTTOM - 8 - (_BOTTOM - 8 - _TOP) * share, 1)

    drawing = Drawing()
    drawing.text(16, 24, tr("Success, with its 95% interval. {title}", title=title), bold=True)
    drawing.text(400, 386, tr("tokens for one task (each gap multiplies)"), "middle", bold=True)
    drawing.path(f"M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}")
    for share in (0, 0.25, 0.5, 0.75, 1):
        drawing.text(_LEFT - 8, up(share) + 4, f"{share:.0%}", "end")
        drawing.path(f"M{_LEFT - 4} {up(share)}h4")
    for tick in (tick for tick in _TICKS if least <= tick <= most):
        drawing.text(across(tick), _BOTTOM + 18, f"{tick:,}", "middle")
        drawing.path(f"M{across(tick)} {_BOTTOM}v4")

    dots = [(across(cost), up(s.success)) for cost, s in zip(costs, shown, strict=False)]
    bars = [(x - 1, up(s.high), x + 1, up(s.low)) for (x, _), s in zip(dots, shown, strict=True)]
    for (x, _), (_, top, _, bottom) in zip(dots, bars, strict=True):
        drawing.path(f"M{x - 3} {top}h6m-3 0V{bottom}m-3 0h6")
    taken: list[Box] = [(x - 6, y - 6, x + 6, y + 6) for x, y in dots]
    for (x, y), summary in zip(dots, shown, strict=True):
        name = summary.method + "*" * summary.saw_gold
        taken.append(_place(x, y, _LETTER * columns_of(name), taken, bars))
        _label(drawing, x, y, name, taken[-1])
    for (x, y), summary in zip(dots, shown, strict=True):
        drawing.dot(x, y, "bad" if summary.saw_gold else "model", hollow=summary.saw_gold)
    words = "; ".join(
        tr(
            "{method}: {success:.0%} for {tokens:,.0f} tokens",
            method=s.method,
            success=s.success,
            tokens=s.tokens,
        )
        for s in shown
    )
    return drawing.picture(
        _WIDTH, _HEIGHT, tr("Success against cost. {title}. {words}", title=title, words=words)
    )


def _place(x: float, y: float, width: float, taken: list[Box], bars: list[Box]) -> Box:
    """The nearest place for a label that covers nothing, or else covers only a bar."""
    places = [
        (left, y + rise - 7, left + width, y + rise + 7)
        for rise in (0, -14, 14, -28, 28, -42, 42, -56, 56)
        for left in (x + 9, x - 9 - width)
    ]

    def harm(box: Box) -> float:
        outside = box[0] < _LEFT or box[2] > _WIDTH or box[1] < _TOP - 14 or box[3] > _BOTTOM
        covered = sum(_overlap(box, other) for other in taken)
        crossed = sum(_overlap(box, bar) for bar in bars)
        return 1000 * (outside + covered) + 30 * crossed + abs(box[1] + 7 - y)

    return min(places, key=harm)


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _label(drawing: Drawing, x: float, y: float, name: str, box: Box) -> None:
    edge, anchor = (box[0], "start") if box[0] > x else (box[2], "end")
    middle = box[1] + 7
    if abs(middle - y) > 1:
        drawing.path(f"M{x} {y}L{edge:.1f} {middle:.1f}", "model")
    drawing.text(round(edge, 1), round(middle + 4, 1), name, anchor)
