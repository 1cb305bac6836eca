"""Still pictures: a run, a conversation, a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from .._support.secrets import redact
from .._support.text import clip, counted
from ..reply import Message, content_of
from ..trace import Event, Run
from .page import Picture, render, stacked
from .plans import plan_picture
from .tree import tree_picture

_LONGEST_TEXT = 1500
_MOST_ROWS = 120
_ALREADY_SHOWN = {"plan", "critique", "result", "path"}  # as the replies that they come from
_FIGURE = re.compile(r"[-+\d.,%/x]*")
_TURN_LABEL = re.compile(r"(?m)^ *(Thought|Action Input|Action|Final Answer|Observation): *")


@dataclass(frozen=True)
class Row:
    label: str
    text: str
    tone: str = "plain"  # a colour of the template; the label says the same thing in words
    mark: str = ""  # the margin: the number of the call
    code: bool = False


def draw(rows: Sequence[Row], title: str = "", subtitle: str = "", footer: str = "") -> Picture:
    if len(rows) > _MOST_ROWS:
        gap = Row("...", f"{len(rows) - _MOST_ROWS} rows are left out. run.events has them all.")
        rows = [*rows[: _MOST_ROWS - 20], gap, *rows[-20:]]
    rows = [replace(row, text=redact(row.text.strip("\n").rstrip())) for row in rows]
    lines = [f"{row.mark:>2} {row.label}: {row.text}" for row in rows]
    heading = " on ".join(filter(None, [title, subtitle]))
    html = render("rows", rows=rows, title=title, subtitle=subtitle, footer=footer)
    return Picture(html, "\n".join(filter(None, [heading, *lines, footer])))


def draw_run(run: Run) -> Picture:
    """The trace as rows. A search is drawn as its tree, and a plan gets its graph."""
    if run.method == "tree_of_thoughts" and run.of_kind("expanded"):
        heading = draw([Row("Task", clip(run.task, _LONGEST_TEXT))], run.method, run.model)
        return stacked(heading, tree_picture(run), draw_outcome(run, titled=False))
    numbers = {id(call): str(n) for n, call in enumerate(run.of_kind("model"), 1)}
    searching = {event.part for event in run.of_kind("expanded")}
    rows: list[Row] = []
    part = ""
    for event in _gathered(run.events):
        if event.part != part and event.kind != "end":
            rows.append(Row("Now", event.part or "the whole task", "note", mark="▸"))
            if event.part in searching:
                rows.append(Row("Search", "The calls of this part make a tree of thoughts."))
        part = event.part
        if event.kind == "model" and event.part in searching:
            continue
        new = list(event_rows(event, run))
        rows += [replace(row, mark=numbers.get(id(event), row.mark)) for row in new[:1]] + new[1:]
    pictures = [draw(rows, run.method, run.model, cost_of(run))]
    pictures += (
        [plan_picture(run)] if run.method == "plan_and_execute" and run.of_kind("plan") else []
    )
    pictures += [tree_picture(run)] if len(searching) == 1 else []
    return stacked(*pictures)


def draw_outcome(run: Run, titled: bool = True) -> Picture:
    """Just how the run ended, and what it cost."""
    rows = [row for event in run.of_kind("end") for row in event_rows(event, run)]
    return draw(rows, footer=f"{run.model}: " * titled + cost_of(run))


def _gathered(events: list[Event]) -> Iterator[Event]:
    """The events, with those of steps that ran at the same time sorted out by step."""

    def step(event: Event) -> int:
        found = re.search(r"step (\d+)$", event.part)
        return int(found[1]) if found else 0

    for _, stretch in groupby(events, key=lambda event: step(event) > 0):
        yield from sorted(stretch, key=step)


def cost_of(run: Run) -> str:
    calls, tools = run.usage.calls, len(run.of_kind("tool"))
    return (
        f"{counted(calls, 'model call')}, {counted(tools, 'tool call')}, "
        f"{'about ' * run.usage.estimated}{run.usage.total_tokens:,} tokens"
    )


def event_rows(event: Event, run: Run) -> Iterator[Row]:
    text = clip(event.text, _LONGEST_TEXT)
    if event.kind == "start":
        yield Row("Task", text)
    elif event.kind == "model":
        yield from _reply_rows(text, event.data["tool_calls"])
    elif event.kind == "tool":
        yield Row("Observation", text, "tool" if event.data["ok"] else "bad")
    elif event.kind != "end":
        if text and event.kind not in _ALREADY_SHOWN:
            yield Row(event.kind.capitalize(), text, "note")
    elif run.answer is not None:
        yield Row("Answer", clip(run.answer, _LONGEST_TEXT), mark="■", code="def " in run.answer)
    else:
        yield Row("Stopped", f"{text}. {event.data['detail']}", "bad", mark="✗")
        if run.best:
            yield Row("Best so far", clip(run.best, _LONGEST_TEXT))


def _reply_rows(text: str, calls: list[dict[str, Any]]) -> Iterator[Row]:
    before, *labelled = _TURN_LABEL.split(text)
    if before.strip() or not (labelled or calls):
        label = "Thought" if calls or labelled else "Reply"
        yield Row(label, before.strip() or "(empty)", "model", code="```" in before)
    for label, body in zip(labelled[::2], labelled[1::2], strict=True):
        if label == "Observation":  # a model's reply cannot hold a real one
            yield Row("Invented", f"Observation: {body}", "bad")
        else:
            yield Row(label, body, "model", code=label.startswith("Action"))
    for call in calls:
        arguments = clip(json.dumps(call["arguments"], ensure_ascii=False, default=str), 500)
        yield Row("Tool call", f"{call['name']}({arguments})", "model", code=True)


def live() -> Callable[[Event], None]:
    """For `on_event=`: draws the run in the notebook, and redraws it at every step."""
    from IPython.display import DisplayHandle

    run, handle = Run(), DisplayHandle()

    def redraw(event: Event) -> None:
        nonlocal run, handle
        if event.kind == "start":
            run, handle = Run(), DisplayHandle()
        run.add(event)
        if event.kind == "start":
            handle.display(draw_run(run))
        else:
            handle.update(draw_run(run))

    return redraw


def conversation(messages: Iterable[Message], title: str = "") -> Picture:
    """A list of messages, exactly as a model would get them."""
    rows = []
    for number, message in enumerate(messages, 1):
        lines = [content_of(message)]
        for call in message.get("tool_calls") or []:
            function = call["function"]
            lines.append(f"[{call['id']}] {function['name']}({function['arguments']})")
        if "tool_call_id" in message:
            lines[0] = f"[{message['tool_call_id']}] {lines[0]}"
        tone = {"assistant": "model", "system": "note", "tool": "tool"}.get(
            message["role"], "plain"
        )
        rows.append(Row(message["role"], "\n".join(lines), tone, str(number), code=True))
    return draw(rows, title)


def table(rows: Iterable[Mapping[str, Any]], caption: str = "") -> Picture:
    """Dicts with the same keys, as a table."""
    given = list(rows)
    columns = list(dict.fromkeys(name for row in given for name in row))
    cells = [{c: redact(clip(str(row.get(c, "")), 400)) for c in columns} for row in given]
    numeric = [c for c in columns if all(_FIGURE.fullmatch(row[c]) for row in cells)]
    html = render("table", columns=columns, numeric=numeric, rows=cells, caption=caption)
    lines = [" | ".join(line) for line in [columns, *(row.values() for row in cells)]]
    return Picture(html, "\n".join(filter(None, [*lines, caption])))
