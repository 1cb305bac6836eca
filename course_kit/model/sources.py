"""From what the user named to a GGUF file on this computer."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import psutil

from course_lib.language import tr
from course_lib.storage import table_beside, user_path

from ..files import CourseError, cache_folder, checksum
from .hub import HubFile, bytes_left, download, gguf_files

DEFAULT = "HuggingFaceTB/SmolLM3-3B"
PUBLISHED = table_beside(str(Path(__file__).with_name("published.toml")))
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?", re.ASCII)
_USUAL_BITS = "Q4_K_M"


def lasting_name(source: str) -> str:
    """The source, as it can be found again from any folder."""
    if (path := user_path(source)).exists():
        return str(path.resolve())
    name = re.sub(r"^(https://)?(huggingface|hf)\.co/", "", source.strip()).rstrip("/")
    if not _HUB_NAME.fullmatch(name) or name.lower().endswith(".gguf") and ":" not in name:
        raise CourseError(
            tr(
                "There is no file {source}. --from takes a GGUF file, or a name on the Hugging "
                "Face hub, such as {default}.",
                source=source,
                default=DEFAULT,
            )
        )
    return next((known for known in PUBLISHED if known.lower() == name.lower()), name)


def file_of(source: str) -> Path:
    """Where the source's GGUF file is, or will be once it is fetched."""
    name = lasting_name(source)
    if Path(name).is_absolute():
        return Path(name)
    if name in PUBLISHED:
        return models_folder() / f"{PUBLISHED[name]['name'].replace(':', '-')}.gguf"
    # Two owners may give one name to different weights.
    owner = checksum(name.lower().encode())[:8]
    return models_folder() / owner / f"{name.partition('/')[2].replace(':', '-').lower()}.gguf"


def models_folder() -> Path:
    return cache_folder() / "models"


def fetch(source: str) -> Path:
    """The GGUF file. Only the first call for a name needs the network."""
    name, target = lasting_name(source), file_of(source)
    if not target.exists():
        with _one_at_a_time(target):
            if target.exists():
                return target
            if name in PUBLISHED:
                _fetch_and_convert(name, PUBLISHED[name], target)
            else:
                file = _chosen_file(name)
                _announce(name, bytes_left(file, target), file.size, 0)
                download(file, target)
        print(tr("The model is in {file}. You can copy it to others, for --from.", file=target))
    return target


def _fetch_and_convert(name: str, model: dict[str, Any], target: Path) -> None:
    from .convert import convert

    downloads = target.with_suffix(".download")
    files = [HubFile(name, **each) for each in model["files"]]
    unfinished = downloads / "unfinished.gguf"
    unfinished.unlink(missing_ok=True)
    left = sum(bytes_left(file, downloads / file.name) for file in files)
    _announce(name, left, model["size"], model["size"])
    for file in files:
        download(file, downloads / file.name)
    convert(model, downloads, unfinished)
    unfinished.replace(target)
    shutil.rmtree(downloads)


def _chosen_file(name: str) -> HubFile:
    """OWNER/MODEL:BITS picks a file by the end of its name, as llama.cpp and Ollama do."""
    repository, _, wanted = name.partition(":")
    files = gguf_files(repository)
    if not files:
        raise CourseError(
            tr(
                "{name} holds no GGUF file. Name a repository that does: it is usually called "
                "{name}-GGUF.",
                name=repository,
            )
        )
    ending = re.escape((wanted or _USUAL_BITS).lower().removesuffix(".gguf"))
    fitting = [f for f in files if re.search(rf"(^|[-./]){ending}\.gguf$", f.name.lower())]
    fitting = fitting or ([] if wanted else files)
    if len(fitting) != 1 or re.search(r"-\d{5}-of-\d{5}\.", fitting[0].name):
        raise CourseError(
            tr(
                "Choose one whole file of {name}, as in {name}:FILE. It holds: {files}",
                name=repository,
                files=", ".join(file.name for file in files),
            )
        )
    return fitting[0]


def _announce(name: str, to_download: int, kept: int, to_convert: int) -> None:
    """Say what it will take, and refuse if the disk cannot hold it."""
    memory = min(2 * kept, 2_200_000_000) + 1.1 * kept  # the conversations, and the weights
    print(
        tr(
            "{name}: {download} to download, {kept} to keep in {folder}, and about {memory} of "
            "memory to run.",
            name=name,
            download=_in_gb(to_download),
            kept=_in_gb(kept),
            folder=models_folder(),
            memory=_in_gb(memory),
        ),
        flush=True,
    )
    if (free := shutil.disk_usage(models_folder()).free) < to_download + to_convert:
        raise CourseError(
            tr(
                "That needs {needed} of free disk for a while, and there is {free}. Free some, or "
                "set XDG_CACHE_HOME to a folder on another disk.",
                needed=_in_gb(to_download + to_convert),
                free=_in_gb(free),
            )
        )
    if (total := psutil.virtual_memory().total) < memory:
        raise CourseError(
            tr(
                "This computer has {total} of memory, which is too little. Use a provider, as in "
                "docs/providers.md, or give --from a smaller model.",
                total=_in_gb(total),
            )
        )


def _in_gb(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


@contextmanager
def _one_at_a_time(target: Path) -> Iterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        print(tr("Waiting for another command, which is fetching this model."), flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
