"""The site's pages, which Sphinx makes from the saved lessons and the manual."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.locale import translators
from sphinx.util.docutils import docutils_namespace, patch_docutils

from course_lib.language import speaking, tr
from course_lib.pictures.page import templates

from ..files import course_root
from ..notebook.translation import PAGES
from .lite import run_link

_THEME = Path(__file__).parent / "theme"
_EDITIONS = {"en": ("", "English", "en"), "zh": ("zh/", "中文", "zh_CN")}  # folder, name, locale
_LINK = re.compile(r"(?<!!)\[([^\]]+)\]\((?!\w+:|#)([^)#]+)[^)]*\)")


def build_pages(site: Path, courses: dict[str, Path]) -> None:
    """`courses` has a workspace for each language."""
    for language, course in courses.items():
        with tempfile.TemporaryDirectory() as scratch, speaking(language):
            source = Path(scratch, "source")
            _gather(course, source, language)
            _run_sphinx(source, Path(scratch, "html"), language)
            shutil.copytree(
                Path(scratch, "html"), site / _EDITIONS[language][0], dirs_exist_ok=True
            )


def _gather(course: Path, source: Path, language: str) -> None:
    for folder in ("notebooks", "exercises", "docs"):
        if (course / folder).is_dir():  # a site of labs alone has no exercises
            shutil.copytree(course / folder, source / folder, ignore=shutil.ignore_patterns("my_*"))
    own = PAGES.get(language, {})
    for name in (own.get("README.md", "README.md"), "docs/screenshot.png"):
        shutil.copyfile(course_root() / name, source / name)
    for path in source.rglob("*.md"):
        path.write_text(_without_dead_links(path.read_text("utf-8"), path), "utf-8")
    for path in source.rglob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"):
            cell["source"] = _without_dead_links("".join(cell["source"]), path)
        path.write_text(json.dumps(notebook), "utf-8")

    def names(pattern: str) -> list[str]:
        found = (path.relative_to(source).as_posix() for path in sorted(source.glob(pattern)))
        return [name for name in found if name not in own]

    lessons = names("notebooks/*.ipynb")
    contents = {
        tr("Lessons"): lessons,
        tr("Exercises"): names("exercises/*.ipynb"),
        tr("The manual"): names("README*.md") + names("docs/*.md"),
    }
    start = _to_top(language) + f"run/{run_link(language, lessons[0])}"
    front = templates("course_kit").get_template("front.html").render(start=start)
    title = tr("Build LLM agents from scratch")
    parts = ["---\nhide-toc: true\n---", f"# {title}", f"```{{raw}} html\n{front}\n```"]
    parts += [_toctree(caption, pages) for caption, pages in contents.items() if pages]
    (source / "index.md").write_text("\n\n".join(parts), "utf-8")


def _without_dead_links(markdown: str, page: Path) -> str:
    """A link to a source file, or to a lesson that --lessons leaves out, becomes plain text."""
    return _LINK.sub(
        lambda link: link[0] if (page.parent / link[2]).is_file() else link[1], markdown
    )


def _toctree(caption: str, pages: Iterable[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```"])


def _to_top(language: str) -> str:
    return "../" * _EDITIONS[language][0].count("/")


def _page_links(language: str, page: str) -> dict[str, Any]:
    """Where a page's bar leads: to the same page in each other language, and to run it."""
    top = _to_top(language) + "../" * page.count("/")
    name = next((en for en, own in PAGES.get(language, {}).items() if own == f"{page}.md"), page)
    name = name if name.endswith(".md") else f"{name}.md"
    others = {
        title: top + folder + PAGES.get(code, {}).get(name, name).removesuffix(".md") + ".html"
        for code, (folder, title, _) in _EDITIONS.items()
        if code != language
    }
    is_notebook = page.startswith(("notebooks/", "exercises/"))
    run = f"{top}run/{run_link(language, f'{page}.ipynb')}" if is_notebook else ""
    return {"editions": others, "run_link": run, "run_label": tr("Run this page in your browser")}


def _run_sphinx(source: Path, out: Path, language: str) -> None:
    settings = {
        "extensions": ["myst_nb", "course_kit.publish.reading_search"],
        "project": "agent-course",
        "language": _EDITIONS[language][2],
        "nb_execution_mode": "off",
        "nb_merge_streams": True,
        "myst_heading_anchors": 3,
        "smartquotes": False,
        # An English page that has a translation is in no list of contents, and csv has no colours.
        "suppress_warnings": ["toc.not_included", "misc.highlighting_failure"],
        "templates_path": [str(_THEME / "pages")],
        "html_theme": "furo",
        "html_title": "agent-course",
        "html_favicon": str(_THEME / "icon.svg"),
        "html_static_path": [str(_THEME / "static"), str(source / "notebooks/figures/react.svg")],
        "html_css_files": ["course.css"],
        "html_copy_source": False,
        "html_show_copyright": False,
        "html_use_index": False,
    }
    translators.clear()  # or Sphinx's own labels would stay in the first build's language
    with patch_docutils(), docutils_namespace():
        app = Sphinx(source, None, out, source.parent / "cache", "html", settings, None, sys.stderr)
        app.connect(
            "html-page-context",
            lambda _, page, template, context, tree: context.update(_page_links(language, page)),
        )
        app.build()
