"""Checks for exercises 02: the ReAct loop and its prompt."""

import random
import re

from course_lib import MockLLM
from course_lib.tools import Toolbox, default_tools
from course_lib.world.weather import WEATHER

from .tools import WORDS, Answer, Limited, Script, attempt, fail, length_in_words, seeded

# For each tool, the ways to say what it does, and what it takes. An example says both.
_SUM = r"\d ?[-+*/×÷^] ?\d|\+ - \*"
_SERVICES = {
    "svc_1": (
        rf"{_SUM}|arithmetic|calc|math|comput|evaluat|sums?\b|multipl|subtract|divi|formula|"
        "numeric|equation|算|数学|求值|加减",
        rf"{_SUM}|expression|number|sums?\b|formula|equation|problem|calculation|[算达公]式|数字",
    ),
    "svc_2": (
        "encyclop|search|wiki|article|facts?|knowledge|background|information about|reference|"
        "entry|compan|people|person|百科|搜索|检索|词条|条目|文章|资料|知识|介绍|公司|人物",
        "name|title|topic|subject|term|word|query|entity|question|compan|person|quillon|"
        "名[字称词]|标题|主题|关键[词字]|词条|查询词|公司|人物",
    ),
    "svc_3": (
        "weather|temperature|°c|celsius|degrees|sunny|sky|rain|how (?:hot|warm|cold)|conditions|"
        "climate|天气|气温|温度|气象|晴",
        "city|cities|town|place|location|beijing|城市|地[名点区方]|北京",
    ),
}
_WARNING = re.compile(r"(?i)\b(?:not|never|don't|doesn't|cannot|no)\b[^.;]*|[不勿别][^。；.;]*")


def _echo(calls: list[str]) -> Toolbox:
    def look(text: str) -> str:
        """Look something up."""
        calls.append(text)
        return f"result-{len(calls)}-{text[::-1]}"

    return Toolbox([look])


def _temperature_task(rng: random.Random, degrees: int) -> tuple[str, str]:
    times, plus = rng.randint(2, 9), rng.randint(1, 20)
    task = f"What is the temperature in {rng.choice(list(WEATHER))} times {times}, plus {plus}?"
    return task, str(degrees * times + plus)


def check_other_format(loop: Answer) -> None:
    for rng in seeded(4):
        degrees = rng.randint(41, 59)
        task, right = _temperature_task(rng, degrees)
        tools = default_tools().replace("weather", lambda city, d=degrees: f"{city}: {d}°C")
        llm = Limited(MockLLM(), 5)
        got = attempt(loop, task, llm, tools, 5, runaway="It made more than max_steps calls.")
        if not llm.replies:
            fail("It never called the model.", task, right, got)
        if "Action Input:" not in llm.replies[0]:
            cause = "Your prompt did not get a reply in the new format. The mock's reply is below."
            fail(cause, task, got=llm.replies[0])
        if llm.replies[1:2] == llm.replies[:1]:
            fail(
                "Your second request does not contain the tool's result after `Observation:`, "
                "so the model asked for it again.",
                task,
                got=llm.replies[:2],
            )
        if got != right:
            cause = f"It should return the bare answer. The model last said {llm.replies[-1]!r}."
            fail(cause, task, right, got)
    stuck = Script(["Thought: Again.\nAction: look\nAction Input: x"] * 3)
    got = attempt(loop, "Go on.", stuck, _echo([]), 3, runaway="It made more than max_steps calls.")
    if got is not None or len(stuck.requests) != 3:
        fail("With no answer, it should make max_steps calls and return None.", got=got)
    if "Thought: Again." not in stuck.sent(1):
        fail(
            "Your second request leaves out the model's own first reply.", got=stuck.sent(1)[-200:]
        )
    if "Final Answer:" not in stuck.sent(0):
        fail("Your prompt never shows `Final Answer:`, so a real model could not know how to end.")
    lost = Script(["Hmm.", "Final Answer: 7"])
    attempt(loop, "Go on.", lost, _echo([]), 2, crash="The reply was just 'Hmm.', with no action.")


