import math
import os
import shutil
import signal
import sys
from types import SimpleNamespace

import pytest

from course_kit.browser.host import Browser
from course_kit.files import course_root
from course_kit.marking.running.forking import Templates

# These need a browser and slow installs, so they run only when named: pytest tests/system
collect_ignore = ["system"]


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path):
    """No test sees the user's keys, or the .env beside the checkout."""
    for name in list(os.environ):
        if name.upper().startswith(("LLM_", "OPENAI_", "SERPAPI_", "COURSE_LANG", "COURSE_TYPED")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def as_in_a_browser(monkeypatch):
    """The library takes itself to be in a browser. The system's timer is the page's alarm."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("this system has no timer to stand in for the page's")

    def set_alarm(seconds):
        signal.setitimer(signal.ITIMER_REAL, 0 if seconds == math.inf else seconds or 1e-6, 0.05)

    monkeypatch.setitem(sys.modules, "course_page", SimpleNamespace(set_alarm=set_alarm))
    monkeypatch.setattr("course_lib.host._host", Browser())
    handler = signal.getsignal(signal.SIGALRM)
    yield
    signal.signal(signal.SIGALRM, handler)


@pytest.fixture(scope="session", autouse=True)
def shared_templates():
    """Marking forks its workers from a process that has done the imports. One pool serves all."""
    pool = Templates()
    end, pool.end = pool.end, lambda: None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("course_kit.marking.running.process.Templates", lambda: pool)
        yield
    end()


@pytest.fixture(scope="session")
def short_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    others = shutil.ignore_patterns("0[13-9]_*", "1?_*", "lab_*", "__pycache__")
    for name in ("notebooks", "exercises", "solutions", "translations", "docs"):
        shutil.copytree(course_root() / name, root / name, ignore=others)
    for name in ("conftest.py", ".env.example"):
        shutil.copy(course_root() / name, root)
    return root


@pytest.fixture
def two_lessons(short_course, monkeypatch):
    """`start` and `slides` work on a course of lessons 00 and 02."""
    for module in ("workspace.update", "workspace.launch", "publish.slides", "cli"):
        monkeypatch.setattr(f"course_kit.{module}.course_root", lambda: short_course)
