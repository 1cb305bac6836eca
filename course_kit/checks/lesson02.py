"""Checks for exercises 02: the ReAct loop and its prompt."""

import random
import re
import unicodedata

from course_lib import MockLLM
from course_lib.language import tr
from course_lib.tools import Toolbox, default_tools
from course_lib.world.weather import WEATHER

from .tools import (
    WORDS,
    Answer,
    Limited,
    Script,
    attempt,
    fail,
    length_in_words,
    seeded,
    with_english_labels,
)

# For each tool, the ways to say what it does, and what it takes. An example says both.
_SUM = r"\d ?[-+*/×÷^] ?\d|\+ - \*"
_SERVICES = {
    "svc_1": (
        rf"{_SUM}|arithmetic|calc|math|comput|evaluat|sums?\b|multipl|subtract|divi|formula|"
        "numeric|equation|算|数学|求值|求和|加减|加法|减法|乘|除法|[达公]式|方程",
        rf"{_SUM}|expression|number|sums?\b|formula|equation|problem|calculation|"
        "[算达公等]式|式子|方程|数[字值]|题",
    ),
    "svc_2": (
        "encyclop|search|wiki|article|facts?|knowledge|background|information about|reference|"
        "entry|compan|people|person|百科|搜索|检索|词条|条目|文章|资料|知识|介绍|公司|人物|"
        "维基|简介|背景|事实|(?:相关|有关|的)信息",
        "name|title|topic|subject|term|word|query|entity|question|compan|person|quillon|"
        "名[字称词]|标题|主题|关键[词字]|词条|查询词|公司|人物|"
        "[人姓]名|话题|问题|术语|实体|[单个索]词|词语|(?:查询|搜索)的?内容",
    ),
    "svc_3": (
        "weather|temperature|°c|celsius|degrees|sunny|sky|rain|how (?:hot|warm|cold)|conditions|"
        "climate|天气|气温|温度|气象|气候|晴|雨|摄氏|冷热|多[冷热]",
        "city|cities|town|place|location|beijing|城[市镇]|地[名点区方]|[某一]地|位置|北京",
    ),
}
# What a tool is not for. Chinese joins whole sentences with commas, so there a comma ends it.
_WARNING = re.compile(
    r"(?i)\b(?:not|never|don't|doesn't|cannot|no)\b[^.;。；]*|"
    r"(?:不(?![同仅但管论])|勿|别[用拿]|无法|[而并]非|禁止)[^。；，！）.;,\n]*"
)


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
        got = attempt(loop, task, llm, tools, 5, runaway=tr("It made more than max_steps calls."))
        if not llm.replies:
            fail(tr("It never called the model."), task, right, got)
        if "\nAction Input:" not in llm.replies[0]:  # a refusal may name the label too
            cause = tr(
                "Your prompt did not get a reply in the new format. The mock's reply is below."
            )
            fail(cause, task, got=llm.replies[0])
        if llm.replies[1:2] == llm.replies[:1]:
            cause = tr(
                "Your second request does not contain the tool's result after `Observation:`, "
                "so the model asked for it again."
            )
            fail(cause, task, got=llm.replies[:2])
        if got != right:
            cause = tr(
                "It should return the bare answer. The model last said {reply!r}.",
                reply=llm.replies[-1],
            )
            fail(cause, task, right, got)
    stuck = Script(["Thought: Again.\nAction: look\nAction Input: x"] * 3)
    got = attempt(
        loop, "Go on.", stuck, _echo([]), 3, runaway=tr("It made more than max_steps calls.")
    )
    if got is not None or len(stuck.requests) != 3:
        fail(tr("With no answer, it should make max_steps calls and return None."), got=got)
    if "Thought: Again." not in stuck.sent(1):
        cause = tr("Your second request leaves out the model's own first reply.")
        fail(cause, got=stuck.sent(1)[-200:])
    if "Final Answer:" not in with_english_labels(stuck.sent(0)):
        cause = tr(
            "Your prompt never shows `Final Answer:`, so a real model could not know how to end."
        )
        fail(cause)
    verse = "Roses are red,\nand Oslo is cold."
    got = attempt(loop, "Go on.", Script([f"Thought: Done.\nFinal Answer: {verse}"]), _echo([]), 1)
    if got != verse:
        fail(tr("An answer may run over several lines. Return all of it."), "", verse, got)
    lost = Script(["Hmm.", "Final Answer: 7"])
    attempt(
        loop, "Go on.", lost, _echo([]), 2, crash=tr("The reply was just 'Hmm.', with no action.")
    )


