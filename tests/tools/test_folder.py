import io
import json
import os
import random
import re
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from course_lib import MockLLM
from course_lib.agents import plan_and_solve, react, tool_calling
from course_lib.runtime import LONGEST_OBSERVATION
from course_lib.tools import documents, folder_tools

CHINESE = "读书会每月第一个星期四在河边茶馆举行。会费是每年一百二十元。\n我们养了一只猫"


def folder(files):
    for name, content in files.items():
        (path := Path("notes", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder_tools("notes")


def pdf(*pages, password=None):
    import pypdf
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**fields):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in fields.items()})

    writer = pypdf.PdfWriter()
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, words = writer.add_blank_page(600, 800), StreamObject()
        lines = " T* ".join(f"({line}) Tj" for line in text.splitlines())
        words.set_data(f"BT /F 9 Tf 12 TL 20 780 Td {lines} ET".encode("latin-1"))
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(words)
    if password:
        writer.encrypt(password)
    writer.write(written := io.BytesIO())
    return written.getvalue()


def test_each_kind_of_file_is_searched_and_named():
    notebook = {"cells": [{"source": ["# Heron\n", "notes"], "outputs": [{"text": "hidden"}]}]}
    files = {
        "a/Boiler.MD": "The boilers were serviced.",
        "code.py": "def send_invoice(): ...",
        "README": "Crème brûlée",
        "birds.ipynb": json.dumps(notebook),
        "zh.txt": CHINESE,
        "lease.pdf": pdf("The deposit is 900."),
    }
    tools = folder(files)
    queries = ["servicing a boiler", "INVOICE", "creme", "heron", "茶馆在哪里？", "deposit"]
    for name, query in zip(files, queries, strict=True):
        assert tools.call("search_files", query).startswith(f"File: {name}\n")
    assert tools.call("search_files", "hidden").startswith("Error: No file matches")
    assert all("zh.txt" in tools.call("search_files", one) for one in "猫茶读")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CHINESE, e) for e in ("utf-8", "utf-8-sig", "utf-16", "gbk")]
    + [("def f():\n    return '17°C'", "utf-8")]
    + [("Le café est fermé le lundi, et la crêperie à côté aussi.\nMerci", "cp1252")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, newline):
    tools = folder({"a.txt": text.replace("\n", newline).encode(encoding)})
    assert tools.call("read_file", "a.txt") == f"File: a.txt\n{text}"


@pytest.mark.parametrize("seed", range(5))
def test_the_pages_of_a_long_file_hold_all_of_it(seed):
    pieces = ["word ", "句子。", "\n", "\n\n", "x" * 900, ". "]
    text = "".join(random.Random(seed).choices(pieces, [50, 50, 5, 2, 1, 5], k=3000)) + " needle"
    tools = folder({"long.txt": text})
    last = int(
        re.match(r"File: long.txt, page (\d+) of \1\n", tools.call("search_files", "needle"))[1]
    )
    pages = [tools.call("read_file", f"long.txt, {n}") for n in range(1, last + 1)]
    assert max(map(len, pages)) < LONGEST_OBSERVATION
    read = "".join(re.sub(r"\A.*\n|\n\(It goes on.*", "", page) for page in pages)
    assert read.replace("\n", "") == text.replace("\n", "")
    assert f"has {last} pages" in tools.call("read_file", f"long.txt, {last + 1}")


def test_a_row_deep_in_a_table_comes_with_its_header():
    tools = folder({"t.csv": "item,price\n" + "".join(f"thing{n},{n}\n" for n in range(900))})
    assert re.search(r"\nitem,price\n(?s:.*)thing777,777", tools.call("search_files", "thing777"))


@pytest.mark.parametrize("query", ['"', "a OR", "NEAR(", "name:x", "*", "", "-tea", "\0", "'; --"])
def test_a_query_is_only_ever_words(query):
    result = folder({"a.txt": "tea"}).call("search_files", {"query": query})
    assert result.startswith(("File: a.txt", "Error: No file matches"))


def test_a_name_is_forgiven_unless_it_is_ambiguous():
    tools = folder({"a/Café.md": "one", "a/x.md": "two", "b/x.md": "three"})
    for name in ("a/Café.md", "A\\CAFÉ.MD", "./a/cafe\u0301.md", '"café.md"'):
        assert tools.call("read_file", name).endswith("one")
    assert "Some are: a/x.md, b/x.md" in tools.call("read_file", "x.md")


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_nothing_outside_or_hidden_is_ever_read():
    Path("outside").mkdir()
    Path("outside/key.txt").write_text("swordfish", encoding="utf-8")
    folder({"a.txt": "tea", ".env": "swordfish", ".git/config": "swordfish"})
    links = {
        "file": "outside/key.txt",
        "dir": "outside",
        "inner": "notes/.env",
        "loop": "notes/loop",
    }
    for name, target in links.items():
        Path("notes", name).symlink_to(Path(target).absolute())
    os.mkfifo("notes/pipe")
    tools = folder_tools("notes")
    assert tools.files == ["a.txt"] and set(tools.skipped) == {*links, ".env", ".git", "pipe"}
    outside = ["../outside/key.txt", str(Path("outside/key.txt").absolute()), "dir/key.txt"]
    for name in [*outside, *tools.skipped, ".git/config", "a.txt/../.env"]:
        result = tools.call("read_file", name)
        assert result.startswith("Error:") and "swordfish" not in result
    assert tools.call("search_files", "swordfish").startswith("Error: No file matches")


