"""Opens JupyterLab on a workspace."""

import os
import subprocess
import sys
from pathlib import Path

from course_lib.language import language_of

from ..files import course_root
from ..notebook.translation import translated_file
from .lab import FLAGS, LANGUAGES_FOLDER


def open_jupyterlab(
    folder: Path, port: int | None = None, variables: dict[str, str] | None = None
) -> int:
    language = language_of(folder)
    lessons = sorted(folder.glob("notebooks/[0-9l]*.ipynb"))
    first = min(lessons, key=lambda each: each.stem).name if lessons else ""
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/notebooks/{first}",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",  # it needs a network
        "--LabApp.extension_manager=readonly",
        *FLAGS,
    ]
    if port is not None:
        command += [f"--port={port}", "--ServerApp.port_retries=0"]  # that port, or an error
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container
    # The kernel and the terminal should be this Python's, whatever else is installed.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {**os.environ, **(variables or {}), "PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}
    settings = [str(LANGUAGES_FOLDER / language), os.environ.get("JUPYTER_CONFIG_PATH")]
    environment["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    if sys.platform != "win32":
        sys.stdout.flush()
        os.chdir(folder)
        os.execve(command[0], command, environment)  # so that Ctrl-C goes to JupyterLab alone
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab got it too, and is shutting down


def trust_lessons(language: str = "en") -> None:
    """JupyterLab strips the pictures from a notebook that it has not been told to trust.

    Trust goes by content, so this covers the course's own lessons and nothing else.
    """
    import nbformat
    from nbformat.sign import NotebookNotary

    notary = NotebookNotary()
    for path in (course_root() / "notebooks").glob("*.ipynb"):
        for each in {"en", language}:
            lesson = translated_file(course_root(), each, f"notebooks/{path.name}")
            notary.sign(nbformat.reads(lesson.decode("utf-8"), as_version=4))
    notary.store.close()
