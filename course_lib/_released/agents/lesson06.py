"""Generated from notebooks/06_plan_and_execute.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Callable
from graphlib import TopologicalSorter

from course_lib.agents.lesson05 import (
    ask,
    briefing,
    execute,
    numbered,
    quote,
    results_text,
    unless_failed,
    with_tools,
)

from course_lib.agents.lesson02 import turns
from course_lib.llm import LLM
from course_lib.parsing import ParseError, Step, is_approval, parse_plan
from course_lib.runtime import Stop, Workers, agent, clip, keep_best, note, part
from course_lib.tools import Toolbox

GRAPH_PROMPT = """\
Break the task into steps, usually 3 to 8, each about one tool call. Do not solve it.
Reply with a JSON list and nothing else. Each step has a step_id, a description that makes sense
on its own, and depends_on, the numbers of the earlier steps whose results it needs, or [] if there
are none."""

GRAPH_EXAMPLE = turns(
    "Question: How much older is Alma Reve than Nils Orby?",
    '[{"step_id": 1, "description": "Find the age of Alma Reve", "depends_on": []},\n'
    ' {"step_id": 2, "description": "Find the age of Nils Orby", "depends_on": []},\n'
    ' {"step_id": 3, "description": "Calculate the result of step 1 minus the result of step 2",'
    ' "depends_on": [1, 2]}]',
)


def checked(text: str, most: int) -> list[Step]:
    """The plan, if it is whole, possible, and not too long."""
    if not text:
        raise ParseError("The reply was empty, or was cut off. Send a whole, shorter plan.")
    plan = parse_plan(text)
    if len(plan) > most:
        raise ParseError(f"The plan has {len(plan)} steps. Use at most {most}.")
    return plan


Review = Callable[[str, list[Step], LLM, Toolbox], None]


def make_plan(
    task: str,
    llm: LLM,
    tools: Toolbox,
    context: str = "",
    most: int = 8,
    review: Review | None = None,
) -> list[Step]:
    """Ask for a plan. If it fails the check, send it back with the reason."""
    complaint = ""
    for _ in range(3):
        try:
            text = ask(
                llm, with_tools(GRAPH_PROMPT, tools), task, context + complaint, GRAPH_EXAMPLE
            )
            plan = checked(text, most)
            if review:
                review(task, plan, llm, tools)
        except ParseError as error:
            note("rejected", str(error))
            complaint = f"\n\nYour last plan:\n{quote(clip(text, 2000))}\nIt was rejected. {error}"
        else:
            note("plan", f"{len(plan)} steps", steps=[vars(step) for step in plan])
            return plan
    raise Stop("bad_plan", "Three plans in a row were rejected.")


Do = Callable[[int, dict[int, str]], str]  # (a step's number, the results it needs) -> its result


def run_plan(plan: list[Step], do: Do, workers: int = 8) -> tuple[dict[int, str], str]:
    """Run each step as soon as it can run. Returns the results, and the problem if there is one."""
    order = TopologicalSorter({n: step.depends_on for n, step in enumerate(plan, 1)})
    order.prepare()
    pool: Workers[tuple[int, str]] = Workers(workers)
    results: dict[int, str] = {}
    problems: list[str] = []
    while True:
        for n in [] if problems else order.get_ready():
            needed = {d: results[d] for d in plan[n - 1].depends_on}
            pool.start(lambda n, needed: (n, do(n, needed)), n, needed)
        if not pool.busy:
            return results, "\n".join(sorted(problems))
        n, result = pool.next_result()
        if result.startswith("FAILED"):
            problems.append(f"Step {n}, {plan[n - 1].description}, {result}")
        else:
            results[n] = result
            order.done(n)


Done = dict[tuple[str, ...], str]


def background(task: str) -> str:
    return (
        f"This is only one step of a larger task:\n{quote(task)}\n"
        "If what you find contradicts the step, answer FAILED and say why.\n\n"
    )


def step_doer(task: str, plan: list[Step], llm: LLM, tools: Toolbox, done: Done) -> Do:
    """A function that does one step of this plan: from `done` if it can, and with one retry."""
    names = [step.description for step in plan]
    earlier = dict(done)  # what earlier plans achieved

    def do(n: int, needed: dict[int, str]) -> str:
        key = (names[n - 1], *needed.values())
        if key in earlier:
            note("kept", earlier[key], number=n)
            return earlier[key]
        for is_retry in (False, True):
            wider = background(task) if is_retry or not tools else ""
            with part(f"step {n}"):
                context = f"{wider}{results_text(names, needed)}"
                result = execute(names[n - 1], context, llm, tools, 0.7 if is_retry else 0)
                note("result", result, number=n)
            if not result.startswith("FAILED"):
                done[key] = result
                break
        return result

    return do


@agent
def plan_and_execute(
    task: str,
    llm: LLM,
    tools: Toolbox,
    max_replans: int = 2,
    max_plan_steps: int = 8,
    workers: int = 8,
    review: Review | None = None,
) -> str:
    """Plan, run what is ready, and replan after a failure, keeping what is done."""
    done: Done = {}
    context, problem = "", ""
    for _ in range(max_replans + 1):
        plan = make_plan(task, llm, tools, context, max_plan_steps, review)
        results, problem = run_plan(plan, step_doer(task, plan, llm, tools, done), workers)
        names = [step.description for step in plan]
        keep_best(results_text(names, results))
        context = briefing(task, names, results)
        if not problem:
            return unless_failed(execute(task, context, llm))
        context += (
            f"\n\nProblem: {problem}\n\n"
            "Write a new plan that avoids the problem. "
            "Repeat the finished steps word for word: they will not be run again."
        )
    raise Stop("max_replans", problem)


REVIEW_PROMPT = """\
Review the plan. Does it do all that the question asks? Can each step be done?
If so, reply: No improvement needed. If not, say in one sentence what is wrong."""


def review_plan(task: str, plan: list[Step], llm: LLM, tools: Toolbox) -> None:
    """Ask a model whether the plan is complete and feasible, and reject it if not."""
    verdict = ask(
        llm, with_tools(REVIEW_PROMPT, tools), task, numbered([step.description for step in plan])
    )
    if not is_approval(verdict):
        raise ParseError(verdict)
