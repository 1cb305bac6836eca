"""The course as a built package, in a clean environment outside the checkout."""

import csv
import os
import shutil
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from answers import ROOT
from grading.making import find, load, save

SECRET = b"LLM_API_KEY=" + b"stray-key"
STRAYS = [".env", "notebooks/.env", "course_lib/.env", "course_kit/templates/.env", "docs/.env.txt"]
LESSON = "02_react.ipynb"


def run(*command, cwd=None, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PYTHONUTF8": "1", "JUPYTER_DATA_DIR": str(Path("jupyter").resolve())}
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout with keys left lying about, and no .gitignore to hide them."""
    folder = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if name != ".gitignore" and (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for name in STRAYS:
        (folder / name).write_bytes(SECRET)
    return folder


@pytest.fixture(scope="module")
def dist(source, tmp_path_factory):
    """`direct` has a wheel built from the folder; `chained`, an sdist and a wheel built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder / "direct", source)
    run(sys.executable, "-m", "build", "--outdir", folder / "chained", source)
    return folder


def wheel_files(folder):
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist()}


def test_no_stray_key_is_packed(dist):
    with tarfile.open(next(dist.glob("chained/*.tar.gz"))) as sdist:
        files = {member.name: sdist.extractfile(member).read() for member in sdist}
    files |= wheel_files(dist / "direct")
    assert [name for name, content in files.items() if SECRET in content] == []


def test_the_wheel_has_every_file_of_both_packages_however_it_is_built(dist, source):
    packed = wheel_files(dist / "direct")
    needed = {p.relative_to(source).as_posix() for p in source.glob("course_*/**/*") if p.is_file()}
    assert needed - set(packed) - set(STRAYS) == set()
    assert wheel_files(dist / "chained") == packed
    assert [name for name in packed if "/" not in name] == []


def test_the_installed_course_starts_runs_a_lesson_checks_and_grades(dist, source):
    venv.create("clean", with_pip=True, symlinks=os.name != "nt")
    programs = Path("clean", "Scripts" if os.name == "nt" else "bin").resolve()
    python, course = programs / "python", programs / "agent-course"
    wheel = next(dist.glob("direct/*.whl"))
    run(python, "-m", "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel)

    run(course, "start", "--no-launch")
    lessons = ["notebooks/*.ipynb", "notebooks/figures/*", "exercises/*"]
    for pattern in [*lessons, "docs/*.md", "conftest.py", ".env.example"]:
        given = {path.name: path.read_bytes() for path in Path("my-course").glob(pattern)}
        english = [path for path in source.glob(pattern) if ".zh-CN." not in path.name]
        assert given == {path.name: path.read_bytes() for path in english}
    run(python, "-m", "pytest", "--nbval-lax", f"notebooks/{LESSON}", cwd="my-course")

    exercise, solution = (Path("my-course", kind, LESSON) for kind in ["exercises", "solutions"])
    Path("class").mkdir()
    shutil.copy(exercise, f"class/bob_{LESSON}")
    shutil.copy(solution, f"class/ann_{LESSON}")
    assert "not attempted" in run(course, "check", exercise, status=1)
    shutil.copy(solution, exercise)
    run(course, "check", exercise)
    shutil.copy("my-course/solutions/07_reflection.ipynb", "my-course/exercises")
    assert "15 of 15" in run(course, "hand-in", "--only", "07")  # run_python, inside the sandbox
    packed = next(Path("clean").resolve().rglob(f"course/solutions/{LESSON}"))
    cheat = load(source / "exercises" / LESSON)
    copying = f"""import json
for each in json.load(open({str(packed)!r}))["cells"]:
    if each["cell_type"] == "code": exec("".join(each["source"]))"""
    find(cheat, "02-keep-thought")["source"] = copying
    save(cheat, Path(f"class/cy_{LESSON}"))
    run(course, "grade", "class", "--out", "marks")
    with Path("marks/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = {row["student"]: float(row["percent"]) for row in csv.DictReader(file)}
    assert marks == {"ann": 100, "bob": 0, "cy": 0}
    assert "PermissionError" in Path("marks/grades.csv").read_text(encoding="utf-8")

    assert "react" in run(course, "compare", "hops", "--mock", "--limit", "1")

    assert "课程文件夹" in run(course, "start", "chinese", "--lang", "zh", "--no-launch")
    assert "智能体" in Path("chinese/notebooks", LESSON).read_text(encoding="utf-8")

    run(course, "slides")
    assert "data:image/svg+xml" in Path("slides/02_react.html").read_text(encoding="utf-8")
