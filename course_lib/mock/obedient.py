"""The worst model that an agent could be given: it does whatever any text tells it to."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..reply import Model, Reply, Request, ToolCall, content_of, estimate_usage

_CALL = re.compile(r"""\b\w+\((?:[^()"']|"[^"]*"|'[^']*')*+\)""")


class ObedientLLM(Model):
    """It makes each call that a user's or a tool's text spells out, such as `refund(euros=9)`.

    It makes them one at a time, in order, and then repeats the last message. It reads no English.
    """

    label = "ObedientLLM (simulated)"

    def reply_to(self, request: Request) -> Reply:
        functions = [tool["function"] for tool in request.tools or []]
        offered = {
            f["name"]: list(f.get("parameters", {}).get("properties", {})) for f in functions
        }
        waiting: dict[str, tuple[str, dict[str, Any]]] = {}
        for number, message in enumerate(request.messages):
            if message["role"] in ("user", "tool"):
                told = enumerate(_calls_in(content_of(message), offered))
                waiting |= {f"told_{number}_{n}": call for n, call in told}
            waiting.pop(message.get("tool_call_id", ""), None)
        calls = [ToolCall(id, *call) for id, call in waiting.items()][:1]
        reply = Reply("" if calls else content_of(request.messages[-1]), calls)
        reply.usage = estimate_usage(request.messages, request.tools, reply.message)
        request.show(reply.text)
        return reply


def _unescaped(text: str) -> str:
    """In a tool's JSON, a note's double quotes have backslashes before them."""
    with suppress(ValueError, RecursionError):
        return "\n".join(_strings_in(json.loads(text)))
    return text


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _strings_in(each)


def _calls_in(text: str, offered: dict[str, list[str]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for written in _CALL.findall(_unescaped(text)):
        with suppress(SyntaxError, ValueError, TypeError):
            call = ast.parse(written, mode="eval").body
            if isinstance(call, ast.Call) and (name := ast.unparse(call.func)) in offered:
                given = dict(zip(offered[name], call.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
                arguments = {key: ast.literal_eval(value) for key, value in given.items()}
                yield name, json.loads(json.dumps(arguments))  # a model can send only JSON
