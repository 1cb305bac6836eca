"""A whole class: the tables, the pages, and resuming."""

import json
import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from grading.making import (
    MIXED,
    PARTLY,
    REACT,
    RIGHT,
    answered,
    command,
    find,
    graded,
    mixed,
    quiz,
    save,
    solved,
    table,
)

from course_kit.classroom import resume
from course_kit.classroom.grading import grade
from course_kit.files import CourseError
from course_kit.marking.edition import load_edition
from course_kit.marking.running.process import Watch
from course_kit.notebook.reading import MAX_NOTEBOOK_BYTES

SCRIPT = "<script>alert(1)</script>"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("run")
    folder, out = root / "class", root / "out"
    save(solved(), folder / "王芳" / REACT)
    book = mixed()
    book["metadata"]["kernelspec"]["name"] = "conda-env-mine"
    path = save(book, folder / "=1+1" / "final version.ipynb")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    os.utime(save(solved(), folder / "twice" / REACT), (1e9, 1e9))
    book = solved()
    find(book, "02-off-by-one")["source"] = find(mixed(), "02-off-by-one")["source"]
    find(book, "02-descriptions")["source"] = f"raise ValueError('{SCRIPT}' + chr(0xD800))"
    find(book, "02-written")["source"] = f"My view: {SCRIPT}"
    save(book, folder / "twice" / "02_react (1).ipynb")
    bad = {"corrupt": b'{"cells": [', "empty": b"", "large": b" " * (MAX_NOTEBOOK_BYTES + 1)}
    for student, content in bad.items():
        (folder / student).mkdir()
        (folder / student / REACT).write_bytes(content)
    (folder / "absent").mkdir()
    save(quiz(), folder / "stray" / "other.ipynb")
    before = contents(folder)
    done = command("grade", folder, "--out", out)
    assert done.returncode == 0, done.stderr
    rows = table(out / "grades.csv")

    def of(student):
        return [row for row in rows if row["student"] == student]

    return SimpleNamespace(folder=folder, out=out, of=of, before=before, printed=done.stdout)


def test_grades_csv_opens_in_excel(run):
    header = b"\xef\xbb\xbfstudent,notebook,exercise,points,max_points,status,note\r\n"
    assert (run.out / "grades.csv").read_bytes().startswith(header)
    first = ["王芳", "02_react", "02-other-format", "4", "4", "passed", ""]
    assert list(run.of("王芳")[0].values()) == first


def test_a_new_name_a_bom_and_another_kernel_change_nothing_and_a_formula_stays_text(run):
    assert [(row["status"], int(row["points"])) for row in run.of("'=1+1")] == MIXED


@pytest.mark.parametrize(
    ("student", "status", "note"),
    [
        ("corrupt", "unreadable", "02_react.ipynb is corrupt"),
        ("empty", "unreadable", "02_react.ipynb is empty"),
        ("large", "unreadable", "the limit is 100 MB"),
        ("absent", "missing", "02_react was not handed in"),
    ],
)
def test_a_bad_file_has_rows_that_say_so(run, student, status, note):
    rows = run.of(student)
    assert [(row["status"], row["points"]) for row in rows] == [(status, "0")] * 4
    assert note in rows[0]["note"]


def test_a_notebook_of_another_course_has_a_row(run):
    row = list(run.of("stray")[-1].values())[1:]
    assert row == [
        "other.ipynb",
        "",
        "0",
        "0",
        "unreadable",
        "other.ipynb holds none of the exercises.",
    ]


def test_of_two_versions_the_newer_is_graded_and_every_row_says_so(run):
    rows = run.of("twice")
    assert [row["points"] for row in rows] == ["4", "0", "0", "3"]
    assert all("Graded 02_react (1).ipynb, and not 02_react.ipynb" in row["note"] for row in rows)


def test_the_gradebook_has_a_row_for_each_student(run):
    rows = {row["student"]: list(row.values())[1:5] for row in table(run.out / "gradebook.csv")}
    assert len(rows) == 8
    assert rows["王芳"] == ["11", "11", "11", "100"]
    assert rows["'=1+1"] == ["6", "6", "11", "54.5"]
    assert rows["absent"] == ["0", "0", "11", "0"]


def test_students_text_stays_text(run):
    page = (run.out / "feedback" / "twice.html").read_text(encoding="utf-8")
    assert "My view: &lt;script&gt;" in page
    assert "ValueError: &lt;script&gt;" in page
    assert all(b"<script" not in path.read_bytes() for path in run.out.rglob("*.html"))


def test_the_report_gives_pass_rates_and_the_commonest_mistake_first(run):
    page = (run.out / "report.html").read_text(encoding="utf-8")
    assert re.findall(r">(\d+)%<", page) == ["38", "25", "12", "25"]
    mistakes = re.findall(r"<b>(\d+)</b>\s*<div>\s*<h3>(.*)</h3>", page)
    assert mistakes == [("2", "02-off-by-one"), ("1", "02-descriptions")]
    assert 'href="feedback/%E7%8E%8B%E8%8A%B3.html"' in page


