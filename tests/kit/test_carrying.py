"""A learner's cells go into the current text, by an update or from a zip of saved work."""

import io
import json
import random
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from grading.making import REACT, ROOT, cell, find, index, load, save, solved

from course_kit import check, hand_in, progress
from course_kit.files import CourseError
from course_kit.workspace import backup
from course_kit.workspace.update import restore_into, update_workspace

pytestmark = pytest.mark.usefixtures("two_lessons")
MINE, SOURCE, NAME = Path("mine"), Path("source"), f"exercises/{REACT}"
ANSWER = find(solved(), "02-off-by-one")["source"]


def sources(path=MINE / NAME):
    nbformat.validate(nbformat.read(path, as_version=4))
    return [each["source"] for each in load(path)["cells"]]


def write(exercise, source, path=MINE / NAME):
    book = load(path)
    find(book, exercise)["source"] = source
    return save(book, path).read_bytes()


def kept():
    return [p.read_bytes() for p in sorted(MINE.glob("earlier-work/**/*")) if p.is_file()]


@pytest.fixture
def correct():
    """Makes a workspace, and gives a function with which the teacher corrects the exercises."""
    book = load(ROOT / NAME)
    save(book, SOURCE / NAME)
    update_workspace(MINE, source=SOURCE)

    def corrected(change=lambda book: None):
        book["cells"][0]["source"] += "\n\nCorrected."
        change(book)
        save(book, SOURCE / NAME)
        return update_workspace(MINE, source=SOURCE)

    return corrected


def test_a_correction_arrives_with_the_answers_in_it_and_the_learner_is_told(correct):
    write("02-written", "In my own words.")
    before = write("02-off-by-one", ANSWER)
    changes = correct(lambda book: find(book, "02-keep-thought").update(source="a new blank"))
    expected = load(SOURCE / NAME)
    find(expected, "02-off-by-one")["source"] = ANSWER
    find(expected, "02-written")["source"] = "In my own words."
    assert sources() == [each["source"] for each in expected["cells"]]
    assert kept() == [before]
    assert "earlier-work/" in changes.report and NAME in changes.report


def test_an_answer_follows_its_exercise_and_outlives_it(correct):
    write("02-off-by-one", ANSWER)
    write("02-descriptions", "gone = True")

    def rearrange(book):
        book["cells"].insert(2, book["cells"].pop(index(book, "02-off-by-one")))
        del book["cells"][index(book, "02-descriptions")]

    correct(rearrange)
    assert sources()[2] == ANSWER and "gone = True" in sources()


def test_an_answer_is_found_by_its_first_line_when_an_editor_has_dropped_the_labels(correct):
    write("02-off-by-one", ANSWER)
    book = load(MINE / NAME)
    for each in book["cells"]:
        each["metadata"] = {}
        del each["id"]
    save(book, MINE / NAME)
    correct()
    assert find(load(MINE / NAME), "02-off-by-one")["source"] == ANSWER
    assert len(sources()) == len(book["cells"])


@pytest.mark.parametrize("seed", range(10))
def test_every_cell_that_a_learner_wrote_is_there_once_after_two_updates(correct, seed):
    dice, book, own = random.Random(seed), load(MINE / NAME), []
    for n in range(dice.randrange(1, 12)):
        own.append(f"mine_{n} = '记'")
        place, act = dice.randrange(len(book["cells"])), dice.choice(["add", "copy", "delete"])
        made = book["cells"][place] if act == "copy" else cell("")
        if act == "delete" and book["cells"][place]["source"] not in own:
            del book["cells"][place]
        book["cells"].insert(place, made | {"source": own[-1], "id": f"mine-{n}"})
    save(book, MINE / NAME)
    correct()
    correct()
    assert sorted(each for each in sources() if each in own) == sorted(own)
    assert len(sources()) <= len(load(SOURCE / NAME)["cells"]) + len(own)


def test_a_damaged_notebook_is_kept_whole(correct):
    (MINE / NAME).write_bytes(damaged := (MINE / NAME).read_bytes()[:900])
    report = correct().report
    assert NAME in report and "could not be read" in report and "Your answers" not in report
    assert kept() == [damaged] and "Corrected." in sources()[0]


