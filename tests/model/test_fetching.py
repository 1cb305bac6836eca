"""Getting a model's file, from a hub on loopback."""

import hashlib
import json
import os
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from fake_provider import closed_port
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.files import CourseError
from course_kit.model import command, server, sources
from course_kit.model.sources import fetch, file_of, lasting_name
from course_kit.workspace.update import local_model_of

WEIGHTS = b"GGUF" + random.Random(0).randbytes(200_000)
NAME = "maker/Tiny-GGUF"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path.startswith(f"/api/models/{NAME}?"):
            about = {"size": len(WEIGHTS), "sha256": hashlib.sha256(WEIGHTS).hexdigest()}
            listed = [{"rfilename": name, "lfs": about} for name in hub.files]
            return self.answer(
                200, json.dumps({"siblings": [{"rfilename": "a.md"}, *listed]}).encode()
            )
        if not self.path.startswith(f"/{NAME}/resolve/main/"):
            return self.answer(404, b"")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.takes_ranges else 0
        hub.asked.append((self.path.rpartition("/")[2], start))
        self.answer(206 if start else 200, hub.content[start:], max(0, hub.dies_at - start))

    def answer(self, status, body, most=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:most])

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as made:
        made.files, made.content, made.asked = ["Tiny-Q8_0.gguf", "Tiny-Q4_K_M.gguf"], WEIGHTS, []
        made.takes_ranges, made.dies_at = True, 10**9
        threading.Thread(target=made.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{made.server_port}/")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield made
        made.shutdown()


def test_it_says_the_size_then_fetches_once_and_needs_no_network_after(hub, monkeypatch, capsys):
    assert fetch(NAME).read_bytes() == WEIGHTS
    assert hub.asked == [("Tiny-Q4_K_M.gguf", 0)]
    said = capsys.readouterr()
    assert "to download" in said.out and "memory" in said.out and "100%" in said.err
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed_port()}")
    assert fetch(f"https://huggingface.co/{NAME.lower()}/").read_bytes() == WEIGHTS


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_an_interrupted_download_goes_on_from_where_it_was(hub, takes_ranges):
    hub.dies_at = 120_000
    with pytest.raises(CourseError, match="run this again to go on"):
        fetch(NAME)
    assert not file_of(NAME).exists()
    hub.dies_at, hub.takes_ranges = 10**9, takes_ranges
    assert fetch(NAME).read_bytes() == WEIGHTS
    assert hub.asked[-1][1] == (120_000 if takes_ranges else 0)


@pytest.mark.parametrize("content", [WEIGHTS[::-1], WEIGHTS * 2, b"<html>Sign in</html>"], ids=len)
def test_other_bytes_are_never_kept(hub, content):
    hub.content = content
    with pytest.raises(CourseError, match="wrong checksum"):
        fetch(NAME)
    hub.content = WEIGHTS
    assert fetch(NAME).read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("part", "room", "cause"),
    [("shutil.disk_usage", "free", "free disk"), ("psutil.virtual_memory", "total", "too little")],
)
def test_a_computer_with_no_room_is_told_before_any_download(hub, monkeypatch, part, room, cause):
    monkeypatch.setattr(part, lambda *_: SimpleNamespace(**{room: 1000}))
    with pytest.raises(CourseError, match=cause):
        fetch(NAME)
    assert hub.asked == []


@pytest.mark.parametrize(
    ("files", "ending", "chosen"),
    [
        (["a-Q8_0.gguf", "a-Q4_K_M.gguf"], ":q8_0", "a-Q8_0.gguf"),
        (["a-Q8_0.gguf", "b-Q8_0.gguf"], ":b-Q8_0.gguf", "b-Q8_0.gguf"),
        (["only.gguf"], "", "only.gguf"),
        (["a-Q8_0.gguf", "a-Q5_0.gguf"], "", "Choose one"),
        (["a-IQ4_0.gguf"], ":Q4_0", "Choose one"),
        (["a-00001-of-00002.gguf"], "", "Choose one"),
        ([], "", "holds no GGUF"),
    ],
)
def test_one_file_is_chosen_or_the_choice_is_asked_for(hub, files, ending, chosen):
    hub.files = files
    if chosen.endswith(".gguf"):
        fetch(NAME + ending)
        assert hub.asked == [(chosen, 0)]
    else:
        with pytest.raises(CourseError, match=chosen):
            fetch(NAME + ending)


@pytest.mark.parametrize("source", ["model.gguf", "usb/model.gguf", "../a/b", "a b/c", "a/b/c"])
def test_a_file_that_is_not_there_is_not_taken_for_a_name(source):
    with pytest.raises(CourseError, match="There is no file"):
        lasting_name(source)


def test_an_unknown_name_and_a_wrong_file_are_named(hub, monkeypatch):
    monkeypatch.setattr(server.extra, "install", lambda: None)
    with pytest.raises(CourseError, match="answered 404"):
        fetch("maker/Other")
    Path("notes.gguf").write_text("Not a model", encoding="utf-8")
    with pytest.raises(CourseError, match="not a GGUF file"):
        server.prepare("notes.gguf")


def test_a_workspace_remembers_its_model_until_told_not_to(hub, monkeypatch, two_lessons):
    monkeypatch.setattr(server.extra, "install", lambda: None)
    monkeypatch.setattr(sources, "DEFAULT", NAME)
    monkeypatch.setattr("course_kit.workspace.launch.trust_lessons", lambda language: None)
    Path("handed round.gguf").write_bytes(WEIGHTS)

    def start(*flags):
        result = CliRunner().invoke(app, ["start", "--no-launch", *flags])
        assert result.exit_code == 0, result.exception
        return local_model_of(Path("my-course"))

    assert (start(), hub.asked) == ("", [])
    assert (start("--local-model"), start(), len(hub.asked)) == (NAME, NAME, 1)
    given = str(Path("handed round.gguf").resolve())
    assert start("--from", "handed round.gguf") == start("--local-model") == given
    assert start("--no-local-model") == start() == ""
    assert not list(Path().glob("**/.env"))


def test_another_model_is_noticed_so_that_the_winner_can_be_named(monkeypatch):
    env = Path(".env").resolve()
    env.write_text("LLM_MODEL_ID=\nSERPAPI_API_KEY=abc", encoding="utf-8")
    assert command.other_model_in(Path()) == ""
    env.write_text("LLM_MODEL_ID=big", encoding="utf-8")
    assert command.other_model_in(Path()) == str(env)


def test_the_key_lasts_and_is_its_owners_alone(hub):
    key = server.lasting_key()
    assert len(key) > 30 and server.lasting_key() == key
    assert os.name == "nt" or (sources.models_folder() / "key").stat().st_mode & 0o077 == 0
