"""Makes a slide deck from each lesson's own cells.

This cuts a lesson into sections and blocks. The template deals the blocks onto slides in the
browser, since only there is it known how tall each one is.
"""

import base64
import html
import math
import mimetypes
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from course_lib.language import LANGUAGES, language_of, speaking, tr
from course_lib.pictures.page import templates
from course_lib.storage import write_whole
from course_lib.views.panel import STAND_IN

from ..files import CourseError, OutputFolder, course_root
from ..notebook.files import read_notebook
from ..notebook.translation import translated_file

_LONG_CELL = 16  # lines; a longer cell may go on to the next slide between two definitions
_TALLEST_CODE = 24  # lines; a longer definition is cut into equal parts


@dataclass(frozen=True)
class _Block:
    kind: str  # h1, h2, text, figure, answer, code or output
    html: str


@dataclass
class _Section:
    heading: str
    blocks: list[_Block] = field(default_factory=list)


def write_decks(folder: Path, source: Path | None = None, language: str = "") -> list[Path]:
    """Write NAME.html for each lesson."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the slides.")
    source = source or course_root()
    language = language or language_of(source)
    with speaking(language), _in_language(source, language) as root:
        lessons = sorted(root.glob("notebooks/*.ipynb"))
        decks = {f"{lesson.stem}.html": _deck(lesson) for lesson in lessons}
    for kept in OutputFolder(folder).write(decks.items()):
        print(f"A file of yours had a deck's name, and was kept as {kept}")
    return [folder / name for name in decks]


@contextmanager
def _in_language(source: Path, language: str) -> Iterator[Path]:
    """A folder with notebooks/ translated. A workspace has no catalogs, and is taken as it is."""
    if not (source / "translations" / language).is_dir():
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        for path in source.glob("notebooks/**/*"):
            name = path.relative_to(source).as_posix()
            if path.is_file() and "/." not in name:
                write_whole(Path(folder, name), translated_file(source, language, name))
        yield Path(folder)


def _deck(lesson: Path) -> bytes:
    title, sections = html.escape(lesson.stem), [_Section("")]
    for cell in read_notebook(lesson).cells:
        for block in _blocks(cell, lesson):
            if block.kind == "h1":
                title = block.html
            elif block.kind == "h2":
                sections.append(_Section(block.html))
            else:
                sections[-1].blocks.append(block)
    template = templates("course_kit").get_template("slides.html")
    page = template.render(
        title=title,
        sections=sections,
        colours=HtmlFormatter(style="default").get_token_style_defs(".highlight"),
    )
    return page.encode("utf-8", "replace")


def _blocks(cell: Any, lesson: Path) -> Iterator[_Block]:
    if cell.cell_type == "markdown":
        yield from _prose(cell.source, lesson)
    elif cell.cell_type == "code" and cell.source.strip():
        is_long = len(cell.source.splitlines()) > _LONG_CELL
        parts = re.split(r"\n{3}(?=\S)", cell.source) if is_long else [cell.source]
        for lines in (part.splitlines() for part in parts if part):
            size = math.ceil(len(lines) / math.ceil(len(lines) / _TALLEST_CODE))
            for start in range(0, len(lines), size):
                yield _Block("code", _highlighted("\n".join(lines[start : start + size]), "python"))
        yield from (_Block("output", shown) for shown in map(_output, cell.outputs) if shown)


def _prose(text: str, lesson: Path) -> Iterator[_Block]:
    markdown = MarkdownIt("commonmark", {"highlight": _highlighted}).enable("table")
    for tokens in _top_level(markdown.parse(text)):
        for token in tokens:
            _cut_loose(token.children or [], lesson)
        is_heading = tokens[0].tag in ("h1", "h2")
        made = markdown.renderer.render(
            tokens[1:-1] if is_heading else tokens, markdown.options, {}
        )
        kinds = {"<details": "answer", "<p><img": "figure"}
        kind = next((kind for start, kind in kinds.items() if made.startswith(start)), "text")
        yield _Block(tokens[0].tag if is_heading else kind, made)


def _top_level(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each paragraph, list or table. A fold is several of them, and stays in one piece."""
    group: list[Token] = []
    depth = 0
    for token in tokens:
        group.append(token)
        depth += token.nesting
        if token.type == "html_block":
            depth += token.content.count("<details") - token.content.count("</details")
        if depth <= 0:
            yield group
            group, depth = [], 0
    if group:
        yield group


def _cut_loose(tokens: list[Token], lesson: Path) -> None:
    """Leave nothing that points at the course's files, which do not travel with a deck."""
    for token in tokens:
        target = str(token.attrs.get("src") or token.attrs.get("href") or "")
        if not target or re.match(r"https?:|mailto:|data:", target):
            continue
        if token.type == "image":
            figure = lesson.parent / unquote(target)
            if not figure.is_file():
                raise CourseError(f"{lesson.name} shows {target}, and there is no such file.")
            data = base64.b64encode(figure.read_bytes()).decode()
            token.attrs["src"] = f"data:{mimetypes.guess_type(figure)[0]};base64,{data}"
        elif other_lesson := re.fullmatch(r"([^/]+)\.ipynb(#.*)?", target):
            token.attrs["href"] = f"{other_lesson[1]}.html"
        else:
            del token.attrs["href"]


def _highlighted(code: str, language: str, _attributes: str = "") -> str:
    try:
        spans = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        spans = html.escape(code)
    return f'<pre class="highlight">{spans.rstrip()}</pre>'


def _output(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        still = data["text/html"]
        for sentence in _stand_ins():
            still = still.replace(f"<p><small>{sentence}</small></p>", "")
        return f'<div class="picture">{still}</div>'
    if "image/png" in data:
        alt = tr("A chart")
        return f'<img alt="{alt}" src="data:image/png;base64,{data["image/png"].strip()}">'
    text = output.get("text") or data.get("text/plain", "")
    if text.strip() in ("", *_stand_ins()):
        return ""
    # A long output goes on to the next slide at an empty line.
    parts = re.split(r"(?<=\n\n)(?!\n)", html.escape(text.rstrip()))
    return "<pre>" + "".join(f'<span class="part">{part}</span>' for part in parts) + "</pre>"


def _stand_ins() -> list[str]:
    """What a saved widget says of itself. A lesson may have been run in either language."""
    sentences = []
    for language in LANGUAGES:
        with speaking(language):
            sentences.append(tr(STAND_IN))
    return sentences
