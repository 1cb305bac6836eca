"""Checks for exercises 01: writing, dispatching and wrapping tools."""

from collections.abc import Callable
from datetime import date, timedelta

from course_lib.world.diary import WEEKDAYS

from .tools import WORDS, Answer, attempt, expect, fail, length_in_words, seeded, shown


def check_date_tool(add_days: Answer) -> None:
    for case, rng in enumerate(seeded(30)):
        start, days = date(2031, 1, 1) + timedelta(rng.randrange(900)), rng.randint(-400, 400)
        end = start + timedelta(days)
        form, cause = [
            ("{}, {}", "It should give the new date's weekday, a space, and the date."),
            ("{},{}", "There may be no space after the comma."),
            (" {} , {} ", "Spaces around either part should not matter."),
        ][case % 3]
        expect(add_days, (form.format(start, days),), f"{WEEKDAYS[end.weekday()]} {end}", cause)
    for text in ["tomorrow", "2031-02-30, 1", "2031-07-09, soon", "", "2031-07-09, 9999999"]:
        got = attempt(add_days, text, crash="Bad input should become an observation.")
        if not str(got).startswith("Error:") or "YYYY-MM-DD" not in got:
            cause = "Bad input should give `Error:` and show the form YYYY-MM-DD."
            fail(cause, shown(add_days, text), got=got)
    if "YYYY-MM-DD" not in (add_days.__doc__ or "") or length_in_words(str(add_days.__doc__)) < 5:
        fail(
            "The docstring is all that a model sees, so say what the tool does, and show YYYY-MM-DD.",
            got=add_days.__doc__,
        )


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
            got = attempt(dispatch, registry, name, text, crash="A fault should be an observation.")
            if not isinstance(got, str):
                fail("An observation is always a string.", f"the name {name!r}", got=got)
            return got, f"the name {name!r}, the text {text!r}"

        got, given = ask(name, word)
        if got != str(len(word)):
            fail("It should return the tool's result.", given, str(len(word)), got)
        got, given = ask(name, "")
        if not got.startswith("Error:") or "the input is empty" not in got:
            fail("A tool's exception should give `Error:` and its message.", given, got=got)
        ran.clear()
        got, given = ask(typo, word)
        if ran:
            fail("It ran a tool that was not asked for. Only suggest it.", given, got=got)
        if not got.startswith("Error:") or [n for n in registry if n in got] != [name]:
            fail(f"A near miss should give `Error:` and name {name} alone.", given, got=got)
        got, given = ask("zzz", word)
        if not got.startswith("Error:") or not all(n in got for n in registry):
            fail("A name like no other should give `Error:` and list every tool.", given, got=got)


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
            ([word, other], [word, other], "Each new input should reach the tool, as it was written."),
            ([word, other, word], [word, other], "A repeated input should not reach the tool."),
            ([word, f" {word.upper()} "], [word], "Letter case and end spaces should not count."),
            (["a b", "ab"], ["a b", "ab"], "Spaces inside an input do count."),
            (["Error: 404"] * 2, ["Error: 404"], "Only a result that starts with `Error:` is an error."),
            (["flaky"] * 3, ["flaky"] * 2, "An error should not be remembered; a later success should."),
        ]:  # fmt: skip
            calls: list[str] = []
            tool = attempt(cached, make("about", calls))
            results = [attempt(tool, text) for text in inputs]
            if not calls:
                fail("A newly wrapped tool was never called. Do all your tools share one cache?")
            if calls != reached:
                fail(cause, f"the inputs {inputs}; below are those that reached it", reached, calls)
            if results[-1] != (wanted := f"about {inputs[-1] if inputs[-1] in calls else word}"):
                fail(
                    "It should return the tool's result.",
                    f"the inputs {inputs}",
                    wanted,
                    results[-1],
                )
    described = (tool.__name__, tool.__doc__)
    if described != ("search", "Search for something."):
        fail("The new tool needs the old one's __name__ and __doc__.", got=described)


def check_fit(fit: Answer) -> None:
    for rng in seeded(150):
        results = [" ".join(rng.sample(WORDS, rng.randint(1, 4))) for _ in range(rng.randint(0, 5))]
        whole = "\n".join(results)
        limit = max(10, rng.choice([len(whole), len(whole) - 1, rng.randint(10, 70)]))
        shorter = [
            "\n".join([*results[:n], f"({len(results) - n} more)"]) for n in range(len(results))
        ]
        wanted = [text for text in [*shorter, whole] if len(text) <= limit][-1]

        def cause(got: str, limit: int = limit, whole: str = whole, wanted: str = wanted) -> str:
            if len(got) > limit:
                return f"It is {len(got)} characters long. Newlines and the last line count too."
            if wanted == whole:
                return "Everything fits here, so nothing should be dropped or added."
            if not got.endswith("more)"):
                return "Drop whole results, and say how many in a last line."
            return "Keep as many of the best results as will fit, and count the rest."

        expect(fit, (results, limit), wanted, cause)
