"""run_python where the system has no sandbox, as on Windows."""

import pytest

from course_lib.tools import run_python


@pytest.fixture(autouse=True)
def without_a_sandbox(monkeypatch):
    monkeypatch.setenv("COURSE_SANDBOX", "interpreter")


def test_a_program_runs_and_has_a_folder():
    code = """
        import math, re
        open("a", "w").write("北京 7")
        print(re.findall("[0-9]", open("a").read()), math.isqrt(17))
    """
    result = run_python(code)
    assert (result.ok, result.output) == (True, "['7'] 4\n")


def test_a_failed_test_shows_its_line():
    result = run_python("def double(n):\n    return n + 2\nprint('began')\nassert double(3) == 6")
    assert not result.ok
    assert result.output.startswith("began\nTraceback")
    assert "assert double(3) == 6" in result.output and "AssertionError" in result.output


@pytest.mark.parametrize(
    "attempt",
    [
        "print(open(file).read())",
        "open(file, 'w')",
        "print(open('../' * 9 + file).read())",
        "import pathlib; pathlib.Path(file).unlink()",
        "import ctypes",
        "import socket",
        "import subprocess",
    ],
)
def test_nothing_outside_is_within_reach(tmp_path, attempt):
    (file := tmp_path / "notes.txt").write_text("private", encoding="utf-8")
    result = run_python(f"file = {str(file)!r}\nprint('began')\n{attempt}")
    assert not result.ok and result.output.startswith("began") and "private" not in result.output
    assert file.read_text(encoding="utf-8") == "private"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("while True: pass", "timed out after 0.5 s"),
        ("while True: print('x' * 999)", "Print less"),
        ("a = 'x' * 2**30", "too much memory"),
    ],
)
def test_the_limits_hold(code, reason):
    result = run_python(code, timeout=0.5)
    assert not result.ok and reason in result.output and len(result.output) < 3000


def test_only_guard_false_gives_the_whole_of_python():
    assert run_python("import ctypes", guard=False).ok
