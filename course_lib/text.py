"""Small jobs on text that is shown to a learner or a model."""

import sys
from contextlib import suppress

from .secrets import redact

LONGEST_OBSERVATION = 4000  # characters
_notified: dict[str, object] = {}


def counted(count: int, noun: str) -> str:
    """As in "1 call" and "2 calls". Only for nouns whose plural adds an s."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def clip(text: str, limit: int = LONGEST_OBSERVATION) -> str:
    """At most `limit` characters: the start and the end, with a mark where the middle was."""
    if len(text) <= limit:
        return text
    mark = f" [... cut from {len(text)} characters ...] "
    room = limit - len(mark)
    if room < 4:
        return text[:limit]
    return text[: room - room // 4] + mark + text[-(room // 4) :]


def columns_of(text: str) -> int:
    """Its width in a terminal, where a Chinese character takes two columns."""
    import wcwidth

    return wcwidth.width(text, control_codes="ignore")


def wrap(text: str, columns: int, most_lines: int) -> list[str]:
    """Lines of so many columns, where a Chinese character takes two."""
    import wcwidth

    words = " ".join(text[:600].split())
    return wcwidth.wrap(words, columns, max_lines=most_lines, placeholder="…") or [""]


def notify(text: str) -> None:
    """Tell the learner what is being done on their behalf."""
    with suppress(AttributeError):  # pythonw.exe has no stderr
        sys.stderr.write(redact(text) + "\n")  # one write, so that threads do not mix their lines


def forget_notice(text: str) -> None:
    _notified.pop(text, None)


def notify_once(text: str) -> None:
    mine = object()
    if _notified.setdefault(text, mine) is mine:  # one step, so only one thread can be first
        notify(text)
