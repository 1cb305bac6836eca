"""The one way in which the course learns that it is not on an ordinary computer.

A browser has no threads, processes or sockets. So a function that needs one is `@replaceable`, and
`course_kit/browser/host.py` has a method of the same name for each.
"""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_host: object = None


class Interrupted(BaseException):
    """With this, a host that has no processes ends code that has run out of time."""


def use_host(host: object) -> None:
    """Call it once, before any other work."""
    global _host
    _host = host


def replaceable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(function)
    def on_this_host(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        return getattr(_host, function.__name__, function)(*args, **options)

    return on_this_host
