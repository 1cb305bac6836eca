"""Checks for exercises 01: writing, dispatching and wrapping tools."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from course_lib.language import tr
from course_lib.world.diary import WEEKDAYS

from .tools import WORDS, Answer, attempt, expect, fail, length_in_words, seeded, shown


def check_date_tool(add_days: Answer) -> None:
    for case, rng in enumerate(seeded(30)):
        start, days = date(2031, 1, 1) + timedelta(rng.randrange(900)), rng.randint(-400, 400)
        end = start + timedelta(days)
        form, cause = [
            ("{}, {}", tr("It should give the new date's weekday, a space, and the date.")),
            ("{},{}", tr("There may be no space after the comma.")),
            (" {} , {} ", tr("Spaces around either part should not matter.")),
        ][case % 3]
        expect(add_days, (form.format(start, days),), f"{WEEKDAYS[end.weekday()]} {end}", cause)
    for text in ["tomorrow", "2031-02-30, 1", "2031-07-09, soon", "", "2031-07-09, 9999999"]:
        got = attempt(add_days, text, crash=tr("Bad input should become an observation."))
        if not str(got).startswith("Error:") or "YYYY-MM-DD" not in got:
            cause = tr("Bad input should give `Error:` and show the form YYYY-MM-DD.")
            fail(cause, shown(add_days, text), got=got)
    if "YYYY-MM-DD" not in (add_days.__doc__ or "") or length_in_words(str(add_days.__doc__)) < 5:
        cause = tr(
            "The docstring is all that a model sees, so say what the tool does, "
            "and show YYYY-MM-DD."
        )
        fail(cause, got=add_days.__doc__)


def check_nearest(dispatch: Answer) -> None:
    names = ["weather", "calculator", "encyclopedia", "translate", "timetable", "directions"]
    for rng in seeded(12):
        ran: list[str] = []

        def measure(text: str, ran: list[str] = ran) -> int:
            ran.append(text)
            if not text:
                raise LookupError("the input is empty")
            return len(text)

        registry = dict.fromkeys(rng.sample(names, 4), measure)
        name, word = rng.choice(list(registry)), rng.choice(WORDS)
        typo = name[: (gap := rng.randrange(1, len(name)))] + name[gap + 1 :]

        def ask(name: str, text: str, registry: object = registry) -> tuple[str, str]:
            got = attempt(
                dispatch, registry, name, text, crash=tr("A fault should be an observation.")
            )
            if not isinstance(got, str):
                cause = tr("An observation is always a string.")
                fail(cause, tr("the name {name!r}", name=name), got=got)
            return got, tr("the name {name!r}, the text {text!r}", name=name, text=text)

        got, given = ask(name, word)
        if got != str(len(word)):
            fail(tr("It should return the tool's result."), given, str(len(word)), got)
        got, given = ask(name, "")
        if not got.startswith("Error:") or "the input is empty" not in got:
            fail(tr("A tool's exception should give `Error:` and its message."), given, got=got)
        ran.clear()
        got, given = ask(typo, word)
        if ran:
            fail(tr("It ran a tool that was not asked for. Only suggest it."), given, got=got)
        if not got.startswith("Error:") or [n for n in registry if n in got] != [name]:
            cause = tr("A near miss should give `Error:` and name {name} alone.", name=name)
            fail(cause, given, got=got)
        got, given = ask("zzz", word)
        if not got.startswith("Error:") or not all(n in got for n in registry):
            cause = tr("A name like no other should give `Error:` and list every tool.")
            fail(cause, given, got=got)


def check_cache(cached: Answer) -> None:
    def make(prefix: str, calls: list[str]) -> Callable[[str], str]:
        def search(text: str) -> str:
            """Search for something."""
            calls.append(text)
            return "Error: busy" if calls == ["flaky"] else f"{prefix} {text}"

        return search

    for rng in seeded(5):
        word, other = (w.title() for w in rng.sample(WORDS, 2))
        for inputs, reached, cause in [
            ([word, other], [word, other], tr("Each new input should reach the tool, as it was written.")),
            ([word, other, word], [word, other], tr("A repeated input should not reach the tool.")),
            ([word, f" {word.upper()} "], [word], tr("Letter case and end spaces should not count.")),
            (["a b", "ab"], ["a b", "ab"], tr("Spaces inside an input do count.")),
            (["Error: 404"] * 2, ["Error: 404"], tr("Only a result that starts with `Error:` is an error.")),
            (["flaky"] * 3, ["flaky"] * 2, tr("An error should not be remembered; a later success should.")),
        ]:  # fmt: skip
            calls: list[str] = []
            tool = attempt(cached, make("about", calls))
            results = [attempt(tool, text) for text in inputs]
            if not calls:
                cause = tr(
                    "A newly wrapped tool was never called. Do all your tools share one cache?"
                )
                fail(cause)
            if calls != reached:
                given = tr("the inputs {inputs}; below are those that reached it", inputs=inputs)
                fail(cause, given, reached, calls)
            if results[-1] != (wanted := f"about {inputs[-1] if inputs[-1] in calls else word}"):
                cause = tr("It should return the tool's result.")
                fail(cause, tr("the inputs {inputs}", inputs=inputs), wanted, results[-1])
    described = (tool.__name__, tool.__doc__)
    if described != ("search", "Search for something."):
        fail(tr("The new tool needs the old one's __name__ and __doc__."), got=described)


def _last_line(fit: Answer) -> str:
    """The line that counts the dropped results, with # for the count. In Chinese, any wording."""
    with suppress(Exception, SystemExit):  # the cases will report a crash
        line: str = fit(["x" * 99] * 7, 70)
        if re.fullmatch(r"(?=.*[一-鿿]).*7.*", line):
            return line.replace("7", "#")
    return "(# more)"


def check_fit(fit: Answer) -> None:
    more = _last_line(fit)
    for rng in seeded(150):
        results = [" ".join(rng.sample(WORDS, rng.randint(1, 4))) for _ in range(rng.randint(0, 5))]
        whole = "\n".join(results)
        limit = max(10, len(more), rng.choice([len(whole), len(whole) - 1, rng.randint(10, 70)]))
        shorter = [
            "\n".join([*results[:n], more.replace("#", str(len(results) - n))])
            for n in range(len(results))
        ]
        wanted = [text for text in [*shorter, whole] if len(text) <= limit][-1]

        def cause(got: str, limit: int = limit, whole: str = whole, wanted: str = wanted) -> str:
            if len(got) > limit:
                return tr(
                    "It is {n} characters long. Newlines and the last line count too.", n=len(got)
                )
            if wanted == whole:
                return tr("Everything fits here, so nothing should be dropped or added.")
            if not got.endswith(more.partition("#")[2].strip()):
                return tr("Drop whole results, and say how many in a last line.")
            return tr("Keep as many of the best results as will fit, and count the rest.")

        expect(fit, (results, limit), wanted, cause)
