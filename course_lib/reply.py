"""What every model takes and gives, whether it is real, recorded or simulated."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

Message = dict[str, Any]  # such as {"role": "user", "content": "Hello"}
Schema = dict[str, Any]  # a tool, described in JSON
ToolChoice = str | dict[str, Any]  # "auto", "none", "required", or one tool as OpenAI names it
OUT_OF_RANGE = "mock_out_of_range"  # the finish_reason of a request that the mock cannot follow


@dataclass(frozen=True)
class Usage:
    """The cost of one call, or of several added together."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    calls: int = 0
    estimated: bool = False  # True when the tokens were not counted by a provider

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.calls + other.calls,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool."""

    id: str
    name: str
    arguments: dict[str, Any]
    error: str = ""  # why the arguments could not be read; they are then empty

    def as_dict(self) -> dict[str, Any]:
        """The call as it stands in an assistant message."""
        arguments = json.dumps(self.arguments, ensure_ascii=False)
        return {
            "id": self.id,
            "type": "function",
            "function": {"name": self.name, "arguments": arguments},
        }


@dataclass
class Reply:
    """One whole reply. Append `message` to the conversation to carry it on."""

    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = Usage(calls=1)
    finish_reason: str = "stop"
    reasoning: str = ""  # a reasoning model's private working, kept out of `text`
    message: Message = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not self.message:
            self.message = {"role": "assistant", "content": self.text}
            if self.tool_calls:
                self.message["tool_calls"] = [call.as_dict() for call in self.tool_calls]


@dataclass
class Request:
    """The arguments of one call to `chat`."""

    messages: list[Message]
    tools: list[Schema] | None
    stop: str | Sequence[str] | None
    temperature: float | None
    max_tokens: int | None
    on_text: Callable[[str], object] | None
    tool_choice: ToolChoice | None = None
    response_format: dict[str, Any] | None = None

    @property
    def chosen_tool(self) -> str | None:
        """The one tool that `tool_choice` names, if it names one."""
        choice = self.tool_choice
        return choice["function"]["name"] if isinstance(choice, dict) else None

    @property
    def stops(self) -> list[str]:
        listed = [self.stop] if isinstance(self.stop, str) else self.stop or []
        return [sequence for sequence in listed if sequence]

    def as_dict(self) -> dict[str, Any]:
        """The request in OpenAI's words, without the options that were not given."""
        fields = {
            "messages": list(self.messages),
            "tools": self.tools or None,
            "stop": self.stops or None,
            "temperature": None if self.temperature is None else float(self.temperature),
            "max_tokens": self.max_tokens,
            "tool_choice": self.tool_choice if self.tools else None,  # OpenAI refuses it alone
            "response_format": self.response_format,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def show(self, text: str) -> None:
        if self.on_text and text:
            self.on_text(text)


class LLM(Protocol):
    """Anything with this method can drive an agent."""

    def chat(
        self,
        messages: list[Message],
        tools: list[Schema] | None = None,
        stop: str | Sequence[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        *,
        tool_choice: ToolChoice | None = None,
        response_format: dict[str, Any] | type | None = None,
    ) -> Reply: ...


class Model:
    """The base of the course's own models, which can also stream. Each adds a `reply_to`."""

    label: str

    def chat(
        self,
        messages: list[Message],
        tools: list[Schema] | None = None,
        stop: str | Sequence[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        *,
        tool_choice: ToolChoice | None = None,
        response_format: dict[str, Any] | type | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> Reply:
        """Ask the model for its next message. `on_text` gets the text piece by piece.

        `response_format` is as in OpenAI's API, or is a Pydantic class.
        """
        _check_messages(messages)
        _check_tool_choice(tool_choice, tools)
        demands = (tool_choice, _as_format(response_format))
        return self.reply_to(
            Request(messages, tools, stop, temperature, max_tokens, on_text, *demands)
        )

    def reply_to(self, request: Request) -> Reply:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.label


class LLMError(Exception):
    """A model could not answer. The message names the cause and the fix.

    `kind` is a short name for the cause. Inside an agent, `run` holds the trace so far.
    """

    def __init__(self, message: str, kind: str = "other") -> None:
        super().__init__(message)
        self.kind = kind
        self.run: Any = None

    def _render_traceback_(self) -> list[str]:
        """A notebook shows these lines, and no traceback."""
        return str(self).split("\n")


def count_tokens(text: str) -> int:
    """A rough count: four ASCII characters make a token, and so does any other character."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_characters / 4) + len(text) - ascii_characters


def content_of(message: Message) -> str:
    """A message's text, whether it is a string, a list of parts or missing."""
    content = message.get("content") or ""
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
    return str(content)


def estimate_usage(messages: list[Message], tools: list[Schema] | None, reply: Message) -> Usage:
    """The usage of one call, for a model that reports none."""

    def size(message: Message) -> int:
        calls = message.get("tool_calls")
        return count_tokens(content_of(message)) + (count_tokens(str(calls)) if calls else 0)

    schemas = count_tokens(str(tools)) if tools else 0
    return Usage(sum(map(size, messages)) + schemas, size(reply), calls=1, estimated=True)


def _check_tool_choice(choice: object, tools: list[Schema] | None) -> None:
    if choice in (None, "auto", "none"):
        return
    names = [tool["function"]["name"] for tool in tools or []]
    named = [{"type": "function", "function": {"name": name}} for name in names]
    if not names:
        raise ValueError(f"tool_choice is {choice!r}, but no tools were given.")
    if choice != "required" and choice not in named:
        raise ValueError(
            f'tool_choice is "auto", "none", "required", or one of the tools ({", ".join(names)}) '
            f"as in {json.dumps(named[0], ensure_ascii=False)}. It cannot be {choice!r}."
        )


def _as_format(given: Any) -> dict[str, Any] | None:
    if hasattr(given, "model_json_schema"):
        described = {"name": "reply", "schema": given.model_json_schema()}
        return {"type": "json_schema", "json_schema": described}
    match given:
        case None:
            return None
        case {"type": "text" | "json_object"}:
            return dict(given)
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            from jsonschema import SchemaError
            from jsonschema.validators import validator_for

            try:
                validator_for(schema).check_schema(schema)
            except SchemaError as error:
                raise ValueError(f"response_format holds no JSON schema: {error.message}") from None
            return dict(given)
    raise ValueError(
        'response_format is a Pydantic class, {"type": "json_object"}, or {"type": "json_schema", '
        f'"json_schema": {{"name": ..., "schema": ...}}}}. It cannot be {given!r}.'
    )


def _check_messages(messages: object) -> None:
    """Refuse what no provider would take, and say what a request looks like."""
    example = '[{"role": "user", "content": "Hello"}]'
    if not isinstance(messages, list | tuple) or not messages:
        given = "an empty list" if messages in ([], ()) else type(messages).__name__
        raise TypeError(f"chat() takes a list of messages, such as {example}, and got {given}.")
    for position, message in enumerate(messages):
        if not isinstance(message, dict) or "role" not in message:
            hint = " To append a reply, use reply.message." if isinstance(message, Reply) else ""
            raise TypeError(
                f"messages[{position}] is not a dict with a role, as in {example}.{hint}"
            )
