"""Generated from notebooks/10_combining_them.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.agents.lesson05 import ask, execute, quote, results_text
from course_lib.agents.lesson06 import background, make_plan, run_plan
from course_lib.agents.lesson07 import polish
from course_lib.agents.lesson08 import Evaluator, reflexion
from course_lib.agents.lesson09 import tree_of_thoughts

from course_lib.llm import LLM
from course_lib.runtime import Stop, agent, clip, keep_best, note, part
from course_lib.tools import Toolbox


@dataclass
class Work:
    """All that is known during one trial."""

    task: str
    reflections: str = ""  # the lessons of earlier trials
    plan: list[str] = field(default_factory=list)
    results: dict[int, str] = field(default_factory=dict)
    summary: str = ""  # the trajectory: the old steps in brief...
    recent: list[int] = field(default_factory=list)  # ...and the latest, which are kept whole


SUMMARY_PROMPT = """\
Merge the old summary and the new results. Keep the names and numbers that the question needs.
Reply with `Summary:` and at most two sentences."""


def history(work: Work, steps: list[int]) -> str:
    """The summary, and then these steps in full."""
    summary = f"Earlier, in brief: {work.summary}\n" if work.summary else ""
    return summary + results_text(work.plan, {n: work.results[n] for n in steps})


def compact(work: Work, llm: LLM, keep: int = 6) -> None:
    """When too many steps are being kept whole, fold the oldest three into the summary."""
    if len(work.recent) > keep:
        text = ask(llm, SUMMARY_PROMPT, work.task, history(work, work.recent[:3]))
        work.summary, work.recent = (
            clip(text.removeprefix("Summary:").strip(), 400),
            work.recent[3:],
        )


def standing_alone(step: str, results: dict[int, str]) -> str:
    """The step, with each "the result of step 2" replaced by that result, less any °C."""
    return re.sub(
        r"(?:the )?result of step (\d{1,4})",
        lambda found: results.get(int(found[1]), found[0]).removesuffix("°C"),
        step,
    )


def do_step(work: Work, n: int, needed: dict[int, str], llm: LLM, tools: Toolbox) -> str:
    """A tree for a step that starts with Explore, and lesson 05's executor for the rest."""
    step, known = work.plan[n - 1], history(work, [*needed, *work.recent])
    if step.lower().startswith(("explore", "探索")):
        question = f"{standing_alone(step, needed)}\n\n{work.reflections}\n{quote(known)}"
        run = tree_of_thoughts(question, llm, width=2)
        return run.answer or f"FAILED: The search stopped with {run.stop_reason}."
    wider = "" if tools else background(work.task)
    return execute(step, f"{wider}{work.reflections}\n\n{known}".strip(), llm, tools)


EXPLORE_HINT = "If a step needs trial and error among many options, start it with the word Explore."


def one_trial(work: Work, llm: LLM, tools: Toolbox, most: int, keep: int) -> tuple[str, str]:
    """Plan, do the steps, and polish an answer. Returns it ("" if none), and what was done."""
    try:
        plan = make_plan(work.task, llm, tools, f"{EXPLORE_HINT}\n{work.reflections}", most)
    except Stop as stop:
        return "", stop.detail
    work.plan = [step.description for step in plan]

    def do(n: int, needed: dict[int, str]) -> str:
        with part(f"step {n}"):
            result = clip(do_step(work, n, needed, llm, tools), 500)
            note("result", result, number=n)
        if not result.startswith("FAILED"):
            work.results[n] = result
            work.recent.append(n)
            compact(work, llm, keep)
        return result

    _, problem = run_plan(plan, do, workers=1)
    done = history(work, work.recent)
    draft = problem or execute(work.task, f"{work.reflections}\n\n{done}", llm)
    if problem or draft.startswith("FAILED"):
        return "", f"{done}\n{clip(draft, 500)}"
    return polish(f"{work.task}\n\n{done}", draft, llm, max_rounds=1).draft, done


@agent
def combined(
    task: str,
    llm: LLM,
    tools: Toolbox,
    evaluate: Evaluator | None = None,
    memory: str | Path | None = None,
    kind: str = "general",
    max_trials: int = 2,
    max_plan_steps: int = 8,
    keep: int = 6,
) -> str:
    """Reflexion around a plan, with ReAct or a tree in each step and Reflection at the end."""

    def actor(task: str, advice: str, llm: LLM, tools: Toolbox, _: float) -> tuple[str, str]:
        return one_trial(Work(task, advice), llm, tools, max_plan_steps, keep)

    run = reflexion(
        task,
        llm,
        tools,
        actor=actor,
        evaluate=evaluate,
        memory=memory,
        kind=kind,
        max_trials=max_trials,
    )
    if run.answer is None:
        keep_best(run.best or "")
        raise Stop(run.stop_reason, run.events[-1].data["detail"])
    return run.answer
