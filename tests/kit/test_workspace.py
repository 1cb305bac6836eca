import json
import subprocess
import sys

import pytest

from course_kit.files import CourseError
from course_kit.workspace.update import MANIFEST, update_workspace

LESSON = "notebooks/00_a.ipynb"


@pytest.fixture
def course(tmp_path):
    """Returns a function that publishes a version of the course and updates the workspace."""

    def publish(text):
        (tmp_path / "source/notebooks").mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / LESSON).write_text(text, encoding="utf-8")
        return update_workspace(tmp_path / "mine", source=tmp_path / "source")

    return publish


def notebooks(tmp_path):
    return {p.name: p.read_text(encoding="utf-8") for p in (tmp_path / "mine/notebooks").iterdir()}


def edit(tmp_path, name, text):
    (tmp_path / "mine" / name).write_text(text, encoding="utf-8")


def test_an_untouched_file_is_refreshed(course, tmp_path):
    course("v1")
    assert course("v2").refreshed == [LESSON]
    assert notebooks(tmp_path) == {"00_a.ipynb": "v2"}


def earlier(tmp_path):
    return [p.read_text("utf-8") for p in sorted(tmp_path.glob(f"mine/earlier-work/*/{LESSON}"))]


def test_a_changed_file_stays_until_there_is_a_new_version_and_is_then_kept(course, tmp_path):
    course("v1")
    edit(tmp_path, LESSON, "mine")
    assert course("v1").report == ""
    assert notebooks(tmp_path) == {"00_a.ipynb": "mine"}
    assert LESSON in course("v2").report
    assert course("v3").report == ""
    edit(tmp_path, LESSON, "mine too")
    course("v4")
    assert notebooks(tmp_path) == {"00_a.ipynb": "v4"}
    assert earlier(tmp_path) == ["mine", "mine too"]


@pytest.mark.parametrize("manifest", ["", "{", "[]", '{"format": 1}'])
def test_a_damaged_manifest_loses_nothing(course, tmp_path, manifest):
    course("v1")
    edit(tmp_path, LESSON, "mine")
    edit(tmp_path, MANIFEST, manifest)
    course("v2")
    assert (notebooks(tmp_path), earlier(tmp_path)) == ({"00_a.ipynb": "v2"}, ["mine"])


def test_a_workspace_from_a_newer_course_is_left_alone(course, tmp_path):
    course("v1")
    edit(tmp_path, MANIFEST, json.dumps({"format": 2, "files": {}}))
    with pytest.raises(CourseError, match="newer version"):
        course("v2")


def command(*arguments, cwd=None):
    return subprocess.run(
        [sys.executable, "-m", "course_kit", *arguments], capture_output=True, text=True, cwd=cwd
    )


@pytest.mark.slow
def test_start_copies_the_course_with_or_without_the_answers(tmp_path):
    assert command("start", "--no-launch").returncode == 0
    assert command("start", "我的 课程", "--no-launch", "--no-solutions").returncode == 0
    for name in ["notebooks/figures/react.svg", "exercises/02_react.ipynb", ".env.example"]:
        assert (tmp_path / "my-course" / name).is_file()
        assert (tmp_path / "我的 课程" / name).is_file()
    assert (tmp_path / "my-course/solutions/02_react.ipynb").is_file()
    assert not (tmp_path / "我的 课程/solutions").exists()
    assert "learner's workspace" in command("build", cwd=tmp_path / "my-course").stderr


def test_start_explains_a_file_in_the_way(tmp_path):
    (tmp_path / "taken").touch()
    result = command("start", "taken", "--no-launch")
    assert result.returncode == 1
    assert result.stderr.strip() == "agent-course: taken is a file. Name a folder for the course."


@pytest.mark.slow
def test_nbval_in_a_workspace_uses_the_mock_and_fails_each_blank(tmp_path, monkeypatch):
    update_workspace(tmp_path / "mine")
    edit(tmp_path, ".env", "LLM_MODEL_ID=x\nLLM_API_KEY=y\nLLM_BASE_URL=not a url")
    monkeypatch.delenv("COURSE_FORCE_MOCK", raising=False)
    arguments = ["--nbval-lax", "-q", "02_react.ipynb", "../notebooks/02_react.ipynb"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *arguments],
        cwd=tmp_path / "mine/exercises",
        capture_output=True,
        encoding="utf-8",
    )
    assert result.stdout.splitlines()[-1].startswith("4 failed, ")
    assert "02-off-by-one: not attempted" in result.stdout
    assert "checks" not in result.stdout.partition("FAILURES")[2].partition("warnings")[0]
