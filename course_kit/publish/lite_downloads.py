"""Python for the browser: Pyodide from npm's registry and wheels from pip's index, fetched once."""

import base64
import hashlib
import http.client
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from course_lib.language import tr
from course_lib.llm.address import shown_url
from course_lib.storage import write_whole

from ..files import CourseError, cache_folder

PYODIDE = "314.0.8"  # the one that jupyterlite-pyodide-kernel is made for
_PYODIDE_SHA512 = (
    "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
)
_RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)
# MarkupSafe has no wheel for the browser. Any other will do, since its compiled part is optional.
_PLATFORMS = ["pyemscripten_2026_0_wasm32"]
_STAND_IN_PLATFORMS = {"markupsafe": ["win_amd64"]}


def site_cache() -> Path:
    return cache_folder() / "site"


def pyodide_files() -> dict[str, bytes]:
    with tarfile.open(_pyodide_archive()) as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in _RUNTIME}
        return {name: member.read() for name, member in members.items() if member}


def _pyodide_archive() -> Path:
    kept = site_cache() / f"pyodide-{PYODIDE}.tgz"
    if kept.is_file() and _is_pyodide(kept.read_bytes()):
        return kept
    registry = _npm_registry()
    url = f"{registry}/pyodide/-/{kept.name}" if registry else kept.name
    try:
        if not registry:
            raise ValueError(tr("npm is not installed: it comes with Node.js"))
        with urllib.request.urlopen(url, timeout=60) as response:
            content = response.read()
        if not _is_pyodide(content):
            raise ValueError(tr("it has the wrong checksum"))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise CourseError(
            tr(
                "Could not get {url} ({error}). The first build needs the network. To use a "
                "mirror, set npm_config_registry. Or run `npm pack pyodide@{version}` anywhere, "
                "and save the file as {kept}",
                url=shown_url(url),
                error=error,
                version=PYODIDE,
                kept=kept,
            )
        ) from None
    write_whole(kept, content)
    return kept


def wheels(pins: list[str]) -> list[Path]:
    """The wheel for each NAME==VERSION."""
    missing = [pin for pin in pins if not _cached_wheel(pin)]
    for platforms in (_PLATFORMS, *_STAND_IN_PLATFORMS.values()):
        if some := [
            p for p in missing if _STAND_IN_PLATFORMS.get(_name(p), _PLATFORMS) is platforms
        ]:
            _download(some, platforms)
    return [_cached_wheel(pin)[0] for pin in pins]


def _name(pin: str) -> str:
    return re.sub(r"[-_.]+", "_", pin.partition("==")[0]).lower()


def _cached_wheel(pin: str) -> list[Path]:
    start = f"{_name(pin)}-{pin.partition('==')[2]}-"
    return sorted(
        path for path in site_cache().glob("*.whl") if path.name.lower().startswith(start)
    )


def _download(pins: list[str], platforms: list[str]) -> None:
    """pip does it, so that the user's index, proxy and certificates apply."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--dest",
            folder,
        ]
        command += ["--only-binary=:all:", "--python-version=3.14", "--disable-pip-version-check"]
        command += [f"--platform={platform}" for platform in platforms]
        done = subprocess.run([*command, *pins], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise CourseError(
                tr(
                    "pip could not download the browser's packages. The first build needs the "
                    "network, or an index of your own in pip's settings. pip said:\n{said}",
                    said="\n".join(done.stderr.strip().splitlines()[-3:]),
                )
            )
        for wheel in Path(folder).glob("*.whl"):
            write_whole(site_cache() / wheel.name, wheel.read_bytes())


def _npm_registry() -> str:
    """As npm would choose it: the variable, then npm's own answer, then the user's .npmrc."""
    chosen = os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY")  # noqa: SIM112
    if not chosen and (npm := shutil.which("npm")):
        asked = subprocess.run([npm, "config", "get", "registry"], capture_output=True, text=True)
        chosen = asked.stdout.strip() if asked.returncode == 0 else ""
    if not chosen and (settings := Path.home() / ".npmrc").is_file():
        found = re.findall(r"(?m)^\s*registry\s*=\s*(\S+)", settings.read_text("utf-8", "replace"))
        chosen = found[-1].strip("\"'") if found else ""
    return (chosen or "").rstrip("/")


def _is_pyodide(content: bytes) -> bool:
    return base64.b64encode(hashlib.sha512(content).digest()).decode() == _PYODIDE_SHA512
