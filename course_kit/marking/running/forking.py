"""On Linux, each worker is a copy of a template process that has already imported the course.

Importing is most of a worker's time. A template never runs a student's code, and has no keys, so a
copy of it is as fresh as a new Python. Each template has one copy alive at a time.
"""

import json
import os
import queue
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_lib.sandbox.process import Child

_LONGEST_MESSAGE = 65536


class Template:
    def __init__(self, start: list[Any], env: dict[str, str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True)
        self.channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [*start, "forks", str(theirs.fileno())]
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
            self._child = Child(
                command, Path(self._folder.name), env, pass_fds=[theirs.fileno()], **pipes
            )

    def end(self) -> None:
        self.channel.close()
        self._child.end()
        self._folder.cleanup()


class Templates:
    """Those that are idle. A thread takes one, and it comes back when its copy has ended."""

    def __init__(self) -> None:
        self.idle: queue.SimpleQueue[Template] = queue.SimpleQueue()

    def take(self, start: list[Any], env: dict[str, str]) -> Template:
        with suppress(queue.Empty):
            return self.idle.get_nowait()
        return Template(start, env)

    def end(self) -> None:
        while not self.idle.empty():
            self.idle.get().end()


class Copy:
    """A template's copy, with as much of Popen as a Child needs. Raises OSError if it cannot start."""

    def __init__(
        self, template: Template, pool: Templates, folder: Path, arguments: list[str]
    ) -> None:
        self._template, self._pool = template, pool
        self.returncode: int | None = None
        (its_input, ours_to_write), (ours_to_read, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(ours_to_write, "wb"), os.fdopen(ours_to_read, "rb")
        try:
            request = json.dumps([str(folder), *arguments]).encode("ascii")
            socket.send_fds(template.channel, [request], [its_input, its_output])
            self.pid = int(template.channel.recv(_LONGEST_MESSAGE))
        except (OSError, ValueError):
            template.end()
            raise OSError("The template has ended.") from None
        finally:
            os.close(its_input)
            os.close(its_output)

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self, timeout: float = 10) -> int:
        if self.returncode is None:
            if not select.select([self._template.channel], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(sys.executable, timeout)
            if status := self._template.channel.recv(_LONGEST_MESSAGE):
                self._pool.idle.put(self._template)
            else:
                self._template.end()  # a student's code has killed it
            self.returncode = int(status or -1)
        return self.returncode
