"""The kernel's copy of the learner's files: brought up to date before a cell, and saved after it.

JupyterLite's own way needs a service worker, which plain http on a room's network does not get.
"""

import base64
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

ROOT = Path("/course")


class Mirror:
    def __init__(self, root: Path, ask: Callable[..., Awaitable[Any]]) -> None:
        self._root, self._ask = root, ask
        self._stamps: dict[str, str] = {}  # the page's, for the version of each file that we have
        self._seen: dict[str, tuple[int, int]] = {}  # how each looked here when the two last agreed

    async def read(self, client: str) -> Path:
        """Fetch what the page has changed. Returns the path of the notebook that is running."""
        answer = await self._ask("read", client=client, stamps=self._stamps)
        for name in self._stamps.keys() - answer["paths"]:
            path = self._root / name
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            del self._stamps[name], self._seen[name]
        for file in answer["changed"]:
            path, kind = self._root / file["path"], file["format"]
            (path if kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
            if kind != "folder":
                text = file["content"] or ""
                is_binary = kind == "base64"
                path.write_bytes(
                    base64.b64decode(text) if is_binary else text.encode("utf-8", "replace")
                )
            self._stamps[file["path"]], self._seen[file["path"]] = file["stamp"], _look(path)
        return self._root / str(answer["notebook"] or "Untitled.ipynb")

    async def write(self) -> None:
        """Give the page what Python has changed."""
        paths = sorted(self._root.rglob("*"))  # so a folder comes before what is in it
        now = {path.relative_to(self._root).as_posix(): _look(path) for path in paths}
        changed = [name for name, look in now.items() if self._seen.get(name) != look]
        removed = sorted(self._seen.keys() - now.keys())
        if changed or removed:
            files = [{"path": name, **_content(self._root / name)} for name in changed]
            stamps = self._stamps | await self._ask("write", changed=files, removed=removed)
            self._stamps, self._seen = {name: stamps[name] for name in now}, now


def _look(path: Path) -> tuple[int, int]:
    return (0, 0) if path.is_dir() else (path.lstat().st_mtime_ns, path.lstat().st_size)


def _content(path: Path) -> dict[str, str]:
    if path.is_dir():
        return {"format": "folder"}
    content = path.read_bytes()
    try:
        return {"format": "text", "content": content.decode("utf-8")}
    except UnicodeDecodeError:
        return {"format": "base64", "content": base64.b64encode(content).decode()}
