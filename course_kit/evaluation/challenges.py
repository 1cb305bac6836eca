"""A learner's own prompt against a lesson's, on a few tasks and a real model."""

from dataclasses import dataclass
from typing import Any

from course_lib import MockLLM, Reply, Run, get_llm
from course_lib.agents import lesson02, plan_solve, reflection_rounds, tree_search
from course_lib.language import model_label, tr
from course_lib.llm import LLM, Message
from course_lib.pictures.page import Picture, stacked
from course_lib.pictures.runs import draw_run
from course_lib.recording import name_of
from course_lib.runtime import agent
from course_lib.views import table

from ..files import CourseError
from .methods import METHODS, Method, attempt, handed_in, tools_for
from .tasks.suites import SUITES


@dataclass(frozen=True)
class Challenge:
    prompt: str  # the lesson's
    method: Method
    suite: str
    tasks: tuple[int, ...]  # by number. They include some that the lesson's prompt finds hard


_PLAIN_LOOP = Method(agent(lesson02.react_loop), 3, acts=True)  # type: ignore[arg-type]
CHALLENGES = {
    "02": Challenge(lesson02.REACT_PROMPT, _PLAIN_LOOP, "hops", (1, 3, 7, 9, 19)),
    "05": Challenge(plan_solve.PLAN_PROMPT, METHODS["plan_and_solve"], "words", (1, 4, 11, 18)),
    "07": Challenge(
        reflection_rounds.CRITIC_PROMPT, METHODS["reflection"], "functions", (6, 7, 13)
    ),
    "09": Challenge(tree_search.PROPOSE_PROMPT, METHODS["tree_of_thoughts"], "routes", (2, 3, 11)),
}


@dataclass(frozen=True)
class _Reworded:
    """The model, with one system message in another's place."""

    llm: LLM
    old: str
    new: str

    @property
    def label(self) -> str:
        return name_of(self.llm)

    def chat(self, messages: list[Message], *args: Any, **options: Any) -> Reply:
        swapped = [m | {"content": self.new} if m["content"] == self.old else m for m in messages]
        return self.llm.chat(swapped, *args, **options)


def challenge(lesson: str, prompt: str, llm: LLM | None = None) -> Picture:
    """Score the prompt beside the lesson's. Each of its runs that fails is shown below the table."""
    if (number := str(lesson).zfill(2)) not in CHALLENGES:
        raise CourseError(
            tr("The lessons with a challenge are {names}.", names=", ".join(CHALLENGES))
        )
    if isinstance(llm := llm or get_llm(), MockLLM):
        raise CourseError(
            tr(
                "The mock ignores most of a prompt, so it cannot score one. Start the course with "
                "--local-model."
            )
        )
    chosen = CHALLENGES[number]
    suite = SUITES[chosen.suite]()
    tools = tools_for(chosen.method, suite)

    def filled(text: str) -> str:
        return text.replace("{tools}", tools.describe() if tools else "").replace("{branch}", "3")

    models = {
        tr("the lesson's"): llm,
        tr("yours"): _Reworded(llm, filled(chosen.prompt), filled(prompt)),
    }
    rows: list[dict[str, str]] = []
    failed: list[Run] = []
    for task in (suite.tasks[n - 1] for n in chosen.tasks):
        print(tr("Running {task}", task=task.id), flush=True)
        rows.append({tr("task"): task.id})
        for name, model in models.items():
            run = attempt(chosen.method, suite, task, model)
            is_right = bool(answer := handed_in(run, suite)) and task.is_right(answer)
            rows[-1][name] = "✓" if is_right else "✗"
            failed += [run] * (model is not llm and not is_right)
    totals = {name: f"{sum(row[name] == '✓' for row in rows)}/{len(rows)}" for name in models}
    scores = table([*rows, {tr("task"): tr("right")} | totals], model_label(name_of(llm)))
    return stacked(scores, *map(draw_run, failed))
