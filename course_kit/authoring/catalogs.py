"""For authors: keeps the gettext catalogs in step with the English, and says what is stale."""

import ast
import difflib
import json
import re
import string
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import jinja2
import polib
from jinja2.ext import extract_from_ast
from markdown_it import MarkdownIt

from ..notebook.pieces import in_cell, pieces
from ..notebook.translation import PAGES, catalog_path, finder_for

_MARKERS = ("tr", "tr_count", "translatable", "Sentence")
# Each catalog of messages, and the code that it is for. The first that fits a file has it.
_MESSAGES = {
    "library": "course_lib/",
    "checks": "course_kit/checks/",
    "comparing": "course_kit/evaluation/",
    "commands": "course_kit/",
}
_NOTEBOOKS = ("notebooks/*.ipynb", "solutions/*.ipynb", "exercises/*.ipynb")
_MARKDOWN = MarkdownIt()


@dataclass(frozen=True)
class Piece:
    english: str
    kind: str  # prose, code, label or message
    file: str


def updated_catalogs(root: Path) -> dict[Path, str]:
    """Each catalog, with an entry for each piece of today's English and no other."""
    return {path: str(_updated(path, found)) for path, found in _english(root).items()}


def review(root: Path) -> tuple[list[str], list[str]]:
    """A line for each translation that is stale or broken, and for each that is missing."""
    wrong, missing = [], []
    for path, found in _english(root).items():
        for entry in _updated(path, found):
            where = f"{path.relative_to(root).as_posix()}: {entry.msgid[:70]!r}"
            if not entry.msgstr:
                missing.append(where)
            elif entry.fuzzy:
                wrong.append(f"{where} is stale: its English has changed")
            elif problem := fault_in(entry.msgstr, entry.msgid, entry.comment):
                wrong.append(f"{where} {problem}")
    return wrong, missing


def fault_in(translation: str, english: str, kind: str) -> str:
    """What would break if the translation took the English's place, or "" if nothing would."""
    shape = {"code": _code, "message": _fields, "label": _tags, "prose": _stray_stars}[kind]
    try:
        expected, got = shape(english), shape(translation)
    except (SyntaxError, ValueError) as error:
        return f"cannot be read as {kind}: {error}"
    return "" if got == expected else f"has {got}, where the English has {expected}"


def _updated(path: Path, found: list[Piece]) -> polib.POFile:
    """As gettext's msgmerge does: the translation of a text that has changed is marked fuzzy."""
    before = {e.msgid: e for e in polib.pofile(path.read_text("utf-8"))} if path.is_file() else {}
    now = {piece.english for piece in found}
    orphans = {text: entry for text, entry in before.items() if text not in now and entry.msgstr}
    catalog, entries = polib.POFile(wrapwidth=0), {}
    catalog.metadata = {"Language": path.parent.name, "Content-Type": "text/plain; charset=UTF-8"}
    for piece in found:
        if piece.english in entries:
            continue
        entry = polib.POEntry(msgid=piece.english, comment=piece.kind)
        entry.occurrences = [(piece.file, "")]
        if old := before.get(piece.english):
            entry.msgstr, entry.flags, entry.tcomment = old.msgstr, old.flags, old.tcomment
            entry.previous_msgid = old.previous_msgid if old.fuzzy else None
        elif near := difflib.get_close_matches(piece.english, orphans, n=1, cutoff=0.5):
            entry.msgstr, entry.flags = orphans.pop(near[0]).msgstr, ["fuzzy"]
            entry.previous_msgid = near[0]
        entries[piece.english] = entry
    catalog.extend(entries.values())
    return catalog


def _english(root: Path) -> dict[Path, list[Piece]]:
    """All that there is to translate, by the catalog that it belongs in."""
    catalogs: dict[Path, list[Piece]] = defaultdict(list)
    for language, pages in PAGES.items():
        patterns = [*_NOTEBOOKS, "notebooks/figures/*.svg", *pages, ".env.example"]
        for name in _names(root, patterns):
            catalogs[catalog_path(root, language, name)] += _text_pieces(root, name)
        for name in _names(root, [f"course_*/**/*.{end}" for end in ("py", "html", "toml")]):
            stem = next(stem for stem, folder in _MESSAGES.items() if name.startswith(folder))
            found = [Piece(text, "message", name) for text in _messages(root / name)]
            catalogs[root / name.partition("/")[0] / "locale" / language / f"{stem}.po"] += found
    return catalogs


def _names(root: Path, patterns: list[str]) -> list[str]:
    return [p.relative_to(root).as_posix() for each in patterns for p in sorted(root.glob(each))]


def _text_pieces(root: Path, name: str) -> Iterator[Piece]:
    text = (root / name).read_text("utf-8")
    if name.endswith(".ipynb"):
        cells = json.loads(text)["cells"]
        parts = [("".join(c["source"]), in_cell(c["cell_type"] == "code")) for c in cells]
    else:
        parts = [(text, finder_for(name))]
    for source, find in parts:
        kind = {"in_code": "code", "in_figure": "label"}.get(find.__name__, "prose")
        yield from (Piece(english, kind, name) for english in pieces(source, find))


def _messages(path: Path) -> list[str]:
    """The literals that are given to `tr` and its kin, in the order of the file."""
    text = path.read_text("utf-8")
    if path.suffix == ".toml":
        return list(_marked_values(tomllib.loads(text)))
    if path.suffix == ".html":
        calls = extract_from_ast(jinja2.Environment().parse(text), _MARKERS, babel_style=False)
        return [each for _, _, texts in calls for each in texts or () if each]
    literals = [
        (each.lineno, each.value)
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
        for each in _message_arguments(node)
        if isinstance(each, ast.Constant) and isinstance(each.value, str)
    ]
    return [literal for _, literal in sorted(literals)]


def _message_arguments(call: ast.Call) -> list[ast.expr]:
    name = getattr(call.func, "id", "")
    return call.args[1:] if name == "Stop" else call.args if name in _MARKERS else []


def _marked_values(table: dict[str, object]) -> Iterator[str]:
    """A TOML file lists the keys of its messages at its top, as `translatable = ["fix"]`."""
    keys = table.get("translatable")

    def below(key: str, value: object) -> Iterator[str]:
        if isinstance(value, str) and isinstance(keys, list) and key in keys:
            yield value
        for each in value if isinstance(value, list) else []:
            yield from below(key, each)
        for pair in value.items() if isinstance(value, dict) else []:
            yield from below(*pair)

    return below("", table)


def _code(piece: str) -> list[str]:
    """A comment must stay a comment, and a string a string, with the same expressions in it."""
    if piece.startswith("#"):
        return [line for line in piece.split("\n") if not line.lstrip().startswith("#")]
    value = ast.parse(f"({piece})", mode="eval").body
    if not isinstance(value, ast.Constant | ast.JoinedStr):
        return [ast.unparse(value)]
    fields = [each for each in ast.walk(value) if isinstance(each, ast.FormattedValue)]
    return sorted(["a string", *(ast.unparse(each.value) for each in fields)])


def _fields(message: str) -> list[str]:
    return sorted({name for _, name, _, _ in string.Formatter().parse(message) if name is not None})


def _tags(label: str) -> list[str]:
    return [each.tag for each in ElementTree.fromstring(f"<text>{label}</text>")]


def _stray_stars(prose: str) -> list[str]:
    """Markdown shows the stars of **bold。**when a letter comes straight after punctuation."""
    shown = re.sub(r"(?s)<code.*?</code>", "", _MARKDOWN.render(prose))
    return re.findall(r"\*+(?=\S)|(?<=\S)\*+", shown)
