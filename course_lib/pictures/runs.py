"""A run, as rows."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from ..events import Event, Trace
from ..language import model_label, tr, tr_count, translatable
from ..text import clip
from .page import Picture, stacked
from .plans import plan_picture, plans_of
from .rows import Row, draw, labelled
from .tree import tree_picture

_LONGEST_TEXT = 1500
_KINDS = [  # of note that the course's agents make
    *(translatable("Slip"), translatable("Measured"), translatable("Rejected")),
    *(translatable("Kept"), translatable("Verdict"), translatable("Failed")),
    *(translatable("Plan"), translatable("Result"), translatable("Critique"), translatable("Path")),
]
_PARTS = {"step": translatable("step {n}"), "trial": translatable("trial {n}")}
_LABELS = {  # as a reply to a Chinese prompt writes them
    "思考": translatable("Thought"),
    "行动输入": translatable("Action Input"),
    "行动": translatable("Action"),
    "最终答案": translatable("Final Answer"),
    "观察": translatable("Observation"),
}
_TURN_LABEL = re.compile(
    rf"(?m)^ *((?:{'|'.join(_LABELS.values())}):|(?:{'|'.join(_LABELS)})[:：]) *"
)


def draw_run(run: Trace) -> Picture:
    """The trace as rows. A search is drawn as its tree, and a plan gets its graph."""
    if run.method == "tree_of_thoughts" and run.of_kind("expanded"):
        heading = draw([Row(tr("Task"), clip(run.task, _LONGEST_TEXT))], run.method, run.model)
        return stacked(heading, tree_picture(run), draw_outcome(run, titled=False))
    numbers = {id(call): str(n) for n, call in enumerate(run.of_kind("model"), 1)}
    searching = {event.part for event in run.of_kind("expanded")}
    solved = searching & {event.part for event in run.of_kind("path")}  # others show their calls
    rows: list[Row] = []
    part, said = "", dict[str, str]()
    for event in _gathered(run.events):
        if event.part != part and event.kind != "end":
            name = " / ".join(map(_part_name, event.part.split(" / "))) or tr("the whole task")
            rows.append(Row(tr("Now"), name, "note", mark="▸"))
            if event.part in searching:
                rows.append(
                    Row(tr("Search"), tr("The calls of this part make a tree of thoughts."))
                )
        part = event.part
        if event.kind == "model" and event.part in solved:
            continue
        if event.kind in ("model", "tool"):
            said[event.part] = event.text
        elif _repeats(event, said.get(event.part, "")):
            continue
        new = list(event_rows(event, run))
        rows += [replace(row, mark=numbers.get(id(event), row.mark)) for row in new[:1]] + new[1:]
    pictures = [draw(rows, run.method, run.model, cost_of(run))]
    pictures += [plan_picture(run)] if run.method == "plan_and_execute" and plans_of(run) else []
    pictures += [tree_picture(run)] if len(searching) == 1 else []
    return stacked(*pictures)


def draw_outcome(run: Trace, titled: bool = True) -> Picture:
    """Just how the run ended, and what it cost."""
    rows = [row for event in run.of_kind("end") for row in event_rows(event, run)]
    cost = cost_of(run)
    return draw(rows, footer=labelled(model_label(run.model), cost) if titled else cost)


def _gathered(events: list[Event]) -> Iterator[Event]:
    """The events, with those of steps that ran at the same time sorted out by step."""

    def step(event: Event) -> int:
        found = re.search(r"step (\d+)$", event.part)
        return int(found[1]) if found else 0

    for _, stretch in groupby(events, key=lambda event: step(event) > 0):
        yield from sorted(stretch, key=step)


def cost_of(run: Trace) -> str:
    calls = tr_count(run.usage.calls, "{n} model call", "{n} model calls")
    tools = tr_count(len(run.of_kind("tool")), "{n} tool call", "{n} tool calls")
    tokens = run.usage.total_tokens
    if run.usage.estimated:
        return tr("{calls}, {tools}, about {n:,} tokens", calls=calls, tools=tools, n=tokens)
    return tr("{calls}, {tools}, {n:,} tokens", calls=calls, tools=tools, n=tokens)


def event_rows(event: Event, run: Trace) -> Iterator[Row]:
    text = clip(event.text, _LONGEST_TEXT)
    if event.kind == "start":
        yield Row(tr("Task"), text)
    elif event.kind == "model":
        yield from _reply_rows(text, event.data["tool_calls"])
    elif event.kind == "tool":
        label = tr("Not made again") if event.data.get("repeated") else tr("Observation")
        yield Row(label, text, "tool" if event.data["ok"] else "bad")
    elif event.kind != "end":
        kind = event.kind.capitalize()
        if text:
            yield Row(
                tr(kind) if kind in _KINDS else kind, clip(_note_text(event), _LONGEST_TEXT), "note"
            )
    elif run.answer is not None:
        answer = clip(run.answer, _LONGEST_TEXT)
        yield Row(tr("Answer"), answer, mark="■", code="def " in run.answer)
    else:
        why = tr("{reason}. {detail}", reason=text, detail=detail_of(event))
        yield Row(tr("Stopped"), why, "bad", mark="✗")
        if run.best:
            yield Row(tr("Best so far"), clip(run.best, _LONGEST_TEXT))


def _repeats(note: Event, above: str) -> bool:
    """The course's agents note each step's result and each critique, which the row above shows."""
    if note.kind == "result" and "number" in note.data:
        return note.text in above
    return note.kind == "critique" and note.text == above.strip()


def _part_name(part: str) -> str:
    name, _, number = part.partition(" ")
    return tr(_PARTS[name], n=number) if name in _PARTS and number else part


def _note_text(note: Event) -> str:
    if note.kind == "plan" and "steps" in note.data:
        return tr_count(len(note.data["steps"]), "{n} step", "{n} steps")
    if note.kind != "verdict" or "right" not in note.data:
        return note.text
    if note.data["right"]:
        return tr("Accepted.")
    why = note.data.get("why")
    return tr("Rejected. {cause}", cause=tr(str(why))) if why else note.text


def detail_of(end: Event) -> str:
    """Why a run stopped, in the learner's language if the course has that sentence."""
    template, detail = end.data.get("template"), str(end.data["detail"])
    if template and tr(template) != template:  # so a file's own template is never filled in
        return tr(template, **end.data["values"])
    return tr(detail)


def _reply_rows(text: str, calls: list[dict[str, Any]]) -> Iterator[Row]:
    before, *turns = _TURN_LABEL.split(text)
    if before.strip() or not (turns or calls):
        label = tr("Thought") if calls or turns else tr("Reply")
        yield Row(label, before.strip() or tr("(empty)"), "model", code="```" in before)
    for written, body in zip(turns[::2], turns[1::2], strict=True):
        label = _LABELS.get(written[:-1], written[:-1])
        if label == "Observation":  # a model's reply cannot hold a real one
            yield Row(tr("Invented"), f"{written} {body}", "bad")
        else:
            yield Row(tr(label), body, "model", code=label.startswith("Action"))
    for call in calls:
        arguments = clip(json.dumps(call["arguments"], ensure_ascii=False, default=str), 500)
        yield Row(tr("Tool call"), f"{call['name']}({arguments})", "model", code=True)
