import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from course_lib.sandbox import process
from course_lib.sandbox.process import MB, Limits, run_watched
from course_lib.tools import python
from course_lib.tools.python import run_python
from course_lib.tools.toolbox import ToolError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def test_returns_what_was_printed():
    result = run_python("print(6 * 7)\nprint('北京 ☀')")
    assert (result.ok, result.output, str(result)) == (True, "42\n北京 ☀\n", "42\n北京 ☀")
    assert result.seconds > 0


def test_silence_is_explained_to_the_model():
    result = run_python("6 * 7")
    assert (result.ok, result.output) == (True, "")
    assert "print()" in str(result)


@pytest.mark.parametrize("code", ["```python\nprint(1)\n```", "\n    x = 1\n    print(x)\n"])
def test_takes_fenced_and_indented_code(code):
    assert run_python(code).output == "1\n"


def test_an_error_follows_the_output_with_only_the_codes_own_frames():
    result = run_python("import fractions\nprint('before')\nfractions.Fraction(1, 0)")
    assert not result.ok
    assert result.output == (
        "before\n"
        "Traceback (most recent call last):\n"
        '  File "main.py", line 3, in <module>\n'
        "    fractions.Fraction(1, 0)\n"
        "ZeroDivisionError: Fraction(1, 0)\n"
    )
    assert str(result).startswith("Error:")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(:", "SyntaxError"),
        ("input()", "EOFError"),
        ("def f(): g()\ndef g(): f()\nf()", "RecursionError"),
        ("raise SystemExit(3)", "exit status 3"),
        ("raise SystemExit('no luck')", "no luck"),
        ("import os; os._exit(1)", "exit status 1"),
    ],
)
def test_failures_are_named_briefly(code, message):
    result = run_python(code)
    assert not result.ok
    assert message in result.output
    assert len(result.output.splitlines()) <= 11


def test_the_code_runs_as_a_main_program():
    code = """
        import pickle
        class Point: x: int
        if __name__ == "__main__":
            print(type(pickle.loads(pickle.dumps(Point()))).__name__, Point.__annotations__)
    """
    assert run_python(code).output == "Point {'x': <class 'int'>}\n"


def test_output_is_the_same_in_every_run_and_thread():
    code = """
        import json, os, traceback
        print(set("abcdefghij"), [os.getcwd()], __file__, json.__file__)
        try:
            open("../outside.txt")
        except OSError:
            traceback.print_exc()
    """
    with ThreadPoolExecutor(3) as pool:
        [output] = {result.output for result in pool.map(run_python, [code] * 3)}
    assert "['.'] main.py <python>" in output
    assert "FileNotFoundError" in output
    assert "inside" not in output


def test_the_folder_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert run_python("import os; os.mkdir('a'); open('a/b', 'w'); os.chmod('a', 0o500)").ok
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("guard", [True, False])
def test_no_key_reaches_the_environment(monkeypatch, guard):
    for name in ("LLM_API_KEY", "SOME_OTHER_NAME"):
        monkeypatch.setenv(name, "made-up-value")
    result = run_python("import os; print('made-up-value' in os.environ.values())", guard=guard)
    assert result.output == "False\n"


def test_a_timeout_keeps_what_was_printed():
    result = run_python("import time; print('started'); time.sleep(60)", timeout=1)
    assert not result.ok
    assert result.output.startswith("started\nStopped: The code timed out after 1 s.")


@pytest.mark.parametrize("timeout", [0, -1, 1e9, float("nan")])
def test_a_senseless_timeout_is_refused(timeout):
    with pytest.raises(ToolError, match="timeout"):
        run_python("pass", timeout)


@pytest.mark.parametrize("code", ["while True: print('x' * 999)", "print('x' * 200_000)"])
def test_a_flood_is_stopped(code):
    result = run_python(code)
    assert not result.ok
    assert result.output.endswith("Print less.\n")
    assert len(result.output) < 3000


@linux_only
@pytest.mark.parametrize("code", ["bytearray(200 * 2**20)", "a = [str(n) for n in range(10**7)]"])
def test_the_system_limits_memory(monkeypatch, code):
    monkeypatch.setattr("course_lib.sandbox.MAX_MEMORY", 64 * MB)
    result = run_python(code)
    assert not result.ok
    assert result.output == "MemoryError: the code used too much memory.\n"


def test_the_watcher_limits_memory_where_the_system_does_not(tmp_path):
    command = [sys.executable, "-c", "import time; a = b'x' * 100 * 2**20; time.sleep(60)"]
    limits = Limits(seconds=20, memory_bytes=64 * MB, output_bytes=MB, folder_bytes=MB)
    outcome = run_watched(command, tmp_path, limits)
    assert outcome.exceeded == "The code used too much memory: over 64 MB."


@linux_only
def test_one_file_cannot_grow_past_the_limit():
    assert "File too large" in run_python("open('a', 'wb').write(bytes(11 * 2**20))").output


def test_many_files_cannot_either(monkeypatch):
    monkeypatch.setattr(python, "MAX_FOLDER", MB)
    code = "import time\nfor n in 'abc': open(n, 'wb').write(bytes(2**19))\ntime.sleep(60)"
    assert "over 1 MB of files" in run_python(code).output


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no alarm signal")
def test_the_code_ends_itself_when_nothing_watches(tmp_path):
    script = tmp_path / "main.py"
    script.write_text("import time; time.sleep(60)", encoding="utf-8")
    command = [sys.executable, "-P", python.INSIDE, script, "1", str(512 * MB), "0", "unconfined"]
    assert subprocess.run(command, timeout=30).returncode == -signal.SIGALRM


def code_with_a_child(pid_file, new_session):
    return f"""
import os, pathlib, subprocess, sys, time
command = [sys.executable, "-c", "import time; time.sleep(60)"]
child = subprocess.Popen(command, start_new_session={new_session})
pathlib.Path("pids").write_text(f"{{os.getpid()}} {{child.pid}}")
os.replace("pids", {str(pid_file)!r})
"""


def all_ended(pid_file):
    def runs(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(200):  # a killed process takes a moment to go
        if not any(map(runs, pid_file.read_text(encoding="utf-8").split())):
            return True
        time.sleep(0.05)
    return False


@pytest.fixture
def pid_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # the same disk, for os.replace
    return tmp_path / "pids"


@pytest.mark.parametrize("new_session", [False, True])
def test_children_left_behind_are_ended(pid_file, new_session):
    assert run_python(code_with_a_child(pid_file, new_session), guard=False).ok
    assert all_ended(pid_file)


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_children_are_ended_after_a_crash(pid_file):
    assert not run_python(code_with_a_child(pid_file, False) + "os._exit(9)", guard=False).ok
    assert all_ended(pid_file)


@pytest.mark.parametrize("new_session", [False, True])
def test_an_interrupt_ends_the_code_and_its_children(pid_file, monkeypatch, new_session):
    def interrupt_once_started(*args):
        if pid_file.exists():
            raise KeyboardInterrupt

    monkeypatch.setattr(process.Child, "exceeded", interrupt_once_started)
    with pytest.raises(KeyboardInterrupt):
        run_python(code_with_a_child(pid_file, new_session) + "time.sleep(60)", guard=False)
    assert all_ended(pid_file)
    assert list(pid_file.parent.iterdir()) == [pid_file]
