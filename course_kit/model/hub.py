"""Files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.

The hub's own client starts a large file afresh in each process, so the download is written here.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx2
from tqdm import tqdm

from course_lib.language import tr
from course_lib.llm.address import proxy_for, shown_url
from course_lib.llm.settings import read_setting

from ..files import CourseError

_TIMEOUT = 60  # seconds of silence
_FRUITLESS_TRIES = 3


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    size: int
    sha256: str


def gguf_files(repository: str) -> list[HubFile]:
    """The repository's GGUF files, with the sizes and checksums that the hub gives."""
    with _client() as client:
        response = client.get(f"api/models/{repository}", params={"blobs": "true"})
        response.raise_for_status()
        try:
            return [
                HubFile(repository, each["rfilename"], each["lfs"]["size"], each["lfs"]["sha256"])
                for each in response.json()["siblings"]
                if each["rfilename"].lower().endswith(".gguf")
            ]
        except (ValueError, KeyError, TypeError):
            raise CourseError(
                tr("{hub} did not list the files as the hub does.", hub=shown_url(_endpoint()))
            ) from None


def bytes_left(file: HubFile, target: Path) -> int:
    have = [path.stat().st_size for path in (target, _unfinished(target)) if path.exists()]
    return max(0, file.size - sum(have))


def download(file: HubFile, target: Path) -> None:
    """Go on from where the last try stopped. The target appears only whole and checked."""
    if target.exists():
        return
    part, fruitless = _unfinished(target), 0
    part.parent.mkdir(parents=True, exist_ok=True)
    part.touch()
    with _client() as client:
        while (had := part.stat().st_size) < file.size:
            try:
                _append(client, file, part)
            except httpx2.TransportError:
                fruitless = 0 if part.stat().st_size > had else fruitless + 1
                if fruitless == _FRUITLESS_TRIES:
                    raise
            else:
                break
    with part.open("rb") as content:
        is_genuine = hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
    if not is_genuine:
        part.unlink()
        raise CourseError(
            tr(
                "The copy of {file} from {hub} has the wrong checksum, and was removed. Run this "
                "again, or set HF_ENDPOINT to another mirror.",
                file=file.name,
                hub=shown_url(_endpoint()),
            )
        )
    part.replace(target)


def _append(client: httpx2.Client, file: HubFile, part: Path) -> None:
    path = f"{file.repository}/resolve/main/{quote(file.name)}"
    had = part.stat().st_size
    with client.stream("GET", path, headers={"Range": f"bytes={had}-"} if had else {}) as response:
        response.raise_for_status()
        had = had if response.status_code == 206 else 0  # a mirror may send the whole file
        bar = tqdm(
            desc=file.name, initial=had, total=file.size, unit="B", unit_scale=True, mininterval=1
        )
        with bar, part.open("ab" if had else "wb") as out:
            for block in response.iter_bytes():
                bar.update(out.write(block))
                if bar.n > file.size:
                    break  # it is some other file, as the checksum will say


def _unfinished(target: Path) -> Path:
    return target.with_name(f"{target.name}.part")


def _endpoint() -> str:
    return (read_setting("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


@contextmanager
def _client() -> Iterator[httpx2.Client]:
    hub = _endpoint()
    try:
        transport = httpx2.HTTPTransport(proxy=proxy_for(hub))
        with httpx2.Client(
            base_url=hub, transport=transport, follow_redirects=True, timeout=_TIMEOUT
        ) as client:
            yield client
    except httpx2.HTTPStatusError as error:
        raise CourseError(
            tr(
                "{url} answered {status}. Check the model's name. One that needs an account "
                "cannot be fetched: download its GGUF file yourself, and give that to --from.",
                url=shown_url(str(error.request.url)),
                status=error.response.status_code,
            )
        ) from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise CourseError(
            tr(
                "Could not download from {hub} ({error}). What has arrived is kept, so run this "
                "again to go on. For a mirror, set HF_ENDPOINT. With no network, give --from a "
                "copy of the model's file.",
                hub=shown_url(hub),
                error=str(error) or type(error).__name__,
            )
        ) from None
