"""The process in which a student's code runs. `runner.py` starts it, and watches it."""

import faulthandler
import gc
import importlib
import json
import os
import queue
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

from course_lib import MockLLM
from course_lib.agents import react
from course_lib.runtime import use_threads
from course_lib.sandbox.process import HOMES
from course_lib.tools import default_tools

from .confinement import confine_worker, prepare
from .execution import Session
from .messages import Ending, Request, Result, signed


def main(role: str, *arguments: str) -> None:
    (serve if role == "serves" else make_copies)(*arguments)


def make_copies(channel_number: str) -> None:
    """Be a template: see forking.py."""
    channel = socket.socket(fileno=int(channel_number))
    _warm_up()
    prepare()
    while (received := socket.recv_fds(channel, 65536, 2))[0]:
        (folder, longest_life, *lessons), pipes = json.loads(received[0]), received[1]
        _load_checks(lessons)
        gc.freeze()  # or each copy's collector would touch, and so copy, all of this memory
        if (copy := os.fork()) == 0:
            channel.close()
            os.setsid()
            os.chdir(folder)
            os.environ.update(dict.fromkeys(HOMES, folder))
            tempfile.tempdir = None
            for descriptor, pipe in enumerate(pipes):
                os.dup2(pipe, descriptor)
                os.close(pipe)
            serve(longest_life, *lessons)
        for pipe in pipes:
            os.close(pipe)
        channel.send(b"%d" % copy)
        channel.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]))


def _warm_up() -> None:
    """Import pydantic and compile the mock's patterns, as nearly every check would."""
    use_threads(False)  # a fork copies only its own thread
    for task in (
        "What is the temperature in Harbin times 2, plus 1?",
        "What is the weather in Xi?",
    ):
        react(task, MockLLM(), default_tools(), max_steps=4)
    use_threads(True)


def _load_checks(lessons: Sequence[str]) -> None:
    for lesson in lessons:
        with suppress(ModuleNotFoundError):
            importlib.import_module(f"course_kit.checks.lesson{lesson}")


def serve(longest_life: str, *lessons: str) -> None:
    # Take the two pipes out of the cells' way, so that nothing printed can pass for a result.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nowhere, descriptor)
    _load_checks(lessons)  # before any student's code, so that the guard sees them unchanged
    request = incoming.readline()
    key, hidden = json.loads(request)
    if hidden is not None:
        confine_worker(hidden)
    sys.path.append(str(Path.cwd()))
    session, own_id = Session(), os.getpid()
    os.dup2(nowhere, 2)  # until here, a broken installation can still explain itself
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    result = Result(Ending.FINISHED)
    while os.getpid() == own_id:  # a forked copy must not answer too
        reply = json.dumps(asdict(result)).encode("ascii") + b"\n"
        outgoing.write(signed(key.encode("ascii"), request, reply))
        request = requests.get()
        # This ends even a loop inside C code, should the runner no longer be there to do it.
        faulthandler.dump_traceback_later(float(longest_life), exit=True, file=nowhere)
        result = session.run(Request(**json.loads(request)[1]))
    os._exit(0)


def _listen(incoming: IO[bytes], requests: "queue.SimpleQueue[bytes]") -> None:
    for line in incoming:
        requests.put(line)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():  # the runner has died
        with suppress(PermissionError):
            os.killpg(0, signal.SIGKILL)
    os._exit(1)
