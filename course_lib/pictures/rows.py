"""Rows of labelled text, a conversation, and a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..language import Sentence, model_label, tr
from ..reply import Message, content_of
from ..secrets import redact
from ..text import clip
from .page import Picture, render

_MOST_ROWS = 120
_FIGURE = re.compile(r"[-+\d.,%/x]*")


@dataclass(frozen=True)
class Row:
    label: str
    text: str
    tone: str = "plain"  # a colour of the template; the label says the same thing in words
    mark: str = ""  # the margin: the number of the call
    code: bool = False


def draw(rows: Sequence[Row], title: str = "", subtitle: str = "", footer: str = "") -> Picture:
    if len(rows) > _MOST_ROWS:
        left_out = len(rows) - _MOST_ROWS
        gap = Row("...", tr("{n} rows are left out. run.events has them all.", n=left_out))
        rows = [*rows[: _MOST_ROWS - 20], gap, *rows[-20:]]
    rows = [replace(row, text=redact(row.text.strip("\n").rstrip())) for row in rows]
    lines = [f"{row.mark:>2} {labelled(row.label, row.text)}" for row in rows]
    subtitle = model_label(subtitle)
    both = tr("{title} on {model}", title=title, model=subtitle)
    heading = both if title and subtitle else title or subtitle
    html = render("rows", rows=rows, title=title, subtitle=subtitle, footer=footer)
    return Picture(html, "\n".join(filter(None, [heading, *lines, footer])))


def labelled(label: str, text: str) -> str:
    return tr("{label}: {text}", label=label, text=text)


def conversation(messages: Iterable[Message], title: str = "", *, ids: bool = True) -> Picture:
    """A list of messages, exactly as a model would get them, or without the ids of the calls."""
    rows = []
    for number, message in enumerate(messages, 1):
        lines = [content_of(message)]
        for call in message.get("tool_calls") or []:
            function = call["function"]
            lines.append(f"[{call['id']}] " * ids + f"{function['name']}({function['arguments']})")
        if ids and "tool_call_id" in message:
            lines[0] = f"[{message['tool_call_id']}] {lines[0]}"
        tone = {"assistant": "model", "system": "note", "tool": "tool"}.get(
            message["role"], "plain"
        )
        rows.append(Row(message["role"], "\n".join(lines), tone, str(number), code=True))
    return draw(rows, title)


def table(rows: Iterable[Mapping[str, Any]], caption: str = "") -> Picture:
    """Dicts with the same keys, as a table."""
    given, caption = list(rows), model_label(caption)
    columns = list(dict.fromkeys(name for row in given for name in row))
    cells = [{c: redact(clip(str(row.get(c, "")), 400)) for c in columns} for row in given]
    numeric = [c for c in columns if all(_FIGURE.fullmatch(row[c]) for row in cells)]
    headings = {c: tr(c) if isinstance(c, Sentence) else c for c in columns}
    html = render("table", columns=headings, numeric=numeric, rows=cells, caption=caption)
    lines = [" | ".join(line) for line in [headings.values(), *(row.values() for row in cells)]]
    return Picture(html, "\n".join(filter(None, [*lines, caption])))
