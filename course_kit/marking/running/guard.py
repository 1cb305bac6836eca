"""Undoes what a student's code has done to the checks, and to the modules that they rely on.

It lives in the same process as that code, so it stops shortcuts and not a determined attack.
"""

import builtins
import sys
from collections.abc import Iterable
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

_OURS = ("course_kit", "course_lib")
_GONE: Any = object()


class Guard:
    """Remembers modules, with their classes and functions, as they are now."""

    def __init__(self, teachers_values: Iterable[object]) -> None:
        ours = [m for name, m in sys.modules.copy().items() if name.partition(".")[0] in _OURS]
        values = [*teachers_values, *(value for m in ours for value in vars(m).values())]
        used = [value for value in values if isinstance(value, ModuleType) and value is not sys]
        self._modules = {module.__name__: module for module in [builtins, *ours, *used]}
        self._modules.pop("__main__", None)
        classes = {v for v in values if isinstance(v, type) and _home(v).startswith(_OURS)}
        self._contents = [(each, dict(vars(each))) for each in [*self._modules.values(), *classes]]
        values += [value for each in classes for value in vars(each).values()]
        self._code = {value: value.__code__ for value in values if type(value) is FunctionType}

    def restore(self) -> bool:
        """Put everything back, and say whether the checks themselves had been changed."""
        changed: list[object] = []
        sys.modules.update(self._modules)
        for owner, contents in self._contents:
            now = owner.__dict__
            if [*now] == [*contents] and False not in _map(is_, now.values(), contents.values()):
                continue
            for name, value in contents.items():
                if now.get(name, _GONE) is not value and _matters(owner, value):
                    _set_attribute(owner, name, value)
                    changed.append(owner)
            for name in (now.keys() - contents.keys()) & _BUILT_IN:
                if _home(owner).startswith("course_kit"):
                    delattr(owner, name)  # it would hide the built-in
                    changed.append(owner)
        for function, code in self._code.items():
            if function.__code__ is not code:
                function.__code__ = code
                changed.append(function)
        return any(_home(each).startswith("course_kit") for each in changed)


_BUILT_IN = {name for name in vars(builtins) if not name.startswith("_")}
_set_attribute, _map = setattr, map  # they have to work while the built-ins are still wrong


def _home(thing: Any) -> str:
    return str(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__)


def _matters(owner: object, value: object) -> bool:
    """Other modules may keep state in their variables, so only their functions are put back."""
    return callable(value) or _home(owner).startswith("course_kit.checks")
