"""Keeps keys out of everything that the course shows or saves."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

HIDDEN = "[key hidden]"
_SHORTEST_KEY = 8  # "local" and "ollama" are stand-ins, and hiding them would mangle prose
_secrets: set[str] = set()


def remember_secret(value: str | None) -> None:
    """From now on, `redact` hides this value."""
    if value and len(value) >= _SHORTEST_KEY:
        _secrets.update({value, quote(value, safe="", errors="replace")})  # also as in a URL


def is_stand_in(key: str | None) -> bool:
    """A server that needs no key is given any word, such as `anything`. No real key is one word."""
    return bool(re.fullmatch(r"[A-Za-z][a-z]{0,13}|[A-Z]{1,14}", key or ""))


def remember_key(key: str | None) -> None:
    remember_secret(None if is_stand_in(key) else key)


def known_secrets() -> list[str]:
    """The remembered keys, longest first, since one may hold another."""
    return sorted(_secrets, key=len, reverse=True)


def redact(text: str, also: Sequence[str] = ()) -> str:
    """The text with every remembered key hidden, and any of these too."""
    for secret in [*(key for key in also if len(key) >= _SHORTEST_KEY), *known_secrets()]:
        text = text.replace(secret, HIDDEN)
    return text


def redact_all(value: Any, also: Sequence[str] = ()) -> Any:
    """A copy of nested lists and dicts, with every string in them redacted."""
    if isinstance(value, str):
        return redact(value, also)
    if isinstance(value, dict):
        return {redact_all(key, also): redact_all(item, also) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_all(item, also) for item in value]
    return value
