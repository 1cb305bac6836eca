"""What a notebook has earned."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from course_lib.language import tr, translatable


class Status(StrEnum):
    """Stored in English. `tr(status)` is what a learner is shown."""

    PASSED = translatable("passed")
    FAILED = translatable("failed")
    NOT_ATTEMPTED = translatable("not attempted")
    MISSING = translatable("missing")
    UNREADABLE = translatable("unreadable")
    SET_ASIDE = translatable("set aside")  # of an earlier release, and in no total
    BY_TEACHER = translatable("by teacher")
    HIDDEN = translatable("tests hidden")  # only `check` says this, of a handout that shows no test


@dataclass(frozen=True)
class Mark:
    exercise: str  # empty for a file that belongs to no notebook
    status: Status
    points: float
    max_points: float
    note: str = ""
    code: str = ""  # the answer, if it failed
    comment: str = ""  # the teacher's


@dataclass(frozen=True)
class Written:
    """An answer for a person to mark."""

    question: str
    text: str
    max_points: float = 0
    points: float | None = None  # None until it is marked
    comment: str = ""
    counts: bool = False  # whether it is in the totals yet
    asked: str = ""  # the question, in Markdown
    pictures: dict[str, str] = field(default_factory=dict)  # as data: addresses, by their names
    is_code: bool = False


@dataclass(frozen=True)
class Sheet:
    """The marks of one notebook."""

    notebook: str
    marks: list[Mark]
    written: list[Written] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about cells that are not answers
    notice: str = ""  # about the file, for the teacher to act on
    is_unsure: bool = False  # whether points may have been lost to the machine

    @property
    def points(self) -> float:
        return sum(each.points or 0 for each in self.marks) + sum(
            w.points or 0 for w in self.written
        )

    @property
    def max_points(self) -> float:
        written = sum(answer.max_points for answer in self.written if answer.counts)
        return sum(mark.max_points for mark in self.marks) + written

    @property
    def is_set_aside(self) -> bool:
        return any(mark.status is Status.SET_ASIDE for mark in self.marks)

    @property
    def items(self) -> list[str]:
        """The ids of all that can be given points."""
        return [mark.exercise for mark in self.marks] + [each.question for each in self.written]


Gradebook = dict[str, list[Sheet]]  # by student


def every_sheet(gradebook: Gradebook) -> list[tuple[str, Sheet]]:
    return [(student, sheet) for student, sheets in gradebook.items() for sheet in sheets]


def sheet_from(fields: dict[str, Any]) -> Sheet:
    """The inverse of `dataclasses.asdict`."""
    marks = [Mark(**mark | {"status": Status(mark["status"])}) for mark in fields["marks"]]
    written = [Written(**answer) for answer in fields["written"]]
    return Sheet(fields["notebook"], marks, written, fields["remarks"], fields["notice"])


def for_learner(text: str) -> str:
    """Translates the sentences that are kept in English, since the teacher's tables have them too."""
    text = re.sub(
        r"The answer to (?P<exercise>.+?) was taken from cell (?P<number>\d+)\.",
        lambda m: tr("The answer to {exercise} was taken from cell {number}.", **m.groupdict()),
        text,
    )
    return re.sub(
        r"\AThe teacher gave this mark\. The checks gave (\S+)\.",
        lambda m: tr("The teacher gave this mark. The checks gave {points}.", points=m[1]),
        text,
    )


def shown(points: float) -> str:
    return f"{points:.4f}".rstrip("0").rstrip(".")


def printable(text: str) -> str:
    """A student's text, without what a terminal would obey or a file could not hold."""
    return "".join(c if c in "\n\t" or _is_plain(ord(c)) else "\ufffd" for c in text)


def _is_plain(code: int) -> bool:
    return not (code < 0x20 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000)
