import io
import json
import sys
from contextlib import closing
from pathlib import Path

import pytest
from fake_provider import (
    KEY,
    FakeProvider,
    call_piece,
    closed_port,
    configure,
    delta,
    error,
    isolate,
    says,
    stream,
)

from course_kit import doctor as checks
from course_kit.doctor import Finding, check_kernel, check_python, check_widgets, doctor

KERNEL_WITHOUT_THE_COURSE = """
import sys
from ipykernel.kernelapp import launch_new_instance
sys.modules["course_lib"] = None
launch_new_instance()
"""
CALLS_THE_TOOL = stream(call_piece("get_weather", '{"city": "Paris"}', id="a"), delta("stop"))


@pytest.fixture(autouse=True)
def fresh_start(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)


@pytest.fixture
def no_kernel(monkeypatch):
    """Starting a kernel takes seconds, so only the tests of that check do it."""
    monkeypatch.setattr(checks, "check_kernel", lambda: Finding("Kernel", True, "not started"))


@pytest.fixture
def provider(fresh_start, no_kernel, monkeypatch):
    with closing(FakeProvider()) as server:
        configure(monkeypatch, server)
        yield server


def test_a_fresh_install_passes_on_the_mock(capsys):
    assert doctor() == 0
    report = capsys.readouterr().out
    passed = [line.split()[1] for line in report.splitlines() if line.startswith("ok")]
    assert passed == ["Python", "Kernel", "Widgets", "Settings", "Model"]
    assert "no .env" in report and "the mock is in use" in report


def test_a_working_model_passes_in_two_calls(provider, capsys):
    Path(".env").write_text("LLM_MODEL_ID=hidden-model", encoding="utf-8")
    provider.will(says("ready"), CALLS_THE_TOOL)
    assert doctor() == 0
    report = capsys.readouterr().out
    assert f"read {Path.cwd() / '.env'}" in report
    assert "LLM_MODEL_ID comes from the environment, and overrides the file" in report
    assert "get_weather with {'city': 'Paris'}" in report
    assert ["tools" in body for body in provider.bodies] == [False, True]


@pytest.mark.parametrize(
    ("responses", "subject", "fix"),
    [
        ([error(401, f"Bad key {KEY}")], "Chat", "LLM_API_KEY"),
        ([says()], "Chat", "a chat model"),
        ([says("ready"), error(400, "m does not support tools")], "Tool call", "LLM_MODEL_ID"),
        ([says("ready"), says("It is sunny.")], "Tool call", "called no tool"),
        ([says("ready"), stream(call_piece("f", "{"), delta("stop"))], "Tool call", "not valid"),
    ],
)
def test_a_failing_model_is_explained(provider, capsys, responses, subject, fix):
    provider.will(*responses)
    assert doctor() == 1
    report = capsys.readouterr().out
    assert fix in report and f"To fix: {subject}." in report and KEY not in report
    assert len(provider.requests) == len(responses)


def test_a_stopped_server_is_explained(provider, monkeypatch, capsys):
    monkeypatch.setenv("LLM_BASE_URL", f"http://127.0.0.1:{closed_port()}/v1")
    assert doctor() == 1
    assert "Start the server" in capsys.readouterr().out


def test_broken_settings_are_explained_with_their_file(no_kernel, capsys):
    Path(".env").write_text(f"LLM_API_KEY={KEY}", encoding="utf-8")
    assert doctor() == 1
    report = capsys.readouterr().out
    assert "LLM_MODEL_ID is missing" in report and str(Path.cwd() / ".env") in report


def test_the_forced_mock_spends_nothing(provider, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_FORCE_MOCK", "1")
    assert (doctor(), provider.requests) == (0, [])
    assert "COURSE_FORCE_MOCK" in capsys.readouterr().out


def test_a_console_that_is_not_utf8_gets_the_report(provider, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    provider.will(says("好 é"), CALLS_THE_TOOL)
    assert doctor() == 0
    assert b"\\u597d \xe9" in console.buffer.getvalue()


def test_an_old_python_fails(monkeypatch):
    monkeypatch.setattr(checks.platform, "python_version_tuple", lambda: ("3", "9", "2"))
    finding = check_python()
    assert not finding.ok and "3.11 or later" in finding.text


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        (["deleted-python"], "FileNotFoundError"),
        ([sys.executable, "-c", KERNEL_WITHOUT_THE_COURSE], "ModuleNotFoundError"),
    ],
)
def test_a_kernel_from_another_environment_fails(monkeypatch, tmp_path, python, cause):
    spec = {"argv": [*python, "-f", "{connection_file}"], "display_name": "Other"}
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    finding = check_kernel()
    assert not finding.ok and cause in finding.text and "ipykernel install" in finding.text


def test_a_missing_widget_extension_fails(monkeypatch, tmp_path):
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda name: [str(tmp_path)])
    finding = check_widgets()
    assert not finding.ok and "jupyterlab_widgets" in finding.text
