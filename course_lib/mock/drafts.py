"""Things that the mock can write, each as a ladder of drafts.

It climbs a rung only when a critique or a lesson says what that rung's criticism says.
"""

import re
from dataclasses import dataclass

from .prompt import Prompt
from .words import says, understands


@dataclass(frozen=True)
class Rung:
    draft: str  # NAME stands for the function's name, or the topic
    mark: str  # a piece of it that no other rung has
    criticism: str = ""  # empty at the top of the ladder
    cue: str = "$."  # what a critique must mention to lead on from here


def _python(code: str) -> str:
    return f"```python\n{code.strip()}\n```"


_TRIAL_DIVISION = """
def NAME(n):
    primes = []
    for k in range(2, n + 1):
        if all(k % d for d in range(2, int(k**0.5) + 1)):
            primes.append(k)
    return primes"""
_SIEVE = """
def NAME(n):
    is_prime = [True] * (n + 1)
    for k in range(2, int(n**0.5) + 1):
        if is_prime[k]:
            is_prime[k * k :: k] = [False] * len(is_prime[k * k :: k])
    return [k for k in range(2, n + 1) if is_prime[k]]"""
_ODD_ONLY = _SIEVE.replace("in range(2, n + 1) if", "in range(3, n + 1, 2) if")
_RECURSIVE = """
def NAME(n):
    return n if n < 2 else NAME(n - 1) + NAME(n - 2)"""
_LOOP = """
def NAME(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a"""

# A critic that expects a test result, and is shown none, finds this fault where there is none.
GUESSWORK = "Even numbers cannot be prime, so collect only the odd ones."
PRIMES = [
    Rung(_python(_TRIAL_DIVISION), "k % d", "It divides each number by every smaller one up to its "
         "root. Use a sieve: cross out the multiples of each prime.", "sieve|multiples|筛"),
    Rung(_python(_SIEVE), "range(2, n + 1) if", "", r"\bodd\b"),
    Rung(_python(_ODD_ONLY), "range(3, n + 1, 2)"),
]  # fmt: skip
FIBONACCI = [
    Rung(_python(_RECURSIVE), "(n - 2)", "The recursion works out the same values again and again. "
         "Use a loop that keeps the last two.", "loop|iterat|memo|cache|循环|迭代"),
    Rung(_python(_LOOP), "a + b"),
]  # fmt: skip
PARAGRAPH = [
    Rung("It is really very important to note that NAME is, in many ways, something that a lot of "
         "people might perhaps want to try. It was found to be good by us.", "really very",
         "Half of it is filler. Cut the words that say nothing.", "filler|wordy|concise|short|简"),
    Rung("You should try NAME. It was found to be good by us.", "found to be good",
         "The last sentence is passive. Say who did what.", "passive|active|被动"),
    Rung("You should try NAME. We did, and we liked it.", "we liked it"),
]  # fmt: skip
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
        r"(?:paragraph|blurb) (?:about|on|for|recommending) ([^.,]+)|介绍([^。，]+)", task
    )
    is_code = says(r"function|python|code|program|write|函数|代码|程序|写", task)
    if is_code and says("prime|[素质]数", task) and understands(task, _PRIMES_WORDS):
        rungs, name = PRIMES, function[1] if function else "primes_up_to"
    elif is_code and says("fibonacci|斐波那契", task) and understands(task, _FIBONACCI_WORDS):
        rungs, name = FIBONACCI, function[1] if function else "fibonacci"
    elif (
        topic
        and says("write|写", task)
        and understands(task.replace(topic[0], " "), "write|short|[写一段话]")
    ):
        rungs, name = PARAGRAPH, topic[1] or topic[2]
    else:
        return None
    return [Rung(r.draft.replace("NAME", name), r.mark, r.criticism, r.cue) for r in rungs]


def rung_of(draft: str, ladder: list[Rung]) -> int | None:
    return next((n for n, rung in enumerate(ladder) if rung.mark in draft), None)


def next_draft(prompt: Prompt, ladder: list[Rung]) -> str:
    drafts = prompt.texts("draft")
    height = (rung_of(drafts[-1], ladder) if drafts else None) or 0
    advice = " ".join(prompt.texts("critique")[-1:] + prompt.texts("lesson"))
    return ladder[height + says(ladder[height].cue, advice)].draft
