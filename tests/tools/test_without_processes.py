"""The browser's mode, on a laptop. The system's timer stands in for the page's alarm."""

import os
import re
import sys
from pathlib import Path

import pytest
from answers import ROOT

from course_kit.browser.alarm import call_within
from course_kit.browser.host import Browser
from course_lib import MockLLM
from course_lib.tools import mcp_tools, run_python

pytestmark = pytest.mark.usefixtures("as_in_a_browser")


@pytest.mark.parametrize(
    "code",
    [
        "print('你好', 6 * 7)",
        "def f(n):\n    return 1 / n\nprint('before')\nf(0)",
        "def f(:",
        "import sys; print('oh', file=sys.stderr); sys.exit(3)",
        "raise SystemExit('no good')",
        "raise TimeoutError('mine')",
        "input('Name? ')",
        "while True: print('x' * 99)",
        "open('a.txt', 'w').write('x'); import os; print(sorted(os.listdir()), __name__)",
        "import sys; sys.stdout.buffer.write(b'bytes')",
        "import subprocess\ntry: subprocess.run(['true'])\nexcept PermissionError: print('no')",
        "import os; print(os.environ.get('LLM_API_KEY'))",
        "import unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n"
        "print(unittest.defaultTestLoader.loadTestsFromName('__main__').countTestCases())",
    ],
)
def test_code_gives_what_it_does_in_a_process(code, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "a-key")
    inside = run_python(code)
    monkeypatch.setattr("course_lib.host._host", None)
    apart = run_python(code)
    assert (inside.ok, inside.output) == (apart.ok, apart.output)


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while True:\n try:\n  while True: pass\n except Exception: pass",
        "while True:\n try:\n  while True:\n   try:\n    while True: pass\n   except: pass\n except: pass",
        "kept = []\nwhile True:\n try: kept += [0] * 0\n except BaseException as error: kept.append(error)",
    ],
)
def test_an_endless_loop_ends(code):
    result = run_python(f"print('began')\n{code}", timeout=0.1)
    assert not result.ok
    assert result.output.startswith("began\nStopped: The code timed out after 0.1 s.")


def test_the_outer_of_two_limits_is_not_taken_for_the_inner():
    with pytest.raises(TimeoutError):
        call_within(lambda: run_python("while True: pass", timeout=300), 0.1)


def test_code_leaves_the_notebook_as_it_was(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine", encoding="utf-8")

    def state():
        return (
            Path.cwd(),
            dict(os.environ),
            sys.stdout,
            list(sys.path),
            sys.getrecursionlimit(),
            len,
        )

    before = state()
    result = run_python(
        "import builtins, os, sys\nos.environ['A'] = 'b'\nsys.setrecursionlimit(5000)\n"
        f"sys.path.append('x')\nbuiltins.abs = None\nos.remove({str(notes)!r})"
    )
    assert "does not allow files outside" in result.output
    assert state() == before and abs(-1) == 1
    assert notes.read_text(encoding="utf-8") == "mine"


def test_what_needs_threads_or_a_process_says_so(capsys):
    MockLLM(latency=0.1)
    assert "A browser has no threads" in capsys.readouterr().err
    with pytest.raises(ImportError, match="only in the installed course"), mcp_tools(["x"]):
        pass


def test_the_browser_replaces_just_what_is_replaceable():
    sources = [path.read_text("utf-8") for path in Path(ROOT).glob("course_*/**/*.py")]
    replaceable = re.findall(r"(?m)^@replaceable\n(?:@.*\n)*def (\w+)", "\n".join(sources))
    assert sorted(replaceable) == sorted(name for name in vars(Browser) if name[0] != "_")
