"""A chart has two readers: you get the picture, and the model gets one sentence."""

from __future__ import annotations

import io
import math
import threading
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from course_lib.tools.errors import ToolError
from course_lib.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_VALUES = 40

_BLUE, _INK, _GRID = "#3b78c2", "#333333", "#e4e4e4"
_CHINESE_FONTS = [
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),
]
_drawing = threading.Lock()  # matplotlib is not thread-safe


@dataclass(frozen=True)
class Chart:
    png: bytes
    summary: str

    def __repr__(self) -> str:
        return self.summary

    def _repr_png_(self) -> bytes:  # Jupyter calls this to show the picture
        return self.png


def plot_chart(
    labels: list[str], values: list[float], title: str = "", kind: Literal["bar", "line"] = "bar"
) -> Chart:
    """Draw a bar or line chart of numbers that you already have. Not for finding or working out
    numbers. Input: labels and as many values, such as labels ["North", "South"] and values
    [120, 80], with an optional title and kind. Returns a sentence that says what was drawn."""
    _check(labels, values, kind)
    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        png = _draw(labels, values, title, kind)
    subject = f": {title.rstrip('.')}" if title else ""
    return Chart(png, f"Drew a {kind} chart of {counted(len(values), 'value')}{subject}.")


def _check(labels: list[str], values: list[float], kind: str) -> None:
    if kind not in ("bar", "line"):
        raise ToolError(f'The kind must be "bar" or "line", not {kind!r}.')
    if len(labels) != len(values):
        got = f"{counted(len(labels), 'label')} and {counted(len(values), 'value')}"
        raise ToolError(f"Got {got}. Send as many of each.")
    if not 1 <= len(values) <= MAX_VALUES:
        raise ToolError(f"Got {len(values)} values. Send from 1 to {MAX_VALUES}.")
    for label, value in zip(labels, values, strict=True):
        try:
            drawable = math.isfinite(value) and abs(value) < 1e300
        except (TypeError, OverflowError):
            drawable = False
        if not drawable:
            raise ToolError(f"The value for {label!r} must be a finite number, such as 12.5.")


def _draw(labels: list[str], values: list[float], title: str, kind: str) -> bytes:
    # A bare Figure, since pyplot would remember the chart and show it a second time.
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    figure = Figure(figsize=(6, 3), layout=ConstrainedLayoutEngine(w_pad=0.14, h_pad=0.1))
    axes = figure.subplots()
    positions = range(len(values))  # not the labels themselves, or two alike would merge
    heights = [float(value) for value in values]
    if kind == "bar":
        axes.bar(positions, heights, width=0.6, color=_BLUE)
    else:
        axes.plot(positions, heights, marker="o", markersize=4, linewidth=2, color=_BLUE)
    if len(values) <= 8:
        _write_values(axes, heights)
    _write_labels(axes, labels, title)
    _style(axes)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110, facecolor="white", transparent=False)
    return file.getvalue()


def _write_values(axes: Axes, values: list[float]) -> None:
    for position, value in enumerate(values):
        axes.annotate(
            _number(value),
            (position, value),
            xytext=(0, 5 if value >= 0 else -11),
            textcoords="offset points",
            horizontalalignment="center",
            fontsize=8,
            color=_INK,
        )


def _write_labels(axes: Axes, labels: list[str], title: str) -> None:
    from matplotlib.font_manager import fontManager

    installed = fontManager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)]
    # Without parse_math=False, "$5 to $10" would be set as a formula.
    text: dict[str, Any] = {"fontfamily": fonts, "parse_math": False, "color": _INK}
    labels = [_shorten(str(label), 22) for label in labels]
    axes.set_xticks(range(len(labels)), labels, **text)
    if len(labels) * (max(map(_width, labels)) + 1) > 66:  # too wide to stand side by side
        for label in axes.get_xticklabels():
            label.set(rotation=35 if len(labels) <= 16 else 90, rotation_mode="anchor")
            label.set(horizontalalignment="right", verticalalignment="center")
    if title:
        axes.figure.suptitle(_shorten(title, 60), x=0.025, ha="left", fontsize=11, **text)


def _style(axes: Axes) -> None:
    axes.set_facecolor("white")
    axes.margins(x=0.06, y=0.14)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color=_GRID)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color("#999999")
    axes.tick_params(length=0, pad=6, labelsize=9, labelcolor=_INK)
    axes.yaxis.set_major_formatter(lambda value, _: _number(value))


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e12 else f"{value:,.6g}"


def _width(text: str) -> int:
    """In letters. A Chinese character is as wide as two."""
    return sum(2 if character >= "\u2e80" else 1 for character in text)


def _shorten(text: str, width: int) -> str:
    text = " ".join(text.split())
    kept = text[:width]
    while _width(kept) > width:
        kept = kept[:-1]
    return text if kept == text else kept + "…"
