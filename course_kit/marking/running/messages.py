"""What the runner and its worker say to each other, as one line of JSON each time."""

import hmac
from dataclasses import dataclass, field
from enum import StrEnum


class Ending(StrEnum):
    FINISHED = "finished"
    BLANK = "blank"  # it reached `raise NotImplementedError`
    FAILED = "failed"  # it raised an ordinary error
    STOPPED = "stopped"  # it could not run, or was cut off: an answer that ends so earns nothing


@dataclass(frozen=True)
class Request:
    source: str
    is_teachers: bool = False
    is_test: bool = False
    defines: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)  # names that a student may not redefine


@dataclass(frozen=True)
class Result:
    ending: Ending
    message: str = ""
    line: str = ""  # the line at fault
    in_teachers_cell: bool = False
    number: float | None = None  # the cell's value, by which a test can give part of its points
    is_unsure: bool = False  # it may have failed because of the machine


def signed(key: bytes, request: bytes, result: bytes) -> bytes:
    """A student's code can write to the worker's pipes, so a result counts only with this in front."""
    return hmac.new(key, request + result, "sha256").hexdigest().encode("ascii") + b" " + result
