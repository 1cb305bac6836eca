"""The site's pages, as a reader finds them under a sub-path."""

from functools import cache
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from answers import ROOT
from bs4 import BeautifulSoup
from playwright.sync_api import expect

LESSONS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
EDITIONS = ["", "zh/"]


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def pages(folder):
    return [path for path in folder.rglob("*.html") if path.relative_to(folder).parts[0] != "run"]


def broken_links(folder):
    for path in pages(folder):
        for tag in parsed(path).select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if link.scheme == "data" or (link.scheme and tag.name == "a"):
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            is_there = not link.netloc and target.is_relative_to(folder) and target.is_file()
            if not is_there or (
                link.fragment and not parsed(target).find(id=unquote(link.fragment))
            ):
                yield f"{path.relative_to(folder)}: {link.geturl()}"


def test_no_link_is_broken_and_nothing_comes_from_another_host(site):
    assert len(pages(site.folder)) > 2 * (len(LESSONS) + len(list(ROOT.glob("docs/*.md"))))
    assert list(broken_links(site.folder.resolve())) == []


@pytest.mark.parametrize("edition", EDITIONS)
def test_each_lesson_has_its_outputs_and_links_to_itself_runnable(site, edition):
    for name in LESSONS:
        page = parsed(site.folder / edition / "notebooks" / f"{name}.html")
        assert page.select(".cell_output")
        assert page.html["lang"] == ("zh-CN" if edition else "en")
        assert page.select_one(".sidebar-search")["placeholder"] == (
            "搜索" if edition else "Search"
        )
        link = urlsplit(page.select_one(".course-button")["href"])
        assert parse_qs(link.query)["path"][0].endswith(f"notebooks/{name}.ipynb")


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("size", [(1280, 720), (375, 667)])
def test_the_front_page_has_one_button_on_its_first_screen(site, page, edition, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(site.url + edition)
    expect(page.locator(".course-button")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("edition", EDITIONS)
def test_no_lesson_is_wider_than_a_phone_or_asks_for_what_is_not_there(site, page, edition):
    page.set_viewport_size({"width": 375, "height": 667})
    strays = []
    page.on("request", lambda r: r.url.startswith((site.url, "data:")) or strays.append(r.url))
    page.on("response", lambda r: r.status < 400 or strays.append(r.url))
    for name in LESSONS:
        page.goto(f"{site.url}{edition}notebooks/{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, name
    assert strays == []


@pytest.mark.parametrize(
    ("edition", "query", "lesson"),
    [("", "backtracking", "09_"), ("zh/", "关键路径", "06_"), ("zh/", "MCP 服务器", "12b_")],
)
def test_search_finds_a_lesson(site, page, edition, query, lesson):
    page.goto(site.url + edition)
    page.get_by_role("search").get_by_role("textbox").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(f"ul.search a[href*='notebooks/{lesson}']").first).to_be_visible()


def test_the_theme_follows_the_readers(site, page):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.goto(site.url)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
