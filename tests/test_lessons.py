"""What every lesson owes a reader who has no kernel."""

import re
import subprocess
import sys

import nbformat
import pytest
from answers import ROOT
from fake_provider import closed_port

from course_lib import ScriptedLLM
from course_lib.agents.lesson12 import search_once, with_source
from course_lib.tools import folder_tools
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
    (path,) = (path for path in LESSONS if path.name.startswith(f"{lesson}_"))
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


@each_lesson
def test_it_ends_at_its_summary(path):
    after_it = prose(path).partition("\n## Summary")[2]
    assert "\n## " not in after_it


def test_lesson_12s_program_explains_a_miss_and_a_closed_port(monkeypatch):
    folder = ROOT / "notebooks" / "my_agent"
    command = [sys.executable, folder / "ask.py", folder / "notes"]
    done = subprocess.run(command, input="Why is it so?\n", capture_output=True, text=True)
    assert "--local-model" in done.stdout and (done.returncode, done.stderr) == (0, "")
    monkeypatch.delenv("COURSE_FORCE_MOCK")
    monkeypatch.setenv("LLM_MODEL_ID", "any")
    monkeypatch.setenv("LLM_BASE_URL", f"http://127.0.0.1:{closed_port()}/v1")
    done = subprocess.run(command, input="Who fitted it?\n", capture_output=True, text=True)
    assert done.stderr.startswith("Cannot connect") and done.returncode == 1


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("Answer: 80 (source: app.md)", "80 (source: app.md)"),
        ("Answer: 80 (source: settings.yaml)", "80 (source: none)"),
        ("Answer: The passages do not say the port.", "The passages do not say the port. (source: none)"),
        ("Answer: Not found.", "No answer. The passages that were found do not hold the answer."),
    ],
)  # fmt: skip
def test_lesson_12_gives_only_a_source_that_the_model_named_and_was_shown(tmp_path, reply, shown):
    note = "Config File: settings.yaml\nFile: settings.yaml\nThe port is 80."
    (tmp_path / "app.md").write_text(note, encoding="utf-8")
    assert (
        with_source(search_once("Which port?", ScriptedLLM([reply]), folder_tools(tmp_path)))
        == shown
    )


def test_lesson_12_keeps_earlier_questions_out_of_the_search():
    tools, llm = (
        folder_tools(ROOT / "notebooks/my_agent/notes"),
        ScriptedLLM(["Hartwell", "Friday"]),
    )
    first = search_once("Who fitted the boiler?", llm, tools)
    second = search_once("When is recycling collected?", llm, tools, history=[first])
    assert second.of_kind("tool")[0].data["input"] == "When is recycling collected?"
    assert llm.requests[1]["messages"][-2]["content"] == "Answer: Hartwell"
