"""Tests the set-up, and says how to fix what fails."""

import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import wcwidth

from course_lib.language import tr
from course_lib.llm import LLMError
from course_lib.llm.client import OpenAIClient
from course_lib.llm.envfile import find_env_file, names_in
from course_lib.llm.settings import MODEL_NAMES, NAMES, Settings, load_settings
from course_lib.secrets import redact

from .files import CourseError
from .workspace.update import local_model_of, workspace_around

_KERNEL = "python3"  # the name that every notebook of the course asks for
_KERNEL_SECONDS = 60
_WIDGET_EXTENSION = "@jupyter-widgets/jupyterlab-manager"
_WEATHER_TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "Get the current weather in a city.",
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string", "description": "The city's name"}},
            "required": ["city"],
        },
    },
}


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str  # for a failure, the cause and the fix


def doctor() -> int:
    """Print each finding as it comes, and return the exit code."""
    failed = []
    for finding in _findings():
        text = finding.text.replace("\n", "\n" + " " * 17)
        verdict = tr("ok") if finding.ok else tr("FAIL")
        _say(wcwidth.ljust(verdict, 6) + wcwidth.ljust(finding.subject, 11) + text)
        if not finding.ok:
            failed.append(finding.subject)
    to_fix = tr("To fix: {subjects}.", subjects=", ".join(failed))
    _say("\n" + (to_fix if failed else tr("Everything works.")))
    return 1 if failed else 0


def _findings() -> Iterator[Finding]:
    yield check_python()
    yield check_kernel()
    yield check_widgets()
    yield from check_model()


def check_python() -> Finding:
    found = tr("{version} at {path}", version=platform.python_version(), path=sys.executable)
    if tuple(map(int, platform.python_version_tuple()[:2])) < (3, 11):
        return Finding(
            "Python", False, tr("{python} is too old. Install Python 3.11 or later.", python=found)
        )
    return Finding("Python", True, found)


def check_kernel() -> Finding:
    """Start the kernel as JupyterLab would: it may belong to another Python than this one."""
    try:
        error = _run_in_kernel("import course_lib, ipywidgets")
    except Exception as failure:  # a broken Jupyter fails in many ways, and one fix serves all
        error = f"{type(failure).__name__}: {failure}"
    if error:
        return Finding(
            tr("Kernel"),
            False,
            tr(
                "The {kernel} kernel cannot run the course ({error}). Point it at this Python:\n"
                '"{python}" -m pip install ipykernel ipywidgets\n'
                '"{python}" -m ipykernel install --sys-prefix\n'
                "If that does not help, `jupyter kernelspec list` shows which kernel hides it.",
                kernel=_KERNEL,
                error=error,
                python=sys.executable,
            ),
        )
    return Finding(tr("Kernel"), True, tr("{kernel} starts and imports course_lib", kernel=_KERNEL))


def _run_in_kernel(code: str) -> str:
    """The error that the code raises in a new kernel, or an empty string."""
    from jupyter_client.manager import KernelManager

    manager = KernelManager(kernel_name=_KERNEL)
    manager.log.disabled = True  # it would print a traceback beside the report
    try:
        manager.start_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        client = manager.blocking_client()
        client.start_channels()
        try:
            client.wait_for_ready(timeout=_KERNEL_SECONDS)
            reply: Any = client.execute(code, reply=True, timeout=_KERNEL_SECONDS)
        finally:
            client.stop_channels()
    finally:
        if manager.has_kernel:
            manager.shutdown_kernel(now=True)
        manager.log.disabled = False
    result = reply["content"]
    return "" if result["status"] == "ok" else f"{result.get('ename')}: {result.get('evalue')}"


def check_widgets() -> Finding:
    fix = tr("Run: {command}", command=f'"{sys.executable}" -m pip install --force-reinstall')
    try:
        widgets, lab = (f"{name} {metadata.version(name)}" for name in ("ipywidgets", "jupyterlab"))
        from jupyter_core.paths import jupyter_path
    except ImportError as error:
        return Finding(tr("Widgets"), False, f"{error}. {fix} ipywidgets jupyterlab")
    if not any(Path(place, _WIDGET_EXTENSION).is_dir() for place in jupyter_path("labextensions")):
        problem = tr("JupyterLab lacks the extension that draws widgets.")
        return Finding(tr("Widgets"), False, f"{problem} {fix} jupyterlab_widgets")
    return Finding(tr("Widgets"), True, tr("{widgets} and {lab}", widgets=widgets, lab=lab))


