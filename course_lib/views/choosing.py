"""A widget that recommends a method, and says what it would cost."""

from collections.abc import Callable, Mapping
from typing import Any

from .page import Picture
from .panel import panel, slider, switch
from .picture import Row, draw

_QUESTIONS = {
    "live_facts": "It needs facts or actions",
    "fixed_steps": "The steps are known in advance",
    "quality_first": "Quality matters more than speed",
    "costly_errors": "Errors are costly, and it can retry",
    "open_ended": "It is open-ended",
}
_NO_TOOLS = ("direct", "chain_of_thought")


def chooser(choose: Callable[..., str], tokens: Mapping[str, float]) -> Any:
    """`choose` takes `steps` and the five questions. `tokens` is each method's cost for one task."""
    steps = slider("Steps in a task", 3, 1, 10)
    tasks = slider("Tasks a day", 1000, 100, 10_000, 100)
    price = slider("$ for 1M tokens", 1.0, 0.05, 15, 0.05)
    budget = slider("$ a day to spend", 10, 1, 200)
    switches = {name: switch(label, name == "live_facts") for name, label in _QUESTIONS.items()}

    def daily(method: str) -> float:
        return float(tokens[method] * tasks.value * price.value / 1e6)

    def picture() -> Picture:
        method = choose(steps.value, **{name: box.value for name, box in switches.items()})
        rows = [Row("Try first", method, "model")]
        if method not in tokens:
            return draw([*rows, Row("Cost", "This method has not been measured.")])
        rows += [Row("Cost", f"{tokens[method]:,.0f} tokens a task, ${daily(method):,.2f} a day")]
        if daily(method) > budget.value:
            unfit = _NO_TOOLS if switches["live_facts"].value else ()
            cheaper = [name for name in sorted(tokens, key=daily) if daily(name) <= budget.value]
            within = [f"{name} (${daily(name):,.2f})" for name in cheaper if name not in unfit]
            rows += [Row("Over budget", f"Within it: {', '.join(within) or 'nothing'}", "bad")]
            if left_out := [name for name in cheaper if name in unfit]:
                reason = "With no tools, they cannot get facts or act."
                rows += [Row("Cheap, but no use", f"{', '.join(left_out)}. {reason}", "note")]
        return draw(rows, footer="The tokens were measured on short tasks. Longer ones cost more.")

    return panel(picture, list(switches.values()), [steps, tasks, price, budget])
