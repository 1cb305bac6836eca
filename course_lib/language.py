"""The learner's language, and the course's messages in it.

Only what a person reads is translated. What a model reads never is, so that a recording replays,
and an answer gets the same mark, in every language.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Self

LANGUAGES = ("en", "zh")
LANGUAGE_FILE = "course-language.txt"  # at the top of a workspace
CATALOGS = [Path(__file__).parent / "locale"]

_spoken: ContextVar[str] = ContextVar("spoken", default="")


def tr(english: str, /, **values: object) -> str:
    """The message in the learner's language, with the values in its {fields}.

    `agent-course build` finds each literal that is given to this function.
    """
    text = _messages(language()).get(english, english)
    return text.format(**values) if values else text


def tr_count(n: int, one: str, many: str) -> str:
    """As in tr_count(2, "{n} call", "{n} calls")."""
    return tr(one if n == 1 else many, n=n)


def translatable(english: str) -> str:
    """Marks a constant for `build`. Pass it to `tr` when it is shown, and the language is known."""
    return english


class Sentence(str):
    """English that a model may read. It keeps its parts, so that a person can be shown their own."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        sentence = super().__new__(cls, template.format(**values) if values else template)
        sentence.template, sentence.values = template, values
        return sentence


def translated(text: str) -> str:
    """A Sentence in the learner's language. Any other text stays as it is."""
    return tr(text.template, **text.values) if isinstance(text, Sentence) else text


def model_label(text: str) -> str:
    """A model's label, or a caption that holds one, with the kind of model translated."""
    for kind in translatable(" (simulated)"), translatable(" (recorded)"), translatable(" (live)"):
        text = text.replace(kind, tr(kind))
    return text


def language() -> str:
    """That of a `speaking` block, or else COURSE_LANG, or else the workspace's, or else English."""
    chosen = _spoken.get() or language_code(os.environ.get("COURSE_LANG", ""))
    try:
        return chosen or _language_at(Path.cwd())
    except OSError:  # a message must still be shown if the folder has been deleted
        return "en"


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def language_code(name: str) -> str:
    """ "zh" for zh, zh-CN or ZH_cn, and "" for a language that the course does not have."""
    code = name.strip().lower().replace("_", "-").partition("-")[0]
    return code if code in LANGUAGES else ""


def language_of(folder: Path) -> str:
    """The language of the workspace that this folder is, or is in."""
    for each in (folder.resolve(), *folder.resolve().parents):
        if (each / LANGUAGE_FILE).is_file():
            return language_code((each / LANGUAGE_FILE).read_text("utf-8-sig", "replace")) or "en"
    return "en"


_language_at = cache(language_of)


def add_catalogs(folder: Path) -> None:
    """Another package's messages, in FOLDER/LANGUAGE/*.po."""
    CATALOGS.append(folder)
    _messages.cache_clear()


def read_catalog(path: Path) -> dict[str, str]:
    """The translations in a gettext file, without those that are empty or stale."""
    import polib  # English never needs it

    entries = polib.pofile(path.read_text("utf-8-sig")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}


@cache
def _messages(code: str) -> dict[str, str]:
    paths = [path for folder in CATALOGS for path in sorted(folder.glob(f"{code}/*.po"))]
    return {english: text for path in paths for english, text in read_catalog(path).items()}
