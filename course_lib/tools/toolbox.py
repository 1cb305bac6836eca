"""A tool is a function with a name and a description. A Toolbox holds tools by name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from ..reply import LLMError, Schema
from ..secrets import redact
from .arguments import Parameters, takes_plain_values
from .awaiting import wait_for
from .schemas import SchemaParameters, inputs_in_words, read_schema, without_references

Function = TypeVar("Function", bound=Callable[..., Any])
MAY_STILL_HAPPEN = " Its outcome is unknown: it may still take effect, so it is not made again."
_THREAD_ADVICE = (
    " (Tools run in a thread of their own, so that they can be timed out. To turn that off, run: "
    "from course_lib.runtime import use_threads; use_threads(False))"
)


class ToolError(ValueError):
    """A tool could not do as asked. The message is written for the model: what to try instead."""


class OutcomeUnknown(ToolError):
    """A request went out, and no answer came back. It may or may not have been carried out."""


def idempotent(function: Function) -> Function:
    """Marks a tool that does no harm if it is called twice, such as one that only reads."""
    vars(function)["idempotent"] = True
    return function


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[..., Any]
    idempotent: bool = False  # if not, an agent makes each call once, and only with approval
    parameters: Schema | None = field(default=None, hash=False)  # None: as in its signature

    def __post_init__(self) -> None:
        if getattr(self.function, "idempotent", None) is True:
            object.__setattr__(self, "idempotent", True)

    @classmethod
    def of(cls, function: Callable[..., Any], name: str | None = None) -> Tool:
        """A tool that is named after the function and described by its docstring."""
        if not callable(function):
            raise TypeError(f"A tool is a function or a Tool, and {function!r} is neither.")
        named = function.func if isinstance(function, partial) else function
        name = name or str(getattr(named, "__name__", type(named).__name__))
        return cls(name, " ".join((inspect.getdoc(named) or name).split()), function)

    @classmethod
    def from_schema(
        cls, schema: Schema, function: Callable[..., Any], idempotent: bool = False
    ) -> Tool:
        """A tool that is described as in OpenAI's `tools`. The function gets arguments by name."""
        name, description, parameters = read_schema(schema)
        return cls(name, description, cls.of(function).function, idempotent, parameters)

    def schema(self) -> Schema:
        """The tool as the `tools=` argument of a chat call wants it."""
        parameters = without_references(self._parameters.schema())
        described = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": described}

    def run(self, given: str | dict[str, Any]) -> Any:
        """Call the function on a model's input, after checking it against the signature."""
        try:
            args, options = self._parameters.bind(given)
        except ValueError as error:
            takes = ", ".join(self._parameters.names) or "no arguments"
            raise ToolError(f"Bad arguments ({error}). {self.name} takes: {takes}.") from None
        result = self.function(*args, **options)
        return wait_for(result) if inspect.isawaitable(result) else result

    def arguments(self, given: str | dict[str, Any]) -> dict[str, Any]:
        """What `run` would pass to the function, by name. Raises ValueError if they do not fit."""
        args, options = self._parameters.bind(given)
        return dict(zip(self._parameters.names, args, strict=False)) | options

    def describe(self) -> str:
        """Its line in a text prompt, where no schema is shown."""
        needs_words = self.parameters or not takes_plain_values(self.function)
        inputs = (
            f" {inputs_in_words(self.schema()['function']['parameters'])}" if needs_words else ""
        )
        return f"{self.name}: {' '.join((self.description + inputs).split())}"

    @cached_property
    def _parameters(self) -> Parameters:
        return SchemaParameters(self.parameters) if self.parameters else Parameters(self.function)


ToolLike = Tool | Callable[..., Any]
Tools = Iterable[ToolLike] | Mapping[str, ToolLike] | None

# These three let the runtime watch tool calls, and can wait until you get there.
Call = Callable[[str, str | dict[str, Any]], str]  # the type of Toolbox.call
Watcher = Callable[["Toolbox", Call, str, str | dict[str, Any]], str]  # makes and records one
tool_watcher: ContextVar[Watcher | None] = ContextVar("tool_watcher")  # set while an agent runs


def is_error(observation: str) -> bool:
    """Whether the tool failed. It may have raised an exception, or said so itself."""
    return observation.startswith("Error:")


class Toolbox:
    """Holds Tools, or plain functions with docstrings. Names match in any letter case."""

    def __init__(self, tools: Tools = None) -> None:
        self._tools: dict[str, Tool] = {}
        if isinstance(tools, Mapping):
            tools = [_as_tool(tool, name) for name, tool in tools.items()]
        if tools is not None and not isinstance(tools, Iterable):
            raise TypeError(f"tools should be a Toolbox or a list of functions, not {tools!r}.")
        for tool in tools or []:
            self.add(tool)

    def add(self, tool: ToolLike) -> None:
        tool = _as_tool(tool)
        if tool.name in self:
            raise ValueError(f"There is already a tool named {tool.name!r}.")
        self._tools[tool.name.strip().casefold()] = tool

    def only(self, *names: str) -> Toolbox:
        """A new toolbox with just these tools."""
        return Toolbox([self[name] for name in names])

    def replace(self, name: str, function: Callable[..., Any]) -> Toolbox:
        """A new toolbox in which one tool keeps its description but runs another function."""
        old = self[name]
        return Toolbox([replace(t, function=function) if t is old else t for t in self])

    def describe(self) -> str:
        """One `name: description` line for each tool, for a text prompt."""
        return "\n".join(tool.describe() for tool in self)

    def schemas(self) -> list[Schema]:
        """The tools as JSON schemas, for `llm.chat(messages, tools=...)`."""
        return [tool.schema() for tool in self]

    def call(self, name: str, given: str | dict[str, Any] = "") -> str:
        """Run a tool and return its observation. A failure is one too, starting "Error:"."""
        watcher = tool_watcher.get(None)
        return watcher(self, self._observe, name, given) if watcher else self._observe(name, given)

    def _observe(self, name: str, given: str | dict[str, Any]) -> str:
        if name not in self:
            return f"Error: {self._unknown(name)}"
        try:
            observation = str(self[name].run(given))
        except LLMError:
            raise  # a tool that asks a model has met a fault that the agent cannot fix
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, ToolError) else f"{type(error).__name__}: "
            observation = f"Error: {kind}{error}"
            if not self[name].idempotent and _got_no_answer(error):
                observation += MAY_STILL_HAPPEN
            elif "same thread" in observation or "main thread" in observation:  # as SQLite says
                observation += _THREAD_ADVICE
        return redact(observation)

    def _unknown(self, name: str) -> str:
        known = ", ".join(tool.name for tool in self) or "none"
        return f"There is no tool named {name!r}. The tools are: {known}."

    def __getitem__(self, name: str) -> Tool:
        if name not in self:
            raise KeyError(self._unknown(name))
        return self._tools[name.strip().casefold()]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.strip().casefold() in self._tools

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __repr__(self) -> str:
        return f"Toolbox({', '.join(tool.name for tool in self)})"


def _got_no_answer(error: BaseException | None) -> bool:
    """An HTTP client has errors of its own, but the socket's is behind them."""
    for _ in range(10):
        if isinstance(error, OutcomeUnknown | TimeoutError | ConnectionResetError):
            return True
        error = error and (error.__cause__ or error.__context__)
    return False


def _as_tool(tool: ToolLike, name: str | None = None) -> Tool:
    if isinstance(tool, Tool):
        return replace(tool, name=name) if name else tool
    return Tool.of(tool, name)
