"""A solution notebook, with the answers and the hidden tests taken out."""

import difflib
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..files import CourseError
from .files import read_notebook

CODE_STUB = ["# Your code here", "raise NotImplementedError"]
_REGIONS = ["SOLUTION", "HIDDEN TESTS", "MARK SCHEME"]
TEXT_STUB = "*Your answer here. Double-click to write it.*"


def handouts(root: Path) -> dict[Path, str]:
    import nbformat

    return {
        root / "exercises" / path.name: nbformat.writes(handout(path)) + "\n"
        for path in sorted((root / "solutions").glob("*.ipynb"))
    }


def handout(path: Path) -> Any:
    notebook = read_notebook(path)
    for number, cell in enumerate(notebook.cells, 1):
        where = f"{path.name}, cell {number}"
        is_answer = cell.metadata.get("nbgrader", {}).get("solution", False)
        cell.source = handed_out(cell.source, cell.cell_type == "code", is_answer, where)
        cell.metadata.pop("execution", None)
        # A picture goes with the answer or the mark scheme that showed it.
        shown = {unquote(cell.source), cell.source}
        pictures = {
            name: picture
            for name, picture in cell.pop("attachments", {}).items()
            if any(re.search(rf"attachment:{re.escape(name)}(?![\w.-])", each) for each in shown)
        }
        cell.update({"attachments": pictures} if pictures else {})
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook.metadata.pop("widgets", None)
    notebook.metadata["course"] = {
        "generated_from": f"solutions/{path.name}",
        "checksum": checksum(cell.source for cell in notebook.cells),
    }
    return notebook


def handed_out(solved: str, is_code: bool, is_answer: bool, where: str) -> str:
    """One cell's source, as a student gets it."""
    if is_code and re.search(r"(?im)^[ \t]*#\W*(?:hashed\W+)?auto_?test\b", solved):
        raise CourseError(
            f"{where} has an AUTOTEST line. That is not supported, and would pass every answer. "
            "Write the assertions out."
        )
    stub = CODE_STUB if is_code else [TEXT_STUB]
    source = _replace(solved, "SOLUTION", stub, where)
    if source != solved and not is_answer:
        raise CourseError(f"{where} holds a solution, but is not marked as an answer cell.")
    if source == solved and is_answer:
        source = "\n".join(stub)  # with no markers, as in nbgrader, all of it is the answer
    return _replace(_replace(source, "HIDDEN TESTS", [], where), "MARK SCHEME", [], where)


def is_worked_in(path: Path) -> bool:
    """Whether someone has changed the cells of this handout since it was generated."""
    notebook = read_notebook(path)
    now = checksum(cell.source for cell in notebook.cells)
    return bool(notebook.metadata.get("course", {}).get("checksum") != now)


def checksum(sources: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(sources)).encode("ascii")).hexdigest()[:16]


def _replace(source: str, region: str, stub: list[str], where: str) -> str:
    """The source with each BEGIN/END region swapped for the stub, at the same indentation."""
    lines, inside = [], False
    for line in source.split("\n"):
        edge, name = _marker(line)
        if name != region:
            lines += [] if inside else [line]
        elif inside == (edge == "BEGIN"):
            raise CourseError(f"{where} has a {edge} {region} line out of place.")
        elif inside := not inside:
            lines += [line.removesuffix(line.lstrip()) + text for text in stub]
    if inside:
        raise CourseError(f"{where} has a BEGIN {region} line with no END {region}.")
    return "\n".join(lines)


def _marker(line: str) -> tuple[str, str]:
    """BEGIN or END, and the region. A marker that is misspelt must not hand out what it hides."""
    if exact := re.search(rf"(BEGIN|END) ({'|'.join(_REGIONS)})", line):  # anywhere, as in nbgrader
        return exact[1], exact[2]
    words = (
        re.findall("[A-Z]+", line.upper()) if re.match(r"\s*(?:[#=]|<!--|\*\*|---)", line) else []
    )
    edges = [word for word in words if word in ("BEGIN", "START", "END")]
    rest = " ".join(word for word in words if word not in (*edges, "OF", "THE"))
    close = difflib.get_close_matches(rest, _REGIONS, n=1, cutoff=0.82) if len(edges) == 1 else []
    return ("END" if edges == ["END"] else "BEGIN", close[0]) if close else ("", "")
