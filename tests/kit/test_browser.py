"""The parts of the browser edition that need no browser."""

import asyncio
import builtins
import json
import re
import sys

import pytest
from answers import ROOT
from in_browser import serving

from course_kit.browser.mirror import Mirror
from course_kit.checks import CheckFailed, check
from course_kit.files import CourseError
from course_kit.marking.edition import load_assignment
from course_kit.publish import lite_downloads
from course_kit.publish.lite_python import PACKAGES, without_answers
from course_kit.workspace.progress import mark_own_notebooks
from course_lib import LLMError, MockLLM, ask_for_model, get_llm
from course_lib.llm.failures import Failure, explain
from course_lib.llm.providers import PROVIDERS
from course_lib.llm.settings import TYPED


def test_a_package_has_the_version_that_a_laptop_gets():
    pins = dict(pin.split("==") for group in PACKAGES.values() for pin in group.split())
    laptops = dict(re.findall(r"(?m)^(\S+)==(\S+)$", (ROOT / "constraints.txt").read_text("utf-8")))
    others = {name for name, version in pins.items() if laptops.get(name, version) != version}
    assert others == {"ipython", "rpds-py"}


@pytest.mark.parametrize("path", sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda p: p.stem)
def test_the_edition_without_answers_asks_and_marks_the_same(path, tmp_path):
    def outline(assignment):
        parts = [(p.role, p.handed_out, p.grade_id, p.points) for p in assignment.parts]
        return parts, [(e.name, assignment.asked_of(e.answer)) for e in assignment.exercises]

    (blank := tmp_path / path.name).write_bytes(without_answers(path))
    assert outline(load_assignment(blank, {})) == outline(load_assignment(path, {}))


