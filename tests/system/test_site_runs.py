"""The course in a browser, as a room gets it: plain http, a sub-path, and no other host."""

import json
import os
import re

import pytest
from answers import ROOT
from in_browser import ROOM, errors, learner, serving, shown
from playwright.sync_api import expect

from course_kit.workspace.update import course_files
from course_lib.mock import serve_mock

LESSONS = sorted(path.name for path in ROOT.glob("notebooks/[0-9]*.ipynb"))
FIRST, REACT = "exercises/00_start_here.ipynb", "exercises/02_react.ipynb"
CHINESE = re.compile("[一-鿿]")
KEY = "sk-typed-into-the-box-0123456789"
# What a lesson says in a browser, in place of what it shows on a laptop.
NOTICES = {
    "06_plan_and_execute.ipynb": ["A browser has no threads"],
    "06b_checked_plans.ipynb": ["A browser has no threads"],
    "12b_mcp_and_frameworks.ipynb": [
        "This cell starts another program",
        "An MCP server is another",
    ],
}
# Cells that cannot show the same, by a piece of their code. So it is with those that are tagged "timed".
DIFFERENT = ("subprocess.run(", "mcp_tools(server)")
STORED = """async () => {
    const asked = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const all = [{ ...localStorage }, { ...sessionStorage }, document.cookie];
    for (const { name } of await indexedDB.databases()) {
        const base = await asked(indexedDB.open(name));
        for (const store of base.objectStoreNames) {
            all.push(await asked(base.transaction(store).objectStore(store).getAll()));
        }
    }
    return JSON.stringify(all);
}"""

PROSE = """(texts) => Promise.all(texts.map(async (text) => {
    const { markdownParser } = jupyterapp.shell.currentWidget.content.rendermime;
    const page = new DOMParser().parseFromString(await markdownParser.render(text), "text/html");
    page.querySelectorAll("code").forEach((code) => code.remove());
    return page.body.textContent;
}))"""


def saved_cells(path):
    cells = json.loads(path.read_bytes())["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def assert_solved(cells, word="Passed"):
    checks = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("grade")]
    assert errors(cells) == []
    assert checks and all(word in shown(cell) for cell in checks)


@pytest.fixture(scope="module")
def reader(browser, site):
    """One page for all the lessons, since it is slow to open. Each notebook has a new kernel."""
    with learner(browser, site.url, site.log, "en", "README.md") as lab:
        yield lab


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_shows_what_it_does_on_a_laptop(reader, name):
    with reader.opened(f"notebooks/{name}") as lab:
        saved_outputs = lab.page.locator(".jp-OutputArea-output")
        expect(saved_outputs.first).to_be_attached()
        assert not re.search(r",\s*,", "".join(saved_outputs.all_inner_texts()))
        cells = lab.run_all()
        assert errors(cells) == []
        assert [text for text in map(shown, cells) if "Warning" in text] == []
        for cell, saved in zip(cells, saved_cells(ROOT / "notebooks" / name), strict=True):
            is_timed = "timed" in saved["metadata"].get("tags", [])
            if not is_timed and not any(code in cell["source"] for code in DIFFERENT):
                # Spaces aside: since 3.13, Python takes the indent off a docstring.
                assert shown(cell).split() == shown(saved).split(), cell["source"]
        for notice in NOTICES.get(name, []):
            assert notice in "".join(map(shown, cells))


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("solutions/*.ipynb")))
def test_the_solutions_pass(reader, name):
    with reader.opened(f"solutions/{name}") as lab:
        assert_solved(lab.run_all())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_jupyterlab_leaves_no_markdown_showing(reader, language):
    """Its reader of Markdown is not the one that `build --check` has, and differs on nested stars."""
    texts = [
        "".join(cell["source"])
        for name, content in course_files(ROOT, True, "all", language).items()
        if name.endswith(".ipynb")
        for cell in json.loads(content)["cells"]
        if cell["cell_type"] == "markdown"
    ]
    with reader.opened(FIRST) as lab:
        lines = "\n".join(lab.page.evaluate(PROSE, texts)).splitlines()
    assert len(lines) > len(texts)
    assert [line for line in lines if re.search(r"\*\S|\S\*|\]\(|`", line)] == []