def test_each_skipped_file_is_reported_with_its_reason(capsys, monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_FILE", 50_000)
    reasons = {
        "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        "empty.md": ("", "no text"),
        "scan.pdf": (pdf(""), "only pictures"),
        "locked.pdf": (pdf("Hello", password="x"), "password"),
        "cut.pdf": (pdf("Hello")[:300], "cannot be read"),
        "cut.ipynb": ('{"cells": [', "damaged notebook"),
        "huge.txt": ("x" * 50_001, "is over"),
    }
    tools = folder({name: content for name, (content, _) in reasons.items()})
    said = capsys.readouterr().err
    for name, (_, why) in reasons.items():
        assert why in tools.skipped[name] and f"Skipped {name}" in said
        assert why in tools.call("read_file", name)


def test_without_the_extra_a_pdf_is_skipped(monkeypatch):
    content = pdf("Hello")
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert "pip install pypdf" in folder({"a.pdf": content}).skipped["a.pdf"]


@pytest.mark.parametrize(("limit", "most"), [("MOST_FILES", 2), ("MOST_BYTES", 6)])
def test_a_folder_past_a_limit_is_refused(limit, most, monkeypatch):
    monkeypatch.setattr(documents, limit, most)
    assert len(folder({"a": "tea", "b": "tea"}).files) == 2
    with pytest.raises(ValueError, match="Choose a smaller folder"):
        folder({"c": "tea"})


def test_a_missing_folder_is_named():
    with pytest.raises(ValueError, match="no folder at .*nowhere"):
        folder_tools("nowhere")


@pytest.mark.parametrize("method", [react, tool_calling])
def test_the_mock_quotes_a_file_or_says_that_it_cannot(method):
    tools = folder(
        {"boiler.md": "It is old. It was fitted by Hart.\nA hall is red. A hall is big."}
    )
    run = method("Who fitted the boiler?", MockLLM(), tools)
    assert run.answer == "It was fitted by Hart. (source: boiler.md)"
    for task in (
        "Who has not fitted the boiler?",
        "Who fitted it?",
        "What is a hall?",
        "Who sang?",
    ):
        assert method(task, MockLLM(), tools, history=[run]).stop_reason == "mock_out_of_range"
    assert plan_and_solve("Who sang?", MockLLM(), tools).stop_reason == "mock_out_of_range"


def test_in_a_large_folder_rare_words_lead_and_common_ones_still_find(monkeypatch):
    monkeypatch.setattr("course_lib.tools.folder._COMMON", 2)
    tools = folder(
        {"a": "tea", "b": "milk", "c": "tea milk", "d": "tea oolong", "e": "jam", "f": "jam"}
    )
    for query, name in [("tea oolong", "d"), ("milk tea", "c"), ("jam milk", "b")]:
        assert tools.call("search_files", query).startswith(f"File: {name}\n")


def test_a_pdfs_pages_keep_their_numbers_and_a_broken_word_is_found():
    tools = folder({"lease.pdf": pdf("Welcome.", "", "The tenant pays for main-\ntenance.")})
    assert "page 3 of 3" in tools.call("search_files", "maintenance")
    assert "tenant" in tools.call("read_file", "lease.pdf, 3")


def test_korean_is_found_whatever_its_ending():
    tools = folder({"a.txt": "도서관은 월요일에 문을 닫습니다.", "b.txt": "내일 비가 옵니다."})
    assert tools.call("search_files", "도서관").startswith("File: a.txt")


def test_a_word_file_gives_its_paragraphs_and_tables():
    def paragraph(*runs):
        return "<w:p>" + "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs) + "</w:p>"

    row = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in ("Rent", "900"))
    body = f"{paragraph('The lea', 'se.')}<w:tbl><w:tr>{row}</w:tr></w:tbl>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w">{body}</w:document>')
    tools = folder({"a.docx": saved.getvalue(), "b.docx": saved.getvalue()[:50]})
    assert tools.call("read_file", "a.docx") == "File: a.docx\nThe lease.\n\nRent | 900"
    assert "damaged" in tools.skipped["b.docx"]


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400000}, {"st_flags": 0x40000000}])
def test_a_file_that_is_only_in_the_cloud_is_not_opened(mark):
    class Entry(str):
        name, is_symlink = "a.txt", bool

        def stat(self, follow_symlinks):
            return SimpleNamespace(**mark)

    with pytest.raises(documents.Skipped, match="only in the cloud"):
        documents._is_folder(Entry(Path("a.txt").resolve()))