def check_model() -> Iterator[Finding]:
    """The settings, then real calls: listing a provider's models proves little, and can fail."""
    if os.environ.get("COURSE_FORCE_MOCK") == "1":
        yield Finding(tr("Model"), True, tr("COURSE_FORCE_MOCK is set, so the mock is in use"))
        return
    workspace = workspace_around(Path()) or workspace_around(Path("my-course"))
    if workspace and (source := local_model_of(workspace)):
        yield from _check_local_model(workspace, source)
        return
    try:
        settings = load_settings()
    except LLMError as error:
        yield Finding(tr("Settings"), False, str(error))
        return
    yield Finding(tr("Settings"), True, _sources())
    if not settings.model_id:
        text = tr(
            "none is configured, so the mock is in use. For a real one, run start --local-model, "
            "or see docs/providers.md."
        )
        yield Finding(tr("Model"), True, text)
        return
    yield from _check_calls(OpenAIClient(settings))


def _check_local_model(workspace: Path, source: str) -> Iterator[Finding]:
    """Serve it as `start` would, but fetch nothing."""
    from .model import extra
    from .model.command import other_model_in
    from .model.server import serving
    from .model.sources import file_of

    try:
        if not (extra.is_installed() and file_of(source).exists()):
            raise CourseError(
                tr("{source} is not fetched yet. Run start --local-model.", source=source)
            )
        text = tr("start serves the local model, from {file}", file=file_of(source))
        if place := other_model_in(workspace):
            text += "\n" + tr("it wins over the model in {place}", place=place)
        yield Finding(tr("Settings"), True, text)
        with serving(source) as server:
            name, key, url = (server.settings[name] for name in MODEL_NAMES)
            yield from _check_calls(OpenAIClient(Settings(name, key, url)))
    except CourseError as error:
        yield Finding(tr("Model"), False, str(error))


def _check_calls(llm: OpenAIClient) -> Iterator[Finding]:
    yield Finding(tr("Model"), True, repr(llm))
    chat = _check_chat(llm)
    yield chat
    if chat.ok:
        yield _check_tool_call(llm)


def _sources() -> str:
    env_file = find_env_file()
    text = (
        tr("read {file}", file=env_file)
        if env_file
        else tr("no .env in {folder} or above it", folder=Path.cwd())
    )
    in_file = names_in(env_file) if env_file else []
    for name in NAMES:
        if name in os.environ and name in in_file:
            text += "\n" + tr(
                "{name} comes from the environment, and overrides the file", name=name
            )
        elif name in os.environ:
            text += "\n" + tr("{name} comes from the environment", name=name)
    return text


def _check_chat(llm: OpenAIClient) -> Finding:
    question = "Reply with the one word: ready"
    try:  # no max_tokens: a reasoning model would spend a small limit on thinking
        reply = llm.chat([{"role": "user", "content": question}], temperature=0)
    except LLMError as error:
        return Finding(tr("Chat"), False, str(error))
    if not reply.text.strip():
        return Finding(
            tr("Chat"), False, tr("The reply was empty. Set LLM_MODEL_ID to a chat model.")
        )
    return Finding(
        tr("Chat"), True, tr("the model answered {text!r}", text=reply.text.strip()[:60])
    )


def _check_tool_call(llm: OpenAIClient) -> Finding:
    question = "What is the weather in Paris? Use the get_weather tool."
    try:
        reply = llm.chat([{"role": "user", "content": question}], [_WEATHER_TOOL], temperature=0)
    except LLMError as error:
        return Finding(tr("Tool call"), False, str(error))
    fix = tr(
        "Set LLM_MODEL_ID to a model trained to call tools. Text agents such as react still work."
    )
    if not reply.tool_calls:
        problem = tr("The model called no tool, and wrote {text!r}.", text=reply.text.strip()[:60])
        return Finding(tr("Tool call"), False, f"{problem}\n{fix}")
    call = reply.tool_calls[0]
    if call.error:
        return Finding(tr("Tool call"), False, f"{call.error}\n{fix}")
    text = tr("the model called {tool} with {arguments}", tool=call.name, arguments=call.arguments)
    return Finding(tr("Tool call"), True, text)


def _say(text: str) -> None:
    """A path or a reply can hold characters that the console's code page lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(redact(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)
