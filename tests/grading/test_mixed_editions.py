"""A class in which some have the English notebooks, and some the Chinese."""

import json
import re
import shutil

import pytest
from grading.making import (
    MIXED,
    REACT,
    ROOT,
    cell,
    command,
    find,
    graded,
    index,
    load,
    marked,
    mixed,
    save,
    strip_labels,
    table,
    verdicts,
)

from course_kit.classroom.grading import grade
from course_kit.marking.edition import load_edition
from course_kit.notebook.translation import translated_file
from course_kit.workspace.update import update_workspace

HAN = re.compile("[一-鿿]")
NAMES = sorted(path.name for path in ROOT.glob("exercises/*.ipynb"))


def chinese(name):
    book = json.loads(translated_file(ROOT, "zh", name))
    for each in book["cells"]:
        each["source"] = "".join(each["source"])
    return book


def mixed_in_chinese():
    book = chinese(f"exercises/{REACT}")
    for name in ("02-other-format", "02-descriptions", "02-off-by-one"):
        find(book, name)["source"] = find(mixed(), name)["source"]
    return book


def page(out, student):
    return (out / "feedback" / f"{student}.html").read_text("utf-8")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_a_blank_chinese_notebook_has_no_attempt_and_no_written_answer(name):
    sheet = marked(chinese(f"exercises/{name}"))
    assert {(mark.status, mark.note) for mark in sheet.marks} == {("not attempted", "")}
    assert [answer.text for answer in sheet.written if answer.text] == []


def test_a_chinese_notebook_with_no_labels_gets_the_same_marks():
    book = mixed_in_chinese()
    find(book, "02-written")["source"] += "\n因为模型没有记忆。"
    strip_labels(book)
    sheet = marked(book)
    assert verdicts(sheet) == MIXED
    assert [answer.text for answer in sheet.written] == ["因为模型没有记忆。"]


def test_an_english_notebook_reads_no_catalog(monkeypatch):
    monkeypatch.setattr("polib.pofile", None)
    assert verdicts(marked(mixed(), load_edition())) == MIXED


@pytest.mark.slow
def test_each_student_is_told_in_their_language_and_the_teacher_in_english(tmp_path):
    quoting = mixed()
    quoting["cells"].append(cell("我的笔记：这道题很难。", kind="markdown"))
    save(quoting, tmp_path / "class/ann" / REACT)
    save(mixed_in_chinese(), tmp_path / "class/bo" / REACT)
    save(chinese(f"notebooks/{REACT}"), tmp_path / "class/cy" / REACT)
    (tmp_path / "class/di").mkdir()
    (tmp_path / "class/di" / REACT).write_bytes(b"")
    (tmp_path / "course-language.txt").write_text("zh", "utf-8")  # the teacher's own workspace
    (tmp_path / "mine.csv").write_text("student,exercise,points\nbo,02-keep-thought,1\n", "utf-8")
    out = tmp_path / "out"

    said = command("grade", "class", "--out", out).stdout
    assert "Graded 4 students" in said and "versions" not in said and not HAN.search(said)
    rows = table(out / "grades.csv")
    for student in ("ann", "bo"):
        assert [(r["status"], int(r["points"])) for r in rows if r["student"] == student] == MIXED
    notes = {r["student"]: r["note"] for r in rows if r["status"] == "failed"}
    assert HAN.search(notes["bo"]) and not HAN.search(notes["ann"])
    for name in ("gradebook.csv", "files.csv"):
        assert not HAN.search((out / name).read_text("utf-8"))
    report = (out / "report.html").read_text("utf-8")
    assert '<html lang="en">' in report and "is the lesson, and not its exercises" in report
    assert '<html lang="en">' in page(out, "ann") and ">not attempted<" in page(out, "ann")
    assert '<html lang="zh-CN">' in page(out, "bo") and ">未作答<" in page(out, "bo")
    assert "是课文" in page(out, "cy")
    assert "是空文件" in page(out, "di")  # as most of the class has it

    again = command("grade", "class", "--out", out, "--marks", "mine.csv").stdout
    assert again.count("already graded") == 2
    assert "这个分数是老师给的" in page(out, "bo")
    assert "The teacher gave this mark" in (out / "grades.csv").read_text("utf-8")


def test_what_the_grader_itself_finds_is_said_in_chinese(tmp_path):
    book = chinese(f"exercises/{REACT}")
    find(book, "02-other-format")["source"] = "input()"
    find(book, "02-keep-thought")["source"] = "import os; os._exit(3)"
    second_try = cell(
        find(mixed(), "02-descriptions")["source"].partition("\n")[2], kind="markdown"
    )
    book["cells"].insert(index(book, "02-descriptions") + 1, second_try)
    save(book, tmp_path / "class/bo" / REACT)
    graded(tmp_path / "class", tmp_path / "out")
    for words in ("代码调用了 input()", "退出码 3", "02-descriptions 的答案取自"):
        assert words in page(tmp_path / "out", "bo")
    assert "was taken from cell" in table(tmp_path / "out/gradebook.csv")[0]["note"]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.slow
def test_a_teachers_copy_of_the_solutions_marks_both_editions(tmp_path, language):
    own = chinese(f"solutions/{REACT}") if language == "zh" else load(ROOT / "solutions" / REACT)
    find(own, "02-other-format-check")["metadata"]["nbgrader"]["points"] = 9
    save(own, tmp_path / "own/week2.ipynb")
    save(mixed(), tmp_path / "class/ann/a.ipynb")
    save(mixed_in_chinese(), tmp_path / "class/bo/b.ipynb")
    save(load(ROOT / "exercises" / REACT), tmp_path / "class/cy/c.ipynb")
    save(chinese(f"exercises/{REACT}"), tmp_path / "class/di/d.ipynb")
    out = tmp_path / "out"
    rows = graded(tmp_path / "class", out, tmp_path / "own")
    assert [row["total"] for row in table(out / "gradebook.csv")] == ["11", "11", "0", "0"]
    assert {row["status"] for row in rows if row["student"] in ("cy", "di")} == {"not attempted"}
    assert "No answer." in page(out, "cy") and "没有作答。" in page(out, "di")


def test_a_whole_chinese_workspace_and_a_lab_are_known_for_what_they_are(tmp_path):
    update_workspace(tmp_path / "class/bo", lessons="02", language="zh")
    save(mixed_in_chinese(), tmp_path / "class/bo/exercises" / REACT)
    lab = chinese("notebooks/lab_b_reflexion.ipynb")
    lab["cells"][0]["source"] = "# 实验 B · Reflexion"
    save(lab, tmp_path / "class/cy/lab.ipynb")
    shutil.copy(ROOT / "exercises" / REACT, tmp_path / "class/cy")
    grade(tmp_path / "class", tmp_path / "out", None, 20, 2)
    outcomes = {row["file"]: row["outcome"] for row in table(tmp_path / "out/files.csv")}
    assert "is the lesson" in outcomes.pop("cy/lab.ipynb")
    assert set(outcomes.values()) == {
        "Marked, as 02_react.",
        "Not marked: it came with the course.",
    }
