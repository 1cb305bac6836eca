import math
import os
import signal
import sys
from types import SimpleNamespace

import pytest

from course_kit.browser.host import Browser

# These need a browser and slow installs, so they run only when named: pytest tests/system
collect_ignore = ["system"]


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path):
    """No test sees the user's keys, or the .env beside the checkout."""
    for name in list(os.environ):
        if name.upper().startswith(("LLM_", "OPENAI_", "SERPAPI_", "COURSE_LANG")):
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
