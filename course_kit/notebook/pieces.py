"""Finds the pieces of a text that are translated: each is one entry of a gettext catalog."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

Span = tuple[int, int]
Finder = Callable[[str], Iterator[Span]]

_BLOCK = re.compile(
    r"(?m)^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```"
    r"|^<!--.*"
    r"|^(?P<row>\|.*)"
    r"|^(?P<paragraph>.*\S.*(?:\n(?!```|<!--|\|).*\S.*)*)"
)
_FOR_PROGRAMS = re.compile(r"#+ (?:BEGIN|END|Exercise \d|noqa|type:|fmt:)")
_SHOWING = ("print", "table", "line_plot", "conversation")  # what they are given, no model reads


def translated(text: str, find: Finder, catalog: Mapping[str, str]) -> str:
    """The text with each piece translated. One that the catalog lacks stays in English."""
    for start, end in sorted(find(text), reverse=True):
        text = text[:start] + catalog.get(text[start:end], text[start:end]) + text[end:]
    return text


def pieces(text: str, find: Finder) -> list[str]:
    return [text[start:end] for start, end in sorted(find(text))]


def in_cell(is_code: bool) -> Finder:
    return in_code if is_code else in_prose


def in_prose(text: str) -> Iterator[Span]:
    """Paragraphs, the cells of tables, and the comments of fenced code."""
    for block in _BLOCK.finditer(text):
        if block["language"] in ("python", "sh"):
            at = block.start("code")
            yield from ((at + start, at + end) for start, end in in_code(block["code"]))
        elif block["row"]:  # a cell at a time, so that its figures have one source
            cells = re.compile(r"[^|\s](?:[^|]*[^|\s])?").finditer(text, *block.span())
            yield from (cell.span() for cell in cells if _has_words(cell[0]))
        elif block["paragraph"] and _has_words(block["paragraph"]):
            yield block.span()


def in_code(source: str) -> Iterator[Span]:
    """Comments, docstrings and the labels that a cell prints. Each comes with its # or quotes."""
    lines = source.split("\n")

    def place(line: int, column: int) -> int:
        return sum(len(each) + 1 for each in lines[: line - 1]) + column

    def place_of_byte(line: int, byte: int) -> int:
        return place(line, len(lines[line - 1].encode()[:byte].decode()))

    comments: list[Span] = []
    with suppress(SyntaxError, tokenize.TokenError):  # a magic, a command or half a program
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT and not _FOR_PROGRAMS.match(token.string):
                start, end = place(*token.start), place(*token.end)
                if comments and re.fullmatch(r"\n *", source[comments[-1][1] : start]):
                    start = comments.pop()[0]  # a comment of several lines is one piece
                comments.append((start, end))
        for node in _texts(ast.parse(source)):
            end = place_of_byte(node.end_lineno or 0, node.end_col_offset or 0)
            yield place_of_byte(node.lineno, node.col_offset), end
    yield from (span for span in comments if _has_words(source[slice(*span)]))


def in_figure(svg: str) -> Iterator[Span]:
    labels = re.finditer(r"<(?:text|tspan|title)\b[^>]*>([^<]+)", svg)
    return (label.span(1) for label in labels if _has_words(label[1]))


def _texts(tree: ast.AST) -> Iterator[ast.expr]:
    found: list[ast.expr | None] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found += [first.value for first in node.body[:1] if isinstance(first, ast.Expr)]
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in _SHOWING:
            found += [*node.args, *(keyword.value for keyword in node.keywords)]
            calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
            cuts = [each for each in calls if getattr(each.func, "attr", "") == "split"]
            found += [words for each in cuts for words in each.args]  # where a message is cut short
            found += _keys(tree) if ast.unparse(node.func) != "print" else []
    for each in filter(None, dict.fromkeys(found)):
        parts = each.values if isinstance(each, ast.JoinedStr) else [each]
        words = [p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)]
        if _has_words(" ".join(words)):
            yield each


def _keys(tree: ast.AST) -> list[ast.expr]:
    """Any key in a cell that draws a table may be a heading. It must change where it is read, too."""
    nodes = list(ast.walk(tree))
    keys = [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys if key]
    keys += [node.key for node in nodes if isinstance(node, ast.DictComp)]
    subscripts = [node for node in nodes if isinstance(node, ast.Subscript)]
    read = [each.slice for each in subscripts if isinstance(each.value, ast.Name)]  # not run.data
    return keys + [each for each in read if ast.dump(each) in map(ast.dump, keys)]


def _has_words(text: str) -> bool:
    return bool(re.search(r"[A-Za-z]{2}", re.sub(r"`[^`]*`|</?\w+>", "", text)))
