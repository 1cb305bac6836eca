import subprocess
import sys
from types import SimpleNamespace

import pytest
from in_browser import PATIENCE, chromium, learner, serving
from playwright.sync_api import expect


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole site, built once, and served under a sub-path with no special headers."""
    top = tmp_path_factory.mktemp("site")
    folder = top / "www" / "some" / "course"
    command = [sys.executable, "-m", "course_kit", "site", "--out", folder]
    built = subprocess.run(command, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")  # where Sphinx names a broken reference
    with serving(top / "www") as server:
        url = f"http://127.0.0.1:{server.server_port}/some/course/"
        yield SimpleNamespace(folder=folder, url=url, log=server.log)


@pytest.fixture
def page():
    expect.set_options(timeout=PATIENCE)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE)
        yield page


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, site):
    return lambda *place, **options: learner(browser, site.url, site.log, *place, **options)
