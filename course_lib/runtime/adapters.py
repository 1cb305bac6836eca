"""Fits what a learner hands to `@agent` (a loop, a model, its replies) to what the runtime needs."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..reply import Message, Reply, Usage, estimate_usage

LONGEST_REPLY = 100_000  # characters; a longer one counts as cut off


def check_agent_arguments(task: object, llm: object, max_calls: object) -> None:
    if not isinstance(task, str):
        raise TypeError(f"An agent takes (task, llm, tools), and the task is text, not {task!r}.")
    if not task.strip():
        raise ValueError("The task is empty.")
    if not callable(getattr(llm, "chat", None)):
        raise TypeError(f"llm should have a chat method, as get_llm() gives; got {type(llm)}.")
    if max_calls is not None and (not isinstance(max_calls, int) or max_calls < 0):
        raise ValueError(f"max_calls should be a whole number, 0 or more, not {max_calls!r}.")


def whole_reply(given: Any, messages: list[Message], tools: Any) -> Reply:
    """Fill in whatever a home-made model left out of its reply, and bound its size."""
    if not hasattr(given, "text"):
        raise TypeError(f"chat() should return a Reply, and returned {type(given).__name__}.")
    names = ("text", "tool_calls", "finish_reason", "reasoning", "message")
    reply = Reply(**{name: value for name in names if (value := getattr(given, name, None))})
    if len(reply.text) > LONGEST_REPLY:
        reply = Reply(reply.text[:LONGEST_REPLY], reply.tool_calls, finish_reason="length")
    if isinstance(getattr(given, "usage", None), Usage):
        return replace(reply, usage=replace(given.usage, calls=1))
    return replace(reply, usage=estimate_usage(messages, tools, reply.message))


def has_option(loop: Callable[..., Any], name: str) -> bool:
    """Whether the loop takes this option itself, by name or among its **options."""
    parameters = inspect.signature(loop).parameters.values()
    return any(p.name == name or p.kind is p.VAR_KEYWORD for p in parameters)


def with_options_of(loop: Callable[..., Any], wrapper: Callable[..., Any]) -> Callable[..., Any]:
    """The wrapper, with the loop's name, so that help() shows the options of both."""
    signature = inspect.signature(wrapper)
    common = list(signature.parameters.values())
    own = [
        p.replace(kind=p.KEYWORD_ONLY)
        for p in list(inspect.signature(loop).parameters.values())[3:]
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
        and p.name not in signature.parameters
    ]
    if not has_option(loop, "history"):
        own.append(inspect.Parameter("history", inspect.Parameter.KEYWORD_ONLY, default=None))
    vars(wrapper)["__signature__"] = signature.replace(parameters=common[:3] + own + common[3:-1])
    return functools.update_wrapper(wrapper, loop, updated=())
