"""Compiles the browser's Python files ahead of time, so that no kernel has to do it as it starts.

Bytecode belongs to one version of Python, so Pyodide itself does this, under Node.js. With no Node.js
the site is the same, and starts more slowly.
"""

import hashlib
import json
import shutil
import subprocess
import tempfile
from base64 import b64decode, b64encode
from pathlib import Path

from course_lib.storage import write_whole

from .lite_downloads import PYODIDE, pyodide_files, site_cache

_COMPILE = """
import base64, importlib.util, json, marshal, warnings
warnings.simplefilter("ignore")
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # 1: never check the source
json.dumps({
    path: base64.b64encode(
        header + marshal.dumps(compile(base64.b64decode(source), path, "exec", dont_inherit=True))
    ).decode()
    for path, source in json.loads(sources).items()
})
"""
_SCRIPT = f"""
import {{ readFileSync, writeFileSync }} from "node:fs";
import {{ loadPyodide }} from "./pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.globals.set("sources", readFileSync("sources.json", "utf8"));
writeFileSync("compiled.json", pyodide.runPython({json.dumps(_COMPILE)}));
"""


def bytecode(name: str, sources: dict[str, bytes]) -> dict[str, bytes]:
    """The .pyc of each source, by its path in the browser, or nothing if Node.js cannot do it."""
    asked = json.dumps(
        {path: b64encode(sources[path]).decode() for path in sorted(sources)}
    ).encode()
    version = hashlib.sha256(PYODIDE.encode() + asked).hexdigest()[:12]
    kept = site_cache() / "bytecode" / f"{name}-{version}.json"
    answer = kept.read_bytes() if kept.is_file() else _compile(asked)
    if answer and not kept.is_file():
        for older in kept.parent.glob(f"{name}-*.json"):
            older.unlink(missing_ok=True)
        write_whole(kept, answer)
    return {path: b64decode(code) for path, code in json.loads(answer or "{}").items()}


def _compile(asked: bytes) -> bytes:
    if not (node := shutil.which("node")):
        return b""
    with tempfile.TemporaryDirectory() as folder:
        files = pyodide_files() | {"compile.mjs": _SCRIPT.encode(), "sources.json": asked}
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        done = subprocess.run([node, "compile.mjs"], cwd=folder, capture_output=True)
        return b"" if done.returncode else Path(folder, "compiled.json").read_bytes()
