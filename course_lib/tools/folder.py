"""A folder of your own documents, as two tools: one searches them, and one reads."""

import re
import sqlite3
import threading
import unicodedata
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..language import tr, tr_count, translated
from ..llm.envfile import every_key
from ..storage import user_path
from ..text import clip, counted, notify
from .documents import Skipped, is_pdf, pages_of, reason, survey
from .search import COMMON_WORDS
from .toolbox import Toolbox, ToolError, idempotent

# Up to 700 characters, ending with a paragraph if it can, or else with a line, a sentence or a word.
_PASSAGE = re.compile(
    r"(?s).{1,700}\Z|.{200,700}\n\n|.{200,700}\n|.{200,700}(?:\. |[。！？])|.{200,700}\s|.{700}"
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")  # Chinese, Japanese, Korean
_BROKEN_WORD = re.compile(r"(?<!\w)(\w++)[-\u00ad\u2010] *\n *(\w+)")
_PAGE = 4  # passages, so that a page fits in an observation
_RESULTS = 3
_MOST_TERMS = 40
_COMMON = 2000  # passages
_COUNT = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
_BEST = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
_FIRST = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
_ROW = "SELECT name, page, text FROM passages WHERE rowid = ?"


class FolderTools(Toolbox):
    """`files` names those that were read, and `skipped` says why each of the others was not."""

    files: list[str]
    skipped: dict[str, str]

    def __repr__(self) -> str:
        files = tr_count(len(self.files), "{n} file", "{n} files")
        lines = [tr("{tools} over {files}", tools=super().__repr__(), files=files)]
        lines += [
            tr("Skipped {name}: {why}.", name=name, why=translated(why))
            for name, why in list(self.skipped.items())[:10]
        ]
        return "\n".join(lines + [tr("The rest are in .skipped.")] * (len(self.skipped) > 10))


def folder_tools(path: str | Path) -> FolderTools:
    """`search_files` and `read_file`, over the text that is in the folder now.

    Whatever these tools find is sent to the model, and so to the model's provider.
    """
    root = user_path(path).resolve()
    if not root.is_dir():
        raise ValueError(tr("There is no folder at {root}.", root=root))
    index, (files, skipped), keys = _Index(), survey(root), every_key()
    for file in files:
        try:
            index.add(_name(file, root), pages_of(file, keys), is_pdf(file))
        except (Skipped, OSError) as error:
            skipped[file] = reason(error)
    tools = FolderTools([index.search_files, index.read_file])
    tools.files = list(index.pages)
    tools.skipped = index.skipped = {_name(file, root): skipped[file] for file in sorted(skipped)}
    if tools.skipped or not tools.files:
        notify(repr(tools))
    return tools


def _name(file: Path, root: Path) -> str:
    return file.relative_to(root).as_posix().encode("utf-8", "backslashreplace").decode()


class _Index:
    """The tools read this copy and never the disk, so no name can lead them out of the folder."""

    def __init__(self) -> None:
        self.pages: dict[str, list[range]] = {}  # the rows of each page of each file
        self.skipped: dict[str, str] = {}
        self._rows = 0
        self._lock = threading.Lock()
        self._db = sqlite3.connect("", check_same_thread=False)  # "" is a temporary file
        self._db.executescript(
            "CREATE TABLE passages(name, page, text);"
            "CREATE VIRTUAL TABLE words USING fts5(name, text, content='', tokenize=porter);"
        )

    def __del__(self) -> None:
        self._db.close()

    def add(self, name: str, texts: list[str], is_in_pages: bool) -> None:
        pages = [_PASSAGE.findall(text) for text in texts]
        if not is_in_pages:
            pages = [pages[0][n : n + _PAGE] for n in range(0, len(pages[0]), _PAGE)]
        title, self.pages[name] = _spaced(name), []
        for number, passages in enumerate(pages, 1):
            self.pages[name].append(rows := range(self._rows, self._rows + len(passages)))
            self._rows = rows.stop
            self._db.executemany(
                "INSERT INTO passages(rowid, name, page, text) VALUES (?, ?, ?, ?)",
                ((rows[n], name, number, text) for n, text in enumerate(passages)),
            )
            self._db.executemany(
                "INSERT INTO words(rowid, name, text) VALUES (?, ?, ?)",
                ((rows[n], title, _spaced(text)) for n, text in enumerate(passages)),
            )

    @idempotent
    def search_files(self, query: str) -> str:
        """Search the user's files. Input: a few key words. Returns the best passages, each under
        the name of its file."""
        found = [self._select(_ROW, row)[0] for (row,) in self._best_rows(_terms(query))]
        if not found:
            raise ToolError(f"No file matches {clip(query, 200)!r}. Try other words.")
        return "\n\n".join(self._under_its_name(*row) for row in found)

    @idempotent
    def read_file(self, name: str, page: int = 1, part: int = 1) -> str:
        """Read one of the user's files. Input: its name, and a page number if it is long."""
        name = self._find(name)
        if not 1 <= page <= (pages := self._pages(name)):
            raise ToolError(f"{name} has {counted(pages, 'page')}.")
        rows = self.pages[name][page - 1]
        if not 1 <= part <= (parts := max(1, len(rows[::_PAGE]))):  # a PDF's page can be long
            raise ToolError(f"Page {page} of {name} has {counted(parts, 'part')}.")
        text = self._text(rows[(part - 1) * _PAGE : part * _PAGE])
        place = f"page {page}, part {part + 1}" if part < parts else f"page {page + 1}"
        more = f"\n(It goes on. Read {place} for more.)" * (page < pages or part < parts)
        return self._under_its_name(name, page, text) + more

    def _best_rows(self, terms: list[str]) -> list[tuple[int]]:
        """In a large folder, ranking by a common term is slow and says little, so we leave it out."""
        counts = {term: self._select(_COUNT, term, _COMMON)[0][0] for term in terms}
        present = [term for term in terms if counts[term]]
        if rare := [term for term in present if counts[term] < _COMMON]:
            return self._select(_BEST, " OR ".join(rare), _RESULTS)
        tries = [" AND ".join(present), " OR ".join(present)] if present else []
        return next(filter(None, (self._select(_FIRST, match, _RESULTS) for match in tries)), [])

    def _under_its_name(self, name: str, page: int, text: str) -> str:
        place = f", page {page} of {self._pages(name)}" * (self._pages(name) > 1)
        if name.lower().endswith((".csv", ".tsv")):  # rows mean little without the header
            header = self._text(self.pages[name][0][:1]).strip().partition("\n")[0][:300]
            text = text if text.strip().startswith(header) else f"{header}\n{text}"
        text = re.sub(r"(?m)^(?=File: )", " ", text)  # so that only we can start a line this way
        return f"File: {name}{place}\n" + text.strip("\n")

    def _find(self, given: str) -> str:
        """The file of that name, in any letter case. Its folder may be left out."""
        if given in self.pages:
            return given
        wanted = _plain(given.strip(" \"'`").replace("\\", "/").removeprefix("./"))
        names = {name: _plain(name) for name in [*self.pages, *self.skipped]}
        found = [name for name in names if names[name] == wanted]
        found = found or [name for name in names if names[name].endswith(f"/{wanted}")]
        if len(found) != 1:
            some = ", ".join((found or list(self.pages))[:20]) or "none"
            raise ToolError(
                f"{clip(given, 200)!r} is not one file of the folder. Some are: {some}."
            )
        if found[0] in self.skipped:
            raise ToolError(f"{found[0]} was not read: {self.skipped[found[0]]}.")
        return found[0]

    def _pages(self, name: str) -> int:
        return len(self.pages[name])

    def _text(self, rows: range) -> str:
        sql = "SELECT text FROM passages WHERE rowid >= ? AND rowid < ?"
        return "".join(text for (text,) in self._select(sql, rows.start, rows.stop))

    def _select(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _spaced(text: str) -> str:
    """Where no space ends a word, each character is indexed as one. A broken word counts whole too."""
    if re.search("[-\u00ad\u2010] *\n", text):
        text = _BROKEN_WORD.sub(r"\1\2 \1 \2", text)
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _plain(text))


def _terms(query: str) -> list[str]:
    """Its words, and pairs of neighbours. Quoting keeps each out of FTS5's own syntax."""
    query, terms = _plain(query[:1000]), []
    for run in _UNSPACED.findall(query):
        terms += list(map(" ".join, pairwise(run))) or [run]
    words = re.findall(r"[^\W_]+", _UNSPACED.sub(" ", query))
    words = [word for word in words if not COMMON_WORDS.fullmatch(word)] or words
    terms += [*words, *map(" ".join, pairwise(words))]
    return [f'"{term}"' for term in dict.fromkeys(terms)][:_MOST_TERMS]
