"""Full-text search of the encyclopedia."""

import re
import sqlite3
from contextlib import closing

from ..world.encyclopedia import ARTICLES, names_in
from .toolbox import ToolError, idempotent

_LONGEST_QUERY = 1000
COMMON_WORDS = re.compile(
    r"\b(?:a|an|and|are|by|did|does|for|how|in|is|it|its|of|on|s|the|to|was|what|when|where|"
    r"which|who)\b"
)


@idempotent
def search(query: str) -> str:
    """Look up a company, product, person, book, building, town, river or mountain in the
    encyclopedia. Not for weather or prices. Input: one name. Returns its article."""
    if len(query) > _LONGEST_QUERY:
        raise ToolError(f"The query is over {_LONGEST_QUERY} characters. Search for one name.")
    titles = names_in(query, list(ARTICLES)) or _best_matches(query)
    if not titles:
        raise ToolError(f"No article matches {query!r}. Try one name, or other words.")
    return "\n".join(f"{title}: {ARTICLES[title]}" for title in titles[:3])


def _best_matches(query: str) -> list[str]:
    # Quoting each term keeps the query's punctuation out of FTS5's own syntax.
    match = " OR ".join(f'"{term}"' for term in _terms(query))
    if not match:
        return []
    rows = [(t, " ".join(_terms(t)), " ".join(_terms(text))) for t, text in ARTICLES.items()]
    # Indexing takes a few milliseconds, and a fresh connection is safe in any thread.
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE a USING fts5(key UNINDEXED, title, body, tokenize=porter)")
        db.executemany("INSERT INTO a VALUES (?, ?, ?)", rows)
        found = db.execute("SELECT key FROM a WHERE a MATCH ? ORDER BY bm25(a, 0, 5, 1)", [match])
        return [title for (title,) in found]


def _terms(text: str) -> list[str]:
    """English words, and overlapping pairs of Chinese characters, since Chinese has no spaces."""
    text = COMMON_WORDS.sub(" ", text.casefold())
    return re.findall(r"[a-z0-9]+", text) + re.findall(r"(?=([一-鿿]{2}))", text)
