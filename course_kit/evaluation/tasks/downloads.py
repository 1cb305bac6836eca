"""Public data: fetched once from a pinned address, checked, and cached. None ships with the course."""

import http.client
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from course_lib.host import replaceable
from course_lib.language import tr, translatable
from course_lib.llm.settings import read_setting
from course_lib.storage import write_whole

from ...files import CourseError, cache_folder, checksum

HOME = "https://raw.githubusercontent.com"
_TIMEOUT = 30  # seconds
_MOST_BYTES = 20_000_000
_NO_CERTIFICATES = translatable(
    "This Python cannot verify the site. With python.org's Python on a Mac, run "
    "Install Certificates.command, in the Python folder under Applications. "
    "If your network inspects traffic, set SSL_CERT_FILE to its certificate. "
)


@dataclass(frozen=True)
class PublicFile:
    path: str  # OWNER/REPO/COMMIT/PATH, under HOME or a mirror
    sha256: str


def cached(file: PublicFile) -> Path:
    """Where the file is kept. The name is short, for the sake of Windows' limit on paths."""
    return cache_folder() / file.sha256[:8] / file.path.rpartition("/")[2]


def fetch(file: PublicFile) -> bytes:
    """The file's content, from the cache, or else from COURSE_DATA_URL or its home."""
    kept = cached(file)
    if kept.is_file() and is_genuine(content := kept.read_bytes(), file):
        return content
    source = (read_setting("COURSE_DATA_URL") or HOME).rstrip("/")
    return download(file, source)


@replaceable
def download(file: PublicFile, source: str) -> bytes:
    """The file's content, checked, and now in the cache too."""
    kept = cached(file)
    by_hand = tr(
        "Download {home}/{path} and save it as {kept}, or set COURSE_DATA_URL to a mirror "
        "or a folder that is laid out in the same way.",
        home=HOME,
        path=file.path,
        kept=kept,
    )
    try:
        content = _read(source, file.path)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = tr(_NO_CERTIFICATES) if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
        raise CourseError(
            tr(
                "Could not get {file} ({error}). {cause}{by_hand}",
                file=kept.name,
                error=error,
                cause=cause,
                by_hand=by_hand,
            )
        ) from None
    if not is_genuine(content, file):
        raise CourseError(
            tr(
                "The copy of {file} that arrived has the wrong checksum. {by_hand}",
                file=kept.name,
                by_hand=by_hand,
            )
        )
    write_whole(kept, content)
    return content


def _read(source: str, path: str) -> bytes:
    address = urlsplit(source)
    if address.scheme not in ("http", "https", "file"):
        with (Path(source).expanduser() / path).open("rb") as local:
            return local.read(_MOST_BYTES)
    # A system proxy cannot reach a mirror on this computer.
    is_local = address.hostname in ("localhost", "127.0.0.1", "::1")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local else None))
    with opener.open(f"{source}/{path}", timeout=_TIMEOUT) as response:
        return bytes(response.read(_MOST_BYTES))


def is_genuine(content: bytes, file: PublicFile) -> bool:
    return checksum(content) == file.sha256
