"""Checks for exercises 12: passages, quotations, follow-ups, and an MCP server's tools."""

from random import Random
from typing import Any

import jsonschema  # noqa: F401  (it is slow to import, and must not count in a check's time)

from course_lib import Run
from course_lib.language import tr
from course_lib.tools import Toolbox

from .tools import WORDS, Answer, Runaway, Script, attempt, expect, fail, seeded, shown


def check_passages(passages: Answer) -> None:
    for rng in seeded(4):
        a, b, c, d = (word.ljust(5, "s") for word in rng.sample(WORDS, 4))
        one, two = (f"{word}.md" for word in rng.sample(WORDS, 2))
        cases: list[tuple[str, int, list[str], str]] = [
            (a, 20, [a], tr("Each passage is a pair: its file's name, and its text.")),
            (f"{a}\n\n{b}", 12, [f"{a}\n\n{b}"], tr("Join paragraphs that fit, even if only just.")),
            (f"{a}\n\n{b}", 11, [a, b], tr("The two newlines between paragraphs count too.")),
            (f"{a}\n\n{b}\n\n{c}\n\n{d}", 13, [f"{a}\n\n{b}", f"{c}\n\n{d}"], tr("Fill the latest passage.")),
            (f"{a}\n{b}", 20, [f"{a}\n{b}"], tr("One newline does not end a paragraph.")),
            (f" {a}\n\n\n\n\n{b}\n", 20, [f"{a}\n\n{b}"], tr("Strip each paragraph, and drop empty ones.")),
            (" \n\n", 20, [], tr("A file with no text has no passage.")),
            (a + b + c[:2], 5, [a, b, c[:2]], tr("Cut a long paragraph into pieces, and lose none of it.")),
            (f"{a}{b}!\n\n{c}", 10, [a + b, f"!\n\n{c}"], tr("Treat the last piece as any other paragraph.")),
        ]  # fmt: skip
        for text, limit, cut, cause in cases:
            expect(passages, ({one: text}, limit), [(one, each) for each in cut], cause)
        expect(passages, ({one: a, two: b}, 50), [(one, a), (two, b)], tr("Never mix two files."))


def check_quotation(sources_of: Answer) -> None:
    for rng in seeded(4):
        a, b, c, d, e = rng.sample(WORDS, 5)
        one, two = (f"{word}.md" for word in rng.sample(WORDS, 2))
        files = {one: f"The {a} {b}\n{c.upper()}", two: f"{d} and {a} {b}. 会费是 120 元。"}
        cases: list[tuple[str, list[str] | None, str]] = [
            (f'It says "{d} and".', [two], tr("Return a list, with the file that holds the quotation.")),
            (f'It says "{a} {b}".', [one], tr("If several files hold it, name the first.")),
            (f'It says "{d} {e}".', None, tr("No file holds that, so refuse it.")),
            (f'It says "{b} {a}".', None, tr("The words must stand together, and in order.")),
            (f"It says {d}.", None, tr("Refuse an answer that quotes nothing.")),
            (f'"{c}"', [one], tr("Ignore the letter case of the file.")),
            (f'"{d.upper()}"', [two], tr("Ignore the letter case of the quotation.")),
            (f'" {b}  {c} "', [one], tr("Any run of white space is one space, on both sides.")),
            (f'"{d}" but "the {a}" or "{d}"', [two, one, two],
             tr("Give a name for each quotation, in turn.")),
            (f'"{d}" and "{e}"', None, tr("One invented quotation spoils the answer.")),
            ("它说“会费是 120 元”。", [two], tr("Quotation marks may be curly.")),
            ('It says " ".', None, tr("An empty quotation is in every file, and proves nothing.")),
            (f'"{c} {d}"', None, tr("A quotation cannot run from one file into the next.")),
        ]  # fmt: skip
        for answer, names, cause in cases:
            if (got := attempt(sources_of, answer, dict(files), crash=cause)) != names:
                fail(cause, shown(sources_of, answer, files), names, got)


