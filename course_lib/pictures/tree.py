"""A search tree, from the left: what was scored, what was pruned, and what won."""

from ..events import Trace
from ..language import tr, tr_count
from .drawing import Drawing, box_lines
from .page import Picture

State = tuple[str, ...]

_BOX_WIDTH, _GAP, _ROW = 226, 30, 25
_MOST_NODES = 300


def tree_picture(run: Trace) -> Picture:
    scores = {e.data["state"]: e.data["score"] for e in run.of_kind("scored")}
    proposed = {e.data["state"]: e.data["thoughts"] for e in run.of_kind("expanded")}
    winner: State = next((e.data["state"] for e in run.of_kind("path")), ())
    judged = len(scores)
    scores = dict(list(scores.items())[:_MOST_NODES])
    rows: dict[State, float] = {}
    leaves = 0

    def place(state: State) -> None:
        """A leaf takes the next row, and a parent sits midway along its children."""
        nonlocal leaves
        children = [(*state, t) for t in dict.fromkeys(proposed.get(state, []))]
        children = [child for child in children if child in scores]
        for child in children:
            place(child)
        leaves += not children
        rows[state] = (rows[children[0]] + rows[children[-1]]) / 2 if children else leaves - 1

    place(())
    drawing = Drawing()
    for state, row in rows.items():
        y = 14 + row * _ROW
        if not state:
            drawing.box(12, y, 44, 21, "plain")
            drawing.text(34, y + 15, tr("start"), "middle")
            continue
        x = 56 + _GAP + (len(state) - 1) * (_BOX_WIDTH + _GAP)
        won, pruned = state == winner[: len(state)], state not in proposed
        tone, line = (
            ("tool", "heavy") if won else ("plain", "dashed") if pruned else ("model", "thin")
        )
        drawing.link(x - _GAP, 24.5 + rows[state[:-1]] * _ROW, x, y + 10.5, tone, line)
        drawing.box(x, y, _BOX_WIDTH, 21, tone, line)
        drawing.text(x + 7, y + 15, box_lines(state[-1], 34, 1)[0])
        drawing.text(x + _BOX_WIDTH - 7, y + 15, f"{scores[state]:g}", "end", bold=True)
    states = tr_count(judged, "{n} state", "{n} states")
    summary = tr("{states} scored, {n} expanded.", states=states, n=len(proposed))
    summary += tr(" The first {n} are drawn.", n=_MOST_NODES) if judged > _MOST_NODES else ""
    key = tr("Heavy: the winning path. Solid: expanded. Dashed: pruned.")
    drawing.text(12, 34 + leaves * _ROW, f"{summary}  {key}")
    width = max(600, 68 + max(map(len, rows)) * (_BOX_WIDTH + _GAP))
    path = tr(" The winning path: {path}", path=" → ".join(winner)) if winner else ""
    return drawing.picture(width, 46 + leaves * _ROW, summary + path)
