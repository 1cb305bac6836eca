"""Checks for exercises 04: native tool calls."""

import copy
import json
import random
import re
from datetime import date, timedelta
from typing import Any

from course_lib.language import tr
from course_lib.tools import Tool, Toolbox
from course_lib.world.diary import WEEKDAYS

from .tools import WORDS, Answer, attempt, expect, fail, seeded


def _fragments(rng: random.Random, index: int, repeat: bool) -> tuple[list[Any], Any]:
    call = (f"call_{rng.randrange(999)}", rng.choice(WORDS), {"city": rng.choice(WORDS)})
    text = json.dumps(call[2])
    cut = rng.randrange(2, len(text) - 1)
    later = {"id": call[0], "name": call[1]} if repeat else {"id": None, "name": ""}
    first = {"index": index, "id": call[0], "name": call[1], "arguments": text[:cut]}
    return [first, {"index": index, **later, "arguments": text[cut:]}], call


def check_fragments(assemble: Answer) -> None:
    for rng in seeded(5):
        (a, first), (b, second) = _fragments(rng, 0, False), _fragments(rng, 1, False)
        again, repeated = _fragments(rng, 0, True)
        silent = {**a[0], "arguments": None}
        cases: list[tuple[list[Any], list[Any], str]] = [
            (a, [first], tr("Keep the first id and name, join the pieces, and then parse the JSON.")),
            ([a[0], b[0], a[1], b[1]], [first, second], tr("Tell interleaved calls apart by index.")),
            (b + a, [first, second], tr("The calls should come out in order of index.")),
            (again, [repeated], tr("An id or a name that is repeated should not be joined up.")),
            ([silent], [(*first[:2], {})], tr("Arguments of None, or none at all, should give {}.")),
            ([], [], tr("No fragments, no calls.")),
        ]  # fmt: skip
        for fragments, calls, cause in cases:
            expect(assemble, (fragments,), calls, cause)


def check_unanswered(repair: Answer) -> None:
    def asks(*ids: str) -> dict[str, Any]:
        return {"role": "assistant", "tool_calls": [{"id": id_} for id_ in ids]}

    def result(id_: str, content: str = "ok") -> dict[str, Any]:
        return {"role": "tool", "tool_call_id": id_, "content": content}

    def alike(message: dict[str, Any]) -> dict[str, Any]:
        is_error = str(message.get("content")).startswith("Error:")
        return {**message, "content": "Error:..."} if is_error else message

    user, plain = {"role": "user", "content": "Go on."}, {"role": "assistant", "content": "Done."}
    for rng in seeded(4):
        a, b, c = rng.sample(WORDS, 3)
        sound = [user, asks(a, b), result(a), result(b), plain]
        cases = [
            (sound, sound, tr("A sound history should come back as it was.")),
            ([user, asks(a)], [user, asks(a), result(a, "Error:...")],
             tr("An unanswered call needs a result with its id, and content that starts `Error:`.")),
            ([asks(a), user], [asks(a), result(a, "Error:..."), user],
             tr("The result belongs straight after its call, not at the end.")),
            ([asks(a, b, c), result(b)],
             [asks(a, b, c), result(a, "Error:..."), result(b), result(c, "Error:...")],
             tr("Each call needs one result, in the order of the calls.")),
            ([user, result(c), plain], [user, plain], tr("A result with no call should be dropped.")),
        ]  # fmt: skip
        for messages, expected, cause in cases:
            theirs = copy.deepcopy(messages)
            got = attempt(repair, theirs, crash=tr("Not every message has tool_calls."))
            if [alike(message) for message in got] != expected:
                fail(cause, repr(messages), expected, got)
            if theirs != messages:
                fail(tr("It changed what it was given. Build a new list."), repr(messages))


def _weekdays_in(text: str) -> set[int]:
    chinese = ["一", "二", "三", "四", "五", "六", "[日天]"]
    names = [
        f"{english}|(?:周|星期|礼拜){day}" for english, day in zip(WEEKDAYS, chinese, strict=True)
    ]
    return {n for n, name in enumerate(names) if re.search(name, text, re.IGNORECASE)}


def _dates_in(text: str) -> set[str]:
    """Each as YYYY-MM-DD, which may also be written 2031年7月9日."""
    chinese = re.findall(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]", text)
    return {*re.findall(r"\d{4}-\d\d-\d\d", text), *(f"{y}-{m:0>2}-{d:0>2}" for y, m, d in chinese)}


