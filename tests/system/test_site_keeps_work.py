"""In a browser, a learner's work outlives an endless loop, an update, and the browser itself."""

import csv
import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from answers import ROOT
from in_browser import errors, learner, serving, shown
from playwright.sync_api import expect

from course_kit.publish.lite import build_lite
from course_kit.workspace.update import restore_into, update_workspace

FIRST, REACT = "exercises/00_start_here.ipynb", "exercises/02_react.ipynb"
CHINESE = re.compile("[一-鿿]")
RIGHT = """# Exercise 00-forget
def forget(messages, keep):
    last = len(messages) - 2 * keep
    return [m for n, m in enumerate(messages) if m["role"] == "system" or n >= last]"""
READS_KEPT = """for path in __import__("pathlib").Path("/course/earlier-work").rglob("*.ipynb"):
    print(path.read_text())"""
SAVED = """async (path) =>
    JSON.stringify((await jupyterapp.serviceManager.contents.get(path, { content: true })).content)"""
IS_CAPPED = """JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON().cells.at(-1))
    .includes("is hidden")"""
# The second save begins after the first has written, and before it has heard so.
SAVE_TWICE_AT_ONCE = """() => {
    const { contents } = jupyterapp.serviceManager, { context } = jupyterapp.shell.currentWidget;
    const save = contents.save;
    contents.save = async (...given) => {
        contents.save = save;
        const saved = await save(...given);
        context.save().then(() => (window.isSaved = true));
        return new Promise((done) => setTimeout(done, 1000, saved));
    };
    context.save();
}"""
HEAR_PERSIST = "() => { (navigator.storage ??= {}).persist = () => (window.asked = true) }"
# As JupyterLite kept a notebook for release 92b8d9f, which had a storage for each language.
STORE_AS_RELEASED = """([name, path, content]) => new Promise((done) => {
    const opening = indexedDB.open(name, 2);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onsuccess = () => {
        const file = { path, name: path.split("/")[1], type: "notebook", format: "json", content };
        const writing = opening.result.transaction("files", "readwrite");
        writing.objectStore("files").put(file, path);
        writing.oncomplete = () => done(opening.result.close());
    };
})"""


def write_answer(lab, exercise, source):
    script = """([exercise, source]) => [...jupyterapp.shell.currentWidget.content.model.cells]
        .find((cell) => cell.getMetadata("nbgrader")?.grade_id === exercise).sharedModel.setSource(source)"""
    lab.page.evaluate(script, [exercise, source])


def sources(lab):
    return [cell["source"] for cell in lab.cells()]


def first_text(lab):
    return lab.page.evaluate("jupyterapp.shell.currentWidget.model.sharedModel.cells[0].source")


def told_of(lab):
    """What the page's dialog says. It is then closed."""
    said = lab.page.locator(".jp-Dialog-body").inner_text()
    lab.page.locator(".jp-Dialog-button.jp-mod-accept").click()
    return said


