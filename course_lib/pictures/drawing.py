"""Boxes, lines and words in SVG, on a white card that suits either theme."""

import base64
import math
import re
from dataclasses import dataclass, field

from ..secrets import redact
from ..text import columns_of, wrap
from .page import Picture, render

INK = "#1f2430"
TONES = {  # fill, outline
    "model": ("#e3edff", "#2563c9"),
    "tool": ("#e0f5ec", "#12805a"),
    "bad": ("#ffe9dc", "#c2490a"),
    "note": ("#efe6fc", "#7b45c4"),
    "plain": ("#f6f7f8", "#7a818d"),
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Drawing:
    shapes: list[tuple[str, dict[str, object], str]] = field(default_factory=list)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        anchor: str = "start",
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        style = {"fill": INK, "text-anchor": anchor, "font-weight": "bold" if bold else None}
        style["transform"] = f"rotate(-90 {x} {y}) translate(0 4)" if upright else None
        self.shapes.append(("text", {"x": x, "y": y, **style}, _NOT_XML.sub("", redact(words))))

    def box(
        self, x: float, y: float, width: float, height: float, tone: str, line: str = "thin"
    ) -> None:
        place = {"x": x, "y": y, "width": width, "height": height, "rx": 4}
        self.shapes.append(("rect", {**place, "fill": TONES[tone][0], **_pen(tone, line)}, ""))

    def dot(self, x: float, y: float, tone: str, hollow: bool = False) -> None:
        fill = "#fff" if hollow else TONES[tone][1]
        place = {"cx": x, "cy": y, "r": 4}
        self.shapes.append(("circle", {**place, "fill": fill, **_pen(tone, "heavy")}, ""))

    def path(self, moves: str, tone: str = "plain", line: str = "thin") -> None:
        self.shapes.append(("path", {"d": moves, "fill": "none", **_pen(tone, line)}, ""))

    def link(
        self, x1: float, y1: float, x2: float, y2: float, tone: str = "plain", line: str = "thin"
    ) -> None:
        middle = (x1 + x2) / 2
        self.path(f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}", tone, line)

    def picture(self, width: float, height: float, description: str) -> Picture:
        """As an image, which needs no trust from the notebook and can run nothing."""
        svg = render("drawing", shapes=self.shapes, width=round(width), height=round(height))
        data, description = base64.b64encode(svg.encode()).decode(), redact(description)
        least = math.ceil(width * 11 / 12)  # any narrower, and it scrolls: labels stay at 11 px
        html = render("image", data=data, description=description, width=width, least=least)
        return Picture(html, description, svg)


def box_lines(text: str, letters: int, most_lines: int) -> list[str]:
    """Lines for a box of so many letters. A Chinese character is a little wider than two."""
    wide = min(sum(columns_of(letter) == 2 for letter in text[:600]), letters // 2)
    return wrap(text, letters - wide // 4, most_lines)


def _pen(tone: str, line: str) -> dict[str, object]:
    return {
        "stroke": TONES[tone][1],
        "stroke-width": 2.6 if line == "heavy" else 1.2,
        "stroke-dasharray": "4 3" if line == "dashed" else None,
    }
