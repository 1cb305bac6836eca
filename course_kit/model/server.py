"""Starts llama.cpp on a model, in a process that cannot outlive this one."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import httpx2

from course_lib.language import tr

from ..files import CourseError
from . import extra
from .sources import PUBLISHED, fetch, lasting_name, models_folder


@dataclass
class Server:
    settings: dict[str, str] = field(repr=False)  # the three LLM_ variables
    process: "subprocess.Popen[bytes]"
    log: IO[bytes]

    def wait(self) -> CourseError:
        """It never ends by choice, so this gives the cause."""
        return _ended(self.process, self.log)


def prepare(source: str) -> tuple[Path, str]:
    """Install and fetch whatever is missing. Gives the model's file and its name."""
    lasting_name(source)  # a mistyped one is refused at once
    extra.install()
    file = fetch(source)
    return file, _name_of(file)


@contextmanager
def serving(source: str, port: int = 0, key: str = "") -> Iterator[Server]:
    """By default on any free port, with a new key."""
    _free(port)  # before a long download, and again after it
    (file, name), key = prepare(source), key or _new_key()
    order = {"file": str(file), "name": name, "port": _free(port), "key": key}
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "course_kit.model.engine"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # Out of Ctrl-C's reach, since JupyterLab may be told to go on after one.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            # Not on the command line, where other users could read the key.
            process.stdin.write(json.dumps(order).encode() + b"\n")
            process.stdin.flush()
            if sys.platform != "win32":  # there, JupyterLab takes this process's place
                os.set_inheritable(process.stdin.fileno(), True)
            if not any(line.startswith(b"http://") for line in process.stdout):
                raise _ended(process, log)
            address = f"http://127.0.0.1:{order['port']}"
            _mention_lack_of_tools(address, key)
            settings = {"LLM_BASE_URL": f"{address}/v1", "LLM_API_KEY": key}
            yield Server(settings | {"LLM_MODEL_ID": name}, process, log)
        finally:
            process.kill()


def lasting_key() -> str:
    """The same on each run, so that a .env which holds it stays right. Only its owner can read it."""
    path = models_folder() / "key"
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    if not path.read_bytes().strip():
        path.write_text(_new_key(), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


def _new_key() -> str:
    return f"local-{secrets.token_hex(16)}"


def _name_of(file: Path) -> str:
    """The course's own file says its name, so that a renamed copy still matches the recordings."""
    if not file.is_file() or not (start := _first_bytes(file)).startswith(b"GGUF"):
        raise CourseError(tr("{file} is not a GGUF file.", file=file))
    own = (model["name"] for model in PUBLISHED.values() if model["name"].encode() in start)
    return next(own, re.sub(r"[^\w.-]+", "-", file.stem))


def _first_bytes(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(200)


def _free(port: int) -> int:
    with socket.socket() as probe:
        if sys.platform != "win32":  # a port that was closed a moment ago is free
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            raise CourseError(
                tr(
                    "Port {port} cannot be used ({why}). If the model is not running there "
                    "already, give another --port.",
                    port=port,
                    why=error.strerror,
                )
            ) from None
        return int(probe.getsockname()[1])


def _mention_lack_of_tools(address: str, key: str) -> None:
    """llama.cpp would leave the tools out of the prompt, and say nothing."""
    headers = {"Authorization": f"Bearer {key}"}
    about = httpx2.get(f"{address}/props", headers=headers, trust_env=False).json()
    if not about["chat_template_caps"]["supports_tools"]:
        print(tr("This model has no format for tool calls. Agents such as react still work."))


def _ended(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> CourseError:
    code = process.wait()
    log.seek(0)
    said = log.read().decode("utf-8", "replace").strip().splitlines()[-6:]
    cause = tr(
        "The model's server ended, with code {code}. The usual causes are a file that was not "
        "copied whole, too little memory, and a processor with no AVX2.",
        code=code,
    )
    return CourseError("\n".join([cause, *said]))