@pytest.mark.parametrize(
    ("added", "passed"),
    [
        ("", 4),
        ("while True: pass", 4),
        ("%time del forget", 3),
        ("def forget(*given): return input()", 3),
        ("import builtins, course_lib; builtins.extra = course_lib.get_llm = None", 4),
    ],
)
@pytest.mark.slow
def test_marks_are_the_same_with_no_process(added, passed, tmp_path, monkeypatch, as_in_a_browser):
    notebook = json.loads((ROOT / "solutions" / "00_start_here.ipynb").read_bytes())
    place = [c["metadata"].get("nbgrader", {}).get("grade_id") for c in notebook["cells"]].index(
        "00-forget"
    )
    notebook["cells"].insert(place + 1, {"cell_type": "code", "metadata": {}, "source": added})
    (path := tmp_path / "00_start_here.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    def marks():
        (versions,) = mark_own_notebooks(path, 2 if "while" in added else 20, 1)[0].values()
        return [(mark.exercise, mark.status, mark.points) for mark in versions[path].marks]

    def state():
        return (
            sys.modules["__main__"],
            sys.stdout,
            dict(vars(builtins)),
            sys.modules["course_lib"].get_llm,
        )

    before, inside = state(), marks()
    assert state() == before
    monkeypatch.setattr("course_lib.host._host", None)
    assert inside == marks()
    assert sum(status == "passed" for _, status, _ in inside) == passed


def test_a_check_ends_an_endless_loop_and_quotes_it(monkeypatch, as_in_a_browser):
    def forget(messages, keep):
        while keep == keep: pass  # noqa: E701  # fmt: skip

    monkeypatch.setattr("course_kit.browser.host.CHECK_SECONDS", 0.2)
    with pytest.raises(CheckFailed, match="It did not finish at `while keep == keep"):
        check("00-forget", forget)


def test_the_kernels_files_follow_the_pages_and_the_pages_follow_the_kernels(tmp_path):
    page = {
        "work": {"stamp": "", "format": "folder"},
        "work/a.txt": {"stamp": "1", "format": "text", "content": "甲"},
        "work/b.bin": {"stamp": "1", "format": "base64", "content": "/wA="},
    }
    written = []

    async def ask(kind, stamps=None, changed=(), removed=(), client=""):
        if kind == "write":
            written.append((changed, removed))
            return {file["path"]: "2" for file in changed}
        newer = [
            {"path": name, **file}
            for name, file in page.items()
            if stamps.get(name) != file["stamp"]
        ]
        return {"notebook": "work/n.ipynb", "paths": list(page), "changed": newer}

    mirror = Mirror(tmp_path, ask)
    work = asyncio.run(mirror.read("tab")).parent
    assert ((work / "a.txt").read_text("utf-8"), (work / "b.bin").read_bytes()) == ("甲", b"\xff\0")
    asyncio.run(mirror.write())
    assert written == []

    (work / "b.bin").rename(work / "c.bin")
    asyncio.run(mirror.write())
    assert written == [
        ([{"path": "work/c.bin", "format": "base64", "content": "/wA="}], ["work/b.bin"])
    ]

    page.clear()
    asyncio.run(mirror.read("tab"))
    assert list(tmp_path.iterdir()) == []


def test_a_model_is_typed_in_and_leaves_no_file(monkeypatch, tmp_path):
    for name in ("LLM_MODEL_ID", "LLM_BASE_URL", "LLM_API_KEY", "COURSE_FORCE_MOCK", TYPED):
        monkeypatch.setenv(name, "")  # so that it is put back
    answers = iter(["tiny", "http://127.0.0.1:1/v1", ""])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    monkeypatch.setattr("getpass.getpass", lambda prompt: "sk-typed-into-a-box")
    assert "tiny (live)" in repr(ask_for_model())
    assert "http://127.0.0.1:1/v1" in repr(get_llm())
    assert isinstance(ask_for_model(), MockLLM)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", PROVIDERS["failures"])
def test_after_typing_a_model_in_no_failure_names_a_setting_that_was_typed(kind, monkeypatch):
    monkeypatch.setenv(TYPED, "1")
    said = str(explain(Failure(kind, "No."), "tiny", "http://127.0.0.1:1/v1", 5))
    assert not re.search(r"\.env\b|LLM_(API_KEY|BASE_URL|MODEL_ID)", said)


@pytest.mark.parametrize(("url", "key"), [("no url", "k"), ("https://a.invalid", ""), ("", "")])
def test_a_setting_that_was_mistyped_is_named_as_its_box_was(url, key, monkeypatch):
    typed = {"LLM_MODEL_ID": "tiny", "LLM_BASE_URL": url, "LLM_API_KEY": key, TYPED: "1"}
    for name, value in (typed | {"COURSE_FORCE_MOCK": ""}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(LLMError, match=r"run llm = ask_for_model\(\)") as refused:
        get_llm()
    assert not re.search(r"\.env\b|LLM_", str(refused.value))


@pytest.mark.parametrize(("content", "said"), [(None, "404"), (b"other", "wrong checksum")])
def test_pyodide_comes_from_the_users_registry_and_is_checked(content, said, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    if content:
        (folder := tmp_path / "pyodide" / "-").mkdir(parents=True)
        (folder / f"pyodide-{lite_downloads.PYODIDE}.tgz").write_bytes(content)
    with serving(tmp_path) as server:
        monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{server.server_port}/")
        with pytest.raises(CourseError, match=f"{said}.*npm_config_registry"):
            lite_downloads.pyodide_files()
    assert not (tmp_path / "cache").exists()


def test_with_no_index_the_error_has_pips_words(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(CourseError, match="(?s)needs the network.*micropip"):
        lite_downloads.wheels(["micropip==0.11.1"])


def test_with_no_npm_and_no_registry_the_build_says_what_it_needs(monkeypatch, tmp_path):
    for name in ("XDG_CACHE_HOME", "HOME", "USERPROFILE", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(CourseError, match="Node.js.*npm_config_registry"):
        lite_downloads.pyodide_files()
