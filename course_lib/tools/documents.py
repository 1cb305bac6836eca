"""The files in a folder, and the text of each. Whatever is left out gets a reason."""

import io
import json
import logging
import os
import stat
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from ..language import Sentence, tr
from ..storage import decodings

MOST_FILES = 25_000  # counting folders, and files that are skipped
MOST_BYTES = 600_000_000  # of those that are read
LARGEST_FILE = 100_000_000


class Skipped(Exception):
    """Why a file is not read."""


def survey(root: Path) -> tuple[list[Path], dict[Path, str]]:
    """The files to read, and why each of the others is not. Refuses a folder past the limits."""
    files, skipped, folders, size = [], {}, [root], 0
    for folder in folders:  # which grows as we go
        try:
            for entry in _entries(folder):
                try:
                    if _is_folder(entry):
                        folders.append(Path(entry))
                    else:
                        size += _size_if_readable(entry)
                        files.append(Path(entry))
                except (Skipped, OSError) as error:
                    skipped[Path(entry)] = reason(error)
                if len(files) + len(skipped) + len(folders) > MOST_FILES + 1 or size > MOST_BYTES:
                    raise ValueError(
                        tr(
                            "{root} holds over {files:,} files, or over {size} MB of "
                            "documents, which are the limits. Choose a smaller folder.",
                            root=root,
                            files=MOST_FILES,
                            size=MOST_BYTES // 10**6,
                        )
                    )
        except OSError as error:
            skipped[folder] = reason(error)
    return sorted(files), skipped


def reason(error: Exception) -> str:
    if isinstance(error, OSError):
        return Sentence("it cannot be opened ({error})", error=error.strerror)
    why: str = error.args[0]
    return why


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        yield from entries


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """No link is followed, so nothing outside the folder, or hidden in it, can be reached."""
    status = entry.stat(follow_symlinks=False)
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    if entry.name.startswith(".") or on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN:
        raise Skipped(Sentence("it is hidden"))
    if entry.is_symlink() or Path(entry).resolve() != Path(entry):  # a Windows junction
        raise Skipped(Sentence("it is a link"))
    return entry.is_dir()


def _size_if_readable(entry: os.DirEntry[str]) -> int:
    if not entry.is_file():
        raise Skipped(Sentence("it is not an ordinary file"))
    with Path(entry).open("rb") as file:
        start = file.read(8000)
    if b"\0" in start and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE, b"%PDF")):
        raise Skipped(
            Sentence("it is not text. Save a document as UTF-8 text or PDF, and a sheet as CSV")
        )
    if (size := entry.stat().st_size) > LARGEST_FILE:
        raise Skipped(Sentence("it is over {n} MB", n=LARGEST_FILE // 10**6))
    return size


def text_of(path: Path) -> str:
    content = path.read_bytes()
    if content.startswith(b"%PDF") or path.suffix.lower() == ".pdf":
        text = _pdf_text(content)
    elif len(texts := decodings(content)) != 1:
        raise Skipped(Sentence("its encoding cannot be told. Save it as UTF-8"))
    else:
        text = _notebook_text(texts[0]) if path.suffix.lower() == ".ipynb" else texts[0]
    if not text.strip():
        raise Skipped(Sentence("it holds no text, or only pictures of text"))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text.encode("utf-8", "replace").decode()  # a PDF can hold half a character


def _notebook_text(text: str) -> str:
    """What was written in the cells. Outputs are left out, since most are pictures or bulk."""
    try:
        return "\n\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Skipped(Sentence("it is a damaged notebook")) from None


def _pdf_text(content: bytes) -> str:
    try:
        import pypdf
    except ImportError:
        raise Skipped(Sentence("reading a PDF needs the pdf extra: pip install pypdf")) from None
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it mends
    try:
        return "\n\n".join(p.extract_text() for p in pypdf.PdfReader(io.BytesIO(content)).pages)
    except pypdf.errors.FileNotDecryptedError:
        raise Skipped(Sentence("it is a PDF that needs a password")) from None
    except Exception as error:  # a damaged PDF can raise nearly anything
        raise Skipped(
            Sentence("it is a PDF that cannot be read ({error})", error=str(error))
        ) from None
