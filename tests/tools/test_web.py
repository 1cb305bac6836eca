"""The real serpapi package, talking to a stand-in server on the loopback address."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import ModuleType
from urllib.parse import parse_qsl, urlsplit

import pytest
import serpapi

from course_lib.tools import web
from course_lib.tools.toolbox import ToolError
from course_lib.tools.web import NO_RESULTS, summarize_results, web_search

KEY = "made-up-serpapi-key"
PAGES = [{"title": f"Page {n}", "snippet": f"Text {n}"} for n in range(1, 6)]
GRAPH = {"title": "Orrin", "description": "A phone maker."}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.queries.append(dict(parse_qsl(urlsplit(self.path).query)))
        if self.server.reply is None:
            self.server.finished.wait(30)
            return
        status, body = self.server.reply
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.reply, server.finished = [], (200, {}), threading.Event()
        monkeypatch.setattr(serpapi.Client, "BASE_DOMAIN", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SERPAPI_API_KEY", KEY)
        monkeypatch.chdir(tmp_path)  # away from any real .env
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def failure(query="phones"):
    with pytest.raises(ToolError) as caught:
        web_search(query)
    assert KEY not in str(caught.value)
    assert caught.value.__context__ is None and caught.value.__cause__ is None
    return str(caught.value)


def test_sends_the_query_and_the_key(server):
    server.reply = (200, {"answer_box": {"answer": "26"}})
    assert web_search(" 北京 & weather? ") == "26"
    assert server.queries == [{"engine": "google", "q": "北京 & weather?", "api_key": KEY}]


def test_an_empty_search_is_no_failure(server):
    server.reply = (200, {"error": "Google hasn't returned any results for this query."})
    assert web_search("phones") == NO_RESULTS


def test_an_echoed_key_is_hidden_in_a_result(server):
    server.reply = (200, {"answer_box": {"answer": f"for {KEY}"}})
    assert web_search("phones") == "for [key hidden]"


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, {"error": f"Invalid API key {KEY}"}, "Check SERPAPI_API_KEY"),
        (429, {"error": "Your account has run out of searches."}, "no searches left"),
        (429, {"error": "Too many searches this hour."}, "hourly limit"),
        (400, {"error": f"Bad request for {KEY}"}, "HTTP 400. Bad request"),
        (503, "<html>Down</html>", "HTTP 503"),
        (500, ["not an object"], "could not be read"),
        (200, {"error": f"Try again later, {KEY}"}, "Try again later"),
        (200, "<html>Log in</html>", "not JSON"),
    ],
)
def test_failures_are_explained_without_the_key(server, status, body, message):
    server.reply = (status, body)
    assert message in failure()


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 0.1)
    server.reply = None
    assert "did not answer" in failure()


def test_a_dropped_connection(server):
    server.reply = None
    server.finished.set()
    assert "cannot be reached" in failure()


def test_nothing_is_sent_without_a_query_or_a_key(server, monkeypatch):
    assert "empty" in failure(" ")
    monkeypatch.delenv("SERPAPI_API_KEY")
    assert "SERPAPI_API_KEY" in failure()
    assert server.queries == []


@pytest.mark.parametrize(
    ("package", "message"),
    [(None, "missing. Run: pip install serpapi"), (ModuleType("old"), "google-search-results")],
)
def test_a_missing_or_legacy_package(monkeypatch, package, message):
    monkeypatch.setitem(sys.modules, "serpapi", package)
    assert message in failure()


@pytest.mark.parametrize(
    ("box", "summary"),
    [
        ({"answer": "42", "snippet": "Long text"}, "42"),
        ({"result": 0}, "0"),
        ({"result": "9 euros", "price": 9}, "9 euros"),
        ({"title": "Orrin", "price": 9.5, "currency": "EUR"}, "Orrin: 9.5 EUR"),
        ({"snippet": "Steps:", "list": ["Boil", "Pour"]}, "Steps:\nBoil; Pour"),
        (
            {"temperature": "26", "unit": "Celsius", "weather": "Sunny", "location": "Beijing"},
            "Beijing: 26 Celsius, Sunny",
        ),
        ([{"type": "unknown"}, {"answer": "42"}], "42"),
        (
            {"type": "population_result", "place": "Pellam", "population": "38,400"},
            "place: Pellam\npopulation: 38,400",
        ),
        (
            {"title": "Rivers", "contents": {"table": [["River", "km"], ["Lode", "415"]]}},
            "River | km\nLode | 415",
        ),
    ],
)
@pytest.mark.parametrize("field", ["answer_box", "answer_box_list"])
def test_a_direct_answer_comes_first(field, box, summary):
    results = {field: box, "knowledge_graph": GRAPH, "organic_results": PAGES}
    assert summarize_results(results) == summary


def test_the_graph_keeps_its_facts_and_the_pages_follow_it():
    graph = GRAPH | {"type": "Company", "founded": "2021", "image": "https://a.invalid/b.png"}
    results = {"answer_box": {"type": "unknown"}, "knowledge_graph": graph}
    assert summarize_results(results | {"organic_results": PAGES[:1]}) == (
        "Orrin: A phone maker.\nfounded: 2021\n\n[1] Page 1\nText 1"
    )


def test_otherwise_the_top_three_pages():
    results = {"knowledge_graph": {"title": "Orrin"}, "organic_results": [{}, *PAGES]}
    assert summarize_results(results) == (
        "[1] Page 1\nText 1\n\n[2] Page 2\nText 2\n\n[3] Page 3\nText 3"
    )


@pytest.mark.parametrize("empty", [None, {}, [], [None], ""])
def test_every_field_is_optional(empty):
    fields = ["answer_box", "answer_box_list", "knowledge_graph", "organic_results"]
    assert summarize_results(dict.fromkeys(fields, empty)) == NO_RESULTS
