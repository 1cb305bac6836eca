"""Widgets for the ReAct loop."""

from collections.abc import Callable
from typing import Any

from .._support.text import counted
from ..llm import LLMError
from ..mock import MockLLM, ScriptedLLM
from ..runtime import Agent
from ..tools.toolbox import Toolbox
from ..trace import Run
from .page import Picture, stacked
from .panel import panel, slider, switch
from .picture import Row, conversation, draw, draw_run


def step_through(run: Run) -> Any:
    """A slider over the run's model calls, showing the exact request and reply of each."""
    calls = run.of_kind("model")
    if not calls:
        raise ValueError("This run made no model call, so there is nothing to step through.")
    position = slider("Model call", 1, 1, len(calls))

    def picture() -> Picture:
        call = calls[position.value - 1]
        sent = f"What the model was sent: {call.data['usage'].prompt_tokens:,} tokens"
        reply = Row("assistant", call.text or str(call.data["tool_calls"]), "model", code=True)
        return stacked(draw([reply], "What it replied"), conversation(call.data["messages"], sent))

    return panel(picture, [position])


def you_are_the_model(loop: Callable[..., Any], task: str, tools: Toolbox) -> Any:
    """You type the model's replies, and `loop(task, llm, tools)` runs the tools."""
    import ipywidgets

    replies: list[str] = []
    box = ipywidgets.Textarea(
        "Thought: \nAction: ", rows=3, layout={"width": "95%", "max_width": "600px"}
    )
    send = ipywidgets.Button(description="Reply", button_style="primary")
    again = ipywidgets.Button(description="Start again")

    def picture() -> Picture:
        # Playing the loop afresh on the replies so far needs no thread to wait for the next.
        llm, send.disabled = ScriptedLLM(replies), True
        try:
            result = loop(task, llm, tools)
            answer = result.answer if isinstance(result, Run) else result
            last = Row("Result", str(answer), mark="■")
            if answer is None:
                why = f"The loop gave up after {counted(len(replies), 'step')}, with no Finish."
                last = Row("Stopped", f"{why} Press Start again.", "bad", "✗")
        except LLMError:
            last, send.disabled = Row("Your turn", "Type a reply below.", "model", "▸"), False
        except Exception as error:
            last = Row("Crashed", f"{type(error).__name__}: {error}", "bad", "✗")
        messages, opening = llm.requests[-1]["messages"], len(llm.requests[0]["messages"])
        if send.disabled:
            messages = [*messages, {"role": "assistant", "content": replies[-1]}]
        offered = draw([Row(tool.name, tool.description, "note") for tool in tools], "Your tools")
        return stacked(offered, conversation(messages[opening - 1 :]), draw([last]))

    widget = panel(picture)
    widget.children = [widget.children[1], box, ipywidgets.HBox([send, again])]

    def press(button: object) -> None:
        replies[:] = [*replies, box.value] if button is send else []
        box.value = "Thought: \nAction: "
        widget.redraw()

    send.on_click(press)
    again.on_click(press)
    return widget


def fault_lab(react: Agent, task: str, tools: Toolbox, expected: str, runs: int = 20) -> Any:
    """Dials for the mock's faults and switches for `react`'s guards, over several seeds."""
    dials = {
        "format_slips": slider("Format slips", 0.3, 0, 1, 0.1),
        "loops": slider("Loops", 0.3, 0, 1, 0.1),
    }
    steps = slider("Step limit", 10, 1, 20)
    guards = {
        "max_slips": switch("Feed format errors back"),
        "max_repeats": switch("Stop at the same action 3 times"),
        "max_stale": switch("Stop at no new information"),
    }
    switched_off = {"max_slips": 1, "max_repeats": 99, "max_stale": 99}

    def picture() -> Picture:
        faults = {name: dial.value for name, dial in dials.items()}
        options = {name: switched_off[name] for name, on in guards.items() if not on.value}
        done = [
            react(task, MockLLM(seed, **faults), tools, max_steps=steps.value, **options)
            for seed in range(runs)
        ]
        groups: dict[str, list[Run]] = {"right answer": []}
        for run in done:
            verdict = "right answer" if run.answer == expected else "wrong answer"
            groups.setdefault(verdict if run.answer else run.stop_reason, []).append(run)
        rows = [
            Row(name, f"{'█' * len(group)} {len(group)}", "tool" if "right" in name else "bad")
            for name, group in groups.items()
        ]
        calls, tokens = sum(r.usage.calls for r in done), sum(r.usage.total_tokens for r in done)
        summary = draw(
            rows, f"{runs} runs", MockLLM.label, f"{calls} calls, about {tokens:,} tokens"
        )
        costliest = max(done, key=lambda run: run.usage.calls)
        heading = draw([], "The most expensive of them:")
        return stacked(summary, heading, draw_run(costliest))

    return panel(picture, [*dials.values(), steps], list(guards.values()))
