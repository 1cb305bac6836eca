"""Widgets for the ReAct loop."""

from collections.abc import Callable
from typing import Any

from ..language import tr, tr_count
from ..llm import LLMError
from ..mock import MockLLM, ScriptedLLM
from ..pictures.page import Picture, stacked
from ..pictures.rows import Row, conversation, draw
from ..pictures.runs import draw_run
from ..runtime import Agent
from ..tools.toolbox import Toolbox
from ..trace import Run
from .panel import panel, slider, switch

_BLANK_TURN = "Thought: \nAction: "


def step_through(run: Run) -> Any:
    """A slider over the run's model calls, showing the exact request and reply of each."""
    calls = run.of_kind("model")
    if not calls:
        raise ValueError(tr("This run made no model call, so there is nothing to step through."))
    position = slider(tr("Model call"), 1, 1, len(calls))

    def picture() -> Picture:
        call = calls[position.value - 1]
        sent = tr("What the model was sent: {n:,} tokens", n=call.data["usage"].prompt_tokens)
        reply = Row("assistant", call.text or str(call.data["tool_calls"]), "model", code=True)
        return stacked(
            draw([reply], tr("What it replied")), conversation(call.data["messages"], sent)
        )

    return panel(picture, [position])


def you_are_the_model(loop: Callable[..., Any], task: str, tools: Toolbox) -> Any:
    """You type the model's replies, and `loop(task, llm, tools)` runs the tools."""
    import ipywidgets

    replies: list[str] = []
    box = ipywidgets.Textarea(_BLANK_TURN, rows=3, layout={"width": "95%", "max_width": "600px"})
    send = ipywidgets.Button(description=tr("Reply"), button_style="primary")
    again = ipywidgets.Button(description=tr("Start again"))

    def picture() -> Picture:
        # Playing the loop afresh on the replies so far needs no thread to wait for the next.
        llm, send.disabled = ScriptedLLM(replies), True
        try:
            result = loop(task, llm, tools)
            answer = result.answer if isinstance(result, Run) else result
            last = Row(tr("Result"), str(answer), mark="■")
            if answer is None:
                why = tr_count(
                    len(replies),
                    "The loop gave up after {n} step, with no Finish. Press Start again.",
                    "The loop gave up after {n} steps, with no Finish. Press Start again.",
                )
                last = Row(tr("Stopped"), why, "bad", "✗")
        except LLMError:
            last = Row(tr("Your turn"), tr("Type a reply below."), "model", "▸")
            send.disabled = False
        except Exception as error:
            last = Row(tr("Crashed"), f"{type(error).__name__}: {error}", "bad", "✗")
        messages, opening = llm.requests[-1]["messages"], len(llm.requests[0]["messages"])
        if send.disabled:
            messages = [*messages, {"role": "assistant", "content": replies[-1]}]
        offered = draw(
            [Row(tool.name, tool.description, "note") for tool in tools], tr("Your tools")
        )
        return stacked(offered, conversation(messages[opening - 1 :]), draw([last]))

    widget = panel(picture)
    widget.children = [widget.children[1], box, ipywidgets.HBox([send, again])]

    def press(button: object) -> None:
        if button is send and box.value == _BLANK_TURN:
            return  # the second half of a double click
        replies[:] = [*replies, box.value] if button is send else []
        box.value = _BLANK_TURN
        widget.redraw()

    send.on_click(press)
    again.on_click(press)
    return widget


def fault_lab(react: Agent, task: str, tools: Toolbox, expected: str, runs: int = 20) -> Any:
    """Dials for the mock's faults and switches for `react`'s guards, over several seeds."""
    dials = {
        "format_slips": slider(tr("Format errors"), 0.3, 0, 1, 0.1),
        "loops": slider(tr("Loops"), 0.3, 0, 1, 0.1),
    }
    steps = slider(tr("Step limit"), 10, 1, 20)
    guards = {
        "max_slips": switch(tr("Feed format errors back")),
        "max_repeats": switch(tr("Stop at the same action 3 times")),
        "max_stale": switch(tr("Stop at no new information")),
    }
    switched_off = {"max_slips": 1, "max_repeats": 99, "max_stale": 99}

    def picture() -> Picture:
        faults = {name: dial.value for name, dial in dials.items()}
        options = {name: switched_off[name] for name, on in guards.items() if not on.value}
        done = [
            react(task, MockLLM(seed, **faults), tools, max_steps=steps.value, **options)
            for seed in range(runs)
        ]
        right, wrong = tr("right answer"), tr("wrong answer")
        groups: dict[str, list[Run]] = {right: []}
        for run in done:
            verdict = right if run.answer == expected else wrong
            groups.setdefault(verdict if run.answer else run.stop_reason, []).append(run)
        rows = [
            Row(name, f"{'█' * len(group)} {len(group)}", "tool" if name == right else "bad")
            for name, group in groups.items()
        ]
        calls, tokens = sum(r.usage.calls for r in done), sum(r.usage.total_tokens for r in done)
        cost = tr("{calls} calls, about {tokens:,} tokens", calls=calls, tokens=tokens)
        summary = draw(rows, tr("{n} runs", n=runs), MockLLM.label, cost)
        costliest = max(done, key=lambda run: run.usage.calls)
        heading = draw([], tr("The most expensive of them:"))
        return stacked(summary, heading, draw_run(costliest))

    return panel(picture, [*dials.values(), steps], list(guards.values()))
