import base64
import re
from pathlib import Path

import nbformat
import pytest
from answers import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.files import CourseError
from course_kit.publish.slides import write_decks
from course_lib.views.panel import STAND_IN

OUT = Path("out")


def lesson(*cells, name="01_a"):
    Path("notebooks").mkdir(exist_ok=True)
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), f"notebooks/{name}.ipynb")


def deck(*cells):
    """The part of the deck that comes from the lesson."""
    lesson(*cells)
    page = write_decks(OUT, Path())[0].read_text(encoding="utf-8")
    return page.partition('<div id="source">')[2].partition("<main")[0]


def showing(data):
    return new_code_cell("x", outputs=[new_output("display_data", data)])


def test_a_heading_starts_a_section_unless_it_is_a_comment_in_code():
    made = deck("# 北京\n\nOne\n\n## Two\n\n```\n## Not one\n```", "## `Three`\n\nEnd")
    assert re.findall("<h2>(.*)</h2>", made) == ["北京", "Two", "<code>Three</code>"]


def test_an_answer_stays_folded_and_in_one_piece():
    made = deck("Guess.\n\n<details><summary>Answer</summary>\n\n**A**\n\nB\n\n</details>\n\nOn.")
    assert re.findall('<div class="(.*?)">', made) == ["text", "answer", "text"]
    assert "<details><summary>Answer</summary>\n<p><strong>A</strong></p>\n<p>B</p>\n</det" in made


def test_code_is_highlighted_and_text_is_escaped():
    printed = new_output("stream", text="<script>1</script>\n")
    made = deck(new_code_cell("def f(): return '<b>'", outputs=[printed]))
    assert '<span class="k">def</span>' in made
    assert '<pre><span class="part">&lt;script&gt;1&lt;/script&gt;</span></pre>' in made
    assert "<script>1" not in made
    assert "<b>" not in made


def test_pictures_are_kept_and_widget_stand_ins_are_not():
    made = deck(
        showing({"text/html": "<i>rich</i>", "text/plain": "poor"}),
        showing({"image/png": "QUJD\n", "text/plain": "poor"}),
        showing({"text/plain": STAND_IN}),
    )
    assert re.findall('<div class="output">(.*)</div>', made) == [
        '<div class="picture"><i>rich</i></div>',
        '<img alt="A chart" src="data:image/png;base64,QUJD">',
    ]


def test_a_figure_is_inlined_and_a_missing_one_is_named():
    with pytest.raises(CourseError, match="01_a.ipynb shows loop.svg"):
        deck("![A loop](loop.svg)")
    Path("notebooks/loop.svg").write_bytes(b"<svg/>")
    data = base64.b64encode(b"<svg/>").decode()
    assert f'<img src="data:image/svg+xml;base64,{data}" alt="A loop"' in deck(
        "![A loop](loop.svg)"
    )


def test_links_lead_to_decks_or_the_web_or_become_text():
    made = deck("[a](02_b.ipynb) [b](../exercises/02_b.ipynb) [c](https://example.org/x.ipynb)")
    assert '<a href="02_b.html">a</a> <a>b</a> <a href="https://example.org/x.ipynb">c</a>' in made


def test_a_deck_follows_its_lesson():
    assert "Before" in deck("Before")
    assert "After" in deck("After")


@pytest.mark.parametrize("change", [lambda _: b"Mine", lambda deck: deck + b"My note"])
def test_a_foreign_or_edited_file_is_kept(change):
    lesson("Two", name="02_b")
    deck("One")
    mine = OUT / "02_b.html"
    mine.write_bytes(change(mine.read_bytes()))
    before = mine.read_bytes()
    assert "Changed" in deck("Changed")
    assert (OUT / "02_b.edited.html").read_bytes() == before != mine.read_bytes()
    assert not list(OUT.glob("01*.edited.*"))


def test_a_file_is_not_a_folder():
    OUT.touch()
    with pytest.raises(CourseError, match="is a file"):
        deck("One")


def test_the_command_makes_a_self_contained_deck_for_each_lesson():
    assert CliRunner().invoke(app, ["slides"]).exit_code == 0
    decks = sorted(Path("slides").glob("*.html"))
    assert [d.stem for d in decks] == sorted(p.stem for p in ROOT.glob("notebooks/*.ipynb"))
    for path in decks:
        page = path.read_text(encoding="utf-8")
        assert set(re.findall(r' src="(.{5})', page)) <= {"data:"}
        assert "<link" not in page


def test_a_widgets_slide_shows_its_still_picture(tmp_path):
    (deck,) = (path for path in write_decks(tmp_path) if path.name.startswith("09b"))
    after_the_cell = (
        deck.read_text(encoding="utf-8").rpartition("tree_lab")[2].partition("</div>")[2]
    )
    assert after_the_cell.lstrip().startswith('<div class="output"><div class="picture">')
