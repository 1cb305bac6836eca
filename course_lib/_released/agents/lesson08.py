"""Generated from notebooks/08_reflexion.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
from collections.abc import Callable
from pathlib import Path

from course_lib.agents.lesson05 import ask, quote
from course_lib.agents.lesson07 import CRITIC_EXAMPLE, CRITIC_PROMPT, measure, trajectory, write

from course_lib import Run
from course_lib.agents.lesson03 import react
from course_lib.llm import LLM
from course_lib.llm.jsonl import append_record, read_records
from course_lib.parsing import is_approval
from course_lib.runtime import Stop, agent, clip, keep_best, note, part
from course_lib.tools import Toolbox

Evaluator = Callable[[str], bool | tuple[bool, str]]


def judge(
    task: str, answer: str, steps: str, llm: LLM, evaluate: Evaluator | None
) -> tuple[bool, str]:
    """Whether the answer is right, and why not. With no evaluator, a critic decides."""
    if not answer:
        return False, "The attempt ended without an answer."
    if evaluate:
        verdict = evaluate(answer)
        right, why = (
            verdict if isinstance(verdict, tuple | list) else (verdict, "The answer is wrong.")
        )
        if isinstance(right, str):
            raise TypeError("evaluate should return True or False, or a pair of that and a reason.")
        return bool(right), why
    draft = measure(answer, "", llm)
    critique = ask(
        llm, CRITIC_PROMPT, task, f"{quote(steps)}\n{trajectory([draft])}", CRITIC_EXAMPLE
    )
    return draft.passed and is_approval(critique), critique


def steps_of(run: Run) -> str:
    """Each tool call of a run, with its result."""
    return "\n".join(
        f"{e.data['name']}[{e.data['input']}] gave {clip(e.text, 300)}" for e in run.of_kind("tool")
    )


REFLECT_PROMPT = """\
An attempt at the question has failed. Do not answer the question.
Reply with `Lesson:` and two short sentences: which step went wrong and why, and what to do
differently next time."""


def reflect(task: str, steps: str, answer: str, feedback: str, llm: LLM) -> str:
    """The step that went wrong, the cause, and the change to make."""
    attempt = f"{steps}\nThe answer given was {clip(answer, 1500)}\n{clip(feedback, 500)}".strip()
    text = ask(llm, REFLECT_PROMPT, task, f"The failed attempt:\n{quote(attempt)}")
    return " ".join(text.removeprefix("Lesson:").split())[:400]


MEMORY_FORMAT = 1
MEMORY_FIELDS: dict[str, type] = {"event": str, "kind": str, "task": str, "lesson": str}


def remember(memory: Path, event: str, kind: str, task: str, lesson: str) -> None:
    """Add a line to the memory: this lesson was "learnt", or "helped", or was "no help"."""
    append_record(
        memory, MEMORY_FORMAT, {"event": event, "kind": kind, "task": task, "lesson": lesson}
    )


def words(text: str) -> set[str]:
    """English words and Chinese characters."""
    return set(re.findall(r"[a-z]+|[一-鿿]", text.lower()))


def recall(memory: Path, kind: str, task: str, most: int = 3, patience: int = 3) -> list[str]:
    """The most relevant lessons of this kind that have not been retired."""
    relevance: dict[str, int] = {}
    misses: dict[str, int] = {}
    for record in read_records(memory, MEMORY_FORMAT, MEMORY_FIELDS):
        lesson, event = record["lesson"], record["event"]
        if record["kind"] == kind and event == "learnt":
            relevance[lesson] = len(words(task) & words(f"{record['task']} {lesson}"))
        if record["kind"] == kind:
            misses[lesson] = misses.get(lesson, 0) + 1 if event == "no help" else 0
    in_service = [lesson for lesson in reversed(relevance) if misses.get(lesson, 0) < patience]
    return sorted(in_service, key=lambda lesson: -relevance[lesson])[:most]


Actor = Callable[[str, str, LLM, Toolbox, float], tuple[str, str]]


def try_once(
    task: str, advice: str, llm: LLM, tools: Toolbox, temperature: float
) -> tuple[str, str]:
    """One trial: its answer ("" if it has none), and the steps that it took."""
    if not tools:
        return write(task, advice, llm, temperature=temperature), ""
    run = react(f"{task}\n\n{advice}".strip(), llm, tools, temperature=temperature)
    return run.answer or "", steps_of(run)


@agent
def reflexion(
    task: str,
    llm: LLM,
    tools: Toolbox,
    evaluate: Evaluator | None = None,
    memory: str | Path | None = None,
    kind: str = "general",
    max_trials: int = 3,
    reflects: bool = True,
    actor: Actor = try_once,
) -> str:
    """Act, evaluate, reflect, and try again. `memory` is a file that keeps the lessons."""
    lessons = recall(Path(memory), kind, task) if memory else []
    for trial in range(1, max_trials + 1):
        with part(f"trial {trial}"):
            advice = "\n".join(f"Lesson: {lesson}" for lesson in lessons[-5:])
            answer, steps = actor(task, advice, llm, tools, 0 if trial == 1 else 0.7)
            right, feedback = judge(task, answer, steps, llm, evaluate)
            note("verdict", "Accepted." if right else f"Rejected. {feedback}", right=right)
            if memory and (right or trial == max_trials):  # one mark for each run
                for lesson in lessons[-5:]:
                    remember(Path(memory), "helped" if right else "no help", kind, task, lesson)
            if right:
                return answer
            keep_best(answer)
            wanted = reflects and (trial < max_trials or memory)  # will anyone read it?
            lesson = reflect(task, steps, answer, feedback, llm) if wanted else ""
            if lesson and lesson not in lessons:
                lessons.append(lesson)
                if memory:
                    remember(Path(memory), "learnt", kind, task, lesson)
    raise Stop("max_trials", f"No answer was accepted, and the limit on trials is {max_trials}.")
