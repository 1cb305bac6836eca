"""A whole MCP server. It reads one JSON request from each line, and prints one reply."""

import json
import sys
from datetime import date
from typing import Any

WEEKDAY = {
    "name": "weekday",
    "description": "Get the day of the week on which a date falls.",
    "inputSchema": {
        "type": "object",
        "properties": {"day": {"type": "string", "description": "YYYY-MM-DD"}},
        "required": ["day"],
    },
}


def call(day: str) -> dict[str, Any]:
    try:
        return {"content": [{"type": "text", "text": f"{date.fromisoformat(day):%A}"}]}
    except ValueError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


def reply(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "dates", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        return {"result": {"tools": [WEEKDAY]}}
    if method == "tools/call":
        return {"result": call(params.get("arguments", {}).get("day", ""))}
    return {"error": {"code": -32601, "message": "There is no such method."}}


for request in map(json.loads, sys.stdin.buffer):  # as bytes, since the messages are UTF-8
    if "id" in request:  # a message with no id wants no reply
        body = reply(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
