"""The Chinese edition is made from the English files, and is kept in step with them."""

import ast
import json
import random
import re
import shutil

import nbformat
import polib
import pytest
from answers import ROOT

from course_kit.authoring.catalogs import fault_in, review, updated_catalogs
from course_kit.files import CourseError
from course_kit.notebook.pieces import in_code, in_figure, in_prose, pieces, translated
from course_kit.notebook.translation import translated_file

LESSON = "notebooks/02_react.ipynb"
NOTEBOOKS = [
    path.relative_to(ROOT).as_posix()
    for folder in ("notebooks", "exercises", "solutions")
    for path in sorted((ROOT / folder).glob("*.ipynb"))
]


def test_prose_is_cut_into_paragraphs_and_cells_and_code_is_left_out():
    text = (
        "# Title\n\nOne line\nand more.\n\n| Method | 20 |\n|--|--|\n| `react` | Two words |\n\n"
        "```python\nx = 'not this'\n\ny = 1  # but this\n```\n<!-- nor this -->\n</details>"
    )
    expected = ["# Title", "One line\nand more.", "Method", "Two words", "# but this"]
    assert pieces(text, in_prose) == expected


def test_code_offers_comments_docstrings_and_labels_and_never_a_prompt():
    code = (
        '# Exercise 02-x\nPROMPT = "Reply # briefly"\ndef f():\n    """Say it."""\n'
        "    ### BEGIN SOLUTION\n    # first\n    # second\n"
        '    print("26°", f"took {n} calls", llm.chat("Hello there"))\n'
    )
    assert pieces(code, in_code) == ['"""Say it."""', "# first\n    # second", 'f"took {n} calls"']


def test_a_heading_changes_where_the_cell_reads_it_and_not_in_the_librarys_data():
    code = 'row = {"text": call.data["text"]}\nrow["text"] += "!"\ntable([row])'
    chinese = 'row = {"文": call.data["text"]}\nrow["文"] += "!"\ntable([row])'
    assert translated(code, in_code, {'"text"': '"文"'}) == chinese


@pytest.mark.parametrize("find", [in_prose, in_code, in_figure])
def test_pieces_of_any_text_do_not_overlap(find):
    bits = ["\n", "\n", "| ", "```", "python", "# ab", "cd ", '"ef"', "print(", ")", "度", "<text>"]
    for rng in map(random.Random, range(500)):
        text = "".join(rng.choices(bits, k=rng.randint(0, 25)))
        edges = [edge for span in sorted(find(text)) for edge in span]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges), text
        assert translated(text, find, {}) == text


@pytest.mark.parametrize(
    ("kind", "english", "good", "bad"),
    [
        ("message", "It made {n} calls.", "调用了 {n} 次。", "调用了 {次数} 次。"),
        ("message", "It made {n} calls.", "调用了 {n} 次。", "调用了 {n 次。"),
        ("code", "# one", "# 一\n# 二", "# 一\nimport os"),
        ("code", '"calls"', '"调用"', "“调用”"),
        ("code", 'f"{n} calls"', 'f"调用 {n} 次"', 'f"调用 {m} 次"'),
        ("label", "a &lt; b", "甲 &lt; 乙", "甲 < 乙"),
        ("prose", "**Stop.** Then go.", "**停**。再走。", "**停。**再走。"),
    ],
)
def test_a_translation_that_would_break_something_is_named(kind, english, good, bad):
    assert not fault_in(good, english, kind)
    assert fault_in(bad, english, kind)


@pytest.fixture
def clone(tmp_path):
    """The course, with one lesson and no messages."""
    for name in (LESSON, "translations/zh/02_react.po", "translations/zh/added/02_react.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def edit_lesson(root, old, new):
    text = (root / LESSON).read_text("utf-8")
    assert old in text
    (root / LESSON).write_text(text.replace(old, new), "utf-8")


def test_changed_english_is_named_as_stale_and_is_shown_in_english(clone):
    assert review(clone) == ([], [])
    edit_lesson(clone, "That is a whole agent,", "That is an entire agent,")
    for _ in ("before build", "and after it"):
        (line,), missing = review(clone)
        assert "02_react.po" in line and "That is an entire agent" in line and "stale" in line
        assert not missing
        assert "That is an entire agent," in translated_file(clone, "zh", LESSON).decode()
        for path, text in updated_catalogs(clone).items():
            path.write_text(text, "utf-8")
    (entry,) = polib.pofile(clone / "translations/zh/02_react.po").fuzzy_entries()
    assert "智能体" in entry.msgstr and entry.previous_msgid.startswith("That is a whole agent")


def test_new_english_is_named_as_missing_and_new_code_reaches_the_translation(clone):
    edit_lesson(clone, "## The idea", "Quokkas.\\n\\n## The idea")
    edit_lesson(clone, "max_steps: int = 6", "max_steps: int = 7")
    assert review(clone) == ([], ["translations/zh/02_react.po: 'Quokkas.'"])
    lesson = translated_file(clone, "zh", LESSON).decode()
    assert "Quokkas." in lesson and "max_steps: int = 7" in lesson


def test_an_added_section_that_has_lost_its_place_is_an_error(clone):
    edit_lesson(clone, "## When to use it", "## Uses")
    with pytest.raises(CourseError, match="When to use it"):
        translated_file(clone, "zh", LESSON)


def skeleton(source):
    """Its statements, the names that it uses, and the comments that programs read."""
    nodes = list(ast.walk(ast.parse(source)))
    return (
        [type(node) for node in nodes if isinstance(node, ast.stmt)],
        sorted(node.id for node in nodes if isinstance(node, ast.Name)),
        re.findall(r"### (?:BEGIN|END) \w+|# Exercise \S+", source),
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_chinese_notebook_is_valid_and_has_the_english_ones_code(name):
    chinese = nbformat.reads(translated_file(ROOT, "zh", name).decode(), as_version=4)
    nbformat.validate(chinese)
    by_id = {cell.id: cell for cell in chinese.cells}
    for cell in json.loads((ROOT / name).read_bytes())["cells"]:
        assert by_id[cell["id"]].metadata == cell["metadata"]
        if cell["cell_type"] == "code":
            assert skeleton(by_id[cell["id"]].source) == skeleton("".join(cell["source"]))
