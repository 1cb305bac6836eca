"""What every lesson owes a reader who has no kernel."""

import re
import subprocess
import sys

import nbformat
import pytest
from answers import ROOT

from course_lib.views.panel import STAND_IN

LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PAGES = [
    *LESSONS,
    *sorted(ROOT.glob("exercises/*.ipynb")),
    *ROOT.glob("docs/*.md"),
    ROOT / "README.md",
]
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in cells(path, "markdown"))


@each_lesson
def test_its_outputs_come_from_one_clean_run(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    text = [o.get("text") or o.data.get("text/plain", "") for o in outputs]
    assert not re.search(r"/(?:tmp|home|root|Users|work)/|\(live\)", "\n".join(text))
    assert text[0] != STAND_IN


@each_lesson
def test_it_says_how_long_it_takes_and_how_many_calls_it_makes(path):
    assert re.search(r"takes \d+ minutes.*makes (?:about |up to )?(?:\d+|no) calls?", prose(path))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_its_links_lead_somewhere(path):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", prose(path))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (path.parent / link).exists()] == []


def shown_by(lesson, source):
    """The saved text of the cell that holds `source`."""
    (path,) = (path for path in LESSONS if path.name.startswith(lesson))
    (cell,) = (cell for cell in cells(path, "code") if source in cell.source)
    return "\n".join(o.get("text") or o.data["text/plain"] for o in cell.outputs)


def test_the_seeded_searches_show_what_lesson_09_says_they_do():
    """The mock's dice depend on the prompt, so a reworded prompt can undo a demonstration."""
    perfect, random = map(int, re.findall(r"(\d+) of 20", shown_by("09", "for noise in")))
    assert random < 15 < perfect


def test_lesson_12s_program_holds_a_conversation():
    folder = ROOT / "notebooks" / "my_agent"
    typed = "When is recycling collected?\nWho fitted the boiler?\n\n"
    command = [sys.executable, folder / "ask.py", folder / "notes"]
    said = subprocess.run(command, input=typed, capture_output=True, text=True).stdout
    assert "Friday. (source: home/bins.txt)" in said and "Sons. (source: home/boiler.md)" in said
