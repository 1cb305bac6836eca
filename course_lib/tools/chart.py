"""A chart has two readers: you get the picture, and the model gets one sentence."""

import math
from dataclasses import dataclass
from typing import Literal

from ..pictures.charts import chart
from ..pictures.page import Picture
from ..text import counted
from .toolbox import ToolError, idempotent

MAX_VALUES = 40


@dataclass(frozen=True)
class Chart:
    summary: str
    picture: Picture

    @property
    def svg(self) -> bytes:
        return self.picture.svg.encode()

    @property
    def png(self) -> bytes:
        from resvg_py import svg_to_bytes

        return bytes(svg_to_bytes(self.picture.svg, zoom=2))

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:  # Jupyter calls this to show the picture
        return self.picture.html


@idempotent
def plot_chart(
    labels: list[str], values: list[float], title: str = "", kind: Literal["bar", "line"] = "bar"
) -> Chart:
    """Draw a bar or line chart of numbers that you already have. Not for finding or working out
    numbers. Input: labels and as many values, such as labels ["North", "South"] and values
    [120, 80], with an optional title and kind. Returns a sentence that says what was drawn."""
    _check(labels, values, kind)
    subject = f": {title.rstrip('.')}" if title else ""
    summary = f"Drew a {kind} chart of {counted(len(values), 'value')}{subject}."
    return Chart(summary, chart(list(map(str, labels)), list(map(float, values)), title, kind))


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
