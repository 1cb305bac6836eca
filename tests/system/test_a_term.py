"""A term, as docs/grading.md tells it. Every figure is worked out here from what was answered."""

import csv
import json
import random
import zipfile
from itertools import product
from pathlib import Path

import openpyxl
import pytest
from grading.making import ROOT, command, find, load, save, table

NAMES = list(
    product(["Ann", "Bo", "Cy", "Di", "Zoë", "Wei"], ["Ash", "Li", "O'Neil", "Diaz", "Roy"])
)
WEEKS = {"week1": "01_tools", "week2": "02_react", "week3": "03_when_react_goes_wrong"}
LATE, ABSENT, RESUBMITS, OVERRIDDEN = 3, 7, 11, 13
ESSAY_POINTS = 4


def work(notebook, dice):
    """A notebook with some right answers, the points that they are worth, and the total."""
    book, solution = (
        load(ROOT / kind / f"{notebook}.ipynb") for kind in ("exercises", "solutions")
    )
    labels = [cell["metadata"].get("nbgrader", {}) for cell in book["cells"]]
    worth = {
        g["grade_id"][:-6]: g["points"] for g in labels if g.get("grade_id", "").endswith("-check")
    }
    right = dice.sample(sorted(worth), dice.randint(1, len(worth)))
    for name in right:
        find(book, name)["source"] = find(solution, name)["source"]
    find(book, f"{notebook[:2]}-written")["source"] = f"My view, number {dice.random()}."
    return (
        book,
        {name: points * (name in right) for name, points in worth.items()},
        sum(worth.values()),
    )


def run(*arguments):
    done = command(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_rows(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def read_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def hand_in_everything(dice):
    earned, most = {}, {}
    with zipfile.ZipFile("week1.zip", "w") as canvas, zipfile.ZipFile("week2.zip", "w") as moodle:
        for (n, (given, family)), (week, notebook) in product(enumerate(NAMES), WEEKS.items()):
            book, earned[n, week], most[week] = work(notebook, dice)
            slug = (family + given).lower().replace("'", "").replace("ë", "e")
            if n == ABSENT and week != "week3":
                earned[n, week] = {}
            elif week == "week1":
                front = f"{slug}{'_LATE' * (n == LATE)}_{500 + n}"
                canvas.writestr(f"{front}_{9000 + n}_{notebook}.ipynb", json.dumps(book))
                if n == RESUBMITS:
                    first = (ROOT / "solutions" / f"{notebook}.ipynb").read_bytes()
                    canvas.writestr(f"{front}_8000_first try.ipynb", first)
            elif week == "week2":
                folder = f"{given} {family}_{700 + n}_assignsubmission_file"
                moodle.writestr(f"{folder}/{notebook}.ipynb", json.dumps(book))
            else:
                save(
                    book,
                    Path(
                        "第3周", ["一班", "二班"][n % 2], f"{2031000 + n}{given}{family}", "a.ipynb"
                    ),
                )
    return earned, most


def test_a_term(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dice, roster = random.Random(14), openpyxl.Workbook()
    earned, most = hand_in_everything(dice)
    names = [" ".join(name) for name in NAMES]
    for row in [["Agents, autumn"], ["Student number", "Name"], *enumerate(names, 2031000)]:
        roster.active.append(list(row))
    roster.save("class.xlsx")

    for (week, notebook), pile in zip(
        WEEKS.items(), ["week1.zip", "week2.zip", "第3周"], strict=True
    ):
        grade = ["grade", pile, "--out", week, "--only", notebook[:2], "--roster", "class.xlsx"]
        assert "Warning" not in run(*grade)
        header, *rows = read_rows(f"{week}/marks.csv")
        for row in (row for row in rows if earned[names.index(row[0]), week]):
            earned[names.index(row[0]), week]["essay"] = row[2] = dice.randint(0, 8) / 2
            row[3], row[4] = f"Thank you, {row[0]}.", ESSAY_POINTS
        exercise = next(iter(earned[OVERRIDDEN, week]))
        earned[OVERRIDDEN, week][exercise] = 0.5
        write_rows(f"{week}/marks.csv", [header, *rows, [names[OVERRIDDEN], exercise, 0.5]])
        most[week] += ESSAY_POINTS
        for again in (run(*grade, "--marks", f"{week}/marks.csv"), run(*grade)):
            assert again.count("\n[") + 1 == again.count("already graded")
        assert not list(Path(week).glob("*.edited*"))

    points = {key: sum(marks.values()) for key, marks in earned.items()}
    run("gradebook", *WEEKS, "--out", "term.csv")
    term = {row["student"]: row for row in table(Path("term.csv"))}
    assert sorted(term) == sorted(names)
    for n, row in ((names.index(name), row) for name, row in term.items()):
        each, out_of = [points[n, week] for week in WEEKS], sum(most.values())
        figures = [float(row[column]) for column in (*WEEKS, "total", "max_points", "percent")]
        assert figures == pytest.approx(
            [*each, sum(each), out_of, 100 * sum(each) / out_of], abs=0.051
        )
        assert (row["number"], row["late"]) == (str(2031000 + n), "week1" * (n == LATE))

    def canvas(grade):
        yield [
            "Student",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Section",
            "Week 1 (81)",
            "Exam (82)",
        ]
        yield ["    Points Possible", "", "", "", "", "50.00", "100.00"]
        for n, (given, family) in enumerate(NAMES):
            yield [f"{family}, {given}", str(500 + n), str(2031000 + n), "", "A", grade(n), "61.5"]

    def moodle(grade):
        yield ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        yield from (
            [f"Participant {700 + n}", name, grade(n), "20.00", "-"] for n, name in enumerate(names)
        )

    for export, week, worth in [(canvas, "week1", 50), (moodle, "week2", 20)]:
        write_rows("export.csv", export(lambda n: ""))
        run("gradebook", week, "--out", "upload.csv", "--lms", "export.csv")
        grades = [f"{worth * points[n, week] / most[week]:.2f}" for n in range(len(NAMES))]
        assert read_rows("upload.csv") == list(export(grades.__getitem__))

    feedback = {
        "week1/feedback-canvas.zip": "licy_511_9011_feedback.ipynb",
        "week2/feedback-moodle.zip": "Cy Li_711_assignsubmission_file/feedback.html",
    }
    for path, entry in feedback.items():
        with zipfile.ZipFile(path) as archive:
            assert len(archive.namelist()) == 29 and b"Thank you, Cy Li." in archive.read(entry)
