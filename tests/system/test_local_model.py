"""The local model's whole path, on a small model that `start --local-model` has fetched already."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
import psutil
import pytest
from answers import ROOT
from fake_provider import closed_port
from in_jupyterlab import READY, SETTINGS, command, notebook, opening_page

from course_kit.model.sources import file_of
from course_lib import LLMError
from course_lib.llm.client import OpenAIClient
from course_lib.llm.settings import Settings
from course_lib.tools import default_tools

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = [{"role": "user", "content": "What is the capital of France?"}]
COURSE = [sys.executable, "-m", "course_kit"]
OWN_ENV = "LLM_MODEL_ID=other\nLLM_API_KEY=sk-other-1234567\n"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    if not file_of(SMALL).exists():
        pytest.skip(f"first run: agent-course start DIR --no-launch --from {SMALL}")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed_port()}")
    monkeypatch.delenv("COURSE_FORCE_MOCK")


def engine_of(process):
    (engine,) = (p for p in process.children() if "course_kit.model.engine" in p.cmdline())
    return engine


def has_ended(process):
    return not psutil.wait_procs([process], 10)[1] or process.status() == psutil.STATUS_ZOMBIE


@pytest.fixture
def served():
    command = [*COURSE, "model", "--from", SMALL, "--port", str(closed_port())]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = dict(process.stdout.readline().strip().split("=") for _ in range(3))
            yield process, lines["LLM_MODEL_ID"], lines["LLM_API_KEY"], lines["LLM_BASE_URL"]
        finally:
            process.terminate()


def test_it_answers_and_keeps_to_a_format_and_a_choice(served):
    llm = OpenAIClient(Settings(*served[1:]))
    assert "Paris" in llm.chat(FRANCE, temperature=0, max_tokens=30).text
    schema = {"properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
    schema |= {"type": "object", "additionalProperties": False}
    wanted = {"type": "json_schema", "json_schema": {"name": "capital", "schema": schema}}
    reply = llm.chat(FRANCE, temperature=0, response_format=wanted)
    assert json.loads(reply.text)["city"] in ("Paris", "Rome")
    tools = default_tools().only("weather").schemas()
    assert not llm.chat(FRANCE, tools, max_tokens=10, tool_choice="none").tool_calls


def test_a_prompt_that_is_too_long_is_a_clear_error(served):
    with pytest.raises(LLMError, match="too long") as caught:
        OpenAIClient(Settings(*served[1:])).chat([{"role": "user", "content": "word " * 20_000}])
    assert caught.value.kind == "context"


def test_only_this_computer_with_the_key_may_call_it_and_no_web_page(served):
    process, _, key, url = served
    listening = [c for c in engine_of(process).net_connections() if c.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    with httpx2.Client(base_url=url, trust_env=False) as client:
        for wrong in ({}, {"Authorization": f"Bearer {key[:-1]}"}):
            sent = client.post("chat/completions", json={"messages": FRANCE}, headers=wrong)
            assert sent.status_code == 401
        for origin in ("http://localhost:8888", "https://example.org", "null"):
            asked = client.options("chat/completions", headers={"Origin": origin})
            assert not asked.headers.get("access-control-allow-origin")
    assert key not in " ".join(engine_of(process).cmdline())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_server_ends_with_its_command(served, ending):
    engine = engine_of(served[0])
    served[0].send_signal(ending)
    assert has_ended(engine)


def test_a_file_that_was_half_copied_and_a_taken_port_are_explained(served):
    Path("half.gguf").write_bytes(file_of(SMALL).read_bytes()[:5_000_000])
    taken = str(httpx2.URL(served[3]).port)
    for flags, cause in [
        (["--from", "half.gguf", "--port", str(closed_port())], "not copied whole"),
        (["--from", SMALL, "--port", taken], "another --port"),
    ]:
        done = subprocess.run([*COURSE, "model", *flags], capture_output=True, text=True)
        assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_notebook_gets_it_from_start_and_it_ends_with_jupyterlab(page, tmp_path):
    Path("jupyter_server_config.json").write_text(json.dumps(SETTINGS), encoding="utf-8")
    Path(".env").write_text(OWN_ENV, encoding="utf-8")
    subprocess.run([*COURSE, "start", "--no-launch", "--local-model", "--from", SMALL], check=True)
    report = subprocess.run([*COURSE, "doctor"], capture_output=True, text=True).stdout
    assert "start serves the local model" in report and "the model answered" in report

    places = {"JUPYTER_CONFIG_DIR": str(tmp_path), "JUPYTER_DATA_DIR": str(tmp_path / "data")}
    with (log := tmp_path / "log").open("wb") as output:  # no flag: the workspace remembers
        lab = psutil.Popen(
            [sys.executable, ROOT / "run.py"],
            env=os.environ | places,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        page.goto(opening_page(lab, log))
        page.wait_for_function(READY, arg="notebooks/00_start_here.ipynb")
        code = f"llm = get_llm(); print('GOT', llm, llm.chat({FRANCE}, temperature=0).text)"
        page.evaluate(
            "(code) => { const book = jupyterapp.shell.currentWidget.content; "
            "book.model.sharedModel.insertCell(0, {cell_type: 'code', source: code}); "
            "book.activeCellIndex = 0; }",
            f"from course_lib import get_llm; {code}",
        )
        command(page, "notebook:run-cell")
        shown = notebook(page).locator(".jp-OutputArea", has_text="GOT").inner_text()
        assert "smollm2-instruct:135m-q8 (live)" in shown and "Paris" in shown
        engine = engine_of(lab)
    finally:
        lab.terminate()
        lab.wait(60)
    assert has_ended(engine)
    assert f"It wins over the model in {tmp_path / '.env'}" in log.read_text(encoding="utf-8")
    assert Path(".env").read_text(encoding="utf-8") == OWN_ENV