def check_weekday(make_date_tool: Answer) -> None:
    for rng in seeded(6):
        today = date(2031, 1, 1) + timedelta(rng.randrange(700))
        tool = attempt(make_date_tool, today)
        for ahead in range(1, 8):
            day = today + timedelta(ahead)
            name = WEEKDAYS[day.weekday()]
            asked = name if ahead == 1 else rng.choice([name.lower(), name.upper()])
            got = attempt(tool, asked, crash=tr("The name may come in any letter case."))
            given = f"today={today} ({WEEKDAYS[today.weekday()]}), name={asked!r}"
            if str(day) not in _dates_in(str(got)):
                cause = tr("Asked for today's own weekday, give the one a week later.")
                fail(
                    cause if ahead == 7 else tr("That is not the next such day."),
                    given,
                    str(day),
                    got,
                )
            if re.search(rf"(?i)(?:^|[.;(] ?)(?:today is|today:|今天是)\D{{0,12}}{day}", got) or (
                ahead < 7 and re.search(rf"(?i){name}(?: is|:)? {today}", got)
            ):
                fail(tr("The two dates have changed places."), given, got=got)
            if _dates_in(got) - {str(today), str(day)}:
                cause = tr("It gives other dates too, so a model would have to guess.")
                fail(cause, given, got=got)
            if _weekdays_in(got) - {today.weekday(), day.weekday()}:
                cause = tr("It names a weekday that is neither today's nor the one asked for.")
                fail(cause, given, got=got)
            if str(today) not in _dates_in(got) or today.weekday() not in _weekdays_in(got):
                cause = tr("The observation should also give today's weekday and date.")
                fail(cause, given, got=got)
    got = attempt(tool, "Someday", allow=(ValueError,))
    if not isinstance(got, ValueError):
        fail(tr("A name that is no weekday should raise ValueError."), "'Someday'", got=got)
    types = [
        p.get("type")
        for p in Tool.of(tool).schema()["function"]["parameters"]["properties"].values()
    ]
    if not tool.__doc__ or types != ["string"]:
        fail(tr("The schema comes from the function, so it needs a docstring and `name: str`."))


def check_approval(with_approval: Answer) -> None:
    log: list[Any] = []

    def refund(order: str, euros: int) -> str:
        """Pay a customer back."""
        log.append("refund")
        return f"Refunded {euros} on {order}."

    def cancel(order: str) -> str:
        """Cancel an order."""
        log.append("cancel")
        return f"Cancelled {order}."

    def track(order: str) -> str:
        """Track an order."""
        log.append("track")
        return f"{order} has shipped."

    for case, rng in enumerate(seeded(8)):
        allowed, risky = case % 2 == 0, set(rng.sample(["refund", "cancel", "track"], 2))

        def approve(name: str, arguments: dict[str, Any], allowed: bool = allowed) -> bool:
            log.append((name, arguments))
            return allowed

        tools = Toolbox([refund, cancel, track])
        guarded = attempt(with_approval, tools, risky, approve)
        if not isinstance(guarded, Toolbox) or guarded is tools:
            fail(tr("It should return a new Toolbox."), got=guarded)
        for tool in tools:
            if tool.name not in guarded or guarded[tool.name].schema() != tool.schema():
                cause = tr(
                    "The model would no longer see {name} as it was. Use functools.wraps.",
                    name=tool.name,
                )
                fail(cause, "", tool.schema(), [t.schema() for t in guarded if t.name == tool.name])
            arguments: dict[str, Any] = {"order": rng.choice(WORDS)}
            arguments |= {"euros": rng.randint(5, 90)} if tool.name == "refund" else {}
            right = tool.function(**arguments)
            log.clear()
            got = guarded.call(tool.name, arguments)
            _judge(tool.name, arguments, tool.name in risky, allowed, log, got, right)


def _judge(
    name: str, arguments: Any, is_risky: bool, allowed: bool, log: list[Any], got: str, right: str
) -> None:
    given = tr(
        "a call of {name} with {arguments}; below are the questions asked and the tools run",
        name=name,
        arguments=arguments,
    )
    asked = (name, arguments)
    if not is_risky and log != [name]:
        fail(tr("A tool that is not risky should run with no question."), given, [name], log)
    if is_risky and allowed and log != [asked, name]:
        cause = tr(
            "It should ask once, with this tool's name and arguments, and then run this tool. "
            "The observation was {got!r}.",
            got=got,
        )
        fail(cause, given, [asked, name], log)
    if is_risky and not allowed and (log != [asked] or not got.startswith("Error:")):
        cause = tr(
            "After a refusal the tool must not run, and the result starts `Error:`, not {got!r}.",
            got=got,
        )
        fail(cause, given, [asked], log)
    if (allowed or not is_risky) and got != right:
        cause = tr("It should pass the tool's result on.")
        fail(cause, tr("a call of {name}", name=name), right, got)
