"""The settings, from the environment or the nearest .env. They are read afresh each time."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..language import tr
from ..reply import LLMError
from ..secrets import redact, remember_key
from .address import is_local, shown_url, tidy_url
from .envfile import find_env_file, is_placeholder, notify_of_unused, read_env_file

TYPED = "COURSE_TYPED_MODEL"  # in the environment, once `ask_for_model` has been used
MODEL_NAMES = ("LLM_MODEL_ID", "LLM_API_KEY", "LLM_BASE_URL")
NAMES = (*MODEL_NAMES, "LLM_TIMEOUT", "LLM_MAX_CALLS", "SERPAPI_API_KEY", "COURSE_DATA_URL")
_LOCAL_TIMEOUT = 900.0  # a laptop can take minutes to read a long prompt, and is silent meanwhile
_SDK_NAMES = ("OPENAI_API_KEY", "OPENAI_BASE_URL")


@dataclass(frozen=True)
class Settings:
    model_id: str | None = None  # None means the mock
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = field(default=None, repr=False)  # None means OpenAI
    timeout: float = 120.0  # seconds of silence from the server
    max_calls: int = 500
    serpapi_key: str | None = field(default=None, repr=False)
    data_url: str | None = None
    env_file: Path | None = None


def read_setting(name: str) -> str | None:
    """One value, whatever state the others are in. A blank or a placeholder gives None."""
    values, _ = _read([name], find_env_file())
    return values.get(name)


def load_settings() -> Settings:
    """All the settings, or an LLMError that says which one to fix."""
    env_file = find_env_file()
    values, placeholders = _read(NAMES + _SDK_NAMES, env_file)
    if env_file:
        notify_of_unused(env_file, NAMES, values)
    try:
        if left_in := [name for name in MODEL_NAMES if name in placeholders]:
            raise ValueError(
                tr(
                    "A placeholder is still in {names}. Put in the real value, or delete the "
                    "line. With no LLM_ settings, the course runs on the mock.",
                    names=tr(" and ").join(left_in),
                )
            )
        search_key, data_url = values.get("SERPAPI_API_KEY"), values.get("COURSE_DATA_URL")
        model = _model(values)
        return Settings(*model, *_limits(values, model[2]), search_key, data_url, env_file)
    except ValueError as error:
        source = tr("(Read from the environment alone: no .env was found.)")
        if env_file:
            source = tr("(Read from the environment and {file}.)", file=env_file)
        message = as_typed(str(error)) if TYPED in os.environ else f"{error} {source}"
    raise LLMError(redact(message), kind="settings")


def as_typed(message: str) -> str:
    """In the words of `ask_for_model`, for someone who typed the settings and has never seen .env."""
    if TYPED not in os.environ:
        return message
    typed = {
        "LLM_MODEL_ID": tr("the model's name"),
        "LLM_BASE_URL": tr("the address"),
        "LLM_API_KEY": tr("your key"),
    }
    said = re.sub("|".join(typed), lambda name: typed[name[0]], message)
    if said != message:
        said += " " + tr("To type them again, run llm = ask_for_model().")
    if limit := re.search("LLM_TIMEOUT|LLM_MAX_CALLS", said):
        code = f'import os; os.environ["{limit[0]}"] = "2000"; llm = get_llm()'
        said += " " + tr("To raise {name}, run: {code}", name=limit[0], code=code)
    return said[0].upper() + said[1:]


def _read(names: Collection[str], env_file: Path | None) -> tuple[dict[str, str], set[str]]:
    """The values that are filled in, and the names that hold only a placeholder."""
    from_file = read_env_file(env_file, names) if env_file else {}
    # cmd.exe keeps the quotes of `set NAME="value"`.
    from_shell = {
        name: os.environ[name].strip("\"' \t\r\n") for name in names if name in os.environ
    }
    for name, value in [*from_file.items(), *from_shell.items()]:
        if name.endswith("_KEY") and not is_placeholder(value):
            remember_key(value)
    values = from_file | from_shell
    placeholders = {name for name, value in values.items() if is_placeholder(value)}
    return {k: v for k, v in values.items() if v and k not in placeholders}, placeholders


def _model(values: dict[str, str]) -> tuple[str | None, str | None, str | None]:
    """The model, the key and the address, or an error if one that is needed is missing."""
    if "LLM_MODEL_ID" not in values:
        if given := [name for name in MODEL_NAMES if name in values]:
            raise ValueError(
                tr(
                    "LLM_MODEL_ID is missing, though you set {names}. Add the model's name "
                    "(see docs/providers.md), or remove the other settings to use the mock.",
                    names=tr(" and ").join(given),
                )
            )
        return None, None, None

    url_name = "LLM_BASE_URL" if "LLM_BASE_URL" in values else "OPENAI_BASE_URL"
    base_url = tidy_url(url_name, values[url_name]) if url_name in values else None
    # OPENAI_API_KEY was set for other programs, and must not leak to another provider.
    uses_llm_key = "LLM_API_KEY" in values or url_name == "LLM_BASE_URL"
    key_name = "LLM_API_KEY" if uses_llm_key else "OPENAI_API_KEY"
    api_key = values.get(key_name)
    if not api_key and not is_local(base_url):
        advice = (
            tr("OPENAI_API_KEY is never sent to LLM_BASE_URL. If no key is needed, set any.")
            if base_url and "OPENAI_API_KEY" in values
            else tr("If no key is needed, set any.")
            if base_url
            else tr(
                "For a local server, set LLM_BASE_URL instead, such as http://localhost:11434/v1."
            )
        )
        raise ValueError(
            tr(
                "LLM_MODEL_ID names a model, but LLM_API_KEY is missing, and {url} needs a "
                "key. Add yours. {advice}",
                url=shown_url(base_url),
                advice=advice,
            )
        )
    if api_key and not re.fullmatch(r"[!-~]+", api_key):
        raise ValueError(
            tr(
                "{key_name} holds a space or a non-ASCII character, so it is a placeholder or "
                "has other text stuck to it. Paste the key alone. A comment needs a space "
                "before its #.",
                key_name=key_name,
            )
        )
    return values["LLM_MODEL_ID"], api_key, base_url


def _limits(values: dict[str, str], base_url: str | None) -> tuple[float, int]:
    """The time-out, and the most calls."""
    seconds = values.get(
        "LLM_TIMEOUT", str(_LOCAL_TIMEOUT if is_local(base_url) else Settings.timeout)
    )
    calls = values.get("LLM_MAX_CALLS", str(Settings.max_calls))
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE]\d)?", seconds) or not 0 < float(seconds) <= 86_400:
        raise ValueError(tr("LLM_TIMEOUT must be a number of seconds, above 0 and up to 86400."))
    if not re.fullmatch(r"\d{1,18}", calls):
        raise ValueError(tr("LLM_MAX_CALLS must be a whole number in digits, such as 1000."))
    return float(seconds), int(calls)
