"""Paths, text as people save it, and writing a file safely."""

import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .language import tr

ENCODINGS = (
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp1250",
    "cp1251",
    "cp1252",
)  # besides UTF-8
_REFUSED = ("cp932", "cp949", "cp950", "cp1253", "cp1254")  # known, so as not to pass for those
# A reading cannot be ruled out if it has this share of the best one's confidence, less the noise.
_AS_LIKELY, _NOISE = 0.6, 0.0055


def decodings(content: bytes, encodings: Sequence[str] = ENCODINGS) -> list[str]:
    """Each likely reading, the best first. Only a list of one is an answer."""
    with suppress(UnicodeDecodeError):  # text is hardly ever valid UTF-8 by accident
        return [content.decode("utf-8-sig")]
    import chardet

    found = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content),
        compat_names=False,
        include_encodings=[*encodings, *_REFUSED],
    )
    least = _AS_LIKELY * found[0]["confidence"] - _NOISE
    likely = [str(each["encoding"]) for each in found if each["confidence"] >= least]
    readings = [content.decode(name, "replace") for name in likely if name in encodings]
    is_whole = likely[0] in encodings and "\ufffd" not in readings[0]
    return list(dict.fromkeys(readings)) if is_whole else []


def user_path(path: str | Path) -> Path:
    """The path with ~ as the home folder, unless it already exists under a folder named ~."""
    return Path(path) if Path(path).exists() else Path(os.path.expanduser(path))  # noqa: PTH111


def write_whole(path: Path, content: bytes) -> None:
    """Write the file so that an interruption leaves the old one or the new, and never half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def later_format(path: Path, found: int, version: int) -> ValueError:
    return ValueError(
        tr(
            "{file} is in format {found}, and this course reads up to format {version}. Update "
            "the course to open it.",
            file=path.name,
            found=found,
            version=version,
        )
    )


@cache
def table_beside(module_file: str) -> dict[str, Any]:
    """The data in the TOML file that has this module's name."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text(encoding="utf-8"))
