"""Settings as people really write and save them."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from fake_provider import HELLO, KEY

from course_lib.connect import get_llm
from course_lib.llm import LLMError
from course_lib.llm.settings import NAMES, Settings, load_settings, read_setting
from course_lib.mock import MockLLM

EXAMPLE = (Path(__file__).parents[2] / ".env.example").read_text(encoding="utf-8")
URL = "http://127.0.0.1:9/v1"
VALUES = {"LLM_MODEL_ID": "org/m:7b", "LLM_API_KEY": KEY, "LLM_BASE_URL": URL, "LLM_TIMEOUT": "30"}
EXPECTED = Settings("org/m:7b", KEY, URL, timeout=30)


def lines(form="{}={}", **changes):
    return "".join(form.format(*item) + "\n" for item in (VALUES | changes).items())


def save(content, name=".env"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def settings_error():
    with pytest.raises(LLMError) as caught:
        get_llm()
    assert caught.value.kind == "settings"
    assert KEY not in str(caught.value)
    return str(caught.value)


FORMS = {
    "clean": lines(),
    "BOM": lines().encode("utf-8-sig"),
    "UTF-16": ("# 上面的密钥\n" + lines("{}=“{}”")).encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + lines()).encode("utf-16-be"),
    "UTF-16, no BOM": lines().encode("utf-16-le"),
    "UTF-16 appended": b"# mine\r\n" + lines("{}={}\r").encode("utf-16-le"),
    "GBK": ("# 模型配置\n" + lines("{}＝“{}” # 注释")).encode("gbk"),
    "Windows-1252": ("# clé\n" + lines("{}=“{}”")).encode("cp1252"),
    "CRLF": lines().replace("\n", "\r\n"),
    "CR": lines().replace("\n", "\r"),
    "no last newline": lines().rstrip(),
    "export": lines("export {}={}"),
    "cmd": lines('set "{}={}"'),
    "cmd's echo": lines('"{}={}" '),
    "PowerShell": lines('$env:{} = "{}"'),
    "single quotes": lines("{}='{}'"),
    "curly quotes": lines("{}=‘{}’"),
    "spaces": lines("  {} \t= {}  "),
    "invisible characters": lines("\u200b{}\u00a0=\u3000{}\u200b"),
    "lower case": "".join(f"{name.lower()}={value}\n" for name, value in VALUES.items()),
    "full-width sign": lines("{}＝{}"),
    "colon": lines("{}: {}"),
    "inline comment": lines("{}={} # it's mine, x=1"),
    "comment after quotes": lines('{}="{}"# mine'),
    "another program's broken line": 'OTHER="open\nplain words\n' + lines('{}="{}"'),
    "pasted above the template": lines() + EXAMPLE,
    "pasted above blanks with comments": lines() + "LLM_API_KEY= # yours\n",
    "the last value wins": "LLM_MODEL_ID=old\n" + lines(),
    "an unused placeholder": lines(SERPAPI_API_KEY="YOUR_SERPAPI_API_KEY"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_form_reads_like_a_clean_file(content, capsys):
    save(content)
    assert load_settings() == replace(EXPECTED, env_file=Path.cwd() / ".env")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("form", ["{}={}", '{}="{}"', "{}='{}' # mine"])
@pytest.mark.parametrize("key", ["ab#cd#12", "ab$HOME${PATH}1", "ab==", r"ab\new", "sk-xxxx1234"])
def test_a_key_is_taken_letter_for_letter(form, key):
    save(lines(form, LLM_API_KEY=key))
    assert load_settings().api_key == key


@pytest.mark.parametrize("blank_beside_it", [False, True])
def test_notepads_env_txt_is_read(blank_beside_it):
    save(lines(), ".env.txt")
    if blank_beside_it:
        save(EXAMPLE)
    assert load_settings() == replace(EXPECTED, env_file=Path.cwd() / ".env.txt")


def test_the_nearest_file_is_read_and_a_folder_called_env_is_not(monkeypatch, tmp_path):
    save(lines(LLM_MODEL_ID="far", LLM_MAX_CALLS="3"))
    (tmp_path / "course/lessons/.env").mkdir(parents=True)
    save(lines(), "course/.env")
    monkeypatch.chdir("course/lessons")
    assert load_settings() == replace(EXPECTED, env_file=Path.cwd().parent / ".env")


def test_an_edit_takes_effect_and_the_environment_wins_and_is_left_alone(monkeypatch):
    for model in ("first", "second"):
        save(lines(LLM_MODEL_ID=model))
        assert get_llm().label == f"{model} (live)"
    assert not set(VALUES) & set(os.environ)
    monkeypatch.setenv("LLM_MODEL_ID", '"third" ')
    assert get_llm().model_id == "third"


def test_the_example_lists_every_setting_and_gives_the_mock(monkeypatch, capsys):
    assert [line[:-1] for line in EXAMPLE.splitlines() if line.endswith("=")] == list(NAMES)
    save(EXAMPLE)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert isinstance(get_llm(), MockLLM)
    assert capsys.readouterr().err == ""


def test_the_forced_mock_reads_no_file(monkeypatch):
    save('LLM_API_KEY="broken')
    monkeypatch.setenv("COURSE_FORCE_MOCK", "1")
    assert isinstance(get_llm(), MockLLM)


@pytest.mark.parametrize(
    "placeholder",
    ["YOUR-API-KEY", "your_api_key_here", "sk-xxxxxxxx", "sk-...", "<key>", "${KEY}", "你的密钥"],
)
@pytest.mark.parametrize("name", ["LLM_API_KEY", "LLM_MODEL_ID", "LLM_BASE_URL"])
def test_a_placeholder_is_named(name, placeholder):
    save(lines(**{name: placeholder}))
    assert f"placeholder is still in {name}" in settings_error()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"LLM_API_KEY={KEY}", "LLM_MODEL_ID is missing"),
        (f"LLM_BASE_URL={URL}", "LLM_MODEL_ID is missing"),
        ("LLM_MODEL_ID=m", "LLM_API_KEY is missing"),
        (
            f"LLM_MODEL_ID=m\nLLM_BASE_URL=https://provider.invalid\nOPENAI_API_KEY={KEY}",
            "OPENAI_API_KEY is never sent",
        ),
        (lines(LLM_BASE_URL="https://YOUR-RESOURCE.invalid/openai/v1"), "placeholder"),
        (lines(LLM_API_KEY="密钥"), "LLM_API_KEY holds a space or a non-ASCII"),
        (lines(LLM_API_KEY=f"Bearer {KEY}"), "LLM_API_KEY holds a space"),
        (lines(LLM_API_KEY=f'"{KEY}'), "LLM_API_KEY on line 2"),
        (f"LLM_API_KEY {KEY}", "LLM_API_KEY on line 1"),
        (f"LLM_MODEL_ID=m LLM_API_KEY={KEY}", "on a line of its own"),
        (lines(LLM_BASE_URL="localhost:11434/v1"), "starts with http://"),
        (lines(LLM_BASE_URL="http://localhost:port/v1"), "LLM_BASE_URL is not a web address"),
        (lines(LLM_BASE_URL=KEY, LLM_API_KEY=URL), "LLM_BASE_URL is not a web address"),
        *((lines(LLM_TIMEOUT=bad), "LLM_TIMEOUT must be") for bad in ("60s", "0", "nan", "inf")),
        *((lines(LLM_MAX_CALLS=bad), "LLM_MAX_CALLS must be") for bad in ("-1", "1.5", "many")),
        ("{\\rtf1\\ansi " + lines(), "plain text"),
    ],
)
def test_a_mistake_is_explained(content, cause):
    save(content)
    assert cause in settings_error()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({".env": "LLM_MODEL=m"}, "Did you mean LLM_MODEL_ID?"),
        ({".env": f"OPENAI_API_KEY={KEY}"}, "Set LLM_MODEL_ID too"),
        ({".env": "LLM_TIMEOUT=5", ".env.txt": lines()}, ".env.txt is ignored"),
    ],
)
def test_a_line_with_no_effect_is_mentioned_once(capsys, files, words):
    for name, content in files.items():
        save(content, name)
    assert isinstance(get_llm(), MockLLM) and isinstance(get_llm(), MockLLM)
    assert capsys.readouterr().err.count(words) == 1


def test_one_setting_can_be_read_while_others_are_broken():
    save('LLM_API_KEY="open\nLLM_TIMEOUT=soon\nserpapi_api_key=abc123\nCOURSE_DATA_URL=<url>')
    assert (read_setting("SERPAPI_API_KEY"), read_setting("COURSE_DATA_URL")) == ("abc123", None)


@pytest.mark.parametrize(
    ("pasted", "path"),
    [
        ("", "/chat/completions"),
        ("/api/v3", "/api/v3/chat/completions"),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("/v1/chat/completions/", "/v1/chat/completions"),
        ("/d/chat/completions?api-version=2", "/d/chat/completions?api-version=2"),
    ],
)
def test_a_local_server_needs_no_key_and_its_path_is_kept(provider, pasted, path):
    save(f"LLM_MODEL_ID=m\nLLM_BASE_URL=http://{provider.address}{pasted}")
    assert get_llm().chat(HELLO).text == "Hi"
    assert provider.requests[0].path == path


def test_openai_is_not_imported_before_the_first_call():
    save(lines())
    code = "import sys, course_lib.connect as c; print(c.get_llm().label, 'openai' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout.split() == [b"org/m:7b", b"(live)", b"False"]
