"""What JupyterLab should leave out when it saves."""

from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from jupyter_server.services.contents.filecheckpoints import AsyncFileCheckpoints

from ...notebook.files import drop_widgets


def forget_widgets(model: dict[str, Any], **_: object) -> None:
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        drop_widgets(model["content"])


class CheckpointsWithoutKeys(AsyncFileCheckpoints):
    """A checkpoint of .env would be a second copy of the key, in a folder that nobody looks in."""

    async def create_checkpoint(self, contents_mgr: Any, path: str) -> Any:
        if PurePosixPath(path).name.startswith(".env"):
            return {"id": "checkpoint", "last_modified": datetime.now(UTC)}
        return await super().create_checkpoint(contents_mgr, path)  # type: ignore[no-untyped-call]
