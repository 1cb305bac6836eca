"""Real web search through SerpApi. It is optional: the lessons search an offline encyclopedia."""

import re
from collections.abc import Mapping
from typing import Any

from ..llm.settings import read_setting
from ..secrets import redact, remember_key
from .toolbox import ToolError, idempotent

TIMEOUT = 20  # seconds; without one, the package waits for ever
NO_RESULTS = "No results. Try fewer or other words."
_NOT_A_FACT = re.compile(r"^(?:title|description|\w*type|kgmid|\w*_id)=|=(?:https?|data):|=$")


@idempotent
def web_search(query: str) -> str:
    """Search the web, for news and real-world facts that you are not sure of. Not for arithmetic.
    Input: a few keywords, such as tallest building in Asia.
    Returns a direct answer if there is one, or else the top three results."""
    if not query.strip():
        raise ToolError("The query is empty. Send a few keywords.")
    key = read_setting("SERPAPI_API_KEY")
    if not key:
        raise ToolError("Web search needs SERPAPI_API_KEY in your .env file. Use another tool.")
    remember_key(key)
    results = _fetch(query.strip(), key)
    # A search that finds nothing is reported as an error too.
    if (error := results.get("error")) and "returned any results" not in str(error):
        raise ToolError(redact(f"Web search failed: {error}"))
    return redact(summarize_results(results))


def summarize_results(results: dict[str, Any]) -> str:
    """What SerpApi found: a direct answer, or else the knowledge graph and three pages."""
    for box in _objects(results.get("answer_box_list")) + _objects(results.get("answer_box")):
        if answer := _direct_answer(box):
            return answer
    graphs = [
        _join("\n", _join(": ", graph.get("title"), graph.get("description")), _facts(graph))
        for graph in _objects(results.get("knowledge_graph"))
        if graph.get("description") or _facts(graph)
    ]
    pages = [
        _join("\n", page.get("title"), page.get("snippet"), page.get("link"))
        for page in _objects(results.get("organic_results"))
    ]
    top_three = [f"[{n}] {page}" for n, page in enumerate(filter(None, pages), 1)][:3]
    return "\n\n".join(graphs[:1] + top_three) or NO_RESULTS


def _direct_answer(box: dict[str, Any]) -> str:
    """Each type of answer box keeps its answer under another name."""
    if "temperature" in box:
        temperature = _join(" ", box["temperature"], box.get("unit"))
        return _join(": ", box.get("location"), _join(", ", temperature, box.get("weather")))
    if "price" in box and "result" not in box:
        return _join(": ", box.get("title"), _join(" ", box["price"], box.get("currency")))
    rows = [
        row for part in [box, *_objects(box.get("contents"))] for row in part.get("table") or []
    ]
    table = [_join(" | ", *row) if isinstance(row, list) else row for row in rows]
    return (
        _join("", box.get("answer"))
        or _join("", box.get("result"))
        or _join("\n", box.get("snippet"), box.get("list"), box.get("definitions"), *table)
        or _facts(box)
    )


def _facts(found: dict[str, Any]) -> str:
    """Its plain fields, such as `population`, which differ from one result to the next."""
    return "\n".join(
        f"{name.replace('_', ' ')}: {value}"
        for name, value in found.items()
        if isinstance(value, str | int | float) and not _NOT_A_FACT.search(f"{name}={value}")
    )


def _objects(value: object) -> list[dict[str, Any]]:
    """A field may be missing, hold one object or hold a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def _join(separator: str, *parts: object) -> str:
    """Join the parts that are there."""
    texts = [_join("; ", *part) if isinstance(part, list) else part for part in parts]
    return separator.join(str(text) for text in texts if text not in (None, ""))


def _fetch(query: str, key: str) -> dict[str, Any]:
    """SerpApi's reply. A failure comes back in the shape that SerpApi uses: {"error": why}.

    The package's exceptions hold the URL, and the URL holds the key. An error raised while
    handling one would carry it along as its context, even after `from None`.
    """
    try:
        import serpapi
    except ImportError:
        return {"error": "the serpapi package is missing. Run: pip install serpapi"}
    if not hasattr(serpapi, "Client"):
        return {
            "error": "the old package google-search-results has taken the name serpapi. "
            "Run: pip uninstall google-search-results serpapi, and then: pip install serpapi"
        }
    client = serpapi.Client(api_key=key)
    try:
        with client.session:
            results = client.search(engine="google", q=query, timeout=TIMEOUT)
    except serpapi.TimeoutError:
        return {"error": f"SerpApi did not answer within {TIMEOUT} seconds. Try again."}
    except serpapi.HTTPConnectionError:
        return {"error": "SerpApi cannot be reached. Check the network and any proxy."}
    except serpapi.HTTPError as error:
        return {"error": _explain(error.status_code, str(error.error or ""))}
    except Exception as error:
        return {"error": f"SerpApi's reply could not be read ({type(error).__name__})."}
    if not isinstance(results, Mapping):
        return {"error": "the reply was not JSON. A proxy or a login page may be in the way."}
    return dict(results)


def _explain(status: int, message: str) -> str:
    if status == 401:
        return "SerpApi refused the key. Check SERPAPI_API_KEY in your .env file."
    if status == 429 and "run out" in message:
        return "the SerpApi account has no searches left. Use another tool."
    if status == 429:
        return "SerpApi's hourly limit is reached. Use another tool for now."
    return f"SerpApi answered with HTTP {status}. {message}".strip()
