"""The files in a folder, and the text of each. Whatever is left out gets a reason."""

import io
import json
import logging
import os
import stat
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..credentials import is_file_of_credentials, without_keys
from ..language import Sentence, tr
from ..secrets import HIDDEN, redact
from ..storage import decodings

MOST_FILES = 25_000  # counting folders, and files that are skipped
MOST_BYTES = 600_000_000  # of those that are read
LARGEST_FILE = 100_000_000
_IN_THE_CLOUD = 0x1000 | 0x40000 | 0x400000  # on Windows: offline, or recalled when it is used
_DATALESS = 0x40000000  # on macOS
_CREDENTIALS = Sentence("it holds credentials")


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
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    if entry.name[0] == "." or attributes & stat.FILE_ATTRIBUTE_HIDDEN or flags & stat.UF_HIDDEN:
        raise Skipped(Sentence("it is hidden"))
    if entry.is_symlink() or Path(entry).resolve() != Path(entry):  # a Windows junction
        raise Skipped(Sentence("it is a link"))
    if attributes & _IN_THE_CLOUD or flags & _DATALESS:  # to open it would be to download it
        raise Skipped(Sentence("it is only in the cloud. Keep a copy on this computer first"))
    return entry.is_dir()


def _size_if_readable(entry: os.DirEntry[str]) -> int:
    if not entry.is_file():
        raise Skipped(Sentence("it is not an ordinary file"))
    if is_file_of_credentials(entry.name):
        raise Skipped(_CREDENTIALS)
    with Path(entry).open("rb") as file:
        start = file.read(8000)
    is_document = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE, b"%PDF")) or _is_word(Path(entry))
    if b"\0" in start and not is_document:
        raise Skipped(
            Sentence(
                "it is not text. Save a document as UTF-8 text, .docx or PDF, and a sheet as CSV"
            )
        )
    if (size := entry.stat().st_size) > LARGEST_FILE:
        raise Skipped(Sentence("it is over {n} MB", n=LARGEST_FILE // 10**6))
    return size


def pages_of(path: Path, keys: list[str]) -> list[str]:
    """A PDF's pages, or all the text of any other file. These keys, and any that show, are hidden."""
    content = path.read_bytes()
    if is_pdf(path):
        pages = _pdf_pages(content)
    elif _is_word(path):
        pages = [_word_text(content)]
    elif len(pages := decodings(content)) != 1:
        raise Skipped(Sentence("its encoding cannot be told. Save it as UTF-8"))
    elif path.suffix.lower() == ".ipynb":
        pages = [_notebook_text(pages[0])]
    pages = [without_keys(redact(_tidied(page), keys)) for page in pages]
    if is_file_of_credentials(path.name, "".join(pages[:1])) or "".join(pages).strip() == HIDDEN:
        raise Skipped(_CREDENTIALS)
    if not any(map(str.strip, pages)):
        raise Skipped(Sentence("it holds no text, or only pictures of text"))
    return pages


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"%PDF" or path.suffix.lower() == ".pdf"


def _is_word(path: Path) -> bool:
    return path.suffix.lower() == ".docx"


def _tidied(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text.encode("utf-8", "replace").decode()  # a PDF can hold half a character


def _word_text(content: bytes) -> str:
    """Its paragraphs and notes. A row of a table is one line."""

    def text(element: ElementTree.Element) -> str:
        tag = element.tag.rpartition("}")[2]
        if tag in ("t", "tab", "br"):
            return {"tab": "\t", "br": "\n"}.get(tag, element.text or "")
        if tag in ("pPr", "Fallback", "moveFrom"):  # layout, and second copies of text
            return ""
        if tag == "tr":
            return (
                " | ".join(filter(None, (" ".join(text(cell).split()) for cell in element))) + "\n"
            )
        return "".join(map(text, element)) + "\n\n" * (tag == "p")

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            notes = sorted({"word/footnotes.xml", "word/endnotes.xml"} & set(archive.namelist()))
            parts = list(map(archive.getinfo, ["word/document.xml", *notes]))
            if sum(part.file_size for part in parts) > LARGEST_FILE:
                raise Skipped(Sentence("it is over {n} MB", n=LARGEST_FILE // 10**6))
            return "".join(text(ElementTree.fromstring(archive.read(part))) for part in parts)
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, RuntimeError, EOFError):
        raise Skipped(Sentence("it is a Word file that is damaged, or needs a password")) from None


def _notebook_text(text: str) -> str:
    """What was written in the cells. Outputs are left out, since most are pictures or bulk."""
    try:
        return "\n\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Skipped(Sentence("it is a damaged notebook")) from None


def _pdf_pages(content: bytes) -> list[str]:
    try:
        import pypdf
    except ImportError:
        raise Skipped(Sentence("reading a PDF needs the pdf extra: pip install pypdf")) from None
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it mends
    try:
        return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise Skipped(Sentence("it is a PDF that needs a password")) from None
    except Exception as error:  # a damaged PDF can raise nearly anything
        raise Skipped(
            Sentence("it is a PDF that cannot be read ({error})", error=str(error))
        ) from None
