"""Notebooks that were handed out before an exercise was added or retired."""

from grading.making import ROOT, command, graded, index, load, marked, save, strip_labels, table

PLANS, CAPSTONE = "05_plan_and_solve.ipynb", "10_combining_them.ipynb"
EARLIER = ROOT / "solutions" / "earlier" / "b7cde70"


def test_an_earlier_notebook_keeps_its_total_even_with_no_labels():
    book = load(EARLIER / PLANS)
    strip_labels(book)
    sheet = marked(book)
    assert (sheet.points, sheet.max_points) == (10, 10)


def test_deleting_the_new_exercise_does_not_lower_the_total():
    book = load(ROOT / "solutions" / PLANS)
    start = index(book, "05-method") - 1
    del book["cells"][start : start + 4]
    sheet = marked(book)
    assert (sheet.points, sheet.max_points) == (10, 15)


def test_in_a_mixed_class_each_has_their_own_total_and_the_teacher_is_told(tmp_path, capsys):
    for student, folder in [("ann", EARLIER), ("bo", EARLIER), ("cy", ROOT / "solutions")]:
        save(load(folder / PLANS), tmp_path / "class" / student / PLANS)
    (tmp_path / "class" / "di").mkdir()
    (tmp_path / "class" / "di" / PLANS).write_text("{", encoding="utf-8")
    graded(tmp_path / "class", tmp_path / "out")
    totals = [(row["total"], row["max_points"]) for row in table(tmp_path / "out/gradebook.csv")]
    assert totals == [("10", "10"), ("10", "10"), ("15", "15"), ("0", "10")]
    assert "handed in as 2 versions" in capsys.readouterr().out


def test_after_an_update_old_answers_count_and_the_new_exercise_is_next(tmp_path):
    save(load(EARLIER / CAPSTONE), tmp_path / CAPSTONE)
    assert "15 of 15 points" in command("check", tmp_path).stdout
    save(load(ROOT / "exercises" / CAPSTONE), tmp_path / "10_combining_them.new.ipynb")
    shown = command("check", tmp_path).stdout
    assert "Exercises done: 4 of 5" in shown
    assert "Next: try 10-help-desk" in shown
