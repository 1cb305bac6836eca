"""`run_python`'s way in a browser, which has no processes: the code runs in this very Python."""

import builtins
import io
import linecache
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from course_lib.runtime.threads import temporarily
from course_lib.sandbox.inside import SYSTEM_DATA, is_library, print_short_traceback
from course_lib.sandbox.process import HOMES, Limits, Outcome, outcome_of, timed_out

from . import page
from .alarm import TimeIsUp, call_within
from .guard import Guard

# The first four are the way to the network, and the others to the user's key.
_REFUSED = ("js", "pyodide", "pyodide_js", "micropip", "course_page", "course_lib", "course_kit")
_OF_SYS = ("stdin", "stdout", "stderr", "argv", "path")


class _Flood(BaseException):
    """The code has printed more than it may."""


class _Output(io.BytesIO):
    def __init__(self, limit: int) -> None:
        self._limit = limit

    def write(self, data: Any) -> int:
        if self.tell() > self._limit:
            raise _Flood
        return super().write(data)

    def close(self) -> None:
        """It is read after the code has ended."""


@contextmanager
def as_a_new_python(folder: Path, variables: dict[str, str]) -> Iterator[None]:
    """The block gets a folder, no keys, and a `__main__`. What it does to those is then undone."""
    of_sys = {name: getattr(sys, name) for name in _OF_SYS}
    before = [(each, dict(each)) for each in (vars(builtins), os.environ)]
    main, depth, home = sys.modules["__main__"], sys.getrecursionlimit(), Path.cwd()
    try:
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(dict.fromkeys(HOMES, str(folder)) | variables)
        sys.path, sys.stdin = [str(folder), *filter(None, sys.path)], io.StringIO()
        sys.modules["__main__"] = ModuleType("__main__")
        yield
    finally:
        for mapping, contents in before:
            mapping.update(contents)
            for name in mapping.keys() - contents.keys():
                del mapping[name]
        vars(sys).update(of_sys)
        sys.setrecursionlimit(depth)
        os.chdir(home)
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(folder)):
                del sys.modules[name]
        sys.modules["__main__"] = main


def run_inside(script: Path, limits: Limits, guard: bool) -> Outcome:
    """What `python main.py` would print, as nearly as one Python can tell."""
    output, status, exceeded = _Output(limits.output_bytes), 1, None
    source = script.read_text(encoding="utf-8")
    _listen_for_the_guard()
    with as_a_new_python(script.parent, {}), ExitStack() as stack:
        sys.argv = [str(script)]
        sys.stdout = sys.stderr = io.TextIOWrapper(output, "utf-8", write_through=True)
        own = vars(builtins) | {"input": _no_input} | ({"__import__": _import} if guard else {})
        namespace = vars(sys.modules["__main__"])
        namespace.update(__file__=str(script), __builtins__=own)
        stack.callback(linecache.cache.pop, str(script), None)
        if guard:
            readable = [*filter(is_library, sys.path), *SYSTEM_DATA]
            stack.enter_context(temporarily(page.guard, Guard(str(script.parent), readable)))
        try:
            with suppress(_Flood):
                status = call_within(lambda: _run(source, script, namespace), limits.seconds)
        except TimeoutError:
            exceeded = timed_out(limits)
    return outcome_of(output.getvalue(), status, exceeded, limits)


def _run(source: str, script: Path, namespace: dict[str, Any]) -> int:
    """The exit status."""
    try:
        exec(compile(source, script, "exec", dont_inherit=True), namespace)
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
    except MemoryError:
        namespace.clear()
        print("MemoryError: the code used too much memory.", file=sys.stderr)
    except (TimeIsUp, _Flood):
        raise
    except BaseException as error:
        print_short_traceback(type(error), error, error.__traceback__)
    else:
        return 0
    return 1


def _no_input(prompt: object = "") -> str:
    print(prompt, end="")
    raise EOFError("EOF when reading a line")


def _import(name: str, *args: Any, **options: Any) -> ModuleType:
    if name.partition(".")[0] in _REFUSED:
        raise PermissionError(f"run_python does not allow importing {name}.")
    return __import__(name, *args, **options)


@cache
def _listen_for_the_guard() -> None:
    """An audit hook cannot be removed, so there is one, which asks whichever guard is on duty."""
    on_duty = page.guard.get

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if guard := on_duty():
            guard.check_event(event, args)

    sys.addaudithook(hook)
