"""Late work, a copied folder, a student's own files, and the platforms' own ways."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from grading.making import (
    PARTLY,
    REACT,
    RIGHT,
    answered,
    cell,
    find,
    index,
    notebook,
    quiz,
    save,
    solved,
    table,
)
from grading.test_submissions import owners, zipped
from grading.test_term import blank, grade, totals, write

from course_kit.classroom.roster import read_roster
from course_kit.classroom.term.totals import write_gradebook
from course_kit.files import CourseError
from course_kit.notebook.handout import handout as handout_of
from course_kit.workspace.hand_in import hand_in

PICTURE = {"image/png": "QUJD"}


@pytest.fixture
def week(edition, handout):
    save(answered(handout, **RIGHT, essay="Mine."), Path("class/ann/quiz.ipynb"))
    save(answered(handout, **PARTLY), Path("class/bo/quiz.ipynb"))
    marks = write("m.csv", "student,exercise,points\nann,essay,3")
    assert totals(grade(edition, marks=marks)) == {"ann": "11/13", "bo": "4/13"}
    return edition


@pytest.mark.parametrize("kept_no_work", [False, True])
def test_late_work_alone_changes_only_its_sender(week, handout, kept_no_work):
    if kept_no_work:
        shutil.rmtree("out/handed-in")
    shutil.move("class", "elsewhere")
    save(answered(handout, **RIGHT), Path("late/bo/quiz.ipynb"))
    assert totals(grade(week, "late")) == {"ann": "11/13", "bo": "8/13"}
    save(answered(handout, **PARTLY), Path("cy_quiz.ipynb"))
    assert totals(grade(week, "cy_quiz.ipynb")) == {"ann": "11/13", "bo": "8/13", "cy": "4/13"}
    assert "Mine." in Path("out/written.html").read_text("utf-8")
    assert not list(Path("out").rglob("*.edited*"))


def test_grading_the_first_pile_again_does_not_undo_late_work(week, handout):
    save(answered(handout, **RIGHT), Path("late/bo/quiz.ipynb"))
    grade(week, "late")
    assert totals(grade(week)) == {"ann": "11/13", "bo": "8/13"}


def test_late_work_may_be_saved_over_the_first_download(week, handout):
    shutil.rmtree("class")
    save(answered(handout, **RIGHT), Path("class/bo/quiz.ipynb"))
    assert totals(grade(week)) == {"ann": "11/13", "bo": "8/13"}


def test_a_copy_without_hidden_files_keeps_the_teachers_marks(week):
    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns(".*"))
    assert totals(grade(week, out="copy")) == {"ann": "11/13", "bo": "4/13"}


def test_a_file_that_is_open_in_excel_is_named_and_nothing_changes(week, handout, monkeypatch):
    def everything():
        files = [
            *Path("out").glob("*.csv"),
            *Path("out").rglob("*.html"),
            *Path("out").rglob("*.json"),
        ]
        return {path: path.read_bytes() for path in files}

    def replace(path, target, usual=Path.replace):
        if Path(target).name == "marks.csv":
            raise PermissionError(13, "Access is denied")
        return usual(path, target)

    before = everything()
    save(answered(handout, **RIGHT, essay="Now."), Path("class/bo/quiz.ipynb"))
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(CourseError, match=r"marks\.csv cannot be written.*close it"):
        grade(week)
    assert everything() == before


@pytest.mark.parametrize("row", [0, 1])
def test_max_points_can_be_changed_on_any_one_row(row):
    for name in ("ann", "bo"):
        save(blank(), Path("class", name, REACT))
    grade()
    for most in ("4", "6"):
        rows = table(Path("out/marks.csv"))
        rows[row] |= {"points": "1", "max_points": most}
        with Path("out/marks.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0], *(each.values() for each in rows)])
        assert {each["max_points"] for each in grade().values()} == {str(11 + int(most))}


def test_a_written_answer_has_its_question_markdown_and_pictures_and_stays_text(week, handout):
    text = "**Bold** <script>x</script> ![a](attachment:image.png) ![b](http://127.0.0.1/b.png)"
    book = answered(handout, essay=text)
    find(book, "essay")["attachments"] = {"image.png": PICTURE}
    save(book, Path("class/ann/quiz.ipynb"))
    grade(week)
    for name in ("written.html", "feedback/ann.html"):
        page = Path("out", name).read_text("utf-8")
        assert "<strong>Bold</strong> &lt;script&gt;" in page and page.count("<img") == 1
        assert '<img src="data:image/png;base64,QUJD"' in page
    assert "not attempted, 0 / 5" in Path("out/feedback/bo.html").read_text("utf-8")
    assert "not attempted, 0 / 5" in Path("out/written.html").read_text("utf-8")
    last = table(Path("out/grades.csv"))[-1]
    assert (last["exercise"], last["points"], last["status"]) == ("essay", "0", "not attempted")


def test_the_feedback_shows_what_was_asked():
    book = solved()
    asked = book["cells"][index(book, "02-written") - 1]["source"]
    save(book, Path("class/ann", REACT))
    grade()
    words = max(
        asked.replace("`", "\n").replace("*", "\n").replace('"', "\n").split("\n")[1:], key=len
    )
    assert words.strip()[:30] in Path("out/feedback/ann.html").read_text("utf-8")


def test_a_handout_keeps_only_the_pictures_that_it_shows():
    text = "![](attachment:a.png)\n=== BEGIN MARK SCHEME ===\n![](attachment:b.png)\n=== END MARK SCHEME ==="
    task = cell(text, "t", "markdown", task=True, points=1)
    essay = cell("![](attachment:a.png)", "e", "markdown", solution=True)
    cells = [each | {"attachments": {"a.png": PICTURE, "b.png": PICTURE}} for each in (task, essay)]
    given = handout_of(save(notebook(cells), Path("a.ipynb")))
    assert [list(each.get("attachments", {})) for each in given.cells] == [["a.png"], []]


def test_data_colabs_lines_and_much_output_cost_nothing(edition, handout):
    book = answered(handout, **RIGHT | {"q3": "answer = json.load(open('data/n.json'))"})
    book["cells"].insert(0, cell("from google.colab import drive\ndrive.mount('d')\nimport json"))
    find(book, "q1")["outputs"] = [{"output_type": "stream", "text": "x" * 25_000_000}]
    save(book, Path("class/ann/quiz.ipynb"))
    save(5, Path("class/ann/data/n.json"))
    assert totals(grade(edition)) == {"ann": "8/8"}


def test_each_side_imports_its_own_module_of_one_name(handout):
    book = quiz()
    find(book, "t4")["source"] = "import helper\nassert answer == helper.WANTED"
    save(book, Path("own/quiz.ipynb"))
    write("own/helper.py", "WANTED = 5")
    for name, module in {
        "ann": "MINE = 5",
        "bo": "MINE = WANTED = 4",
        "cy": "MINE = 5\n" * 200_000,
    }.items():
        save(
            answered(handout, q3="from helper import MINE as answer"),
            Path("class", name, "quiz.ipynb"),
        )
        write(f"class/{name}/helper.py", module)
    rewrites = "open('helper.py', 'w').write('WANTED = 4'); answer = 4"
    save(answered(handout, q3=rewrites), Path("class/di/quiz.ipynb"))
    rows = grade(Path("own"))
    assert totals(rows) == {"ann": "2.5/8", "bo": "0/8", "cy": "0/8", "di": "0/8"}
    assert "helper.py differs" in rows["ann"]["note"] and "is 1 MB" in rows["cy"]["note"]


def test_what_hand_in_shows_is_what_grade_gives_and_it_carries_the_name():
    book = solved()
    find(book, "02-off-by-one")["source"] = (
        "open('notes.txt')\n" + find(book, "02-off-by-one")["source"]
    )
    find(book, "02-keep-thought")["source"] = "open('dia' + 'ry.txt')"
    save(book, Path("me/exercises", REACT))
    for name in ("notes.txt", "diary.txt"):
        write(f"me/exercises/{name}", "text")
    said = hand_in(Path("me"), "", "Ann Ash", 20, 1)
    assert "notes.txt" in said and "diary.txt" not in said
    Path("class").mkdir()
    shutil.move("me/Ann Ash.zip", "class/download (3).zip")
    rows = grade()
    assert list(rows) == ["Ann Ash"] and f"{rows['Ann Ash']['total']} of 11 points" in said
    assert {row["exercise"]: row["status"] for row in table(Path("out/grades.csv"))}[
        "02-off-by-one"
    ] == "passed"


@pytest.mark.parametrize(
    "names",
    [
        ("Ann_Ash_2031_09_14.ipynb", "bo_li_2031_10_15.ipynb"),
        ("cs_101_1001_02_react.ipynb", "cs_101_1002_02_react.ipynb"),
        ("1001周伟.ipynb", "1002章伟.ipynb"),
        ("hw-a-ash/a.ipynb", "hw-boli7/a.ipynb"),
        (
            "Lab_a-ash_attempt_2031-03-01-09-10-00_a.ipynb",
            "Lab_boli7_attempt_2031-03-01-09-10-00_a.ipynb",
        ),
    ],
)
def test_the_roster_knows_each_sender(names):
    people = [("Ann Ash", "1001", "a-ash"), ("Bo Li", "1002", "boli7")]
    for count, name in enumerate(names, 1):
        save({}, Path("class", name))
        found = owners(Path("class"), *((a, b, "", "", "", (), 0, c) for a, b, c in people))
        assert found == {"Ann Ash": 1, "Bo Li": count - 1}


def test_gradescopes_export_names_each_member_of_a_group():
    listed = "submission_7:\n  :submitters:\n  - :name: Ann\n  - :name: Bo\n"
    listed += "submission_8:\n  :submitters:\n  - :name: Cy"
    files = {f"x/submission_{n}/a.ipynb": "{}" for n in (7, 8)} | {
        "x/submission_metadata.yml": listed
    }
    Path("class.zip").write_bytes(zipped(files))
    assert owners(Path("class.zip")) == {"Ann": 1, "Bo": 1, "Cy": 1}


def test_a_roster_may_have_a_sheet_for_each_class_and_loses_no_row_in_silence(capsys):
    book = openpyxl.Workbook()
    for title, rows in {"一班": [["王芳", ""], ["", "has left"]], "二班": [["王芳", ""]]}.items():
        sheet = book.create_sheet(title)
        for row in [["姓名", "备注"], *rows]:
            sheet.append(row)
    book.save("r.xlsx")
    assert [p.in_full for p in read_roster(Path("r.xlsx")).people] == ["王芳 (一班)", "王芳 (二班)"]
    assert "line 3, names no student" in capsys.readouterr().out
    canvas = write("c.csv", "Student,ID,Section\nPoints Possible,,\nAnn,1,A\nBo,,A")
    assert [person.name for person in read_roster(canvas).people] == ["Ann", "Bo"]


def test_canvas_as_it_is(edition, handout, capsys):
    work = json.dumps(answered(handout, **RIGHT))
    Path("class.zip").write_bytes(
        zipped({"red_1_11_quiz.ipynb": work, "diazcy_3_12_Cy.zip": zipped({"quiz.ipynb": work})})
    )
    head = "LastName,FirstName,ID,Section,Quiz (9)\n,Points Possible,,,8\n"
    export = write("c.csv", head + "Ash,Ann,1,A,\nLi,Bo,2,A,\nDiaz,Cy,3,A,\nRoy,Di,4,A,N/A")
    grade(edition, "class.zip", roster=export)
    assert "If it is a team's" in capsys.readouterr().out
    teams = write("t.csv", "name,team\nAnn Ash,Red\nBo Li,Red\nCy Diaz,\nDi Roy,")
    grade(edition, "class.zip", roster=teams)
    assert write_gradebook([Path("out")], Path("filled.csv"), export)
    assert [row["Quiz (9)"] for row in table(Path("filled.csv"))][1:] == ["8.00"] * 3 + ["N/A"]
    with zipfile.ZipFile("out/feedback-canvas.zip") as archive:
        assert sorted(archive.namelist()) == ["diazcy_3_12_feedback.zip", "red_1_11_feedback.ipynb"]
        assert zipfile.ZipFile(archive.open("diazcy_3_12_feedback.zip")).namelist() == [
            "feedback.html"
        ]
        nbformat.validate(book := json.loads(archive.read("red_1_11_feedback.ipynb")))
        assert "of 8 points" in str(book)
