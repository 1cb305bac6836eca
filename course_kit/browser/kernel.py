"""Fits JupyterLite's kernel to the course. `start.js` calls `start` before the first cell."""

import asyncio
import errno
import importlib
import json
import os
import signal
import sys
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from types import TracebackType
from typing import Any

import course_page
import pyodide_kernel
from pyodide.ffi import can_run_sync, run_sync

from course_lib.host import use_host
from course_lib.language import tr
from course_lib.text import forget_notice, notify
from course_lib.tools import Tool

from ..files import CourseError
from . import alarm, page
from .host import Browser
from .later import Later
from .mirror import ROOT, Mirror
from .output import Output
from .stopping import StopButton

_kernel, _shell = pyodide_kernel.kernel_instance, pyodide_kernel.ipython_shell


def start() -> None:
    use_host(Browser())
    ROOT.mkdir()
    sys.meta_path.insert(0, Later())
    warnings.filterwarnings("ignore", "The following transport option")  # which openai sets
    warnings.filterwarnings("ignore", "tqdm:disabling monitor")  # a bar works without its thread
    stop_button = StopButton(_shell.user_ns)
    signal.signal(signal.SIGINT, stop_button.on_signal)
    time.sleep = alarm.limited(stop_button.heard_after(time.sleep))
    _shell.Completer.use_jedi = False  # it is slow to load, and the plain completer will do
    _shell.excepthook = lambda *_: None  # Pyodide calls it even for an error that is then caught
    _shell.set_custom_exc((OSError, RuntimeError), _explain_what_a_browser_lacks)
    run_cell, mirror, is_first = _kernel.run, Mirror(ROOT, _ask), True
    output = _limited_output()

    async def run(code: str) -> Any:
        nonlocal is_first
        output.start_cell()
        notebook = await mirror.read(_header()["session"])
        if is_first:  # as on a laptop, a kernel starts in its notebook's folder
            os.chdir(notebook.parent)
            is_first = False
        # JupyterLite sets these before each cell, to ones that need a service worker.
        _shell.input, _shell.getpass = _input, _getpass
        forget_notice(page.no_threads_notice())
        course_page.watch_stop_button(await _ask("watch", client=_header()["session"]))
        try:
            return await run_cell(code)
        finally:
            course_page.watch_stop_button("")
            stop_button.release()
            output.flush()
            await _ask("watch", client=_header()["session"], isOver=True)
            if "check" in _shell.user_ns:  # once the cell has shown its result
                asyncio.get_event_loop().call_later(0.05, _get_ready_to_check, notebook.name[:2])
            try:
                await mirror.write()
            except OSError as error:
                notify(tr("The files that this cell wrote could not be kept: {error}", error=error))

    _kernel.run = run


def _limited_output() -> Output:
    """The kernel sets its own callbacks again before each cell, so ours wrap what calls them."""
    streams = {"stdout": pyodide_kernel.stdout_stream, "stderr": pyodide_kernel.stderr_stream}
    writers = {name: stream.write for name, stream in streams.items()}
    output = Output(lambda name, text: writers[name](text))
    for name, stream in streams.items():
        stream.write = partial(output.write, name)
    publisher = _shell.display_pub
    plain, limited = publisher.publish, output.limited(lambda show: show())

    def publish(*args: Any, **options: Any) -> None:
        show = partial(plain, *args, **options)
        show() if options.get("update") else limited(show)

    publisher.publish = publish
    publisher.clear_output = output.clearing(publisher.clear_output)
    return output


@cache
def _get_ready_to_check(lesson: str) -> None:
    """Do the slow imports while the learner is still writing, so that their first check is quick."""
    with suppress(ImportError, CourseError):
        Tool.of(_get_ready_to_check.__wrapped__).schema()
        importlib.import_module(f"course_kit.checks.lesson{lesson}")


async def _ask(kind: str, **request: object) -> Any:
    reply = json.loads(await course_page.ask(json.dumps({"kind": kind, **request})))
    if "error" in reply:
        raise OSError(reply["error"])
    return reply["answer"]


def _header() -> dict[str, str]:
    return dict(_kernel.get_parent()["header"])


def _input(prompt: object = "", password: bool = False) -> str:
    if not can_run_sync():
        raise CourseError(page.cannot_wait_notice())

    async def typed() -> Any:
        course_page.show_input(str(prompt), password, json.dumps(_header()))
        return await _ask("typed", client=_header()["session"])

    return str(run_sync(typed()))


def _getpass(prompt: str = "Password: ", stream: object = None) -> str:
    return _input(prompt, password=True)


def _explain_what_a_browser_lacks(
    shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: int | None = None
) -> None:
    if getattr(error, "errno", None) == errno.ENOTSUP and "processes" in str(error):
        notify(tr("This cell starts another program, so it runs only in the installed course."))
    elif "can't start new thread" in str(error):
        notify(tr("This cell starts a thread, so it runs only in the installed course."))
    else:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
