"""A server's address: tidying it, showing it, and the way to it."""

import ipaddress
import re
from urllib.parse import parse_qsl, urlsplit

from ..language import tr
from ..secrets import remember_secret

OPENAI_URL = "https://api.openai.com/v1"


def tidy_url(name: str, url: str) -> str:
    """The base URL in what was pasted. No path is added: providers do not agree on /v1."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        raise ValueError(
            tr(
                "{name} is not a web address. It starts with http:// or https:// and has no "
                "spaces, as in http://localhost:11434/v1. docs/providers.md gives each "
                "provider's.",
                name=name,
            )
        )
    remember_secret(parts.password)
    for field, value in parse_qsl(parts.query):
        if re.search("key|token|secret", field, re.IGNORECASE):
            remember_secret(value)
    path = parts.path.rstrip("/").removesuffix("/chat/completions").rstrip("/")
    return parts._replace(path=path, fragment="").geturl()


def shown_url(url: str | None) -> str:
    """The address without the parts that can hold a password."""
    return re.sub(r"//.*@", "//", (url or OPENAI_URL).partition("?")[0])


def is_local(url: str | None) -> bool:
    """Whether the server is on this computer or its private network."""
    host = urlsplit(url or OPENAI_URL).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".lan", ".internal"))


def proxy_for(url: str | None) -> str | None:
    """The system's proxy for this address. A proxy cannot reach a local server, so it gets none."""
    from urllib.request import getproxies, proxy_bypass  # slow to import

    if is_local(url):
        return None
    parts = urlsplit(url or OPENAI_URL)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
