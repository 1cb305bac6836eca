"""Generated from notebooks/07*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from dataclasses import dataclass
from functools import reduce

from course_lib.agents.lesson02 import turns
from course_lib.agents.lesson03 import react
from course_lib.agents.plan_solve import HALL, ask
from course_lib.llm import LLM
from course_lib.parsing import ParseError, parse_code
from course_lib.runtime import Stop, agent, clip, keep_best, note, repeatable
from course_lib.tools import Toolbox, run_python

WRITER_PROMPT = """\
Do what the question asks, in the question's language. Put any code in one ```python block.
If there is advice or a critique, act on it. Give one whole answer, and then stop."""

WORD = "Question: Write a Python function last_word(text), which gives '' if there is none."
FAULTY = "Draft 1:\n```python\ndef last_word(text):\n    return text.split()[-1]\n```"
FIXED = "```python\ndef last_word(text):\n    return text.split()[-1] if text.strip() else ''\n```"

WRITER_EXAMPLE = turns(
    f"{WORD}\n\n{FAULTY}\nCritique 1: It fails on an empty text. Return '' in that case.",
    FIXED,
    HALL,
    "There are 8 * 12 = 96 chairs. 20 are taken, so 96 - 20 = 76 are free.",
)


def write(task: str, notes: str, llm: LLM, tools: Toolbox | None, temperature: float = 0) -> str:
    """A draft of the answer, or "" if the attempt came to nothing."""
    if tools:
        return react(task + notes, llm, tools, temperature=temperature).answer or ""
    return ask(llm, WRITER_PROMPT, f"Question: {task}{notes}", WRITER_EXAMPLE, temperature)


CRITIC_PROMPT = """\
You are a strict reviewer. Read the question, the draft and any test result.
In two sentences, name the worst fault and say how to fix it. Do not rewrite the draft.
In code, look for wrong results first, and then for a slow algorithm.
End with `Verdict: revise`, or with `Verdict: approved` if nothing is worth changing."""

CRITIC_EXAMPLE = turns(
    f"{WORD}\n\n{FAULTY}\nResult: It failed. IndexError: list index out of range",
    "An empty text has no words, so [-1] fails. Return '' in that case.\nVerdict: revise",
    f"{WORD}\n\nDraft 1:\n{FIXED}\nResult: It passed the tests in 0.02 seconds.",
    "It passes, and it does what the question asks.\nVerdict: approved",
)


def criticise(task: str, notes: str, llm: LLM) -> str:
    """The critic's opinion of the draft in the notes."""
    return ask(llm, CRITIC_PROMPT, f"Question: {task}{notes}", CRITIC_EXAMPLE)


def is_satisfied(critique: str) -> bool:
    """Whether the critic's verdict is that nothing needs changing."""
    sentences = critique.lower().replace("*", "").replace("\n", ".").strip(" `.").split(".")
    return sentences[-1].strip(" `") == "verdict: approved"


@dataclass
class Round:
    """A draft, and all that we have learnt about it."""

    draft: str
    passed: bool = True
    seconds: float = 0.0
    evidence: str = ""
    critique: str = ""


def run_draft(draft: str, tests: str) -> tuple[bool, str, float]:
    """Whether the draft's code passes the tests, what it printed, and how long it took."""
    try:
        result = run_python(f"{parse_code(draft)}\n\n{tests}")
    except ParseError as error:
        return False, str(error), 0.0
    return result.ok, clip(result.output.strip(), 500), result.seconds


def measure(draft: str, tests: str, llm: LLM) -> Round:
    """If the draft is code, run it and time it."""
    if not (tests or "```py" in draft or draft.startswith(("def ", "import ", "```\ndef "))):
        return Round(draft)
    # A timing never comes out the same twice, so a recording has to keep it.
    passed, output, seconds = repeatable(llm, draft + tests, lambda: run_draft(draft, tests))
    outcome = "It failed" if not passed else "It passed the tests" if tests else "It ran"
    return Round(draft, passed, seconds, f"{outcome} in {seconds:.2f} seconds. {output}".strip())


def trajectory(rounds: list[Round]) -> str:
    """The drafts in order, each with its evidence and its critique."""
    notes = ""
    for n, each in enumerate(rounds, 1):
        notes += f"\n\nDraft {n}:\n{each.draft}"
        notes += f"\nResult: {each.evidence}" if each.evidence else ""
        notes += f"\nCritique {n}: {each.critique}" if each.critique else ""
    return notes


def better(old: Round, new: Round) -> Round:
    """Passing beats failing. Otherwise the later draft wins, unless it is clearly slower."""
    if old.passed != new.passed:
        return old if old.passed else new
    return old if old.passed and new.seconds > 1.5 * old.seconds + 0.05 else new


def polish(
    task: str, draft: str, llm: LLM, tools: Toolbox | None, tests: str = "", max_rounds: int = 3
) -> Round:
    """Measure, criticise and refine a draft, up to max_rounds times. Returns the best round."""
    rounds: list[Round] = []
    while draft and draft not in [each.draft for each in rounds]:
        rounds.append(latest := measure(draft, tests, llm))
        note("measured", latest.evidence, draft=draft, passed=latest.passed)
        keep_best(reduce(better, rounds).draft)
        if len(rounds) > max_rounds:
            break
        latest.critique = criticise(task, trajectory([latest]), llm)
        note("critique", latest.critique)
        if latest.passed and (is_satisfied(latest.critique) or not latest.critique):
            break
        draft = write(task, trajectory(rounds), llm, tools)
    if not rounds:
        raise Stop("no_answer", "There is no draft to improve.")
    return reduce(better, rounds)


@agent
def reflection(task: str, llm: LLM, tools: Toolbox, tests: str = "", max_rounds: int = 3) -> str:
    """Write a draft, polish it, and return the best. `tests` is Python to run after its code."""
    first = write(task, "", llm, tools)
    best = polish(task, first, llm, tools, tests, max_rounds)
    if not best.passed:
        raise Stop("tests_failed", best.evidence)
    if (
        best.critique
        and not is_satisfied(best.critique)
        and best.draft == first
        and not best.evidence
    ):
        raise Stop("no_progress", "The critic rejects the draft, and the refiner cannot change it.")
    return best.draft