def test_the_chinese_course_speaks_chinese(visit):
    with visit("zh", "notebooks/02_react.ipynb") as lab:
        expect(lab.page.locator(".lm-MenuBar-itemLabel").first).to_have_text("文件")
        expect(lab.page.locator("#course-kept")).to_have_text(CHINESE)
        cells = lab.run_all()
        assert errors(cells) == []
        assert "观察" in "".join(map(shown, cells))
        lab.close()
        with lab.opened("solutions/02_react.ipynb"):
            assert_solved(lab.run_all(), "通过")
        lab.open(REACT)
        (failure,) = errors(lab.run_all())
        assert "未作答" in failure
        assert CHINESE.search(lab.run("from course_kit import progress\nprogress()"))


def test_a_lesson_and_its_exercises_have_one_file_name_and_a_kernel_each(visit):
    lesson, where = (
        "notebooks/00_start_here.ipynb",
        "import os; print(os.getcwd(), 'mine' in dir())",
    )
    with visit("en", lesson) as lab:
        lab.run("mine = 1")
        lab.page.get_by_role("link", name="the exercises").click()
        lab.wait_until_open(FIRST)
        assert lab.run(where) == "/course/exercises False\n"
        lab.open(lesson)
        assert lab.run(where) == "/course/notebooks True\n"

        lab.command("docmanager:save-all")
        lab.visit(lab.link)  # both tabs come back, and start at once
        assert lab.page.locator(".jp-NotebookPanel").count() == 2
        assert lab.run(where) == "/course/notebooks False\n"
        lab.open(FIRST)
        assert lab.run(where) == "/course/exercises False\n"


def test_a_widget_redraws_and_code_that_never_ends_is_stopped(visit):
    with visit("en", FIRST, host="127.0.0.1") as lab:  # a secure context, as https is
        lab.run(
            "from course_lib.views.panel import Picture, panel, switch\nlamp = switch('Lamp')\n"
            "panel(lambda: Picture(f'<p>The lamp is on: {lamp.value}</p>', ''), [lamp])"
        )
        lab.page.get_by_label("Lamp").click()
        expect(lab.page.get_by_text("The lamp is on: False")).to_be_visible()

        lab.run(
            "import os\nfrom course_lib.tools import run_python\nos.environ['LLM_API_KEY'] = 'k'"
        )
        swallows = "while True:\n try:\n  while True: pass\n except: pass"
        backtracks = "import re; re.match('(a+)+$', 'a' * 60 + 'b')"
        for code in ("while True: pass", swallows, backtracks, "import time; time.sleep(999)"):
            assert "timed out after 0.2 s" in lab.run(f"print(run_python({code!r}, timeout=0.2))")
        for code in ("open('/course/README.md')", "import js"):
            assert "does not allow" in lab.run(f"print(run_python({code!r}))")
        code = "import os, sqlite3, fractions; print(os.getenv('LLM_API_KEY'))"
        assert lab.run(f"print(run_python({code!r}))") == "None\n"

        tools = """import asyncio
from course_lib import ScriptedLLM
from course_lib.agents import react
async def naps(text: str):
    "Waits."
    await asyncio.sleep(float(text))
    return "awake"
def spins(text: str):
    "Never ends."
    while True: pass
said = [f"Action: {each}" for each in ("naps[0.01]", "naps[999]", "spins[x]", "Finish[done]")]
run = react("Try them.", ScriptedLLM(said), [naps, spins], tool_timeout=2)
print([event.text for event in run.of_kind("tool")])"""
        unknown = "Its outcome is unknown: it may still take effect, so it is not made again."
        late = [
            f"Error: {name} gave no result in 2 seconds. {unknown}" for name in ("naps", "spins")
        ]
        assert lab.run(tools) == f"{['awake', *late]}\n"


