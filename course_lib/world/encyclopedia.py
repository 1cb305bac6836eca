"""Short articles that name one another, so that a question can take several hops."""

import re

from ..storage import table_beside

ARTICLES: dict[str, str] = table_beside(__file__)


def names_in(text: str, names: list[str]) -> list[str]:
    """Those of the names that the text mentions, in its order. The longest match wins."""
    spelling = {name.casefold(): name for name in names}
    choices = "|".join(re.escape(name) for name in sorted(spelling, key=len, reverse=True))
    found = re.findall(rf"(?<![a-z])(?:{choices})(?![a-z0-9])", text.casefold())
    return [spelling[name] for name in dict.fromkeys(found)]
