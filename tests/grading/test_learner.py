"""`agent-course check`."""

from pathlib import Path

import pytest
from grading.making import REACT, ROOT, cell, command, find, load, mixed, notebook, save, solved

from course_kit.files import CourseError
from course_kit.workspace.progress import check_progress


def check(path=None):
    return check_progress(path, seconds=20, jobs=2)


def test_it_shows_each_exercise_the_points_and_what_to_do_next(tmp_path):
    book = mixed()
    find(book, "02-off-by-one-check")["source"] = "pass"  # the checks come from the course
    save(book, tmp_path / REACT)
    done = command("check", REACT)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert {"passed 4/4 02-other-format", "not attempted 0/3 02-keep-thought"} < set(lines)
    assert "max_steps" in lines[lines.index("failed 0/2 02-off-by-one") + 1]
    assert lines[-2] == "6 of 11 points. Exercises done: 2 of 4."
    assert lines[-1].startswith("Next: fix 02-off-by-one in 02_react.ipynb.")


@pytest.mark.slow
def test_the_solutions_pass():
    done = command("check", ROOT / "solutions")
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(path.name in done.stdout for path in (ROOT / "solutions").glob("*.ipynb"))


@pytest.mark.parametrize("where", [".", "my-course", "my-course/exercises", "my-course/notebooks"])
def test_it_finds_the_learners_exercises(tmp_path, monkeypatch, capsys, where):
    save(solved(), tmp_path / "exercises" / REACT)  # the clone's own, which are not the learner's
    save(solved(), tmp_path / "my-course" / "notebooks" / REACT)
    save(mixed(), tmp_path / "my-course" / "exercises" / REACT)
    save(notebook([cell("1 / 0")]), tmp_path / "my-course" / "exercises" / "Untitled.ipynb")
    monkeypatch.chdir(where)
    assert not check()
    assert "6 of 11 points" in capsys.readouterr().out


def test_an_answer_counts_in_either_version_after_an_update(tmp_path, capsys):
    save(mixed(), tmp_path / REACT)
    new = load(ROOT / "exercises" / REACT)
    for name in ("02-off-by-one", "02-keep-thought"):
        find(new, name)["source"] = find(solved(), name)["source"]
    save(new, tmp_path / "02_react.new.ipynb")
    assert check()
    printed = capsys.readouterr().out
    assert "02-keep-thought  (in 02_react.new.ipynb)" in printed
    assert "11 of 11 points" in printed


def test_a_damaged_notebook_is_named_and_is_no_pass(tmp_path, capsys):
    save(solved(), tmp_path / REACT)
    (tmp_path / "01_tools.ipynb").write_bytes(b"{")
    assert not check()
    assert "01_tools.ipynb is corrupt" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (None, "no exercise notebooks in"),
        (Path("nowhere"), "There is no nowhere"),
        (ROOT / "notebooks" / REACT, "is a lesson"),
        (ROOT / "LICENSE", "not valid JSON"),
    ],
)
def test_a_wrong_path_is_explained(path, message):
    with pytest.raises(CourseError, match=message):
        check(path)
