"""Things that the mock can write, and improve when it is told how. drafts.toml has them."""

import re
from dataclasses import dataclass

from ...storage import table_beside
from ...world.shop import PRODUCTS
from ..prompt import Prompt
from ..words import says, understands


@dataclass(frozen=True)
class Rung:
    draft: str
    mark: str
    criticism: str = ""
    cue: str = "$."


# A critic that expects a test result, and is shown none, finds this fault where there is none.
GUESSWORK = "Even numbers cannot be prime, so collect only the odd ones."
_LADDERS = table_beside(__file__)
# Its one paragraph says "You should try it", which is true of few things.
_WORTH_A_TRY = "|".join(["tea", "茶", *(f"(?:the )?{name}" for name in PRODUCTS)])
_CODE = (
    r"\w+\(n\)|write|python|function|code|program|returns?|finds?|n|"
    "编?写|一个|函数|代码|程序|返回|[用求]"
)
_PRIMES_WORDS = (
    rf"{_CODE}|primes|\(?prime numbers\)?|list|all|up to|(?:from |between )?[12]|including|"
    "inclusive|[素质]数|找出|所有|之间|以内|不超过|列表|到"
)
_FIBONACCI_WORDS = (
    rf"(?:where|with) \w+\(0\) = 0|\w+\(1\) = 1|{_CODE}|fibonacci|n-?th|number|"
    "斐波那契|数列?|[第项个]"
)


def ladder_for(task: str) -> list[Rung] | None:
    if len(task) > 1000:
        return None
    function = re.search(r"(?a)\b([A-Za-z_]\w*)\(", task)
    topic = re.search(
        rf"(?i)(?:paragraph|blurb) (?:about|on|for|recommending) ({_WORTH_A_TRY})|介绍({_WORTH_A_TRY})",
        task,
    )
    is_code = says(r"function|python|code|program|write|函数|代码|程序|写", task)
    if is_code and says("prime|[素质]数", task) and understands(task, _PRIMES_WORDS):
        rungs, name = _LADDERS["primes"], function[1] if function else "primes_up_to"
    elif is_code and says("fibonacci|斐波那契", task) and understands(task, _FIBONACCI_WORDS):
        rungs, name = _LADDERS["fibonacci"], function[1] if function else "fibonacci"
    elif (
        topic
        and says("write|写", task)
        and understands(task.replace(topic[0], " "), "write|short|[写一段话]")
    ):
        rungs, name = _LADDERS["paragraph"], topic[1] or topic[2]
    else:
        return None
    return [Rung(**row | {"draft": row["draft"].replace("NAME", name)}) for row in rungs]


def rung_of(draft: str, ladder: list[Rung]) -> int | None:
    return next((n for n, rung in enumerate(ladder) if rung.mark in draft), None)


def next_draft(prompt: Prompt, ladder: list[Rung]) -> str:
    drafts = prompt.texts("draft")
    height = (rung_of(drafts[-1], ladder) if drafts else None) or 0
    advice = " ".join(prompt.texts("critique")[-1:] + prompt.texts("lesson"))
    return ladder[height + says(ladder[height].cue, advice)].draft
