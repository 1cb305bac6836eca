"""The roster, the marks sheet, hand-in, and the faults that once gave a wrong mark in silence."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from grading.making import (
    PARTLY,
    REACT,
    RIGHT,
    ROOT,
    answered,
    cell,
    command,
    find,
    index,
    load,
    marked,
    mixed,
    notebook,
    quiz,
    save,
    solved,
    table,
    verdicts,
)
from grading.test_submissions import zipped

from course_kit import hand_in
from course_kit.classroom import grading as classroom
from course_kit.classroom.roster import Person, read_roster
from course_kit.classroom.term.totals import write_gradebook
from course_kit.files import CourseError
from course_kit.marking.edition import load_edition
from course_kit.notebook.choosing import chosen
from course_kit.notebook.handout import handed_out, handout
from course_kit.workspace.update import update_workspace


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def grade(solutions=None, pile="class", out="out", **options):
    classroom.grade(Path(pile), Path(out), solutions, 20, 2, **options)
    return {row["student"]: row for row in table(Path(out, "gradebook.csv"))}


def totals(rows):
    return {name: f"{row['total']}/{row['max_points']}" for name, row in rows.items()}


def blank(name=REACT):
    return load(ROOT / "exercises" / name)


def test_a_whole_folder_gets_a_warning_and_only_settles_it(capsys):
    save(solved(), Path("class/ann", REACT))
    update_workspace(Path("class/bo/my-course"), lessons="01-02")
    save(mixed(), Path("class/bo/my-course/exercises", REACT))
    assert totals(grade())["ann"] != "11/11"
    assert "add --only 02_react" in capsys.readouterr().out.splitlines()[-1]
    assert totals(grade(only="2")) == {"ann": "11/11", "bo": "6/11"}
    outcomes = {row["file"]: row["outcome"] for row in table(Path("out/files.csv"))}
    visible = [p for p in Path("class").rglob("[!.]*") if p.is_file()]
    assert set(outcomes) == {path.relative_to("class").as_posix() for path in visible}
    assert "--only leaves out" in outcomes["bo/my-course/exercises/01_tools.ipynb"]


def test_work_that_is_no_notebook_is_not_taken_for_idleness():
    lesson = (ROOT / "notebooks" / REACT).read_bytes()
    files = {
        "ann.zip": zipped({REACT: json.dumps(solved())}),
        "bo/a.pdf": "",
        f"cy/{REACT}": lesson,
    }
    Path("class.zip").write_bytes(zipped({"第2周/一班.zip": zipped(files)}))
    rows = grade(pile="class.zip")
    assert totals(rows) == {"ann": "11/11", "bo": "0/11", "cy": "0/11"}
    assert "only a.pdf" in rows["bo"]["note"] and "is the lesson" in rows["cy"]["note"]


@pytest.mark.slow
def test_check_hand_in_and_grade_agree(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-this-is-my-key")
    update_workspace(course := Path("my-course"))
    write("my-course/.env", "LLM_API_KEY=sk-this-is-my-key")
    write("my-course/exercises/mine.py", "import other\nKEY = 'sk-this-is-my-key'")
    write("my-course/exercises/other.py", "")
    write("my-course/exercises/diary.py", "")
    first, second = mixed(), blank()
    first["cells"].append(cell("import mine  # sk-this-is-my-key"))
    first["cells"].append(cell(f"typed = 'sk-{'4x' * 16}my-key'"))  # in no setting
    find(second, "02-keep-thought")["source"] = find(solved(), "02-keep-thought")["source"]
    save(first, course / "exercises" / REACT)
    save(second, course / "exercises" / "02_react.new.ipynb")
    assert "9 of 11 points" in command("hand-in", "--name", "王/芳").stdout
    with zipfile.ZipFile("my-course/王_芳.zip") as archive:
        names = [REACT, "02_react.new.ipynb", "mine.py", "other.py"]
        assert archive.namelist() == [f"exercises/{name}" for name in names]
        assert not [name for name in archive.namelist() if b"my-key" in archive.read(name)]
    Path("class/bo").mkdir(parents=True)
    shutil.copy("my-course/王_芳.zip", "class")
    for number, name in enumerate(names[:2]):
        shutil.copy(course / "exercises" / name, "class/bo")
        shutil.copy(course / "exercises" / name, f"class/cy_7_{number + 1}_{name}")
    assert set(totals(grade()).items()) == {("王/芳", "9/11"), ("bo", "9/11"), ("cy", "9/11")}
    assert "9 of 11 points" in command("check", "class/bo").stdout


def test_a_resubmission_counts_even_with_fewer_answers(edition, handout):
    fewer = answered(handout, q3="answer = 5")
    save(fewer, Path("class/ann_1_10_quiz.ipynb"))
    save(answered(handout, **RIGHT), Path("class/ann_1_9_quiz.ipynb"))
    os.utime(save(answered(handout, **RIGHT), Path("class/bo/z.ipynb")), (1e9, 1e9))
    save(fewer, Path("class/bo/a.ipynb"))
    os.utime(save(answered(handout, **RIGHT), Path("class/cy/a.ipynb")), (1e9, 1e9))
    save(load(handout), Path("class/cy/blank.ipynb"))
    rows = grade(edition)
    assert totals(rows) == {"ann": "2.5/8", "bo": "2.5/8", "cy": "8/8"}
    assert "would earn more: 8" in rows["ann"]["note"]


@pytest.mark.parametrize("where", ["below", "markdown", "fenced", "in place"])
def test_an_answer_in_another_cell_is_found_and_flagged(where):
    book, right = mixed(), find(solved(), "02-off-by-one")["source"].partition("\n")[2]
    if where == "in place":
        find(book, "02-off-by-one").update(cell_type="markdown", source=right)
    else:
        text = f"Try two:\n```python\n{right}\n```" if where == "fenced" else right
        added = cell(text, kind="code" if where == "below" else "markdown")
        book["cells"].insert(index(book, "02-off-by-one-check") + 1, added)
    sheet = marked(book)
    assert verdicts(sheet)[2] == ("passed", 2) and "was taken from cell" in sheet.notice


@pytest.mark.parametrize(("offset", "kind"), [(0, "markdown"), (1, "markdown"), (2, "code")])
def test_an_essay_in_a_new_cell_is_found(offset, kind):
    book = blank()
    book["cells"].insert(index(book, "02-written") + offset, cell("I think so, mostly.", kind=kind))
    assert [each.text for each in marked(book).written] == ["I think so, mostly."]


@pytest.mark.parametrize("prefix", ["ann_1_{}_", "Ann Lee_1_assignsubmission_file_", "ann_"])
def test_a_flat_downloads_module_is_imported(prefix, edition, handout):
    book = answered(handout, **RIGHT | {"q3": "from helper import answer"})
    save(book, Path("class", prefix.format(5) + "quiz.ipynb"))
    write(f"class/{prefix.format(6)}helper.py", "answer = 5")
    assert list(totals(grade(edition)).values()) == ["8/8"]


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("# --- BEGIN HIDDEN TESTS ---", "# --- END HIDDEN TESTS ---"),
        ("### begin hidden test", "### End of hidden tests"),
        ("#BEGIN_HIDDEN_TESTS", "#END  HIDEN TESTS"),
        ("=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ==="),
        ("<!-- Begin marking scheme -->", "<!-- end marking scheme -->"),
    ],
)
def test_nothing_hidden_is_handed_out(begin, end):
    kept = "# Begin your solution with a docstring"
    assert handed_out(f"{kept}\n{begin}\nsecret\n{end}", True, False, "") == kept


@pytest.mark.parametrize("line", ["### AUTOTEST f(1)", "  ## hashed autotest f(1)"])
def test_an_autotest_is_refused(line):
    save(notebook([cell(line, "t", grade=True, points=1)]), Path("own/a.ipynb"))
    with pytest.raises(CourseError, match="cell 1 has an AUTOTEST"):
        load_edition(Path("own"))


def test_check_does_not_pass_what_only_hidden_tests_can_judge():
    answer = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
    test = '"""Of f."""\n### BEGIN HIDDEN TESTS\nassert f() == 1\n### END HIDDEN TESTS'
    book = notebook([cell(answer, "f", solution=True), cell(test, "t", grade=True, points=1)])
    given = handout(save(book, Path("own.ipynb")))
    assert "not attempted    0/1" in command("check", save(given, Path("a.ipynb"))).stdout
    given.cells[0].source = "def f():\n    return 2"
    done = command("check", save(given, Path("a.ipynb")))
    assert done.returncode == 1 and "tests hidden     0/1" in done.stdout


def test_a_test_that_is_above_its_points_earns_nothing():
    book = quiz()
    find(book, "t4")["source"] = "answer"
    save(book, Path("own/quiz.ipynb"))
    assert verdicts(marked(book, load_edition(Path("own"))))[2] == ("failed", 0)


def test_another_week_or_class_cannot_replace_the_first():
    save(solved(), Path("class/ann", REACT))
    save(blank("01_tools.ipynb"), Path("week2/ann/a.ipynb"))
    save(mixed(), Path("others/bo/a.ipynb"))
    first = grade()
    for pile in ("week2", "others"):
        with pytest.raises(CourseError, match="another assignment: 02_react"):
            grade(pile=pile)
    save(mixed(), Path("class/late", REACT))
    assert grade()["ann"] == first["ann"]


@pytest.mark.slow
def test_a_workspace_remembers_its_options_and_is_never_nested():
    def held(kind):
        return [path.name[:2] for path in sorted(Path("my-course", kind).glob("*.ipynb"))]

    command("start", "--no-launch", "--no-solutions", "--lessons", "0-1")
    assert command("start", "--no-launch", cwd="my-course/exercises").returncode == 0
    assert (held("notebooks"), held("solutions")) == (["00", "01"], [])
    assert "inside your course" in command("start", "again", "--no-launch", cwd="my-course").stderr
    command("start", "--no-launch", "--lessons", "00-02")
    assert (held("exercises"), held("solutions")) == (["00", "01", "02"], [])
    assert len(list(Path().rglob(".course-files.json"))) == 1
    book = load(lesson := Path("my-course/notebooks/01_tools.ipynb"))
    save(book | {"cells": [*book["cells"], cell("My own slide.", kind="markdown")]}, lesson)
    command("slides", cwd="my-course")
    assert "My own slide." in Path("my-course/slides/01_tools.html").read_text(encoding="utf-8")


def test_a_choice_of_lessons_is_read_or_refused():
    names = ["01_a", "02_b", "10_c", "lab_a_x"]
    assert chosen("1，10, labs", names, "") == ["01_a", "10_c", "lab_a_x"]
    assert chosen("01–02", names, "") == chosen("02_b.ipynb,01", names, "") == names[:2]
    for choice in ("03", "02-01", "01-99", ",", "0"):
        with pytest.raises(CourseError, match="--only names"):
            chosen(choice, names, "--only")


@pytest.mark.parametrize(
    "text",
    [
        "name,student number\nZoë Li,0012\n王芳,2024007",
        "name,student number\n-,-\nZoë Li,12.0\n王芳,2024007.0",
        "2024 名单\n\n序号;学号;姓名\n1;12;Zoe Li\n;;\n2;2024007;王 芳",
        "First name,Surname,ID number\nZoë,Li,0012\n芳,王,2024007",
        'Student,ID,SIS User ID,SIS Login ID,Section\n  Points Possible,,,,\n"Li, Zoë",5,0012,z,A\n王芳,6,2024007,w,A',  # noqa: E501
        [["Class list"], ["姓名", "学号"], ["Zoë Li", "0012"], ["王芳", 2024007]],
    ],
)
def test_a_roster_is_read_as_it_was_saved(text):
    if isinstance(text, list):
        book = openpyxl.Workbook()
        for row in text:
            book.active.append(row)
        book.save(path := Path("roster.xlsx"))
    else:
        path = write("roster.csv", text)
    roster = read_roster(path)
    zoe, fang = roster.people
    for sender in ("lizoe", "Zoe_Li", "0012", "zoe li week 2"):
        assert roster.candidates(Person(sender)) == [zoe]
    for sender in ("王芳", "2024007王芳", "王芳_第2周作业", "2024007"):
        assert roster.candidates(Person(sender)) == [fang]
    assert roster.candidates(Person("王芳芳")) == roster.candidates(Person("Zoe")) == []
    assert roster.candidates(Person("0012 王芳")) == [zoe, fang]


def test_a_file_of_nobody_or_of_two_people_is_asked_about(edition, handout, capsys):
    for name in ("Li Wei", "102 Li Wei", "stranger"):
        save(answered(handout, **RIGHT), Path("class", name, "quiz.ipynb"))
    roster = "name,number,alias\nLi Wei,101,{}\nLi Wei,102,\nAnn Ash,103,{}"
    rows = grade(edition, roster=write("roster.csv", roster.format("", "")))
    assert [name for name, row in rows.items() if row["total"] == "0"] == [
        "Ann Ash",
        "Li Wei (101)",
    ]
    said = capsys.readouterr().out
    assert "It may be Li Wei (101) or Li Wei (102)" in said and "Who is stranger?" in said
    rows = grade(edition, roster=write("roster.csv", roster.format("Li Wei", "stranger")))
    assert totals(rows) == dict.fromkeys(["Ann Ash", "Li Wei (101)", "Li Wei (102)"], "8/8")


@pytest.fixture
def essays(edition, handout):
    save(answered(handout, **RIGHT, essay="<b>Mine.</b>"), Path("class/ann.ipynb"))
    save(answered(handout, **PARTLY, essay="Dunno."), Path("class/=bo.ipynb"))
    assert totals(grade(edition)) == {"ann": "8/8", "'=bo": "4/8"}
    return edition


def test_hand_marks_count_survive_a_regrade_and_run_no_notebook(
    essays, handout, monkeypatch, capsys
):
    page = Path("out/written.html").read_text(encoding="utf-8")
    assert page.index("Because.") < page.index("Dunno.") < page.index("&lt;b&gt;Mine.")
    sheet = write(
        "mine.csv", "Student;Exercise;Points;Comment\nAnn;essay;4,5;-<i>Good\n=bo;Q3;2.5;"
    )
    with monkeypatch.context() as patch:
        patch.setattr(classroom, "mark_notebook", lambda *_: pytest.fail("A notebook was run."))
        expected = {"ann": "12.5/13", "'=bo": "5.5/13"}
        assert totals(grade(essays, marks=sheet)) == totals(grade(essays)) == expected
    assert "essay: 1 still to mark" in capsys.readouterr().out
    assert ">-&lt;i&gt;Good<" in Path("out/feedback/ann.html").read_text(encoding="utf-8")
    assert not list(Path("out").glob("*.edited*"))
    save(answered(handout, **RIGHT, essay="Better."), Path("class/ann.ipynb"))
    assert totals(grade(essays)) == expected
    assert "ann's essay has changed since" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ann,essay,6", "out of 5"),
        ("ann,essay,-1", "below 0"),
        ("ann,essay,4/5", "not a number"),
        ("anne,essay,1", "no student is called 'anne'"),
        ("ann,esay,1", "no exercise is called 'esay'"),
        ("ann,essay,1\nann,essay,2", "lines 2 and 3"),
    ],
)
def test_a_bad_marks_sheet_changes_nothing(essays, row, cause):
    before = Path("out/grades.csv").read_bytes()
    with pytest.raises(CourseError, match=cause):
        grade(essays, marks=write("mine.csv", f"student,exercise,points\n{row}"))
    assert Path("out/grades.csv").read_bytes() == before


def week(name, *rows):
    Path(name).mkdir()
    write(f"{name}/gradebook.csv", "\n".join(["student,total,max_points", *rows]))
    return Path(name)


def test_a_translated_worksheet_is_filled_in_and_a_stranger_is_not_guessed(capsys):
    header = "ID,Vollständiger Name,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
    rows = 'Teilnehmer/in7,Ann Ash,{},"20,00",-,-\nTeilnehmer/in8,Bo Bell,,"20,00",-,-\n'
    folder = week("w1", "ashann,3,8", "Robert,8,8")
    assert not write_gradebook(
        [folder], Path("up.csv"), write("down.csv", header + rows.format(""))
    )
    assert Path("up.csv").read_text(encoding="utf-8") == header + rows.format('"7,50"')
    assert "Robert has no row" in capsys.readouterr().out


def test_canvas_needs_to_know_the_column_and_keeps_an_excuse():
    text = "Student,ID,Section,Quiz (1),Agents (2)\nPoints Possible,,,5,30\nAnn,1,A,4,{}\nBo,2,A,3,EX\n"
    folders = [week("w1", "Ann,1,4", "Bo,0,4"), week("w2", "Ann,3,8", "Bo,0,8")]
    with pytest.raises(CourseError, match="which column"):
        write_gradebook(folders, Path("up.csv"), write("down.csv", text.format("")))
    assert write_gradebook(folders, Path("up.csv"), Path("down.csv"), "agents")
    assert Path("up.csv").read_text(encoding="utf-8") == text.format("10.00")


@pytest.mark.parametrize(
    ("folders", "own"),
    [
        (["二班/王芳"], "0"),
        (["1班/王芳"], "8"),
        (["2024999_王芳"], "0"),
        (["Mon/王芳", "Mon/李伟", "Tue/王芳", "Tue/张三"], "0"),
        (["一班/王芳", "二班/王芳"], "8"),
    ],
)
def test_a_name_is_not_enough_against_a_class_or_a_number(folders, own, edition, handout):
    for folder in folders:
        save(answered(handout, **RIGHT), Path("class", folder, "quiz.ipynb"))
    rows = grade(edition, roster=write("r.csv", "学号,姓名,班级\n2024001,王芳,一班\n合计,1,"))
    assert [row["total"] for row in rows.values() if row["number"]] == [own]
    assert sum(row["total"] == "8" for row in rows.values()) == len(folders)


def test_marks_outlast_a_roster_that_renames_namesakes(edition, handout):
    for id in (12, 13):
        save(answered(handout, essay="Yes."), Path(f"class/libo_{id}_1_quiz.ipynb"))
    grade(
        edition,
        marks=write("m.csv", "student,exercise,points\nlibo (12),essay,1\nlibo (13),essay,2"),
    )
    roster = write("r.csv", 'Student,ID,SIS User ID,Section\n"Li, Bo",12,S2,A\n"Li, Bo",13,S3,A')
    assert totals(grade(edition, roster=roster)) == {"Li, Bo (S2)": "1/13", "Li, Bo (S3)": "2/13"}


def test_hand_in_works_from_a_notebook_and_overwrites_only_its_own_zip(monkeypatch, capsys):
    save(mixed(), Path("course/exercises", REACT))
    save(blank("01_tools.ipynb"), Path("course/exercises/01_tools.ipynb"))
    write("course/Ann.zip", "my photos")
    monkeypatch.chdir("course/exercises")
    hand_in()
    assert "6 of 11 points" in capsys.readouterr().out
    hand_in("01,02")
    with zipfile.ZipFile("../hand-in.zip") as archive:
        assert len(archive.namelist()) == 2
    hand_in(name="Ann")
    assert "kept as Ann.edited.zip" in capsys.readouterr().out
    assert Path("../Ann.edited.zip").read_text("utf-8") == "my photos"
    assert not Path("../hand-in.edited.zip").exists()
