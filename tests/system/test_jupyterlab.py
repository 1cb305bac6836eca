"""A learner's first hour: `python3 run.py`, a lesson, a widget and an exercise."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from answers import ROOT
from in_jupyterlab import (
    READY,
    SETTINGS,
    cell_with,
    command,
    notebook,
    open_file,
    open_notebook,
    opening_page,
    run_cell,
    scroll_to_output,
)
from playwright.sync_api import expect

# On one line, so that the editor's own indenting plays no part.
ANSWER = (
    "def forget(messages, keep): return [m for n, m in enumerate(messages) "
    "if m['role'] == 'system' or n >= len(messages) - 2 * keep]"
)
CODE_CELLS = """() => jupyterapp.shell.currentWidget.content.model.toJSON().cells
    .filter((cell) => cell.cell_type === "code")"""


@pytest.fixture
def address(tmp_path, request):
    """Starts the course with its workspace in tmp_path, and gives the page that it would open."""
    config = tmp_path / "config"
    config.mkdir()
    (config / "jupyter_server_config.json").write_text(json.dumps(SETTINGS), encoding="utf-8")
    environment = {name: value for name, value in os.environ.items() if "JUPYTER" not in name} | {
        "JUPYTER_CONFIG_DIR": str(config),
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "IPYTHONDIR": str(tmp_path / "ipython"),
    }
    log = tmp_path / "server.log"
    with log.open("wb") as output:
        command = [sys.executable, *getattr(request, "param", [ROOT / "run.py"])]
        server = psutil.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield opening_page(server, log)
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()
        print(log.read_text(encoding="utf-8", errors="replace"))


def test_a_learner_runs_a_lesson_moves_a_widget_and_solves_an_exercise(address, page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 2400})  # JupyterLab draws only what is in view
    page.goto(address)
    page.wait_for_function(READY, arg="notebooks/00_start_here.ipynb")
    expect(notebook(page).locator("h1")).to_contain_text("Start here")
    figure = notebook(page).locator(".jp-MarkdownCell img").first
    expect(figure).not_to_have_js_property("naturalWidth", 0)

    open_notebook(page, "notebooks/02_react.ipynb")
    command(page, "notebook:clear-all-cell-outputs")
    command(page, "notebook:run-all-cells")
    page.wait_for_function(f"({CODE_CELLS})().at(-1).outputs.length > 0")
    cells = page.evaluate(CODE_CELLS)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [output for output in outputs if output["output_type"] == "error"] == []
    assert {"text/plain": "'83'"} in [output.get("data") for output in outputs]

    widget = scroll_to_output(page, "step_through(run)")
    expect(widget).to_contain_text("search[Veldra Mobile]")
    expect(widget).not_to_contain_text("search[Veldra Aero 4]")
    widget.get_by_role("slider").press("ArrowRight")
    expect(widget).to_contain_text("search[Veldra Aero 4]")

    game = scroll_to_output(page, "you_are_the_model(")
    game.locator("textarea").fill("Thought: A sum.\nAction: calculator[6 * 7]")
    game.get_by_role("button", name="Reply").dblclick()
    expect(game).to_contain_text("Observation: 42")
    run_cell(page, "step_through(run)")  # the kernel has heard both clicks by its end
    expect(cell_with(page, "step_through(run)").locator(".jp-InputPrompt")).not_to_contain_text("*")
    assert game.inner_text().count("assistant") == 1

    open_notebook(page, "exercises/00_start_here.ipynb")
    run_cell(page, "from course_kit import check")
    run_cell(page, "def forget(")
    expect(run_cell(page, 'check("00-forget"')).to_contain_text("not attempted", ignore_case=True)
    cell_with(page, "def forget(").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(ANSWER)
    page.keyboard.press("Shift+Enter")
    expect(run_cell(page, 'check("00-forget"')).to_contain_text("passed", ignore_case=True)

    expect(page.locator(".lm-TabBar-tab", has_text="00_start_here")).to_have_count(2)
    label = page.locator('.lm-TabBar-tab[title*="exercises/00"] .lm-TabBar-tabLabel')
    assert "Exercises" in label.evaluate("(tab) => getComputedStyle(tab, '::before').content")

    command(page, "notebook:insert-cell-below")  # with no save: running a cell does that
    page.keyboard.press("Enter")
    page.keyboard.insert_text("from course_kit import progress; progress()")
    shown = run_cell(page, "progress; progress()")
    expect(shown).to_contain_text("✓ 00-forget")
    shown.get_by_role("link", name="03_when_react_goes_wrong").click()
    page.wait_for_function(READY, arg="exercises/03_when_react_goes_wrong.ipynb")

    workspace = tmp_path / "my-course"
    open_notebook(page, "notebooks/02_react.ipynb")
    command(page, "docmanager:save")
    saved = (workspace / "notebooks/02_react.ipynb").read_text(encoding="utf-8")
    assert "widget-view" not in saved and "to get the widget" in saved

    (workspace / ".env").write_text("LLM_TIMEOUT=5", encoding="utf-8")
    open_file(page, ".env")
    command(page, "docmanager:save")
    assert [path.name for path in workspace.glob(".ipynb_checkpoints/*env*")] == []

    open_file(page, "docs/glossary.md")
    expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("Glossary")
    expect(page.get_by_text("Jupyter news")).to_have_count(0)


@pytest.mark.parametrize(
    ("address", "menu", "title", "prefix"),
    [
        (["-m", "course_kit", "start", "--lang", "zh"], "文件", "从这里开始", "练习："),
        (["-m", "course_kit", "start"], "File", "Start here", "Exercises: "),
    ],
    indirect=["address"],
    ids=["zh", "en"],
)
def test_jupyterlab_is_in_the_workspaces_language(address, page, menu, title, prefix):
    page.goto(address)
    page.wait_for_function(READY, arg="notebooks/00_start_here.ipynb")
    expect(page.locator(".lm-MenuBar-itemLabel").first).to_have_text(menu)
    expect(notebook(page).locator("h1")).to_contain_text(title)
    assert all(cell["metadata"]["trusted"] for cell in page.evaluate(CODE_CELLS))
    open_notebook(page, "exercises/00_start_here.ipynb")
    label = page.locator('.lm-TabBar-tab[title*="exercises/00"] .lm-TabBar-tabLabel')
    assert prefix in label.evaluate("(tab) => getComputedStyle(tab, '::before').content")
