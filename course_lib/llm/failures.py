"""Works out from a server's words what went wrong, and what the learner can do about it."""

import json
import re
from contextlib import suppress
from typing import Any

from ..host import replaceable
from ..language import tr
from ..reply import LLMError
from ..secrets import redact, redact_all
from .address import proxy_for, shown_url
from .providers import PROVIDERS
from .settings import as_typed

_LONGEST_WAIT = 120  # seconds


class Failure(Exception):
    """One attempt that failed. The client tries again, or explains it in an LLMError."""

    def __init__(
        self, kind: str, said: str = "", details: str = "", wait: float | None = None
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.said = " ".join(redact(said).split())[:400]  # cut after redacting: half a key leaks
        self.details = details  # the whole error body
        self.wait = wait  # the seconds that the server asked for

    def wait_before(self, retry: int) -> tuple[float, str] | None:
        """The seconds to wait before this retry, and a notice. None means that it cannot help."""
        row = PROVIDERS["failures"][self.kind]
        seconds = 2 ** (retry - 1) if self.wait is None else self.wait
        if retry > row.get("retries", 0) or seconds > _LONGEST_WAIT:
            return None
        return seconds, tr(
            "{cause}. Waiting {seconds:.3g} s, then retry {retry} of {most}.",
            cause=tr(row["while_waiting"]),
            seconds=seconds,
            retry=retry,
            most=row["retries"],
        )


def read_failure(status: int, body: Any, retry_after: float | None = None) -> Failure:
    """What an error body means. It can be nested, flat, in a list or plain text."""
    body = redact_all(body)
    details = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    if status == 200 and (code := re.search(r'"(?:code|status)": "?([45]\d\d)\b', details)):
        status = int(code[1])  # an error inside a stream carries its own status
    wait = retry_after if retry_after is not None else _wait_in(details)
    if details.lstrip().startswith("<"):
        body = details = "a web page (HTML)"  # whose words say nothing about the API
    words = details if wait is None else f"{details} (retry after a wait)"
    kind = next(
        row["kind"]
        for row in PROVIDERS["causes"]
        if re.fullmatch(row.get("status", ".*"), str(status))
        and re.search("|".join(row.get("words", [])), words, re.IGNORECASE)
    )
    if kind == "rate_limit" and (wait or 0) > _LONGEST_WAIT:
        kind = "quota"
    said = _message_in(body) or details
    return Failure(kind, said if status == 200 else f"HTTP {status} {said}", details, wait)


@replaceable
def explain(failure: Failure, model: str, url: str | None, timeout: float) -> LLMError:
    proxy = proxy_for(url)
    via = shown_url(proxy or tr("on the way"))
    advice = PROVIDERS["failures"][failure.kind]["advice"]
    message = tr(advice, url=shown_url(url), model=model, timeout=timeout, proxy=via)
    message = as_typed(message)
    if proxy and failure.kind in ("timeout", "server", "cut_off", "url", "forbidden", "tls"):
        message += tr(" The call went through the proxy {via}, which may be the cause.", via=via)
    if failure.kind == "quota" and failure.wait:
        message += tr(" The server asks for a wait of {seconds:.0f} s.", seconds=failure.wait)
    if failure.said:
        message += "\n" + tr("Details: {said}", said=failure.said)
    return LLMError(redact(message), failure.kind)


def _message_in(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message_in(body[0])
    if isinstance(body, dict):
        # OpenRouter's own message says only that a provider failed. The cause is in metadata.raw.
        names = ("error", "errors", "metadata", "raw", "message", "msg", "detail")
        inner = (body.get(name) for name in names)
        return next(filter(None, map(_message_in, inner)), "")
    with suppress(ValueError, TypeError):
        return _message_in(json.loads(body)) or str(body)  # a gateway may quote another's JSON
    return body if isinstance(body, str) else ""


def _wait_in(details: str) -> float | None:
    """A wait given in the body, as in `"retryDelay": "7s"` or "try again in 1m20.5s"."""
    number = r"\d+(?:\.\d+)?"
    match = re.search(rf'retryDelay\W+({number}s)"', details) or re.search(
        rf"(?:retry|try again) (?:in|after) ((?:{number} ?(?:ms|h|m|s))+)", details, re.I
    )
    if not match:
        return None
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    amounts = re.findall(rf"({number}) ?(ms|h|m|s)", match[1].lower())
    return float(sum(float(amount) * units[unit] for amount, unit in amounts))
