"""The commands in Chinese, and changing a workspace's language."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from grading.making import REACT, cell, find, graded, load, save, solved
from nbformat.sign import NotebookNotary
from typer.testing import CliRunner

from course_kit import doctor, hand_in, progress
from course_kit.cli import app
from course_kit.publish.slides import write_decks
from course_kit.workspace.update import update_workspace
from course_lib.language import speaking, tr
from course_lib.views.panel import STAND_IN

HAN = re.compile("[一-鿿]")
pytestmark = pytest.mark.usefixtures("two_lessons")

MINE = Path("my-course")
OLD = MINE / "exercises" / REACT


@pytest.fixture(autouse=True)
def apart(monkeypatch, tmp_path):
    monkeypatch.delenv("COURSE_LANG", raising=False)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    return result.output + str(result.exception or "")


def start(*arguments):
    return run("start", "--no-launch", "--lessons", "02", *arguments)


def answer(path, exercise, essay=""):
    book = load(path)
    find(book, exercise)["source"] = find(solved(), exercise)["source"]
    find(book, "02-written")["source"] += f"\n{essay}"
    return save(book, path).read_bytes()


def add_note(path, note):
    book = load(path)
    book["cells"].append(cell(note, kind="markdown") | {"id": "note"})
    return save(book, path).read_bytes()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_command_speaks_the_language_of_the_workspace_that_it_acts_on(monkeypatch):
    assert "你的课程文件夹是" in start("--lang", "zh")
    assert "你的课程文件夹是" in start()
    assert "Your course is in" in start("other")
    answer(OLD, "02-descriptions")
    shown = run("check")
    assert "\n  通过        2/2  02-descriptions\n  未作答      0/2  02-off-by-one\n" in shown
    assert "0 of 11 points" in run("check", "other")
    assert "找不到 nowhere" in run("check", "nowhere")
    assert "对不上任何笔记本" in run("hand-in", "--only", "77")
    assert "Name a folder or a zip" in run("grade", "nowhere", "--out", "marks")
    monkeypatch.chdir("other")
    assert "请提交" in run("hand-in", ".." / OLD)
    monkeypatch.setenv("COURSE_LANG", "en")
    assert "2 of 11 points" in run("check", ".." / OLD)


def test_progress_hand_in_and_doctor_speak_chinese(capsys, monkeypatch):
    start("--lang", "zh")
    answer(OLD, "02-descriptions")
    assert "得 2 分" in progress().html and "未通过" in progress().html
    hand_in()
    assert "02-off-by-one: 未作答" in capsys.readouterr().out
    monkeypatch.setattr(doctor, "_run_in_kernel", lambda code: "")
    shown = run("doctor")
    assert "\n正常  内核       python3" in shown and "\n正常  交互组件   ipywidgets" in shown
    assert "一切正常" in shown


@pytest.mark.parametrize(
    ("encoding", "words"), [("gbk", "未作答"), ("cp1252", "not attempted"), ("ascii", "Next: try")]
)
@pytest.mark.slow
def test_a_console_that_cannot_show_chinese_gets_english(encoding, words):
    update_workspace(Path("课程"), lessons="02", language="zh")
    done = subprocess.run(
        [sys.executable, "-m", "course_kit", "check", "课程"],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
    )
    assert words in done.stdout.decode(encoding) and not done.stderr


def test_the_chinese_lessons_are_trusted_and_an_edit_is_not():
    start("--lang", "zh")
    lesson = MINE / "notebooks" / REACT
    notary = NotebookNotary()
    assert notary.check_signature(nbformat.read(lesson, as_version=4))
    add_note(lesson, "笔记")
    start()
    assert not notary.check_signature(nbformat.read(lesson, as_version=4))
    notary.store.close()


def test_there_and_back_with_no_work_is_the_english_workspace_again():
    update_workspace(MINE)
    before = contents(MINE)
    update_workspace(MINE, language="zh")
    assert contents(MINE) != before
    update_workspace(MINE, language="en")
    assert contents(MINE) == before


def test_work_goes_with_the_learner_from_one_language_to_the_other_and_back(tmp_path):
    lesson = MINE / "notebooks" / REACT
    start()
    work = [answer(OLD, "02-descriptions", "Because."), add_note(lesson, "A note")]
    said = start("--lang", "zh")
    assert "课程已换成中文" in said and "earlier-work" in said
    assert all(HAN.search(load(path)["cells"][0]["source"]) for path in (OLD, lesson))
    assert f"试做 {OLD} 里的" in run("check")
    work += [answer(OLD, "02-off-by-one", "因为。"), lesson.read_bytes()]

    assert "now in English" in start("--lang", "en")
    assert list(MINE.glob("[ne]*/*.ipynb")) in ([OLD, lesson], [lesson, OLD])
    assert not any(HAN.search(load(path)["cells"][0]["source"]) for path in (OLD, lesson))
    assert load(lesson)["cells"][-1]["source"] == "A note"
    assert sorted(contents(MINE / "earlier-work").values()) == sorted(work)
    assert "4 of 11 points" in run("check")
    assert "4 of 11 points" in run("hand-in", "--name", "bo")
    with zipfile.ZipFile(MINE / "bo.zip") as archive:
        archive.extractall("class/bo")
    assert sum(int(row["points"]) for row in graded(Path("class"), tmp_path / "out")) == 4
    assert "Because.<br>\n因为。" in (tmp_path / "out/written.html").read_text("utf-8")


def test_no_file_stays_in_the_language_that_was_left():
    update_workspace(MINE, lessons="00-02")
    answer(OLD, "02-descriptions")
    update_workspace(MINE, lessons="00", solutions=False, language="zh")
    assert all(HAN.search(load(p)["cells"][0]["source"]) for p in MINE.glob("*/*.ipynb"))
    update_workspace(MINE, language="en")
    assert list(MINE.rglob("*zh-CN*")) == []


def test_a_notebook_that_was_only_opened_or_run_is_no_work():
    update_workspace(MINE, lessons="02")
    for path in (MINE / "notebooks" / REACT, OLD):
        book = load(path)
        book["metadata"]["language_info"] = {"name": "python", "version": "3.99"}
        printed = {"output_type": "stream", "name": "stdout", "text": "A reply"}
        next(each for each in book["cells"] if "outputs" in each)["outputs"] = [printed]
        book["cells"].append(cell(""))  # which Shift+Enter adds at the end
        save(book, path)
    assert update_workspace(MINE, language="zh").report == ""
    assert not (MINE / "earlier-work").exists()


def test_slides_are_in_the_workspaces_language_or_the_one_asked_for(monkeypatch):
    def deck(*arguments):
        run("slides", *arguments)
        return Path("slides/02_react.html").read_text("utf-8")

    english, chinese = deck(), deck("--lang", "zh")
    assert '<html lang="en">' in english and '<html lang="zh-CN">' in chinese
    assert "下一页" in chinese and "猜一猜" in chinese
    start("--lang", "zh")
    monkeypatch.chdir(MINE)
    assert (deck(), deck("--lang", "en")) == (chinese, english)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_deck_does_not_ask_for_a_widget_to_be_run(language):
    with speaking(language):
        sentence = tr(STAND_IN)
    shown = [
        {"text/html": f"<b>still</b><p><small>{sentence}</small></p>"},
        {"text/plain": sentence},
    ]
    outputs = [nbformat.v4.new_output("display_data", data) for data in shown]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("w", outputs=outputs)])
    save(json.loads(nbformat.writes(book)), Path("notebooks/a.ipynb"))
    deck = write_decks(Path("out"), Path(), "zh")[0].read_text("utf-8")
    assert "<b>still</b>" in deck and sentence not in deck
