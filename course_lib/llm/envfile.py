"""Finds a .env file and reads it, however an editor or a shell saved it."""

import difflib
import io
import logging
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from ..language import tr
from ..reply import LLMError
from ..secrets import is_stand_in
from ..storage import decodings
from ..text import notify_once

FILE_NAMES = (".env", ".env.txt")  # Notepad adds .txt, and Explorer then hides it
_LOOKALIKES = str.maketrans(
    "＝＃：\u00a0\u3000“”„＂「」‘’＇`", "=#:  " + '"' * 6 + "'" * 4, "\0\ufeff\u200b\u200e\u2060"
)
logging.getLogger("dotenv.main").setLevel(logging.ERROR)  # we name a broken line, if it is ours
# What cmd.exe, PowerShell or a page of YAML has in place of `NAME=`.
_OTHER_FORM = re.compile(r"""(?i)^(?:set +|\$env:)?(["']?)(\w+)\s*[=:](.*?)\1$""")
_PLACEHOLDER = re.compile(
    r"""(sk-|https?://)?
    ( <.*> | \[\D*\] | \$?\{.*\} | [x*.-]{3,} | todo | placeholder | api[-_ ]?key
    | (your|paste|insert|enter|put|replace|change)(?:me|[-_ ]?(?:api|key|model|url)\D*|[-_ ]\D*)
    | (?<=//)your[-_].* | .*[-_ ]here | .*(你的|您的|填|替换).* )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def find_env_file() -> Path | None:
    """The nearest .env, from the working folder upward."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        found = [folder / name for name in FILE_NAMES if (folder / name).is_file()]
        if found:
            # Notepad's "Save as" leaves the blank .env beside the .env.txt that was filled in.
            return next((path for path in found if names_in(path)), found[0])
    return None


def names_in(path: Path) -> list[str]:
    """The names to which the file gives a value."""
    return [name for _, name, value in _settings(path) if value != ""]


def every_key() -> list[str]:
    """Whatever the environment or .env calls a key, other programs' too. The longest is first."""
    values = list(os.environ.items())
    with suppress(LLMError):
        for _, name, value in _settings(path) if (path := find_env_file()) else []:
            values.append((name, value or ""))
    values = [(n, v) for n, v in values if not (n.upper().endswith("_KEY") and is_stand_in(v))]
    secret = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")
    return sorted((v for name, v in values if name.upper().endswith(secret)), key=len, reverse=True)


def read_env_file(path: Path, names: Collection[str]) -> dict[str, str]:
    """The values of these names. Other lines may be another program's, and are left alone."""
    values = {}
    for number, name, value in _settings(path):
        if name in names and (value is None or re.search(r"\s\w+=", value)):
            raise LLMError(  # the line itself is never shown: it may hold a key
                tr(
                    "{name} on line {number} of {path} cannot be read. Write {name}=value on a "
                    "line of its own, and close any quote.",
                    name=name,
                    number=number,
                    path=path,
                ),
                kind="settings",
            )
        if name in names and value:  # a blank left from the template does not undo a line above it
            values[name] = value
    return values


def notify_of_unused(env_file: Path, known: Collection[str], values: dict[str, str]) -> None:
    """Say so when something that was typed into a file has no effect."""
    names = names_in(env_file)
    for name in names:
        close = difflib.get_close_matches(name, known, n=1, cutoff=0.72)
        misspelt = name not in known and name.startswith(("LLM", "SERP", "MODEL", "API", "BASE"))
        if misspelt and close and close[0] not in values:
            notify_once(
                tr(
                    "{env_file}: {name} is not a setting. Did you mean {meant}?",
                    env_file=env_file,
                    name=name,
                    meant=close[0],
                )
            )
    if "OPENAI_API_KEY" in names and "LLM_MODEL_ID" not in values:
        notify_once(
            tr(
                "{env_file} has OPENAI_API_KEY. Set LLM_MODEL_ID too, to use a real model.",
                env_file=env_file,
            )
        )
    twin = env_file.with_name(".env.txt")
    if twin != env_file and twin.is_file():
        notify_once(
            tr(
                "{twin} is ignored, since there is a .env beside it. Keep one of the two.",
                twin=twin,
            )
        )


def _settings(path: Path) -> Iterator[tuple[int, str, str | None]]:
    """The number, name and value of each line that has a name. None is a value that is broken."""
    try:
        texts = decodings(data := path.read_bytes())
    except OSError as error:
        message = tr(
            "{path} cannot be read ({why}). Check its permissions.", path=path, why=error.strerror
        )
        raise LLMError(message, kind="settings") from None
    if not texts or data.startswith((b"{\\rtf", b"PK\x03\x04")):
        message = tr("{path} is not plain text. Save it again as plain text, in UTF-8.", path=path)
        raise LLMError(message, kind="settings")
    for number, line in enumerate(texts[0].translate(_LOOKALIKES).splitlines(), 1):
        line = _OTHER_FORM.sub(r"\2=\3", line.strip())
        if name := re.match(r"(?:export +)?(\w+)", line):
            line = line.replace("\\", "\\\\") if re.search("= *['\"]", line) else line  # "C:\new"
            # One line at a time, so that an open quote cannot swallow the next.
            value = dotenv_values(stream=io.StringIO(line), interpolate=False).get(name[1])
            yield number, name[1].upper(), value and value.strip()
