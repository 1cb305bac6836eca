"""Charts of numbers: values by label, and series against their position."""

from collections.abc import Mapping, Sequence

from ..language import tr
from ..text import columns_of, wrap
from .drawing import Drawing
from .page import Picture

_WIDTH, _LEFT, _TOP, _BOTTOM = 660, 20, 64, 270
_LETTER = 6.6  # the mean width of one, in pixels


def chart(labels: list[str], values: list[float], title: str, kind: str) -> Picture:
    """Bars, or a line. There is no scale at the side, since each value is written out."""
    labels = [wrap(label, 22, 1)[0] for label in labels]
    figures = [f"{v:,.0f}" if 1e5 <= abs(v) < 1e12 else f"{v:,.6g}" for v in values]
    low, high, step = min(0, *values), max(0, *values), (_WIDTH - 2 * _LEFT) / len(values)
    longest_label, longest_figure = (_LETTER * max(map(columns_of, x)) for x in (labels, figures))
    crowded = max(longest_label, longest_figure) > step - 4
    top = _TOP + longest_figure * crowded

    def up(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - top) * (value - low) / (high - low or 1), 1)

    points = [(round(_LEFT + step * (n + 0.5), 1), up(value)) for n, value in enumerate(values)]
    drawing = Drawing()
    drawing.text(_LEFT, 26, wrap(title, 80, 1)[0], bold=True)
    drawing.path(f"M{_LEFT} {up(0)}H{_WIDTH - _LEFT}")
    if kind == "line":
        drawing.path("M" + "L".join(f"{x} {y}" for x, y in points), "model", "heavy")
    for (x, y), label, figure in zip(points, labels, figures, strict=True):
        if kind == "line":
            drawing.dot(x, y, "model")
        else:
            y, height = min(y, up(0)), round(abs(y - up(0)), 1)
            drawing.box(round(x - 0.3 * step, 1), y, round(0.6 * step, 1), height, "model")
        drawing.text(x, y - 8, figure, "start" if crowded else "middle", upright=crowded)
        drawing.text(x, _BOTTOM + 18, label, "end" if crowded else "middle", upright=crowded)
    pairs = "; ".join(f"{label}: {figure}" for label, figure in zip(labels, figures, strict=True))
    return drawing.picture(
        _WIDTH, _BOTTOM + 34 + longest_label * crowded, f"{title} {pairs}".strip()
    )


def line_plot(series: Mapping[str, Sequence[float]], x_label: str, y_label: str) -> Picture:
    """Each series against its position, counted from 1, and named at its end."""
    series = {name: values for name, values in series.items() if values}
    longest = max(map(len, series.values()), default=1)
    highest = max((max(values) for values in series.values()), default=0) or 1
    step = 10 ** (len(str(int(highest))) - 1)
    step *= 2 if highest / step > 6 else 0.5 if highest / step < 2 else 1
    top = step * (highest // step + 1)
    drawing = Drawing()
    drawing.text(16, 22, y_label, bold=True)
    drawing.text(300, 280, x_label, "middle", bold=True)
    for tick in range(round(top / step) + 1):
        y = 240 - 200 * tick * step / top
        drawing.text(52, y + 4, f"{tick * step:,g}", "end")
        drawing.path(f"M56 {y}h{484 if tick == 0 else 4}")
    drawing.path("M60 40V240")
    for position in range(0, longest + 1, max(1, longest // 4)):
        drawing.text(60 + 480 * position / longest, 258, str(position), "middle")
    for number, (name, values) in enumerate(series.items()):
        points = [(60 + 480 * n / longest, 240 - 200 * v / top) for n, v in enumerate(values, 1)]
        moves = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
        drawing.path(moves, ["bad", "model", "tool", "note"][number % 4], "heavy")
        drawing.text(points[-1][0] + 8, points[-1][1] + 4, name)
    ranges = "; ".join(
        tr("{name}: {low:g} to {high:g}", name=name, low=min(v), high=max(v))
        for name, v in series.items()
    )
    width = max([720, *(552 + 6 * columns_of(name) for name in series)])
    words = tr("{y} by {x}. {ranges}", y=y_label, x=x_label, ranges=ranges)
    return drawing.picture(width, 292, words)
