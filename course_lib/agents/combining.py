"""Generated from notebooks/10*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.agents.plan_execute import make_plan, notes_on, ready
from course_lib.agents.plan_solve import StepFailed, after, ask, conclude, try_step
from course_lib.agents.reflection_rounds import polish
from course_lib.agents.reflexion_trials import Evaluator, reflexion
from course_lib.agents.tree_search import tree_of_thoughts
from course_lib.llm import LLM
from course_lib.parsing import Step
from course_lib.runtime import Stop, agent, clip, keep_best, note, part
from course_lib.tools import Toolbox

PUZZLE_HINT = (
    "\n\nIf the question ends in a puzzle, such as a game or a maze, "
    "start that one step with Puzzle:"
)


REWRITE_PROMPT = """\
Rewrite the current step so that it makes sense alone: fill in the values that it refers to.
Do not carry it out. Reply with `Rewritten:` and one sentence."""


def explore(task: str, step: str, notes: str, llm: LLM) -> str:
    """Do a step by searching a tree. The search is given that step alone, as its whole task."""
    reply = ask(llm, REWRITE_PROMPT, f"Question: {task}{notes}\n\nCurrent step: {step}")
    run = tree_of_thoughts(after("Rewritten:", reply) or step, llm, width=2)
    if not run.answer:
        raise StepFailed(f"The search stopped with {run.stop_reason}.")
    return run.answer


@dataclass
class Trial:
    """All that is known during one trial."""

    task: str
    plan: dict[int, Step]
    results: dict[int, str] = field(default_factory=dict)
    reflections: str = ""  # the lessons of earlier trials
    summary: str = ""  # the trajectory: the old steps in brief...
    recent: list[int] = field(default_factory=list)  # ...and the latest, which are kept whole


def history(trial: Trial, steps: Iterable[int]) -> str:
    """The summary, and then these steps in full."""
    summary = f"\n\nEarlier, in brief: {trial.summary}" if trial.summary else ""
    return summary + notes_on(set(steps), trial.plan, trial.results)


SUMMARY_PROMPT = """\
Merge the old summary and the new results. Keep the names and numbers that the question needs.
Reply with `Summary:` and at most two sentences."""


def compact(trial: Trial, llm: LLM, keep: int = 6) -> None:
    """When too many steps are being kept whole, fold the oldest three into the summary."""
    if len(trial.recent) > keep:
        old, trial.recent = trial.recent[:3], trial.recent[3:]
        reply = ask(llm, SUMMARY_PROMPT, f"Question: {trial.task}{history(trial, old)}")
        trial.summary = clip(after("Summary:", reply), 400)


def take_step(trial: Trial, n: int, llm: LLM, tools: Toolbox) -> None:
    """A tree for a step that is marked as a puzzle, and lesson 05's two tries for the rest."""
    step = trial.plan[n]
    notes = trial.reflections + history(trial, [*step.depends_on, *trial.recent])
    if step.description.startswith("Puzzle:"):
        with part(f"step {n}"):
            trial.results[n] = explore(trial.task, step.description, notes, llm)
            note("result", trial.results[n], number=n)
    else:
        trial.results[n] = try_step(trial.task, n, step.description, notes, llm, tools)
    trial.recent.append(n)


def one_trial(trial: Trial, llm: LLM, tools: Toolbox, most: int, keep: int) -> tuple[str, str]:
    """Plan, do the steps, and polish an answer. Returns it ("" if none), and what was done."""
    try:
        trial.plan = make_plan(trial.task, PUZZLE_HINT + trial.reflections, llm, tools, most)
        while waiting := ready(trial.plan, trial.results):
            take_step(trial, waiting[0], llm, tools)
            compact(trial, llm, keep)
        done = history(trial, trial.recent)
        draft = conclude(trial.task, trial.reflections + done, llm)
        return polish(trial.task + done, draft, llm, None, max_rounds=1).draft, done
    except Stop as stop:
        return "", f"{history(trial, trial.recent)}\n{stop.detail}"


@agent
def combined(
    task: str, llm: LLM, tools: Toolbox,
    evaluate: Evaluator | None = None, memory: str | Path | None = None, kind: str = "general",
    max_trials: int = 2, max_plan_steps: int = 8, keep: int = 6,
) -> str:  # fmt: skip
    """Reflexion around a plan, with tools or a tree in each step and Reflection at the end."""

    def actor(task: str, advice: str, llm: LLM, tools: Toolbox, _: float) -> tuple[str, str]:
        trial = Trial(task, {}, reflections=advice and f"\n\n{advice}")
        return one_trial(trial, llm, tools, max_plan_steps, keep)

    limits = {"evaluate": evaluate, "memory": memory, "kind": kind, "max_trials": max_trials}
    run = reflexion(task, llm, tools, actor=actor, **limits)
    if run.answer is None:
        keep_best(run.best or "")
        raise Stop(run.stop_reason, run.events[-1].data["detail"])
    return run.answer
