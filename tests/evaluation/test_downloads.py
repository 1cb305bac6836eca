import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from course_kit.evaluation.tasks.downloads import PublicFile, cached, fetch
from course_kit.files import CourseError

FILE = PublicFile("owner/repo/commit/data.txt", hashlib.sha256(b"genuine").hexdigest())


@pytest.fixture(params=["folder", "file URL", "server"])
def original(request, tmp_path, monkeypatch):
    """The file on a mirror, which COURSE_DATA_URL names."""
    mirror = tmp_path / "a mirror"
    (mirror / FILE.path).parent.mkdir(parents=True)
    (mirror / FILE.path).write_bytes(b"genuine")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        urls = {"file URL": mirror.as_uri(), "server": f"http://127.0.0.1:{server.server_port}/"}
        monkeypatch.setenv("COURSE_DATA_URL", urls.get(request.param, str(mirror)))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield mirror / FILE.path
        server.shutdown()


def test_a_file_is_fetched_once(original):
    assert fetch(FILE) == b"genuine"
    original.unlink()
    assert fetch(FILE) == b"genuine"


def test_a_damaged_cache_is_replaced(original):
    fetch(FILE)
    cached(FILE).write_bytes(b"genu")
    assert fetch(FILE) == cached(FILE).read_bytes() == b"genuine"


def test_a_wrong_checksum_is_refused_and_not_kept(original):
    original.write_bytes(b"<html>Please log in</html>")
    with pytest.raises(CourseError, match="wrong checksum"):
        fetch(FILE)
    assert not cached(FILE).exists()


def test_a_failure_says_what_to_download_and_where_to_put_it(original):
    original.unlink()
    with pytest.raises(CourseError) as caught:
        fetch(FILE)
    assert f"githubusercontent.com/{FILE.path} and save it as {cached(FILE)}" in str(caught.value)
    cached(FILE).parent.mkdir(parents=True)
    cached(FILE).write_bytes(b"genuine")
    assert fetch(FILE) == b"genuine"


def test_a_python_with_no_certificates_is_told_where_to_get_them(monkeypatch):
    def unverified(source, path):
        raise OSError("[SSL: CERTIFICATE_VERIFY_FAILED] unable to get local issuer certificate")

    monkeypatch.setattr("course_kit.evaluation.tasks.downloads._read", unverified)
    with pytest.raises(CourseError, match="Install Certificates.command"):
        fetch(PublicFile("a/b/c/d.txt", "0" * 64))
