"""Building the site again, into a folder that already holds one."""

import json
import mimetypes
import threading
from contextlib import closing
from hashlib import sha256
from http.client import HTTPConnection
from pathlib import Path

import pytest

from course_kit.files import CourseError
from course_kit.publish.serving import site_server
from course_kit.publish.site import replace_site


def folder(path, **files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text, "utf-8")
    return path


def contents(path):
    return {each.name: each.read_text("utf-8") for each in path.glob("[!.]*")}


def test_the_old_sites_files_go_and_the_users_stay(tmp_path):
    out = folder(tmp_path / "out", CNAME="mine")
    replace_site(out, folder(tmp_path / "first", index="one", answers="42"))
    replace_site(out, folder(tmp_path / "second", index="two"))
    assert contents(out) == {"CNAME": "mine", "index": "two"}


@pytest.mark.parametrize("name", ["index", "answers", "extra"])
def test_a_file_of_the_users_in_the_way_stops_everything(tmp_path, name):
    out = tmp_path / "out"
    replace_site(out, folder(tmp_path / "first", index="one", answers="42"))
    before = contents(folder(out, **{name: "edited"}))
    with pytest.raises(CourseError, match=f"{name} was not made by this command"):
        replace_site(out, folder(tmp_path / "second", index="two", extra="new"))
    assert contents(out) == before


def test_a_site_of_release_92b8d9f_is_replaced(tmp_path):
    checksums = json.dumps({name: sha256(b"old").hexdigest() for name in ("index", "answers")})
    out = folder(tmp_path / "out", index="old", answers="old", **{".site-files.json": checksums})
    replace_site(out, folder(tmp_path / "new", index="new"))
    assert contents(out) == {"index": "new"}


def test_the_site_is_served_to_this_computer_with_types_that_no_registry_changes(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    kinds = {"a.js": "javascript", "a.mjs": "javascript", "a.wasm": "application/wasm"}
    with site_server(Path(), 0, room=False) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, kind in kinds.items():
            Path(name).touch()
            with closing(HTTPConnection(*server.server_address)) as connection:
                connection.request("GET", f"/{name}")
                assert kind in connection.getresponse().getheader("Content-Type")
        server.shutdown()
    assert server.server_address[0] == "127.0.0.1"
