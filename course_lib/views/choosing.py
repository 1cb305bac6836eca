"""A widget that recommends a method, and says what it would cost."""

from collections.abc import Callable, Mapping
from typing import Any

from ..language import tr, translatable
from ..pictures.page import Picture
from ..pictures.rows import Row, draw
from .panel import panel, slider, switch

_QUESTIONS = {
    "live_facts": translatable("It needs facts or actions"),
    "fixed_steps": translatable("The steps are known in advance"),
    "quality_first": translatable("Quality matters more than speed"),
    "costly_errors": translatable("Errors are costly, and it can retry"),
    "open_ended": translatable("It is open-ended"),
}
_NO_TOOLS = ("direct", "chain_of_thought")


def chooser(choose: Callable[..., str], tokens: Mapping[str, float]) -> Any:
    """`choose` takes `steps` and the five questions. `tokens` is each method's cost for one task."""
    steps = slider(tr("Steps in a task"), 3, 1, 10)
    tasks = slider(tr("Tasks a day"), 1000, 100, 10_000, 100)
    price = slider(tr("$ for 1M tokens"), 1.0, 0.05, 15, 0.05)
    budget = slider(tr("$ a day to spend"), 10, 1, 200)
    switches = {name: switch(tr(label), name == "live_facts") for name, label in _QUESTIONS.items()}

    def daily(method: str) -> float:
        return float(tokens[method] * tasks.value * price.value / 1e6)

    def picture() -> Picture:
        method = choose(steps.value, **{name: box.value for name, box in switches.items()})
        rows = [Row(tr("Try first"), method, "model")]
        if method not in tokens:
            return draw([*rows, Row(tr("Cost"), tr("This method has not been measured."))])
        cost = tr("{n:,.0f} tokens a task, ${usd:,.2f} a day", n=tokens[method], usd=daily(method))
        rows += [Row(tr("Cost"), cost)]
        if daily(method) > budget.value:
            unfit = _NO_TOOLS if switches["live_facts"].value else ()
            cheaper = [name for name in sorted(tokens, key=daily) if daily(name) <= budget.value]
            within = [f"{name} (${daily(name):,.2f})" for name in cheaper if name not in unfit]
            advice = tr("Within it: {methods}", methods=", ".join(within))
            rows += [Row(tr("Over budget"), advice if within else tr("Within it: nothing"), "bad")]
            if left_out := [name for name in cheaper if name in unfit]:
                reason = tr(
                    "{methods}. With no tools, they cannot get facts or act.",
                    methods=", ".join(left_out),
                )
                rows += [Row(tr("Cheap, but no use"), reason, "note")]
        return draw(
            rows, footer=tr("The tokens were measured on short tasks. Longer ones cost more.")
        )

    return panel(picture, list(switches.values()), [steps, tasks, price, budget])
