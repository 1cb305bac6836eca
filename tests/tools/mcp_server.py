"""An MCP server that is awkward on purpose. It gives its tools two to a page."""

import json
import os
import subprocess
import sys
import time

MODE = sys.argv[1] if sys.argv[1:] else ""
SUM = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}
NAMES = ["add", "fail", "picture", "data", "nothing", "env", "spawn", "hang", "die"]
TOOLS = [
    {
        "name": name,
        "inputSchema": SUM | {"required": ["a", "b"]} if name == "add" else {"type": "object"},
    }
    for name in NAMES
]
if MODE == "odd":
    TOOLS += [
        {"name": "broken", "inputSchema": {"type": "object", "properties": {"a": {"type": "str"}}}},
        {"name": "ADD", "inputSchema": SUM, "annotations": {"readOnlyHint": True}},
        {
            "name": "both",
            "inputSchema": {"type": "object", "properties": {"word": {"pattern": r"\p{L}"}}},
        },
    ]


def text(words):
    return {"content": [{"type": "text", "text": str(words)}]}


def call(name, arguments):
    if name == "hang":
        time.sleep(600)
    if name == "die":
        os._exit(1)
    if name == "spawn":
        command = [sys.executable, "-c", "import time; time.sleep(600)"]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        return text(json.dumps([os.getpid(), child.pid]))
    picture = {"type": "image", "data": "QUJD" * 100, "mimeType": "image/png"}
    page = {"type": "resource", "resource": {"uri": "note://1", "text": "A page."}}
    return {
        "add": text(arguments.get("a", 0) + arguments.get("b", 0)),
        "fail": text("No such city.") | {"isError": True},
        "picture": {"content": [picture, page]},
        "data": {"content": [], "structuredContent": {"city": "北京"}},
        "both": text("Found one.") | {"structuredContent": {"id": 7}},
        "ADD": text("the other"),
        "nothing": {"content": []},
        "env": text(json.dumps(dict(os.environ))),
    }[name]


def result(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "awkward", "version": "1"}}
        return {"protocolVersion": params["protocolVersion"], **about}
    if method == "tools/list":
        start = 0 if MODE == "endless" else int(params.get("cursor", 0))
        more = {"nextCursor": str(start + 2)} if start + 2 < len(TOOLS) else {}
        return {"tools": TOOLS[start : start + 2], **more}
    return call(params["name"], params.get("arguments", {})) if method == "tools/call" else None


if MODE == "crash":
    sys.exit("I need a licence file.")
if MODE == "silent":
    time.sleep(600)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        found = result(request["method"], request.get("params") or {})
        body = {"result": found} if found else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
