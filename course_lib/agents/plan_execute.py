"""Generated from notebooks/06*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Callable, Iterable

from course_lib.agents.lesson02 import turns
from course_lib.agents.plan_solve import StepFailed, ask, conclude, entry, try_step, with_tools
from course_lib.llm import LLM
from course_lib.parsing import ParseError, Step, is_approval, parse_plan
from course_lib.runtime import Stop, Workers, agent, keep_best, note
from course_lib.tools import Toolbox

GRAPH_PROMPT = """\
List the few steps that would answer the question. Say what each step finds.
Do not work anything out. Reply with a JSON list and nothing else. Each step has a step_id,
a description, and depends_on: the earlier steps whose results it needs."""

GRAPH_EXAMPLE = turns(
    "Question: How much older is Alma Reve than Nils Orby?",
    '[{"step_id": 1, "description": "Look up Alma Reve", "depends_on": []},\n'
    ' {"step_id": 2, "description": "Look up Nils Orby", "depends_on": []},\n'
    ' {"step_id": 3, "description": "Calculate the difference in age", "depends_on": [1, 2]}]',
    "Question: What does the wife of the owner of Norby Boats collect?",
    '[{"step_id": 1, "description": "Look up Norby Boats, to find its owner", "depends_on": []},\n'
    ' {"step_id": 2, "description": "Look up that owner, to find his wife", "depends_on": [1]},\n'
    ' {"step_id": 3, "description": "Look up that wife", "depends_on": [2]}]',
)


def ready(plan: dict[int, Step], results: dict[int, str]) -> list[int]:
    """The steps that are not done, and whose inputs are."""
    return [n for n in plan if n not in results and set(plan[n].depends_on) <= set(results)]


def notes_on(steps: Iterable[int], plan: dict[int, Step], results: dict[int, str]) -> str:
    """These finished steps, each with its result."""
    return "".join(entry(n, plan[n].description, results[n]) for n in sorted(steps))


def checked(reply: str, most: int) -> list[Step]:
    """The plan, if it is whole, possible, and not too long."""
    if not reply:
        raise ParseError("The reply was empty, or was cut off. Send a whole, shorter plan.")
    steps = parse_plan(reply)
    if len(steps) > most:
        raise ParseError(f"The plan has {len(steps)} steps. Use at most {most}.")
    return steps


def make_plan(
    task: str, advice: str, llm: LLM, tools: Toolbox,
    most: int = 8, review: Callable[..., None] | None = None,
) -> dict[int, Step]:  # fmt: skip
    """Ask for a plan. If it fails a check, ask again with the reason."""
    prompt, complaint = with_tools(GRAPH_PROMPT, tools), ""
    for temperature in (0, 0.7, 0.7):
        reply = ask(llm, prompt, f"Question: {task}{advice}{complaint}", GRAPH_EXAMPLE, temperature)
        try:
            steps = checked(reply, most)
            if review:
                review(task, steps, llm, tools)
        except ParseError as error:
            note("rejected", str(error))
            complaint = f"\n\nYour last plan was rejected. {error}"
        else:
            note("plan", f"{len(steps)} steps", steps=[vars(step) for step in steps])
            return dict(enumerate(steps, 1))
    raise Stop("bad_plan", "Three plans in a row were rejected.")


def numbered(steps: Iterable[Step]) -> str:
    """A plan as text, for a prompt."""
    return "\n\nPlan:" + "".join(f"\n{n}. {step.description}" for n, step in enumerate(steps, 1))


REPLAN = "Write a new plan that avoids the problem. Repeat the finished steps word for word."


def run_plan(
    task: str, plan: dict[int, Step], done: dict[tuple[str, ...], str],
    llm: LLM, tools: Toolbox, workers: int = 8,
) -> tuple[dict[int, str], str]:  # fmt: skip
    """Start each step as soon as it is ready. Returns the results, and the problem or ""."""
    results: dict[int, str] = {}
    problems: list[str] = []
    earlier, started = dict(done), set()

    def do(n: int) -> None:
        step = plan[n]
        key = (step.description, *(results[needed] for needed in step.depends_on))
        if key in earlier:
            note("kept", earlier[key], number=n)
        try:
            notes = notes_on(step.depends_on, plan, results)
            result = earlier.get(key) or try_step(task, n, step.description, notes, llm, tools)
            results[n] = done[key] = result
        except StepFailed as failure:
            problems.append(failure.detail)

    pool: Workers[None] = Workers(workers)
    while True:
        for n in ready(plan, dict(results)):
            if n not in started and not problems:
                started.add(n)
                pool.start(do, n)
        if not pool.busy:
            return results, " ".join(sorted(problems))
        pool.next_result()


@agent
def plan_and_execute(
    task: str, llm: LLM, tools: Toolbox, max_replans: int = 2, max_plan_steps: int = 8,
    workers: int = 8, review: Callable[..., None] | None = None,
) -> str:  # fmt: skip
    """Plan, run what is ready, and replan after a failure, keeping what is done."""
    done: dict[tuple[str, ...], str] = {}
    advice = problem = ""
    for _ in range(max_replans + 1):
        plan = make_plan(task, advice, llm, tools, max_plan_steps, review)
        results, problem = run_plan(task, plan, done, llm, tools, workers)
        notes = notes_on(results, plan, results)
        keep_best(notes.strip())
        if not problem:
            return conclude(task, notes, llm)
        advice = f"{numbered(plan.values())}{notes}\n\nProblem: {problem}\n\n{REPLAN}"
    raise Stop("max_replans", problem)


REVIEW_PROMPT = """\
Review the plan. Does it do all that the question asks? Can each step be done?
If so, reply: No improvement needed. If not, say in one sentence what is wrong."""


def review_plan(task: str, steps: list[Step], llm: LLM, tools: Toolbox) -> None:
    """Ask a model whether the plan is complete and feasible, and reject it if not."""
    verdict = ask(llm, with_tools(REVIEW_PROMPT, tools), f"Question: {task}{numbered(steps)}")
    if not is_approval(verdict):
        raise ParseError(verdict)
