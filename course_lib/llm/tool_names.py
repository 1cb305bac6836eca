"""OpenAI allows a tool's name 64 letters, digits, hyphens and underscores. MCP allows more.

Any other name is sent under an alias, and comes back as itself.
"""

import re
import zlib
from dataclasses import replace
from typing import Any

from ..reply import Reply, Request


def _alias(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= 64:
        return name
    return f"{plain[:55]}_{zlib.crc32(name.encode('utf-8', 'replace')):08x}"  # a.b is not a_b


def _renamed(entries: Any, rename: Any) -> list[dict[str, Any]]:
    """Tools, or calls. Both have their name in `function`."""
    return [
        each | {"function": each["function"] | {"name": rename(each["function"]["name"])}}
        if "name" in each.get("function", {})
        else each
        for each in entries
    ]


def with_aliases(request: Request) -> Request:
    messages = [
        each | {"tool_calls": _renamed(each["tool_calls"], _alias)}
        if each.get("tool_calls")
        else each
        for each in request.messages
    ]
    choice = _renamed([request.tool_choice], _alias)[0] if request.chosen_tool else None
    tools = _renamed(request.tools or [], _alias)
    return replace(
        request, messages=messages, tools=tools, tool_choice=choice or request.tool_choice
    )


def with_own_names(reply: Reply, request: Request) -> Reply:
    if not reply.tool_calls:
        return reply
    offered = [tool["function"]["name"] for tool in request.tools or [] if "function" in tool]
    names = {_alias(name): name for name in offered}
    calls = [replace(call, name=names.get(call.name, call.name)) for call in reply.tool_calls]
    listed = _renamed(reply.message["tool_calls"], lambda name: names.get(name, name))
    return replace(reply, tool_calls=calls, message=reply.message | {"tool_calls": listed})
