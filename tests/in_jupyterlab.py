"""Starting JupyterLab, and working in it through a browser."""

import re
import socket
from contextlib import suppress

import psutil
import pytest

SETTINGS = {
    "ServerApp": {"ip": "127.0.0.1", "port": 0, "open_browser": False},
    "LabApp": {"open_browser": False, "expose_app_in_browser": True, "news_url": None},
}
READY = """(path) => {
    const panel = window.jupyterapp?.shell.currentWidget;
    return panel?.context?.path === path && panel.context.isReady
        && panel.sessionContext.session?.kernel?.status === "idle";
}"""


def opening_page(server, log):
    for _ in range(3000):  # long enough for run.py to install everything
        found = re.search(rb"(?s)(file:\S+-open\.html).*?127\.0\.0\.1:(\d+)/", log.read_bytes())
        if found:  # it gives its address a moment before it listens there
            with suppress(OSError), socket.create_connection(("127.0.0.1", int(found[2]))):
                return found[1].decode()
        with suppress(psutil.TimeoutExpired):
            pytest.fail(f"run.py ended with {server.wait(0.3)}")
    pytest.fail("JupyterLab never gave its address")


def notebook(page):
    return page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")


def open_notebook(page, path):
    open_file(page, path)
    page.wait_for_function(READY, arg=path)


def open_file(page, path):
    page.evaluate(
        "async (path) => { await jupyterapp.commands.execute('docmanager:open', {path}); }", path
    )
    page.wait_for_function("jupyterapp.shell.currentWidget.context.isReady")


def command(page, name):
    """Does what the menu's entry does, and returns once that has finished."""
    page.evaluate("async (name) => { await jupyterapp.commands.execute(name); }", name)


def cell_with(page, source):
    editor = page.locator(".jp-InputArea-editor", has_text=source)
    return notebook(page).locator(".jp-CodeCell").filter(has=editor)


def scroll_to_output(page, source):
    script = """async (source) => {
        const book = jupyterapp.shell.currentWidget.content;
        const has = (cell) => cell.model.sharedModel.source.includes(source);
        await book.scrollToItem(book.widgets.findIndex(has), "start");
    }"""
    page.evaluate(script, source)
    return cell_with(page, source).locator(".jp-OutputArea")


def run_cell(page, source):
    cell = cell_with(page, source)
    cell.locator(".cm-content").click()
    command(page, "notebook:run-cell")
    return cell.locator(".jp-OutputArea")
