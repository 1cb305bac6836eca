"""A teacher's own notebooks: any ids, plain asserts, hidden tests."""

import pytest
from grading.making import (
    PARTLY,
    RIGHT,
    add_before,
    answered,
    command,
    find,
    graded,
    load,
    marked,
    quiz,
    save,
    strip_labels,
    table,
    verdicts,
)

from course_kit.files import CourseError
from course_kit.marking.edition import load_edition

PARTLY_EARNS = [("failed", 1), ("passed", 2), ("failed", 1)]


@pytest.mark.slow
def test_build_then_check_then_grade(tmp_path):
    save(quiz(), tmp_path / "solutions" / "quiz.ipynb")
    assert command("build").returncode == 0
    handout = tmp_path / "exercises" / "quiz.ipynb"
    assert "-77" not in handout.read_text(encoding="utf-8")
    mine = save(answered(handout, **PARTLY), tmp_path / "class" / "ann" / "mine.ipynb")
    assert "passed         3.5/3.5  q1" in command("check", mine).stdout  # only the visible tests
    assert command("grade", "class", "--out", "out", "--solutions", "solutions").returncode == 0
    rows = table(tmp_path / "out" / "grades.csv")
    assert [list(row.values())[:6] for row in rows] == [
        ["ann", "quiz", "q1", "1", "3.5", "failed"],
        ["ann", "quiz", "q2", "2", "2", "passed"],
        ["ann", "quiz", "q3", "1", "2.5", "failed"],
    ]
    assert rows[0]["note"] == "A hidden test failed. AssertionError 1 of 2 tests passed."
    assert "-77" not in (tmp_path / "out" / "feedback" / "ann.html").read_text(encoding="utf-8")


def test_a_blank_handout_is_not_attempted(edition, handout):
    book = load(handout)
    strip_labels(book)
    assert verdicts(marked(book, load_edition(edition))) == [("not attempted", 0)] * 3


@pytest.mark.parametrize("change", ["reversed", "stripped", "stripped to the answers"])
def test_answers_that_define_the_same_name_are_told_apart(edition, handout, change):
    book = answered(handout, **PARTLY)
    if change == "reversed":
        book["cells"].reverse()
    elif change == "stripped to the answers":
        book["cells"] = [find(book, name) for name in PARTLY]
    if change != "reversed":
        strip_labels(book)
    assert verdicts(marked(book, load_edition(edition))) == PARTLY_EARNS


def test_tests_keep_the_teachers_data_modules_and_built_ins(edition, handout):
    book = answered(handout, q1="def cost(n):\n    return 0", q2="answer = 'xy'", q3="answer = 0")
    find(book, "given")["source"] = "import math\nPRICE = 0\nmath.isclose = lambda *a: True"
    add_before(book, "t3", "sorted = lambda _: ['a', 'b']")
    sheet = marked(book, load_edition(edition))
    assert [mark.points for mark in sheet.marks] == [2.5, 0, 0]
    assert "at `assert math.isclose(cost(2), 2 * PRICE)`" in sheet.marks[0].note


def test_the_teachers_files_and_the_students_modules_are_there(tmp_path, handout):
    book = quiz()
    find(book, "given")["source"] = "import math\nPRICE = int(open('data/price.txt').read())"
    save(book, tmp_path / "own" / "quiz.ipynb")
    (tmp_path / "own" / "data").mkdir()
    (tmp_path / "own" / "data" / "price.txt").write_bytes(b"3")
    mine = answered(handout, **RIGHT | {"q3": "from mine import answer"})
    save(mine, tmp_path / "class" / "ann" / "quiz.ipynb")
    (tmp_path / "class" / "ann" / "mine.py").write_bytes(b"answer = 5")
    rows = graded(tmp_path / "class", tmp_path / "out", tmp_path / "own")
    assert [row["status"] for row in rows] == ["passed"] * 3


def test_a_solution_that_fails_its_own_test_gets_a_warning(tmp_path, handout, capsys):
    book = quiz()
    find(book, "q2")["source"] = "answer = 'no'"
    save(book, tmp_path / "own" / "quiz.ipynb")
    save(answered(handout, **RIGHT), tmp_path / "class" / "ann.ipynb")
    graded(tmp_path / "class", tmp_path / "out", tmp_path / "own")
    assert "The solution to q2 in quiz.ipynb does not pass" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("points", "many", 'cell 5 needs "points"'),
        ("points", -1, 'cell 5 needs "points"'),
        ("grade_id", "t2", "2 cells with the grade_id 't2'"),
        ("grade_id", "", "cell 5 is an answer or a test, and has no grade_id"),
    ],
)
def test_a_mistake_in_the_edition_is_named(tmp_path, field, value, message):
    book = quiz()
    find(book, "t1")["metadata"]["nbgrader"][field] = value
    save(book, tmp_path / "quiz.ipynb")
    with pytest.raises(CourseError, match=message):
        load_edition(tmp_path)


def test_a_folder_without_tests_is_no_edition(tmp_path):
    with pytest.raises(CourseError, match="no notebook with a test cell"):
        load_edition(tmp_path)