def check_stand_alone(stand_alone: Answer) -> None:
    for rng in seeded(3):
        numbers = rng.sample(range(1000, 9999), 12)
        runs = [Run(task=f"Who has {n}?", answer=f"Owner {n + 10_000}") for n in numbers[:5]]
        lost = Run(task=f"Who has {numbers[5]}?")
        question, whole = f"And since {numbers[6]}?", f"Who has had it since {numbers[7]}?"
        for history in ([], [lost]):
            idle = tr("With no answered run in the history, make no call, and return the question.")
            if (
                got := attempt(stand_alone, question, history, Script([]), runaway=idle)
            ) != question:
                fail(idle, f"history={history}", question, got)
        replies = [
            (f"Rewritten: {whole}", whole, tr("Return what follows `Rewritten:`, with no space round it.")),
            (f"Certainly.\nRewritten: {whole}\n", whole, tr("The label may come after other words.")),
            ("I am not sure.", question, tr("A reply with no label is no question. Keep the old one.")),
            ("Rewritten: ", question, tr("With nothing after the label, keep the old question.")),
        ]  # fmt: skip
        for reply, expected, cause in replies:
            llm = Script([reply])
            got = attempt(stand_alone, question, [*runs[:4], lost, runs[4]], llm)
            llm.must_make(1, tr("With a history, ask the model."))
            if got != expected:
                fail(cause, tr("the reply {reply!r}", reply=reply), expected, got)
        wanted = [text for run in runs[2:] for text in (run.task, str(run.answer))]
        llm.must_hold(
            0, tr("Show the new question, and ask for the label."), question, "Rewritten:"
        )
        llm.must_hold(0, tr("Show the tasks and answers of the last three answered runs."), *wanted)
        if lost.task in llm.sent(0):
            fail(tr("Leave out a run that has no answer."), got=llm.sent(0))
        if runs[1].task in llm.sent(0):
            fail(tr("Show only the last three, or the prompt will grow for ever."), got=llm.sent(0))
        if wanted[::2] != sorted(wanted[::2], key=llm.sent(0).index):
            fail(tr("Show the oldest first."), got=llm.sent(0))


class _Server:
    """Lists its tools two to a page. Each says its own name, and what it was given."""

    def __init__(self, rng: Random, count: int) -> None:
        self.requests, self._cursor = 0, f"page-{rng.randrange(999)}-"
        self.tools: list[dict[str, Any]] = [
            {"name": name, "description": f"Look up {name}.", "inputSchema": _takes(argument)}
            for name, argument in zip(rng.sample(WORDS, count), ["city", "name"] * 3, strict=False)
        ]
        del self.tools[-1]["description"]

    def __call__(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.requests += 1
        if self.requests > 50:
            raise Runaway
        if method == "tools/list":
            start = int(params.get("cursor", "0").removeprefix(self._cursor))
            more = {"nextCursor": f"{self._cursor}{start + 2}"} if self.tools[start + 2 :] else {}
            return {"tools": [dict(tool) for tool in self.tools[start : start + 2]], **more}
        if method != "tools/call":
            raise ValueError(f"the server has no method {method!r}")
        (given,) = params["arguments"].values()
        content = [{"type": "text", "text": text} for text in (params["name"], given)]
        content += [{"type": "image", "data": "AAAA"}] * (given == "picture")
        return {"content": content} | {"bad": {"isError": True}, "good": {"isError": False}}.get(
            given, {}
        )

    def __repr__(self) -> str:
        return "send"


def _takes(argument: str) -> dict[str, Any]:
    return {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}


def check_mcp_tools(toolbox_from: Answer) -> None:
    for rng, count in zip(seeded(3), (2, 5, 6), strict=True):
        server = _Server(rng, count)
        crash = tr("A tool may have no description, and the last page has no cursor.")
        endless = tr("It kept asking for the list. Send each page's cursor to get the next.")
        tools = attempt(toolbox_from, server, crash=crash, runaway=endless)
        if not isinstance(tools, Toolbox):
            fail(tr("Return a Toolbox."), got=tools)
        names = [listed["name"] for listed in server.tools]
        if (got := [tool.name for tool in tools]) != names:
            cause = tr("Some tools are missing. Follow `nextCursor` to the last page.")
            fail(cause, "", names, got)
        for listed, tool in zip(server.tools, tools, strict=True):
            if (schema := tool.schema()["function"]["parameters"]) != listed["inputSchema"]:
                cause = tr("A tool's parameters are its `inputSchema`.")
                fail(cause, "", listed["inputSchema"], schema)
            if tool.description != listed.get("description", tool.description):
                cause = tr("Keep each tool's description.")
                fail(cause, "", listed["description"], tool.description)
            word = rng.choice(WORDS)
            calls = [
                (word, f"{tool.name}\n{word}", tr("Call each tool by its own name, and join the texts.")),
                ("good", f"{tool.name}\ngood", tr("`isError` may be there, and be False.")),
                ("picture", f"{tool.name}\npicture", tr("Pass over a block that is not text.")),
                ("bad", f"Error: {tool.name}\nbad",
                 tr("If `isError` is true, raise ToolError with the text.")),
            ]  # fmt: skip
            for given, expected, cause in calls:
                if (observation := tools.call(tool.name, given)) != expected:
                    fail(cause, f"{tool.name}[{given}]", expected, observation)