def type_in(lab, *answers):
    lab.start("from course_lib import ask_for_model, get_llm\nllm = ask_for_model()")
    for answer, prompt in zip(answers, ("name", "address", "key"), strict=True):
        box = lab.page.locator(".jp-Stdin", has_text=prompt).locator("input")
        assert box.evaluate("(box) => box.type") == ("password" if prompt == "key" else "text")
        box.fill(answer)
        box.press("Enter")
    return lab.finish()


ASKS = "print(get_llm().chat([{'role': 'user', 'content': 'Say hello.'}], max_tokens=8).usage)"


def test_a_key_goes_only_to_its_server_and_one_that_refuses_a_page_is_explained(visit):
    with visit("en", FIRST) as lab, serve_mock() as url:  # which sends no CORS headers
        lab.allowed.append(url)
        type_in(lab, "mock", url, KEY)
        refusal = lab.run(ASKS)
        expect(lab.page.locator(".jp-OutputArea-output", has_text="CORS")).to_have_count(1)
        assert refusal.count("CORS") == 1
        assert "does not allow calls from a web page" in refusal
        assert f"OLLAMA_ORIGINS=http://{ROOM}:" in refusal
        caught = (
            "try: get_llm().chat([{'role': 'user', 'content': ''}])\nexcept Exception: print('on')"
        )
        assert lab.run(caught) == "on\n"
        lab.close()
        stored = lab.page.evaluate(STORED)
        assert "OLLAMA_ORIGINS" in stored and KEY not in stored and KEY not in lab.page.content()


def test_an_error_speaks_of_what_was_typed(visit):
    with visit("en", FIRST) as lab:
        said = type_in(lab, "a-model", "https://provider.invalid/v1", "")
        assert said.count("ask_for_model()") == 1 and "key" in said
        assert ".env" not in said and "LLM_" not in said


@pytest.mark.skipif("COURSE_TEST_BASE_URL" not in os.environ, reason="needs Ollama on loopback")
def test_ollama_answers_a_page_that_it_allows_and_refuses_another(visit):
    url, model = os.environ["COURSE_TEST_BASE_URL"], os.environ["COURSE_TEST_MODEL_ID"]
    for host, expected in [("127.0.0.1", "estimated=False"), (ROOM, "OLLAMA_ORIGINS")]:
        with visit("en", FIRST, host=host) as lab:
            lab.allowed.append(url)
            type_in(lab, model, url, KEY)
            assert expected in lab.run(ASKS)


@pytest.mark.skipif("COURSE_DATA_URL" not in os.environ, reason="needs a folder of the public data")
@pytest.mark.parametrize("name", ["lab_a_tree_of_thoughts.ipynb", "lab_b_reflexion.ipynb"])
def test_a_lab_downloads_its_data(visit, name):
    open_to_pages = {"Access-Control-Allow-Origin": "*"}  # as the data's home is
    with (
        serving(os.environ["COURSE_DATA_URL"], open_to_pages) as mirror,
        visit("en", f"notebooks/{name}") as lab,
    ):
        lab.allowed.append(url := f"http://127.0.0.1:{mirror.server_port}")
        lab.run(f"import os\nos.environ['COURSE_DATA_URL'] = {url!r}")
        saved = saved_cells(ROOT / "notebooks" / name)
        assert list(map(shown, lab.run_all()[:-1])) == list(map(shown, saved))


def test_a_lab_that_cannot_download_its_data_says_how_to_bring_it(visit):
    with visit("en", "notebooks/lab_b_reflexion.ipynb") as lab, serve_mock() as url:
        lab.allowed.append(url)
        lab.run(f"import os\nos.environ['COURSE_DATA_URL'] = {url!r}")
        (failure,) = errors(lab.run_all())
        assert "100_questions_5_trials.txt and drag it into the list of files" in failure
