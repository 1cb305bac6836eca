"""The slides, as a browser lays them out."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from course_kit.publish.slides import write_decks
from course_lib import MockLLM
from course_lib.agents import tree_of_thoughts
from course_lib.views import tree_picture

BLOCKS = ".flow > div:not([data-continued])"
OVERFLOWING = """() => slides.slice(1).flatMap((slide, n) => {
    show(n + 1);
    slide.querySelectorAll("details").forEach((fold) => { fold.open = true; });
    const body = slide.querySelector(".body");
    const fits = body.scrollHeight <= body.clientHeight && body.scrollWidth <= body.clientWidth;
    return fits ? [] : [n + 2];
})"""
# A drawing's text is 12 px in its own units.
HARD_TO_READ = """() => slides.slice(1).flatMap((slide, n) => {
    show(n + 1);
    const body = slide.querySelector(".body");
    const sizes = [...body.querySelectorAll("*")].flatMap((each) => {
        if (each.tagName === "IMG") return [12 * each.getBoundingClientRect().width / each.naturalWidth];
        const hasText = [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
        return hasText ? [parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom] : [];
    });
    return sizes.length && Math.min(...sizes) >= 13 ? [] : [[n + 2, Math.min(...sizes)]];
})"""


def open_deck(page, *cells):
    Path("notebooks").mkdir()
    nbformat.write(new_notebook(cells=list(cells)), "notebooks/a.ipynb")
    page.goto(write_decks(Path("out"), Path())[0].resolve().as_uri())


def test_every_block_of_every_lesson_is_on_a_slide_that_fits(page, tmp_path):
    complaints = []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))  # such as a blocked fetch
    for deck in write_decks(tmp_path):
        page.goto(deck.as_uri())
        source = deck.read_text(encoding="utf-8")
        kinds = ["text", "figure", "answer", "code", "output"]
        blocks = sum(source.count(f'<div class="{kind}">') for kind in kinds)
        assert page.locator(BLOCKS).count() == blocks > 0, deck.name
        assert page.evaluate(OVERFLOWING) == [], deck.name
        assert page.evaluate(HARD_TO_READ) == [], deck.name
    assert complaints == []


def test_keys_turn_the_slides_and_a_prediction_is_not_given_away(page):
    fold = "<details><summary>Answer</summary>\n\nSecret\n\n</details>"
    open_deck(page, new_markdown_cell(f"# T\n\nGuess.\n\n{fold}"), new_code_cell("spoiler"))
    counter = page.locator("#counter")
    page.keyboard.press("ArrowLeft")
    expect(counter).to_have_text("1 / 3")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Guess.")).to_be_visible()
    expect(page.get_by_text("Secret")).to_be_hidden()
    expect(page.get_by_text("spoiler")).to_be_hidden()
    page.keyboard.press("a")
    expect(page.get_by_text("Secret")).to_be_visible()
    page.keyboard.press("End")
    page.reload()
    expect(counter).to_have_text("3 / 3")
    expect(page.get_by_text("spoiler")).to_be_visible()


def test_a_block_too_tall_for_any_slide_scrolls(page):
    open_deck(page, new_markdown_cell("```\n" + "x = 1\n" * 100 + "the_end\n```"))
    assert page.evaluate(OVERFLOWING) == [2]
    page.locator(".body").hover()
    page.mouse.wheel(0, 10_000)
    expect(page.get_by_text("the_end")).to_be_in_viewport()


def test_a_long_table_goes_on_under_its_column_names(page):
    rows = "".join(f"<tr><td>{n}</td></tr>" for n in range(70))
    table = new_output("display_data", {"text/html": f"<table><tr><th>n</th></tr>{rows}</table>"})
    open_deck(page, new_code_cell("table", outputs=[table]))
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator("td").all_text_contents() == [str(n) for n in range(70)]
    assert page.locator("th").count() == page.locator(".flow").count() > 1


def test_a_tall_drawing_is_cut_and_not_shrunk_and_no_slide_is_only_a_title(page):
    tree = tree_picture(tree_of_thoughts("Make 24 from 4 9 10 13.", MockLLM(judge_noise=1)))
    shown = new_output("display_data", {"text/html": tree.html})
    open_deck(page, new_markdown_cell("## Empty\n\n## Tree"), new_code_cell("t", outputs=[shown]))
    assert page.evaluate(OVERFLOWING) == page.evaluate(HARD_TO_READ) == []
    assert page.locator(".flow img").count() > 1
