"""Generated from notebooks/08*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
import textwrap
from collections.abc import Callable
from pathlib import Path

from course_lib.agents.lesson02 import turns
from course_lib.agents.lesson03 import react
from course_lib.agents.plan_solve import after, ask
from course_lib.agents.reflection_rounds import criticise, is_satisfied, measure, trajectory, write
from course_lib.llm import LLM
from course_lib.llm.jsonl import append_record, read_records
from course_lib.runtime import Stop, agent, clip, keep_best, note, part
from course_lib.tools import Toolbox


def try_once(
    task: str, advice: str, llm: LLM, tools: Toolbox, temperature: float
) -> tuple[str, str]:
    """One trial: its answer ("" if it has none), and the steps that it took."""
    notes = f"\n\n{advice}" if advice else ""
    if not tools:
        return write(task, notes, llm, tools, temperature), ""
    run = react(task + notes, llm, tools, temperature=temperature)
    calls = [(e.data["name"], e.data["input"], clip(e.text, 300)) for e in run.of_kind("tool")]
    return run.answer or "", "\n".join("{}[{}] gave {}".format(*call) for call in calls)


REFLECT_PROMPT = """\
An attempt at the question has failed. Do not answer the question.
Reply with `Lesson:` and two short sentences: what went wrong, and what to do next time."""

REFLECT_EXAMPLE = turns(
    "Question: What does the owner of Norby Boats collect?\n\nThe failed attempt:\n"
    "> search[Norby Boats] gave Norby Boats builds canoes. It is owned by Alma Reve.\n"
    "> The answer given was canoes\n> The answer is wrong.",
    "Lesson: I answered before I had read about the owner. "
    "Next time, search for Alma Reve, and take the answer from that result.",
)


def quote(text: str) -> str:
    """Mark text as a quotation, so that it is not taken for an instruction."""
    return textwrap.indent(text.strip(), "> ")


def reflect(task: str, steps: str, answer: str, feedback: str, llm: LLM) -> str:
    """What went wrong in an attempt, and the change to make."""
    attempt = f"{steps}\nThe answer given was {clip(answer, 1500)}\n{clip(feedback, 500)}"
    request = f"Question: {task}\n\nThe failed attempt:\n{quote(attempt)}"
    lesson = after("Lesson:", ask(llm, REFLECT_PROMPT, request, REFLECT_EXAMPLE))
    return " ".join(lesson.split())[:400]


def as_advice(lessons: list[str]) -> str:
    """The latest five lessons, as lines for a prompt."""
    return "\n".join(f"Lesson: {lesson}" for lesson in lessons[-5:])


MEMORY_FORMAT = 1
MEMORY_FIELDS: dict[str, type] = {"event": str, "kind": str, "task": str, "lesson": str}


def remember(memory: str | Path | None, event: str, kind: str, task: str, *lessons: str) -> None:
    """Add a line to the memory, if there is one: a lesson was "learnt", "helped" or "no help"."""
    for lesson in lessons:
        line = {"event": event, "kind": kind, "task": task, "lesson": lesson}
        if memory:
            append_record(Path(memory), MEMORY_FORMAT, line)


def words(text: str) -> set[str]:
    """English words and Chinese characters."""
    return set(re.findall("[a-z]+|[\u4e00-\u9fff]", text.lower()))


def recall(memory: str | Path, kind: str, task: str, most: int = 3, patience: int = 3) -> list[str]:
    """The most relevant lessons of this kind that have not been retired."""
    relevance: dict[str, int] = {}
    misses: dict[str, int] = {}
    for line in read_records(Path(memory), MEMORY_FORMAT, MEMORY_FIELDS):
        lesson, event = line["lesson"], line["event"]
        if line["kind"] == kind:
            misses[lesson] = misses.get(lesson, 0) + 1 if event == "no help" else 0
            if event == "learnt":
                relevance[lesson] = len(words(task) & words(f"{line['task']} {lesson}"))
    in_service = [lesson for lesson in reversed(relevance) if misses[lesson] < patience]
    return sorted(in_service, key=lambda lesson: -relevance[lesson])[:most]


Evaluator = Callable[[str], bool | tuple[bool, str]]


def judge(
    task: str, answer: str, steps: str, llm: LLM, evaluate: Evaluator | None
) -> tuple[bool, str]:
    """Whether the answer is right, and why not. With no evaluator, a critic decides."""
    if not answer:
        return False, "The attempt ended without an answer."
    if not evaluate:
        draft = measure(answer, "", llm)
        critique = criticise(task, f"\n\n{quote(steps)}{trajectory([draft])}", llm)
        return draft.passed and is_satisfied(critique), critique
    verdict = evaluate(answer)
    right, why = verdict if isinstance(verdict, tuple | list) else (verdict, "The answer is wrong.")
    if isinstance(right, str):
        raise TypeError("evaluate should return True or False, or a pair of that and a reason.")
    return bool(right), why


Actor = Callable[[str, str, LLM, Toolbox, float], tuple[str, str]]


@agent
def reflexion(
    task: str, llm: LLM, tools: Toolbox,
    evaluate: Evaluator | None = None, memory: str | Path | None = None, kind: str = "general",
    max_trials: int = 3, reflects: bool = True, actor: Actor = try_once,
) -> str:  # fmt: skip
    """Act, evaluate, reflect, and try again. `memory` is a file that keeps the lessons."""
    lessons = recall(memory, kind, task) if memory else []
    for trial in range(1, max_trials + 1):
        with part(f"trial {trial}"):
            answer, steps = actor(task, as_advice(lessons), llm, tools, 0 if trial == 1 else 0.7)
            right, feedback = judge(task, answer, steps, llm, evaluate)
            note("verdict", "Accepted." if right else "Rejected.", right=right, why=feedback)
            if right or trial == max_trials:  # one mark for each run
                remember(memory, "helped" if right else "no help", kind, task, *lessons[-5:])
            if right:
                return answer
            keep_best(answer)
            if reflects and (trial < max_trials or memory):  # will anyone read it?
                lesson = reflect(task, steps, answer, feedback, llm)
                if lesson and lesson not in lessons:
                    lessons.append(lesson)
                    remember(memory, "learnt", kind, task, lesson)
    raise Stop(
        "max_trials", "No answer was accepted, and the limit on trials is {n}.", n=max_trials
    )
