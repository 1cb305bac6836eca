"""How a draft changed from round to round, beside the critique and the measurements."""

import difflib
import re
from dataclasses import dataclass

from ..events import Trace
from ..language import model_label, tr
from ..text import clip
from .page import Picture, stacked
from .rows import Row, draw
from .runs import cost_of


@dataclass
class Version:
    text: str
    evidence: str
    passed: bool
    critique: str = ""


def versions_of(run: Trace) -> list[Version]:
    versions: list[Version] = []
    for event in run.events:
        if event.kind == "measured" and "draft" in event.data:
            versions.append(Version(event.data["draft"], event.text, event.data["passed"]))
        elif event.kind == "critique" and versions:
            versions[-1].critique = event.text
    return versions


def _pieces(draft: str) -> list[str]:
    """Code by the line, and prose by the sentence."""
    draft = clip(draft, 6000)
    if "```" in draft:
        return [line for line in draft.splitlines() if not line.startswith("```")]
    return re.split(r"(?<=[.!?]) +|(?<=[。！？])(?=.)|\n+", draft)


def round_picture(run: Trace, number: int) -> Picture:
    versions = versions_of(run)
    this = versions[number - 1]
    new = _pieces(this.text)
    old = _pieces(versions[number - 2].text) if number > 1 else new
    rows = (
        [Row(tr("Asked for"), clip(versions[number - 2].critique, 2500), "note")]
        if number > 1
        else []
    )
    code = "```" in this.text
    for change, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            rows.append(
                Row(tr("Same") if number > 1 else tr("Draft"), "\n".join(new[c:d]), code=code)
            )
            continue
        rows += [Row(tr("Removed"), "\n".join(old[a:b]), "bad", "−", code)] if b > a else []
        rows += [Row(tr("Added"), "\n".join(new[c:d]), "tool", "+", code)] if d > c else []
    if this.evidence:
        rows.append(Row(tr("Measured"), this.evidence, "model" if this.passed else "bad"))
    if this.critique and number == len(versions):
        rows.append(Row(tr("Critique"), clip(this.critique, 2500), "note"))
    if this.text == run.answer:
        return draw(rows, tr("Draft {n} (returned)", n=number))
    return draw(rows, tr("Draft {n}", n=number))


def drafts_picture(run: Trace) -> Picture:
    """Every draft of a run of `reflection`, each as its difference from the one before."""
    rounds = [round_picture(run, n + 1) for n in range(len(versions_of(run)))]
    model, cost = model_label(run.model), cost_of(run)
    footer = tr("{model}: {reason}, {cost}", model=model, reason=run.stop_reason, cost=cost)
    return stacked(*rounds, draw([], footer=footer))
