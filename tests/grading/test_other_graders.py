"""The same notebooks get the same verdicts from nbval, and the same marks from nbgrader."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from grading.making import (
    PARTLY,
    REACT,
    RIGHT,
    ROOT,
    add_before,
    answered,
    find,
    graded,
    index,
    load,
    marked,
    mixed,
    save,
    solved,
    table,
)

from course_kit.files import CourseError
from course_kit.notebook.handout import handout as built

NBGRADER = os.environ.get("COURSE_TEST_NBGRADER") or shutil.which("nbgrader")


def order_matters():
    """Its verdicts depend on each cell running in its own turn."""
    book = solved()
    for name, function in [
        ("02-other-format", "labelled_loop"),
        ("02-descriptions", "descriptions"),
    ]:
        find(book, name)["source"] += (
            f"\nhelper = {function}\n%time pass\ndef {function}(*a):\n    return helper(*a)"
        )
    add_before(book, "02-off-by-one-check", "thrifty_loop = lambda *a: None")
    add_before(book, "02-written", "one_string_loop = None")
    return book


@pytest.mark.slow
def test_verdicts_equal_nbvals(tmp_path):
    books = {"mixed": mixed(), "ordered": order_matters()}
    for name, book in books.items():
        save(book, tmp_path / f"{name}.ipynb")
    options = ["--nbval-lax", "--nbval-current-env", "-v", "--tb=no", "-p", "no:cacheprovider"]
    report = subprocess.run(
        [sys.executable, "-m", "pytest", *options], capture_output=True, text=True, check=False
    ).stdout
    for name, book in books.items():
        outcomes = re.findall(rf"^{name}\W+ipynb::Cell \d+ (PASSED|FAILED)", report, re.M)
        code = {"cells": [cell for cell in book["cells"] if cell["cell_type"] == "code"]}
        ours = {mark.exercise: mark.status == "passed" for mark in marked(book).marks}
        assert ours == {each: outcomes[index(code, f"{each}-check")] == "PASSED" for each in ours}
        assert set(ours.values()) == {True, False}


@pytest.mark.skipif(
    not NBGRADER, reason="needs nbgrader on PATH, or its executable in COURSE_TEST_NBGRADER"
)
def test_nbgraders_autograde_gives_the_same_marks(tmp_path, edition, handout):
    source = tmp_path / "source" / "week"
    source.mkdir(parents=True)
    shutil.copy(ROOT / "solutions" / REACT, source)
    shutil.copy(edition / "solutions" / "quiz.ipynb", source)
    react = load(ROOT / "exercises" / REACT)
    for name in ("02-other-format", "02-descriptions", "02-off-by-one"):
        find(react, name)["source"] = find(mixed(), name)["source"]
    find(react, "02-off-by-one-check")["source"] = "pass"
    save(react, tmp_path / "submitted" / "ann" / "week" / REACT)
    for student, answers in {"ann": RIGHT, "bob": PARTLY}.items():
        save(answered(handout, **answers), tmp_path / "submitted" / student / "week" / "quiz.ipynb")
    # Its kernel is the first `python` on PATH, which has to be the one beside it.
    path = os.pathsep.join([os.path.split(NBGRADER)[0], os.environ["PATH"]])
    for arguments in (["generate_assignment", "week"], ["autograde", "week"], ["export"]):
        subprocess.run([NBGRADER, *arguments], env=os.environ | {"PATH": path}, check=True)
    theirs = {row["student_id"]: float(row["score"]) for row in table(tmp_path / "grades.csv")}
    graded(tmp_path / "submitted", tmp_path / "out", source)
    ours = {
        row["student"]: float(row["total"]) for row in table(tmp_path / "out" / "gradebook.csv")
    }
    assert ours == theirs == {"ann": 14, "bob": 4}


@pytest.mark.skipif(not NBGRADER, reason="needs nbgrader")
def test_nbgraders_own_examples_are_built_and_marked_as_it_does(tmp_path):
    python = Path(NBGRADER).with_name("python")
    where = [python, "-c", "import nbgrader; print(nbgrader.__path__[0])"]
    guide = Path(subprocess.check_output(where, text=True).strip(), "docs/source/user_guide")
    shutil.copytree(guide / "source" / "ps1", tmp_path / "source" / "ps1")
    shutil.copytree(guide / "submitted", tmp_path / "submitted")
    path = os.pathsep.join([str(python.parent), os.environ["PATH"]])
    for arguments in (["generate_assignment", "ps1"], ["autograde", "ps1"], ["export"]):
        subprocess.run([NBGRADER, *arguments], env=os.environ | {"PATH": path}, check=True)

    def lines(book):
        sources = "\n".join(cell["source"] for cell in book["cells"]).splitlines()
        return [x for x in sources if x.strip() and not re.search(r"(?i)your \w+ here|NotImpl", x)]

    for source in tmp_path.glob("source/ps1/*.ipynb"):
        assert lines(built(source)) == lines(load(tmp_path / "release" / "ps1" / source.name))
    graded(tmp_path / "submitted", tmp_path / "out", tmp_path / "source" / "ps1")
    by_hand = table(tmp_path / "out" / "marks.csv")
    ours = {
        row["student"]: (
            float(row["total"]),
            float(row["max_points"])
            + sum(
                float(each["max_points"]) for each in by_hand if each["student"] == row["student"]
            ),
        )
        for row in table(tmp_path / "out" / "gradebook.csv")
    }
    theirs = table(tmp_path / "grades.csv")
    assert ours == {r["student_id"]: (float(r["score"]), float(r["max_score"])) for r in theirs}
    with pytest.raises(CourseError, match="AUTOTEST"):
        built(guide / "source" / "ps1_autotest" / "problem1.ipynb")