def check_descriptions(descriptions: Answer) -> None:
    written = attempt(descriptions)
    is_text = isinstance(written, dict) and all(isinstance(text, str) for text in written.values())
    if not is_text or written.keys() != _SERVICES.keys():
        fail("Return a dict with one description for each name.", "", list(_SERVICES), written)
    for name, text in written.items():
        claims = _WARNING.sub("", text)
        fits = {other: _mentions(job, claims) for other, (job, _) in _SERVICES.items()}
        if not fits[name]:
            fail(f"A model would see no use for {name}. Say what it does or gives back.", got=text)
        if rivals := [other for other in fits if other != name and fits[other] > fits[name]]:
            fail(f"The description of {name} claims the work of {rivals[0]}.", got=text)
        if length_in_words(text) < 4 or not _mentions(_SERVICES[name][1], claims):
            fail(f"Say in a sentence what input {name} takes, or show an example.", got=text)


def _mentions(pattern: str, text: str) -> int:
    return len(set(re.findall(rf"(?<![a-z])(?:{pattern})", text.lower())))


def check_off_by_one(loop: Answer) -> None:
    for limit, rng in enumerate(seeded(5), 1):
        word = rng.choice(WORDS)
        steps = [f"Thought: Go on.\nAction: look[{word} {n}]" for n in range(limit)]
        given = f"max_steps={limit}"
        calls: list[str] = []
        llm = Script(steps)
        too_many = "It made more model calls than max_steps."
        got = attempt(loop, "Go on.", llm, _echo(calls), limit, runaway=too_many)
        if len(llm.requests) < limit:
            fail("Now it makes too few model calls.", given, limit, len(llm.requests))
        if len(calls) != limit - 1:
            cause = "A tool should run after every model call but the last. Below is how many ran."
            fail(cause, given, limit - 1, len(calls))
        if got is not None:
            fail("With no Finish, it should return None.", given, None, got)
        llm = Script([*steps[1:], f"Thought: Done.\nAction: Finish[{word}]"])
        got = attempt(loop, "Go on.", llm, _echo([]), limit, runaway=too_many)
        if got != word:
            fail("A Finish on the last allowed call should count.", given, word, got)
        pieces = {"Go on.": "the task"}
        for n in range(1, limit):
            pieces[f"look[{word} {n}]"] = "one of the model's own replies"
            pieces[f"result-{n}-{f'{word} {n}'[::-1]}"] = "a tool's result"
        for piece, what in pieces.items():
            if piece not in llm.sent(limit - 1):
                fail(f"Your last request does not contain {what}.", given, piece)
        early = "It went on after the model had finished."
        llm = Script([f"Action: Finish[{word}]"])
        if (got := attempt(loop, "Go on.", llm, _echo([]), limit + 1, runaway=early)) != word:
            fail("A Finish before the last call should count too.", given, word, got)


def check_keep_thought(loop: Answer) -> None:
    for case, rng in enumerate(seeded(4)):
        replies, pieces = [], ["Question: Go on."]
        for n, word in enumerate(rng.sample(WORDS, 3), 1):
            thought = [f"Thought: My plan is {word}.", f"After that comes part {n}."][
                : 1 + case % 2
            ]
            replies.append("\n".join([*thought, f"Action: look[{word}]"]))
            pieces += [*thought, f"Action: look[{word}]", f"Observation: result-{n}-{word[::-1]}"]
        llm = Script([*replies, "Thought: Done.\nAction: Finish[42]"])
        got = attempt(loop, "Go on.", llm, _echo([]), 6)
        if got != "42" or len(llm.requests) != 4:
            fail("It should go on until Finish, and return the answer.", "", "42", got)
        if len(llm.requests[-1]["messages"]) != len(llm.requests[0]["messages"]):
            fail("The list of messages grew. Keep the history in one string, in the last message.")
        history = llm.requests[-1]["messages"][-1]["content"]
        for piece in pieces:
            if piece not in history:
                kind = piece.split(":")[0].lower() if ":" in piece else "thought's second line"
                fail(f"The last request's history has lost an earlier {kind}.", "", piece, history)
            if history.count(piece) > 1:
                fail(f"The history holds {piece!r} more than once.", got=history)
        if "\\n" in history or "Reply(" in history:
            fail("The history holds a Python object's repr. Add the reply's text.", got=history)
        if sorted(pieces, key=history.index) != pieces:
            fail(
                "The history is out of order: thought, then action, then observation.", got=history
            )
