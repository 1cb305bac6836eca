"""Calls that may change the world. Each is made at most once in a run, and only with approval."""

import copy
import inspect
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..tools.awaiting import wait_for
from ..tools.toolbox import MAY_STILL_HAPPEN, is_error
from .threads import call_with_timeout

Approve = Callable[[str, dict[str, Any]], object]


@dataclass(frozen=True)
class Action:
    name: str
    arguments: dict[str, Any]
    as_written: tuple[str, str | dict[str, Any]]  # the name and the input that the model gave

    @property
    def key(self) -> str:
        """The same for the same call, however the model spelt it."""
        return json.dumps([self.name.casefold(), _plain(self.arguments)], sort_keys=True)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float | None) else repr(value)


def did_nothing(observation: str) -> bool:
    return is_error(observation) and not observation.endswith(MAY_STILL_HAPPEN)


@dataclass
class _Entry:
    observation: str | None = None  # None until the call has been made, and again if it failed
    turn: threading.Lock = field(default_factory=threading.Lock)


class Ledger:
    """What one outermost run has done, in all of its trials, plans and threads."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._asking = threading.RLock()  # a person gets one question at a time

    def refusal(self, action: Action, approvers: Sequence[Approve]) -> str:
        for approve in approvers:
            with self._asking:
                answer = approve(action.name, copy.deepcopy(action.arguments))
                if (wait_for(answer) if inspect.isawaitable(answer) else answer) is not True:
                    return f"Error: The user did not approve {action.name}. Do not try again."
        return ""

    def once(
        self, action: Action, refusal: Callable[[], str], act: Callable[[], str], seconds: float
    ) -> tuple[str, bool]:
        """The observation, and whether it is that of an earlier call."""
        entry = self._entries.setdefault(action.key, _Entry())

        def act_and_keep() -> str:  # which goes on after a time-out, and so settles the entry
            observation = act()
            entry.observation = None if did_nothing(observation) else observation
            return observation

        with entry.turn:
            if (earlier := entry.observation) is not None:
                return earlier, True
            if refused := refusal():
                return refused, False
            entry.observation = unknown = no_result(action.name, seconds) + MAY_STILL_HAPPEN
            try:
                return call_with_timeout(act_and_keep, seconds), False
            except TimeoutError:
                return unknown, False


def no_result(name: str, seconds: float) -> str:
    return f"Error: {name} gave no result in {seconds:g} seconds."
