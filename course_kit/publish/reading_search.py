"""A Sphinx extension, for searching Chinese, which has no spaces between its words.

Both the pages and the query are cut into overlapping pairs of characters. That needs no
dictionary, so it finds the course's own terms too.
"""

import re

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

_PAIRS = "(?=([一-鿿]{2}))|([A-Za-z0-9_]+)"  # Python and JavaScript read it alike


class SearchPairs(SearchEnglish):
    lang = "zh"
    js_splitter_code = (
        f"var splitQuery = (query) => [...query.matchAll(/{_PAIRS}/g)].map((m) => m[1] || m[2]);"
    )

    def split(self, input: str) -> list[str]:
        return [pair or word for pair, word in re.findall(_PAIRS, input)]


def setup(app: Sphinx) -> None:
    app.add_search_language(SearchPairs)