def check_descriptions(descriptions: Answer) -> None:
    written = attempt(descriptions)
    is_text = isinstance(written, dict) and all(isinstance(text, str) for text in written.values())
    if not is_text or written.keys() != _SERVICES.keys():
        fail(tr("Return a dict with one description for each name."), "", list(_SERVICES), written)
    for name, text in written.items():
        claims = _WARNING.sub("", text)
        fits = {other: _mentions(job, claims) for other, (job, _) in _SERVICES.items()}
        if not fits[name]:
            cause = tr(
                "A model would see no use for {name}. Say what it does or gives back.", name=name
            )
            fail(cause, got=text)
        if rivals := [other for other in fits if other != name and fits[other] > fits[name]]:
            cause = tr(
                "The description of {name} claims the work of {other}.", name=name, other=rivals[0]
            )
            fail(cause, got=text)
        if length_in_words(text) < 4 or not _mentions(_SERVICES[name][1], claims):
            cause = tr("Say in a sentence what input {name} takes, or show an example.", name=name)
            fail(cause, got=text)


def _mentions(pattern: str, text: str) -> int:
    plain = unicodedata.normalize("NFKC", text).lower()  # so that ＋ is +, and ℃ is °c
    return len(set(re.findall(rf"(?:(?<![a-z])|(?=[一-鿿]))(?:{pattern})", plain)))


def check_off_by_one(loop: Answer) -> None:
    for limit, rng in enumerate(seeded(5), 1):
        word = rng.choice(WORDS)
        steps = [f"Thought: Go on.\nAction: look[{word} {n}]" for n in range(limit)]
        given = f"max_steps={limit}"
        calls: list[str] = []
        llm = Script(steps)
        too_many = tr("It made more model calls than max_steps.")
        got = attempt(loop, "Go on.", llm, _echo(calls), limit, runaway=too_many)
        if len(llm.requests) < limit:
            fail(tr("Now it makes too few model calls."), given, limit, len(llm.requests))
        if len(calls) != limit - 1:
            cause = tr(
                "A tool should run after every model call but the last. Below is how many ran."
            )
            fail(cause, given, limit - 1, len(calls))
        if got is not None:
            fail(tr("With no Finish, it should return None."), given, None, got)
        llm = Script([*steps[1:], f"Thought: Done.\nAction: Finish[{word}]"])
        got = attempt(loop, "Go on.", llm, _echo([]), limit, runaway=too_many)
        if got != word:
            fail(tr("A Finish on the last allowed call should count."), given, word, got)
        pieces = {"Go on.": tr("Your last request does not contain the task.")}
        for n in range(1, limit):
            pieces[f"look[{word} {n}]"] = tr(
                "Your last request does not contain one of the model's own replies."
            )
            pieces[f"result-{n}-{f'{word} {n}'[::-1]}"] = tr(
                "Your last request does not contain a tool's result."
            )
        for piece, cause in pieces.items():
            if piece not in llm.sent(limit - 1):
                fail(cause, given, piece)
        early = tr("It went on after the model had finished.")
        llm = Script([f"Action: Finish[{word}]"])
        if (got := attempt(loop, "Go on.", llm, _echo([]), limit + 1, runaway=early)) != word:
            fail(tr("A Finish before the last call should count too."), given, word, got)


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
            fail(tr("It should go on until Finish, and return the answer."), "", "42", got)
        if len(llm.requests[-1]["messages"]) != len(llm.requests[0]["messages"]):
            cause = tr(
                "The list of messages grew. Keep the history in one string, in the last message."
            )
            fail(cause)
        history = llm.requests[-1]["messages"][-1]["content"]
        read = with_english_labels(history)
        for piece in pieces:
            if piece not in read:
                fail(_lost(piece), "", piece, history)
            if read.count(piece) > 1:
                fail(tr("The history holds {piece!r} more than once.", piece=piece), got=history)
        if "\\n" in history or "Reply(" in history:
            fail(tr("The history holds a Python object's repr. Add the reply's text."), got=history)
        if sorted(pieces, key=read.index) != pieces:
            cause = tr("The history is out of order: thought, then action, then observation.")
            fail(cause, got=history)


def _lost(piece: str) -> str:
    by_label = {
        "Question": tr("The last request's history has lost an earlier question."),
        "Thought": tr("The last request's history has lost an earlier thought."),
        "Action": tr("The last request's history has lost an earlier action."),
        "Observation": tr("The last request's history has lost an earlier observation."),
    }
    unlabelled = tr("The last request's history has lost an earlier thought's second line.")
    return by_label.get(piece.partition(":")[0], unlabelled)
