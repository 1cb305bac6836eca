"""Makes the translated notebooks, figures and pages. No code is kept twice: it is the English's."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from course_lib.language import read_catalog

from ..files import CourseError
from .handout import checksum
from .pieces import Finder, in_cell, in_code, in_figure, in_prose, translated

# A page's translation is kept beside it, so that it can be read before anything is installed.
PAGES = {
    "zh": {
        "README.md": "README.zh-CN.md",
        "docs/glossary.md": "docs/glossary.zh-CN.md",
        "docs/providers.md": "docs/providers.zh-CN.md",
    }
}
_PLACE = re.compile(r"<!-- before: (.+?) -->\n")


def catalog_path(root: Path, language: str, name: str) -> Path:
    """A lesson shares its catalog with its exercises, and all the figures share one."""
    path = PurePosixPath(name)
    stem = {".svg": "figures", ".example": "providers"}.get(path.suffix, path.stem)
    return root / "translations" / language / f"{stem}.po"


def catalog_for(root: Path, language: str, name: str) -> dict[str, str]:
    path = catalog_path(root, language, name)
    return read_catalog(path) if path.is_file() else {}


def outputs_path(root: Path, language: str, name: str) -> Path:
    """What a lesson's cells show in this language, where that differs from the English."""
    return root / "translations" / language / "outputs" / f"{PurePosixPath(name).stem}.json"


def finder_for(name: str) -> Finder:
    return {".svg": in_figure, ".example": in_code}.get(PurePosixPath(name).suffix, in_prose)


def translated_file(root: Path, language: str, name: str) -> bytes:
    """One of the course's files, such as notebooks/02_react.ipynb, in this language."""
    content = (root / name).read_bytes()
    if language == "en" or not name.endswith((".ipynb", ".svg", ".example")):
        return content
    text, catalog = content.decode("utf-8"), catalog_for(root, language, name)
    if not name.endswith(".ipynb"):
        return translated(text, finder_for(name), catalog).encode("utf-8")
    notebook = _notebook(json.loads(text), catalog, root, language, name)
    return as_json(notebook).encode("utf-8")


def translated_pages(root: Path) -> dict[Path, str]:
    pages = {}
    for language, names in PAGES.items():
        for name, target in names.items():
            catalog, added = catalog_for(root, language, name), _added(root, language, name)
            parts = _with_added((root / name).read_text("utf-8"), added)
            _must_be_placed(added, name)
            texts = [
                text if is_new else translated(text, in_prose, catalog) for text, is_new in parts
            ]
            source = catalog_path(root, language, name).relative_to(root).as_posix()
            header = f"<!-- Generated from {name} and {source} by `agent-course build`. -->"
            pages[root / target] = "\n\n".join([header, *texts]) + "\n"
    return pages


def as_json(value: Any) -> str:
    """As Jupyter writes it."""
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _notebook(notebook: Any, catalog: dict[str, str], root: Path, language: str, name: str) -> Any:
    is_lesson = name.startswith("notebooks/")
    added = _added(root, language, name) if is_lesson else {}
    cells: list[Any] = []
    for cell in notebook["cells"]:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        parts = [(source, False)] if is_code else _with_added(source, added)
        first = next((n for n, (_, is_new) in enumerate(parts) if not is_new), 0)
        for number, (text, is_new) in enumerate(parts):
            cell_id = cell["id"] if number == first else f"{cell['id']}-{language}{number}"
            if is_new:
                cells += _new_cells(text, cell_id)
            else:
                text = translated(text, in_cell(is_code), catalog)
                cells.append(cell | {"id": cell_id, "source": text})
    _must_be_placed(added, name)
    if is_lesson:
        saved = outputs_path(root, language, name)
        _put_outputs(cells, json.loads(saved.read_bytes()) if saved.is_file() else {})
    if "course" in notebook["metadata"]:
        notebook["metadata"]["course"]["checksum"] = checksum(cell["source"] for cell in cells)
    for cell in cells:
        cell["source"] = cell["source"].splitlines(keepends=True)
    return notebook | {"cells": cells}


def _put_outputs(cells: list[Any], saved: dict[str, Any]) -> None:
    for count, cell in enumerate((cell for cell in cells if cell["cell_type"] == "code"), 1):
        cell["outputs"], cell["execution_count"] = saved.get(cell["id"], cell["outputs"]), count
        for output in cell["outputs"]:
            if output["output_type"] == "execute_result":
                output["execution_count"] = count


def _added(root: Path, language: str, name: str) -> dict[str, str]:
    """The sections that only this edition has, by the English line that each goes before."""
    path = root / "translations" / language / "added" / f"{PurePosixPath(name).stem}.md"
    _, *rest = _PLACE.split(path.read_text("utf-8") if path.is_file() else "")
    return {line: text.strip() for line, text in zip(rest[::2], rest[1::2], strict=True)}


def _with_added(english: str, added: dict[str, str]) -> list[tuple[str, bool]]:
    """The text in parts, and whether each is an added one. Those are taken out of `added`."""
    parts, so_far = [], ""
    for line in english.splitlines(keepends=True):
        if line.strip() in added:
            parts += [(so_far, False), (added.pop(line.strip()), True)]
            so_far = ""
        so_far += line
    parts.append((so_far, False))
    return [(text.strip("\n"), is_new) for text, is_new in parts if text.strip()]


def _must_be_placed(added: dict[str, str], name: str) -> None:
    if added:
        raise CourseError(
            f"A section in translations/ goes before the line {next(iter(added))!r}, which {name} "
            "no longer has. Give it a new place."
        )


def _new_cells(markdown: str, name: str) -> list[Any]:
    """Fenced Python becomes a code cell."""
    kinds: list[dict[str, Any]] = [{"cell_type": "markdown"}, {"cell_type": "code", "outputs": []}]
    texts = re.split(r"(?ms)^```python\n(.*?)^```", markdown)
    return [
        kinds[n % 2] | {"id": f"{name}-{n}", "metadata": {}, "source": text.strip()}
        for n, text in enumerate(texts)
        if text.strip()
    ]
