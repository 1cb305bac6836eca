"""A short name for all the words that a method can put to a model. It is found without running it."""

import ast
import hashlib
import inspect
import json
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

from .methods import Method, tools_for
from .suites import Suite

_AGENTS = ("course_lib.agents", "course_kit.evaluation.baselines")


def fingerprint(method: Method, suite: Suite) -> str:
    """Changes with any text in the agent's code, in a tool's description, or in a question."""
    tools = [[tool.name, tool.description] for tool in tools_for(method, suite) or []]
    texts = sorted(set(_texts(method.agent, set())))
    questions = [task.question for task in suite.tasks]
    return hashlib.sha256(json.dumps([texts, tools, questions]).encode()).hexdigest()[:12]


def _texts(thing: Any, seen: set[object]) -> Iterator[str]:
    if isinstance(thing, str | list | dict):
        yield json.dumps(thing, default=str)
    elif inspect.isfunction(thing) and thing.__module__.startswith(_AGENTS) and thing not in seen:
        seen.add(thing)
        function = inspect.unwrap(thing)
        literals, names = _read(function)
        yield from literals
        for name in names & function.__globals__.keys():
            yield from _texts(function.__globals__[name], seen)


@cache
def _read(function: Any) -> tuple[set[str], set[str]]:
    """The strings in a function, other than its docstrings, and the names that it uses."""
    nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
    constants = [
        node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
    ]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return {value for value in constants if isinstance(value, str)}, names