def slow_down(lab):
    tools = lab.context.new_cdp_session(lab.page)
    tools.send("Network.enable")
    link = {"offline": False, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.emulateNetworkConditions", link)
    return tools


def press_stop(lab):
    lab.page.locator('[data-command="notebook:interrupt-kernel"]').click()


def test_a_cell_that_never_ends_loses_no_edit_and_can_be_stopped(visit):
    with visit("en", FIRST) as lab:
        lab.run("mine = 1")
        write_answer(lab, "00-forget", RIGHT)
        for show in ("print('again')", "display('again')", "print('x' * 9999, end='')"):
            lab.start(f"while True: {show}")
            lab.page.wait_for_function(
                IS_CAPPED,
                polling=500,
            )
            assert "last = len(" in lab.page.evaluate(SAVED, FIRST)
            press_stop(lab)
            assert "KeyboardInterrupt" in lab.finish()
        for silent in ("while True: pass", "import time; time.sleep(999)"):
            lab.start(f"print('be' + 'gun')\n{silent}")
            expect(lab.page.locator(".jp-CodeCell").last).to_contain_text("begun")
            press_stop(lab)
            assert "KeyboardInterrupt" in lab.finish()
        assert lab.run("print(mine)") == "1\n"

        lab.start("print('be' + 'gun')\nsum(range(10**15))")
        expect(lab.page.locator(".jp-CodeCell").last).to_contain_text("begun")
        press_stop(lab)
        assert "A restart ends it" in told_of(lab)
        lab.finish()
        assert lab.run("print('mine' in dir())") == "False\n" and RIGHT in sources(lab)


def test_a_save_neither_clashes_with_an_autosave_nor_is_skipped_after_one(visit):
    with visit("en", FIRST) as lab:
        lab.page.evaluate(SAVE_TWICE_AT_ONCE)
        lab.page.wait_for_function("window.isSaved || document.querySelector('.jp-Dialog')")
        assert lab.page.locator(".jp-Dialog").all_inner_texts() == []

        write_answer(lab, "00-forget", RIGHT)
        lab.run("pass")
        write_answer(lab, "00-forget", "# an edit that is then undone")
        lab.command("docmanager:save")
        write_answer(lab, "00-forget", RIGHT)
        lab.command("notebook:run-cell")
        assert "last = len(" in lab.page.evaluate(SAVED, FIRST)


def test_a_link_opens_its_notebook_on_a_slow_return_visit(visit):
    with visit("en", FIRST) as lab:
        lab.open("notebooks/01_tools.ipynb")
        lab.page.wait_for_timeout(3000)  # JupyterLab saves its layout after a pause
        slow_down(lab).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        lab.visit(lab.link.replace(FIRST, REACT))
        expect(lab.page.locator(".jp-NotebookPanel")).to_have_count(3)
        lab.page.wait_for_timeout(3000)
        assert lab.page.evaluate("jupyterapp.shell.currentWidget.context.path") == REACT


def test_work_goes_to_another_computer_another_language_and_the_installed_course(visit):
    with visit("en", FIRST) as lab:
        lab.page.evaluate(HEAR_PERSIST)
        write_answer(lab, "00-forget", RIGHT)
        lab.run("open('notes.txt', 'w').write('记')")
        expect(lab.page.locator("#course-kept")).to_contain_text("in this browser only")
        write_answer(lab, "00-retry", "unsaved = True")
        with lab.page.expect_download() as download:
            lab.page.get_by_role("button", name="Save my work").click()
        download.value.save_as(saved := Path("work.zip").resolve())
        expect(lab.page.locator("#course-kept")).to_contain_text("Last saved as a file")
        assert lab.page.evaluate("window.asked")

        lab.visit(lab.link.replace("/en/", "/zh/"))
        assert "earlier-work" in told_of(lab)
        assert CHINESE.search(first_text(lab)) and RIGHT in sources(lab)

    with visit("en", FIRST) as lab:
        slow_down(lab)
        write_answer(lab, "00-cost", "here = True")
        with lab.page.expect_file_chooser() as chooser:
            lab.page.get_by_role("button", name="Bring it back").click()
        chooser.value.set_files(saved)
        assert "Your work is back" in told_of(lab)
        assert {RIGHT, "unsaved = True", "here = True"} <= set(sources(lab))
        assert lab.run("print(open('notes.txt').read())") == "记\n"

        upload = (ROOT / FIRST).read_text("utf-8").replace("# Exercise 00-retry", "# Uploaded")
        lab.command("filebrowser:go-to-path", path="exercises")
        Path(FIRST).parent.mkdir()
        Path(FIRST).write_text(upload, encoding="utf-8")
        with lab.page.expect_file_chooser() as chooser:
            lab.page.locator('[data-jp-item-name="uploader"]').click()
        chooser.value.set_files(FIRST)
        assert "overwrite" in told_of(lab)
        expect(lab.page.locator(".jp-Dialog-body")).to_contain_text("Your work is back")
        assert {RIGHT, "here = True"} <= set(sources(lab)) and "# Uploaded" in "".join(sources(lab))

    update_workspace(Path("mine"), lessons="00")
    restore_into(Path("mine"), saved)
    cells = json.loads(Path("mine", FIRST).read_bytes())["cells"]
    assert RIGHT in ["".join(cell["source"]) for cell in cells]
    assert len(cells) == len(json.loads((ROOT / FIRST).read_bytes())["cells"]) + 1
    assert Path("mine/exercises/notes.txt").read_text("utf-8") == "记"


def test_the_storage_of_the_last_release_comes_over(visit, site):
    with tarfile.open(ROOT / "tests/stored/92b8d9f.tar.xz") as archive:
        book = json.load(archive.extractfile(f"./class/Ann/{Path(REACT).name}"))
    answers = [c for c in book["cells"] if "".join(c["source"]).startswith("# Exercise 02-")]
    with visit("en", "README.md") as lab:
        name = "JupyterLite Storage - /some/course/run/zh/"
        lab.page.evaluate(STORE_AS_RELEASED, [name, REACT, book])
        lab.page.evaluate("(name) => localStorage.removeItem(name)", name)
        lab.visit(lab.link.replace("/en/", "/zh/").replace("README.md", REACT))
        told_of(lab)
        assert CHINESE.search(first_text(lab)) and len(answers) == 4
        assert {"".join(cell["source"]) for cell in answers} <= set(sources(lab))


def test_work_outlives_a_reload_and_an_update_and_is_handed_in_for_the_same_marks(
    browser, site, tmp_path
):
    out = tmp_path / "www" / "run"
    shutil.copytree(site.folder / "run", out)
    with serving(out.parent) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        with learner(browser, url, server.log, "en", FIRST) as lab:
            (failure,) = errors(lab.run_all())
            assert "00-forget: not attempted" in failure
            write_answer(lab, "00-forget", RIGHT)
            write_answer(lab, "00-retry", "def ask_patiently(*given):\n    return 'wrong'")
            assert "Passed: 00-forget" in "".join(map(shown, lab.run_all()))
            lab.run(
                "from pathlib import Path\nPath('notes').mkdir()\nPath('notes/a.txt').write_text('记')"
            )
            lab.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
            lab.page.locator("#course-kept").click()
            expect(lab.page.get_by_role("heading", name="Where your work is kept")).to_be_visible()

            update_workspace(course := tmp_path / "course", False, lessons="00-02")
            text = (course / FIRST).read_text("utf-8").replace("They need no key.", "Corrected.")
            (course / FIRST).write_text(text, encoding="utf-8")
            (course / "notebooks" / "news.txt").write_text("updated", encoding="utf-8")
            build_lite(out, {"en": course})
            assert model_answers_in(site.folder / "run") and not model_answers_in(out)

            slow_down(lab)
            lab.visit(lab.link)
            assert "earlier-work" in told_of(lab) and "Corrected." in first_text(lab)
            assert RIGHT in [cell["source"] for cell in lab.cells()]
            reads = "print(open('notes/a.txt').read(), open('../notebooks/news.txt').read())"
            assert lab.run(reads) == "记 updated\n"
            progress = lab.run("mine = 1\nfrom course_kit import hand_in, progress\nprogress()")
            assert "✓ 00-forget" in progress and "✗ 00-retry" in progress
            assert "○ 02-" in progress and "03-" not in progress
            assert "Corrected." not in lab.run(READS_KEPT) and "last = len(" in lab.finish()
            write_answer(lab, "00-retry", "# Edited this second\ndef ask_patiently(*given): pass")
            with lab.page.expect_download() as download:
                told = lab.run("hand_in(name='Ada')\nprint(mine)")
            assert told.endswith("\n1\n")
            download.value.save_as(
                handed_in := tmp_path / "class" / download.value.suggested_filename
            )

    with zipfile.ZipFile(handed_in) as archive:
        assert b"Edited this second" in archive.read(FIRST)
    grade = [sys.executable, "-m", "course_kit", "grade", handed_in.parent, "--only", "00"]
    subprocess.run([*grade, "--out", tmp_path / "marks"], check=True)
    with (tmp_path / "marks" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["exercise"]: row for row in csv.DictReader(file)}
    points = re.search(r"00_start_here\S*: (\d+) of", told)[1]
    assert handed_in.name == "Ada.zip"
    assert sum(float(row["points"] or 0) for row in rows.values()) == float(points) == 2
    for exercise, status in [("00-cost", "not attempted"), ("00-retry", "failed")]:
        assert rows[exercise]["status"] == status and f"{exercise}: {status}" in told


def model_answers_in(folder):
    """The long lines that only model answers have, and that some file here holds, in a zip or not."""
    public = "".join(
        path.read_text("utf-8")
        for pattern in ("course_*/**/*.py", "notebooks/*.ipynb", "exercises/*.ipynb", "docs/*.md")
        for path in ROOT.glob(pattern)
    )
    lines = {
        line.strip()
        for path in ROOT.glob("solutions/**/*.ipynb")
        for cell in json.loads(path.read_bytes())["cells"]
        for line in "".join(cell["source"]).splitlines()
        if re.fullmatch(r"[ !#-\[\]-~]{50,}", line.strip())  # as it would be in JSON too
    }
    contents = [path.read_bytes() for path in folder.glob("*/files/**/*.*")]
    for path in folder.glob("python/*.zip"):
        with zipfile.ZipFile(path) as archive:
            contents += [archive.read(name) for name in archive.namelist() if "course" in name]
    everything = b"".join(contents)
    return [line for line in lines if line not in public and line.encode() in everything]
