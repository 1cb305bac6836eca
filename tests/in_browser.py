"""Serves a built site as the plainest file host would, and works its JupyterLite in Chromium."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from course_kit.publish.lite import run_link

PATIENCE = 240_000  # milliseconds; only a failure waits this long
# A name, unlike 127.0.0.1, is no secure context: the page is treated as one from a teacher's laptop.
ROOM = "room.test"
FLAGS = [
    f"--host-resolver-rules=MAP {ROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--disable-background-networking", "--disable-component-update", "--disable-gpu"),
    *("--disable-quic", "--disable-sync", "--no-first-run", "--no-proxy-server"),
]
_READY = """(path) => {
    const panel = window.jupyterapp?.shell.currentWidget;
    return panel?.context?.path === path && panel.context.isReady
        && (!panel.sessionContext || !!panel.sessionContext.session?.kernel);
}"""
_CELLS = """() => jupyterapp.shell.currentWidget.content.model.toJSON().cells
    .filter((cell) => cell.cell_type === "code")"""


@contextmanager
def serving(folder, headers=None):
    """Gives the server. Its `log` has the path, status and size of each reply."""

    class Handler(SimpleHTTPRequestHandler):
        def send_response(self, code, message=None):
            self.server.log.append(entry := [self.path, int(code), 0])
            self.entry = entry
            super().send_response(code, message)
            for name, value in (headers or {}).items():
                self.send_header(name, value)

        def send_header(self, keyword, value):
            if keyword == "Content-Length":
                self.entry[2] = int(value)
            super().send_header(keyword, value)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size, log = 128, []

        def handle_error(self, *args):
            pass  # a page that is closed drops its connections

    with Server(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright  # `serving` is used without it too

    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, f"This needs one of these on PATH: {', '.join(names)}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


class Lab:
    """One learner's browser, with empty storage and an empty cache."""

    def __init__(self, browser):
        self.context = browser.new_context(viewport={"width": 1280, "height": 800})
        self.context.set_default_timeout(PATIENCE)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()

    def visit(self, url):
        self.page.goto(url)
        self.page.wait_for_function("!!window.jupyterapp")
        self.page.evaluate("async () => { await jupyterapp.restored }")
        self.wait_until_open(url.partition("?path=")[2])

    def open(self, path):
        self.command("docmanager:open", path=path)
        self.wait_until_open(path)

    def wait_until_open(self, path):
        self.page.wait_for_function(_READY, arg=path)

    @contextmanager
    def opened(self, path):
        self.open(path)
        try:
            yield self
        finally:
            self.close()

    def close(self):
        """Save the notebook, end its kernel, and close its tab."""
        self.page.evaluate("""async () => {
            const panel = jupyterapp.shell.currentWidget;
            await panel.context.save();
            await panel.sessionContext.shutdown();
            panel.dispose();
        }""")

    def command(self, name, **arguments):
        script = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        """The code cells, after a run that stops at the first error."""
        self.command("notebook:clear-all-cell-outputs")
        self.command("notebook:run-all-cells")
        return self.cells()

    def cells(self):
        return self.page.evaluate(_CELLS)

    def start(self, code):
        """Start to run the code in a new last cell."""
        self.page.evaluate(
            """(source) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const cell = { cell_type: "code", source, metadata: { trusted: true } };
                notebook.model.sharedModel.addCell(cell);
                notebook.deselectAll();
                notebook.activeCellIndex = notebook.widgets.length - 1;
                window.isDone = false;
                jupyterapp.commands.execute("notebook:run-cell").then(() => (window.isDone = true));
            }""",
            code,
        )

    def finish(self):
        """What that cell shows in the end."""
        self.page.wait_for_function("window.isDone")
        return shown(self.cells()[-1])

    def run(self, code):
        self.start(code)
        return self.finish()


@contextmanager
def learner(browser, site_url, log, language, name, host=ROOM):
    """Afterwards, no request may have failed or gone to a host that the test has not allowed."""
    lab, start = Lab(browser), len(log)
    url = site_url.replace("127.0.0.1", host)
    lab.allowed, lab.link = [url, "blob:", "data:"], f"{url}run/{run_link(language, name)}"
    try:
        lab.visit(lab.link)
        yield lab
    finally:
        lab.context.close()
    assert [entry for entry in log[start:] if entry[1] >= 400] == []
    assert [each for each in lab.requests if not each.startswith(tuple(lab.allowed))] == []


def shown(cell):
    """A cell's outputs as text."""
    texts = [
        each.get("text") or each.get("traceback") or each.get("data", {}).get("text/plain", "")
        for each in cell["outputs"]
    ]
    return "".join("".join(text) for text in texts)


def errors(cells):
    return [shown(cell) for cell in cells if any("ename" in each for each in cell["outputs"])]
