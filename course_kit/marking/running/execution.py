"""Runs cells in one namespace as a kernel would, and says how each of them ended."""

import ast
import builtins
import errno
import getpass
import inspect
import io
import linecache
import numbers
import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from course_lib.host import Interrupted
from course_lib.language import tr

from ...checks import CheckFailed, NotAttempted
from ..own_files import OWN
from .guard import Guard
from .messages import Ending, Request, Result
from .shell import display, ipython

MAX_OUTPUT = 2_000_000  # characters from one cell
_LONGEST_MESSAGE = 3000
_TEACHERS, _STUDENTS = "<teacher's cell ", "<cell "
_ALIAS = "_teachers_"
_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EAGAIN, errno.ENFILE, errno.EIO)


class Stopped(BaseException):
    """Ends a cell. `except Exception` cannot swallow it."""


class Session:
    def __init__(self) -> None:
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._namespace = vars(main)
        self._teachers: dict[str, Any] = dict(vars(builtins))
        self._cells_run = 0
        self._stopped_because = ""
        vars(builtins).update(input=self._refuse_input, get_ipython=ipython, display=display)
        vars(getpass).update(getpass=self._refuse_input)
        self._is_from_colab = False
        _give_students_their_own_modules()
        self._guard = Guard([])

    def run(self, request: Request) -> Result:
        self._stopped_because = ""
        sys.stdout = sys.stderr = _Output(self)
        if request.is_teachers:
            self._guard.restore()
        try:
            result = Result(Ending.FINISHED, number=_as_number(self._execute(request)))
        except Interrupted:  # in a browser, where nothing can watch from outside
            raise
        except BaseException as error:
            result = replace(_explain(error), is_unsure=_is_of_the_machine(error))
        if request.is_test and self._guard.restore():
            self._stopped_because = tr("The code changes the checks while they run.")
        if request.is_teachers:
            kept = self._namespace.keys() & request.defines
            self._teachers |= {name: self._namespace[name] for name in kept}
        if request.is_teachers and not request.is_test:
            self._guard = Guard(self._teachers.values())
        return Result(Ending.STOPPED, self._stopped_because) if self._stopped_because else result

    def stop(self, reason: str) -> NoReturn:
        self._stopped_because = self._stopped_because or reason
        raise Stopped

    def _refuse_input(self, *args: object, **options: object) -> NoReturn:
        self.stop(
            tr("The code calls input(), and nobody is there to type. Use the arguments instead.")
        )

    def _execute(self, request: Request) -> object:
        """Run the cell, and return the value of its last line."""
        self._cells_run += 1
        name = f"{_TEACHERS if request.is_teachers else _STUDENTS}{self._cells_run}>"
        tree = _parse(request.source, name)
        self._use_teachers_names(tree, request.protected)
        self._is_from_colab |= not request.is_teachers and "google.colab" in request.source
        if self._is_from_colab and not request.is_teachers:
            return self._line_by_line(tree, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return self._evaluate(tree, name, "exec")
        self._evaluate(ast.Module(tree.body[:-1], []), name, "exec")
        return self._evaluate(ast.Expression(last.value), name, "eval")

    def _line_by_line(self, tree: ast.Module, name: str) -> object:
        """Colab's modules and its drive are not here. What needs them fails, and the rest goes on."""
        errors = []
        for statement in tree.body:
            try:
                self._evaluate(ast.Module([statement], []), name, "exec")
            except (ImportError, NameError, OSError) as error:
                errors.append(error)
        if errors:
            raise errors[-1]
        return None

    def _evaluate(self, tree: ast.Module | ast.Expression, name: str, mode: str) -> object:
        code = compile(tree, name, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        value = eval(code, self._namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            return asyncio.run(value)
        return value

    def _use_teachers_names(self, tree: ast.Module, protected: list[str]) -> None:
        """Give a test the teacher's `check`, while the student's code keeps its own."""
        visible = vars(builtins) | self._namespace
        rebound = {
            name
            for name in self._teachers.keys() & protected
            if visible.get(name) is not self._teachers[name] and name != "input"
        }
        self._namespace.update({_ALIAS + name: self._teachers[name] for name in rebound})
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in rebound:
                node.id = _ALIAS + node.id


class _Output(io.TextIOBase):
    """Counts what a cell prints, and keeps none of it."""

    encoding = "utf-8"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._written = 0
        self._of_earlier_cells = set(threading.enumerate()) - {threading.current_thread()}

    def write(self, text: str) -> int:
        if threading.current_thread() not in self._of_earlier_cells:
            self._written += len(text)
            if self._written > MAX_OUTPUT:
                self._session.stop(
                    tr("The code printed too much output: over {n:,} characters.", n=MAX_OUTPUT)
                )
        return len(text)

    def fileno(self) -> int:
        return 1


def _give_students_their_own_modules() -> None:
    """Where both have a module of one name, each one's code imports its own."""
    own, usual = {path.stem for path in Path().glob(f"{OWN}*.py")}, builtins.__import__

    def importing(name: str, *arguments: Any, **options: Any) -> ModuleType:
        caller = sys._getframe(1)
        is_students = caller.f_code.co_filename.startswith(_STUDENTS)
        is_students |= caller.f_globals.get("__name__") in own
        return usual(
            OWN + name if is_students and OWN + name in own else name, *arguments, **options
        )

    if own:
        vars(builtins)["__import__"] = importing


def _is_of_the_machine(error: BaseException | None) -> bool:
    for _ in range(10):  # a check may have wrapped it
        if isinstance(error, OSError) and error.errno in _OF_THE_MACHINE:
            return True
        error = None if error is None else error.__cause__ or error.__context__
    return False


def _parse(source: str, name: str) -> ast.Module:
    try:
        tree = ast.parse(source, name)
    except SyntaxError:
        source = ipython().transform_cell(source)
        tree = ast.parse(source, name)
    # A check quotes the line at fault, and takes it from here.
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return tree


def _as_number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    return float(value) if value < 10**9 else None  # a huge integer has no float


def _explain(error: BaseException) -> Result:
    try:
        message = str(error)[:_LONGEST_MESSAGE]
    except BaseException:  # its __str__ is the student's code too
        message = ""
    if isinstance(error, NotAttempted | NotImplementedError):
        return Result(Ending.BLANK)
    if isinstance(error, CheckFailed):
        return Result(Ending.FAILED, message)
    if isinstance(error, MemoryError):
        return Result(Ending.STOPPED, tr("The code used too much memory."))
    if isinstance(error, SystemExit):
        return Result(Ending.STOPPED, tr("The code calls exit()."))
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(_STUDENTS):
        line = (error.text or "").strip()[:200]
        said = tr("{kind} on line {n}: {message}", kind=kind, n=error.lineno, message=error.msg)
        return Result(Ending.STOPPED, said, line)
    frames = traceback.extract_tb(error.__traceback__)
    in_cells = [frame for frame in frames if frame.filename.startswith((_TEACHERS, _STUDENTS))]
    return Result(
        Ending.FAILED,
        f"{kind}: {message}" if message else kind,
        line=(in_cells[-1].line or "")[:200] if in_cells else "",
        in_teachers_cell=bool(in_cells) and in_cells[-1].filename.startswith(_TEACHERS),
    )
