"""Makes submissions and a teacher's edition, and reads what the commands write."""

import csv
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from course_kit.classroom.grading import grade
from course_kit.marking.edition import load_edition
from course_kit.marking.matching import identify
from course_kit.marking.running.process import watching_many
from course_kit.marking.scoring import mark_notebook
from course_kit.notebook.reading import read_cells

ROOT = Path(__file__).parents[2]
REACT = "02_react.ipynb"
EXERCISES = ["02-other-format", "02-descriptions", "02-off-by-one", "02-keep-thought"]
course = cache(load_edition)


def cell(source, name=None, kind="code", **nbgrader):
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if name:
        flags = dict.fromkeys(["grade", "solution", "locked", "task"], False)
        made["metadata"]["nbgrader"] = {**flags, "schema_version": 3, "grade_id": name, **nbgrader}
    return made


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


def load(path):
    loaded = json.loads(path.read_text(encoding="utf-8"))
    for each in loaded["cells"]:
        each["source"] = "".join(each["source"])
    return loaded


def save(book, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(book, ensure_ascii=False), encoding="utf-8")
    return path


def index(book, name):
    ids = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in book["cells"]]
    return ids.index(name)


def find(book, name):
    return book["cells"][index(book, name)]


def add_before(book, name, source):
    book["cells"].insert(index(book, name), cell(source))


def strip_labels(book):
    book["metadata"] = {}
    for each in book["cells"]:
        each["metadata"] = {}
        each.pop("id", None)
        if each["source"].startswith("# Exercise ") and each["cell_type"] == "code":
            each["source"] = each["source"].partition("\n")[2]


def solved():
    return load(ROOT / "solutions" / REACT)


def mixed():
    """Two right answers, a wrong one and a blank: MIXED."""
    book, blank = solved(), load(ROOT / "exercises" / REACT)
    wrong = find(book, "02-off-by-one")
    wrong["source"] = wrong["source"].replace("max_steps + 1", "max_steps + 2")
    find(book, "02-keep-thought")["source"] = find(blank, "02-keep-thought")["source"]
    return book


MIXED = [("passed", 4), ("passed", 2), ("failed", 0), ("not attempted", 0)]


def marked(book, edition=None, seconds=20):
    cells = read_cells(json.dumps(book).encode("ascii"))
    assignment = identify(cells, "renamed.ipynb", edition or course())
    with watching_many(seconds) as watch:
        return mark_notebook(cells, assignment, {}, watch)


def verdicts(sheet):
    return [(mark.status, mark.points) for mark in sheet.marks]


def graded(submissions, out, solutions=None):
    grade(submissions, out, solutions, seconds=20, jobs=2)
    return table(out / "grades.csv")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command(*arguments, cwd=None):
    line = [sys.executable, "-X", "utf8", "-m", "course_kit", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8", check=False)


def quiz():
    """An ordinary nbgrader notebook, worth 8 points and an essay."""
    return notebook(
        [
            cell("# Quiz", kind="markdown"),
            cell("import math\nPRICE = 3", "given", locked=True),
            cell("Write `cost(tokens)`. It is never below zero.", kind="markdown"),
            cell(
                "def cost(tokens):\n    ### BEGIN SOLUTION\n"
                "    return max(0, tokens) * PRICE\n    ### END SOLUTION",
                "q1",
                solution=True,
            ),
            cell(
                "assert math.isclose(cost(2), 2 * PRICE)", "t1", grade=True, locked=True, points=1
            ),
            cell(
                "assert cost(0) == 0\n### BEGIN HIDDEN TESTS\n"
                "assert cost(-77) == 0\n### END HIDDEN TESTS",
                "t2",
                grade=True,
                locked=True,
                points=2.5,
            ),
            cell("Set `answer` to the letters of 'ab', in a list.", kind="markdown"),
            cell("answer = list('ab')", "q2", solution=True),
            cell("assert sorted(answer) == ['a', 'b']", "t3", grade=True, locked=True, points=2),
            cell("Now set `answer` to a number near five.", kind="markdown"),
            cell("answer = 5", "q3", solution=True),
            cell("2.5 if answer == 5 else int(answer == 4)", "t4", grade=True, points=2.5),
            cell("Why?", kind="markdown"),
            cell("Because.", "essay", "markdown", solution=True, grade=True, points=5),
        ]
    )


def answered(handout, **answers):
    book = load(handout)
    for name, source in answers.items():
        find(book, name)["source"] = source
    return book


RIGHT = {
    "q1": "def cost(n):\n    return PRICE * n * (n > 0)",
    "q2": "answer = 'ba'",
    "q3": "answer = 5",
}
PARTLY = {"q1": "def cost(n):\n    return PRICE * n", "q2": "answer = 'ab'", "q3": "answer = 4"}
