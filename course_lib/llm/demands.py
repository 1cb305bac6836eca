"""What `tool_choice` and `response_format` demand of a reply. Servers ignore both with no word."""

import json
from dataclasses import replace
from typing import Any

from ..language import tr
from ..reply import LLMError, Reply, Request
from ..text import clip

OPTIONS = ("tool_choice", "response_format")


def unmet(request: Request, reply: Reply) -> tuple[str, str] | None:
    """The option that the reply does not meet, and how it fails."""
    called, choice = [call.name for call in reply.tool_calls], request.tool_choice
    if choice not in (None, "auto", "none") and not called:
        return "tool_choice", tr(
            "It called no tool, and wrote {text!r}.", text=clip(reply.text, 200)
        )
    for name in called:
        if choice == "none" or request.chosen_tool not in (None, name):
            return "tool_choice", tr("It called {tool}.", tool=name)
    if not called and (fault := json_fault(reply.text, request.response_format)):
        return "response_format", fault
    return None


def json_fault(text: str, response_format: dict[str, Any] | None) -> str:
    if not response_format or response_format["type"] == "text":
        return ""
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        value = json.loads(text, parse_constant=int)  # int refuses NaN, which is not JSON
    except (ValueError, RecursionError):
        return tr("It wrote {text!r}, which is not JSON.", text=clip(text, 200))
    schema = schema_of(response_format)
    validator = validator_for(schema)(schema, registry=Registry())  # so that no $ref is downloaded
    try:
        error = best_match(validator.iter_errors(value))
    except Unresolvable as unknown:
        raise ValueError(f"response_format has a $ref that is not in it: {unknown.ref}") from None
    return clip(f"{error.json_path}: {error.message}", 300) if error else ""


def schema_of(response_format: dict[str, Any]) -> dict[str, Any]:
    return dict(response_format.get("json_schema", {}).get("schema", {"type": "object"}))


def narrowed(request: Request) -> Request | None:
    """The same choice, made by offering fewer tools. llama.cpp knows only auto and required."""
    if request.tool_choice == "none":
        return replace(request, tools=None, tool_choice=None)
    if name := request.chosen_tool:
        tools = [tool for tool in request.tools or [] if tool["function"]["name"] == name]
        return replace(request, tools=tools, tool_choice="required")
    return None


def insist(request: Request, reply: Reply, model: str) -> None:
    """Raise an error in place of a reply that does not meet the request."""
    if not (failed := unmet(request, reply)):
        return
    option, how = failed
    if reply.finish_reason == "length":
        message = tr(
            "{model} ran out of tokens before its reply met {option}. Raise max_tokens.",
            model=model,
            option=option,
        )
    else:
        message = tr(
            "{model} did not keep to {option}, so its server may ignore it. Leave it out and ask "
            "in the prompt, or use another server.",
            model=model,
            option=option,
        )
    raise LLMError(f"{message} {how}", kind=option)
