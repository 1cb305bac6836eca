"""Generated from notebooks/06_plan_and_execute.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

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


@dataclass
class Work:
    """A plan, and how far it has got."""

    task: str
    plan: dict[int, Step]
    results: dict[int, str] = field(default_factory=dict)

    def ready(self) -> list[int]:
        """The steps that are not done, and whose inputs are."""
        waiting = [n for n in self.plan if n not in self.results]
        return [n for n in waiting if set(self.plan[n].depends_on) <= set(self.results)]

    def notes(self, steps: Iterable[int]) -> str:
        """These finished steps, each with its result."""
        return "".join(entry(n, self.plan[n].description, self.results[n]) for n in sorted(steps))


def checked(reply: str, most: int) -> list[Step]:
    """The plan, if it is whole, possible, and not too long."""
    if not reply:
        raise ParseError("The reply was empty, or was cut off. Send a whole, shorter plan.")
    steps = parse_plan(reply)
    if len(steps) > most:
        raise ParseError(f"The plan has {len(steps)} steps. Use at most {most}.")
    return steps


Review = Callable[[str, list[Step], LLM, Toolbox], None]


def make_plan(
    task: str, advice: str, llm: LLM, tools: Toolbox, most: int = 8, review: Review | None = None
) -> dict[int, Step]:
    """Ask for a plan. If it fails a check, send it back with the reason."""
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


def setback(work: Work, problem: str) -> str:
    """What the planner must know to plan again: the old plan, its results, and the problem."""
    return (
        f"{numbered(work.plan.values())}{work.notes(work.results)}\n\nProblem: {problem}\n\n"
        "Write a new plan that avoids the problem. Repeat the finished steps word for word."
    )


Kept = dict[tuple[str, ...], str]


def identity(work: Work, n: int) -> tuple[str, ...]:
    """What makes a step the same step in another plan: its words, and its inputs."""
    return (work.plan[n].description, *(work.results[d] for d in work.plan[n].depends_on))


Outcome = tuple[int, str | StepFailed]  # a step's number, and what came of it


def run_step(work: Work, n: int, kept: Kept, llm: LLM, tools: Toolbox) -> Outcome:
    """Step n's result, from an earlier plan if possible. A failure is returned, not raised."""
    if result := kept.get(identity(work, n)):
        note("kept", result, number=n)
        return n, result
    step = work.plan[n]
    try:
        return n, try_step(work.task, n, step.description, work.notes(step.depends_on), llm, tools)
    except StepFailed as failure:
        return n, failure


def run_plan(work: Work, kept: Kept, llm: LLM, tools: Toolbox, workers: int = 8) -> str:
    """Start each step as soon as it is ready. Returns the problem, or "" if there is none."""
    pool: Workers[Outcome] = Workers(workers)
    started: set[int] = set()
    problems: list[str] = []
    while True:
        for n in work.ready():
            if n not in started and not problems:
                started.add(n)
                pool.start(run_step, work, n, kept, llm, tools)
        if not pool.busy:
            return " ".join(sorted(problems))
        n, result = pool.next_result()
        if isinstance(result, StepFailed):
            problems.append(result.detail)
        else:
            work.results[n] = result


@agent
def plan_and_execute(
    task: str, llm: LLM, tools: Toolbox,
    max_replans: int = 2, max_plan_steps: int = 8, workers: int = 8, review: Review | None = None,
) -> str:  # fmt: skip
    """Plan, run what is ready, and replan after a failure, keeping what is done."""
    kept: Kept = {}
    advice = problem = ""
    for _ in range(max_replans + 1):
        work = Work(task, make_plan(task, advice, llm, tools, max_plan_steps, review))
        problem = run_plan(work, kept, llm, tools, workers)
        keep_best(work.notes(work.results).strip())
        if not problem:
            return conclude(task, work.notes(work.results), llm)
        kept |= {identity(work, n): result for n, result in work.results.items()}
        advice = setback(work, problem)
    raise Stop("max_replans", problem)


REVIEW_PROMPT = """\
Review the plan. Does it do all that the question asks? Can each step be done?
If so, reply: No improvement needed. If not, say in one sentence what is wrong."""


def review_plan(task: str, steps: list[Step], llm: LLM, tools: Toolbox) -> None:
    """Ask a model whether the plan is complete and feasible, and reject it if not."""
    verdict = ask(llm, with_tools(REVIEW_PROMPT, tools), f"Question: {task}{numbered(steps)}")
    if not is_approval(verdict):
        raise ParseError(verdict)