def test_progress_is_shown_and_submissions_are_unchanged(run):
    assert "[4/4]" in run.printed
    assert contents(run.folder) == run.before
    with pytest.raises(CourseError, match="never changed"):
        graded(run.folder, run.folder / "out")


@pytest.fixture
def regrade(tmp_path, handout, capsys):
    """Grades ann and bob, and returns their totals and how many marks were reused."""
    save(quiz(), tmp_path / "own" / "quiz.ipynb")
    save(answered(handout, **RIGHT), tmp_path / "class" / "ann.ipynb")
    save(answered(handout, **PARTLY), tmp_path / "class" / "bob.ipynb")

    def regrade():
        graded(tmp_path / "class", tmp_path / "out", tmp_path / "own")
        totals = [row["total"] for row in table(tmp_path / "out" / "gradebook.csv")]
        return totals, capsys.readouterr().out.count("already graded")

    return regrade


def test_a_mark_is_reused_only_while_nothing_has_changed(tmp_path, handout, regrade):
    assert regrade() == (["8", "4"], 0)
    with (tmp_path / "out" / "progress.jsonl").open("ab") as file:
        file.write(b'{"format": 1, "key": "cut o')
    assert regrade() == (["8", "4"], 2)
    save(answered(handout, **PARTLY | {"q3": "answer = 5"}), tmp_path / "class" / "bob.ipynb")
    assert regrade() == (["8", "5.5"], 1)
    book = quiz()
    find(book, "t2")["source"] = find(book, "t2")["source"].replace("-77", "0")
    save(book, tmp_path / "own" / "quiz.ipynb")
    assert regrade() == (["8", "8"], 0)


def test_a_change_in_the_courses_own_code_changes_the_key(tmp_path, edition, monkeypatch):
    monkeypatch.setattr(resume, "__file__", str(tmp_path / "kit" / "grading" / "resume.py"))
    monkeypatch.setattr(resume, "_of_course", resume._of_course.__wrapped__)
    (tmp_path / "kit").mkdir()
    keys = set()
    for check in (b"assert x", b"assert y"):
        (tmp_path / "kit" / "lesson02.py").write_bytes(check)
        keys.add(resume.key_of(b"", {}, load_edition(edition)[0], Watch(20)))
    assert len(keys) == 2


def test_progress_in_a_newer_format_is_refused(tmp_path, regrade):
    save({"format": 2}, tmp_path / "out" / "progress.jsonl")
    with pytest.raises(CourseError, match="format 2"):
        regrade()


def test_an_edited_table_is_kept_and_a_departed_students_page_is_not(tmp_path, regrade):
    regrade()
    (tmp_path / "out" / "gradebook.csv").write_bytes(b"my essay marks")
    (tmp_path / "class" / "bob.ipynb").unlink()
    assert regrade() == (["8"], 1)
    assert (tmp_path / "out" / "gradebook.edited.csv").read_bytes() == b"my essay marks"
    assert not (tmp_path / "out" / "grades.edited.csv").exists()
    assert [page.name for page in (tmp_path / "out" / "feedback").iterdir()] == ["ann.html"]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_an_interrupted_run_resumes(tmp_path, handout, regrade):
    gate = tmp_path / "gate"
    waits = (
        f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)\nanswer = 5"
    )
    save(answered(handout, **RIGHT | {"q3": waits}), tmp_path / "class" / "bob.ipynb")
    arguments = ["grade", "class", "--out", "out", "--solutions", "own", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "course_kit", *arguments],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a CI job may ignore it
    ) as process:
        assert process.stdout.readline().startswith(b"[1/2] ann")
        process.send_signal(signal.SIGINT)
        assert b"run the same command" in process.stdout.read()
    assert process.returncode == 130
    assert json.loads((tmp_path / "out" / "progress.jsonl").read_bytes())["format"] == 1
    gate.touch()
    assert regrade() == (["8", "8"], 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a worker copied")
def test_one_student_leaves_nothing_behind_for_the_next(tmp_path, edition, handout, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-the-teachers")
    clean = """import course_lib, os, tempfile
assert not hasattr(course_lib, "left") and not os.path.exists("left")
assert "teachers" not in str(os.environ)
assert os.getcwd() == tempfile.gettempdir() == os.environ["HOME"] and os.getpgrp() == os.getpid()
course_lib.left = open("left", "w")
answer = 5
"""
    tries = [clean, clean, "import os; os._exit(7)", clean, "while True: pass", clean]
    for number, source in enumerate(tries):
        save(answered(handout, q3=f"{source}\n# {number}"), tmp_path / "class" / f"s{number}.ipynb")
    before = set(psutil.Process().children())
    grade(tmp_path / "class", tmp_path / "out", edition, 1, 1)
    rows = [row for row in table(tmp_path / "out" / "grades.csv") if row["exercise"] == "q3"]
    assert [row["points"] for row in rows] == ["2.5", "2.5", "0", "2.5", "0", "2.5"]
    assert "status 7" in rows[2]["note"] and "timed out" in rows[4]["note"]
    assert set(psutil.Process().children()) <= before