def zipped(files, name="work.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return Path(name)


@pytest.fixture
def elsewhere():
    """A notebook with one answer, from another computer, and an untouched workspace."""
    update_workspace(MINE, lessons="02")
    return write("02-off-by-one", ANSWER, shutil.copy(MINE / NAME, Path("other.ipynb")))


@pytest.mark.parametrize("above", ["", "my-course-work/"])
def test_saved_work_is_added_to_the_work_that_is_there(elsewhere, above):
    here = write("02-descriptions", "here = True")
    (MINE / "notes.txt").write_bytes(b"new notes")
    files = {NAME: elsewhere, "notes.txt": b"old notes", "data/记.bin": b"\xff\0"}
    files = {above + name: content for name, content in files.items()} | {"__MACOSX/._x": b""}
    assert "3 files" in restore_into(MINE, zipped(files))
    book = load(MINE / NAME)
    assert find(book, "02-off-by-one")["source"] == ANSWER
    assert find(book, "02-descriptions")["source"] == "here = True"
    assert (MINE / "data/记.bin").read_bytes() == b"\xff\0"
    assert {here, b"new notes"} <= set(kept())


def test_a_zip_with_backslashes_comes_back(elsewhere):
    restore_into(MINE, zipped({NAME.replace("/", "\\"): elsewhere}))
    assert ANSWER in sources()


@pytest.mark.parametrize("folder", ["unpacked", "unpacked/exercises"])
def test_a_zip_that_the_browser_unpacked_comes_back(elsewhere, folder):
    shutil.unpack_archive(zipped({NAME: elsewhere, "exercises/.env": b"key"}), "unpacked")
    assert "1 file" in restore_into(MINE, Path(folder))
    assert ANSWER in sources() and list(MINE.rglob(".env")) == []


def test_a_folder_of_something_else_is_refused(elsewhere):
    Path("photos").mkdir()
    with pytest.raises(CourseError, match="no exercises or notebooks"):
        restore_into(MINE, Path("photos"))
    with pytest.raises(CourseError, match="holds this course"):
        restore_into(MINE, Path())


def test_bringing_work_back_twice_adds_no_cell(elsewhere):
    for _ in range(2):
        restore_into(MINE, zipped({NAME: elsewhere}))
    assert len(sources()) == len(load(ROOT / NAME)["cells"])


def test_a_zip_writes_nothing_outside_the_workspace_and_no_hidden_file(elsewhere, tmp_path):
    outside = ["../out.txt", f"{tmp_path}/out.txt", "a/../../out.txt", "..\\out.txt", ".env"]
    restore_into(MINE, zipped(dict.fromkeys(outside, b"x") | {NAME: elsewhere}))
    assert list(tmp_path.rglob("*out.txt")) == list(tmp_path.rglob(".env")) == []


def test_what_is_no_zip_or_too_large_is_refused_and_nothing_changes(elsewhere, monkeypatch):
    with pytest.raises(CourseError, match="not a zip of saved work"):
        restore_into(MINE, Path("other.ipynb"))
    monkeypatch.setattr(backup, "MOST_BYTES", 100)
    with pytest.raises(CourseError, match="holds more than"):
        restore_into(MINE, zipped({NAME: elsewhere}))
    assert ANSWER not in sources()


def test_a_zip_from_hand_in_comes_back_too(elsewhere, monkeypatch):
    (MINE / NAME).write_bytes(elsewhere)
    with monkeypatch.context() as patch:
        patch.chdir(MINE)
        hand_in(name="Ada")
    update_workspace(Path("new"), lessons="02")
    restore_into(Path("new"), MINE / "Ada.zip")
    assert ANSWER in sources(Path("new", NAME))


def test_saved_work_leaves_out_the_key():
    Path(".env").write_text("LLM_API_KEY=k", "utf-8")
    Path("a.py").write_text("", "utf-8")
    with zipfile.ZipFile(io.BytesIO(backup.packed(Path(), [".env", "a.py"]))) as archive:
        assert archive.namelist() == ["a.py"]


@pytest.mark.parametrize("read", [progress, hand_in])
def test_an_answer_that_was_checked_and_not_saved_is_not_passed_over(elsewhere, monkeypatch, read):
    monkeypatch.chdir(MINE)
    monkeypatch.setattr(sys.modules["__main__"], "In", [ANSWER], raising=False)
    monkeypatch.setattr("course_kit.workspace.unsaved.CHECKED", checked := {})
    monkeypatch.setattr("course_kit.checks.CHECKED", checked)
    with pytest.raises(AssertionError):
        check("02-off-by-one", lambda *given: None)
    with pytest.raises(CourseError, match="02-off-by-one is not saved yet. Save 02_react.ipynb"):
        read()
    Path(NAME).write_text(json.dumps(json.loads(elsewhere)), "utf-8")
    read()


def test_hand_in_in_a_notebook_names_its_own_arguments(elsewhere, monkeypatch):
    monkeypatch.chdir(MINE)
    with pytest.raises(CourseError) as refused:
        hand_in(only="77")
    assert "only=" in str(refused.value) and "--" not in str(refused.value)
