"""Generated from notebooks/05*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Sequence

from course_lib.agents.lesson02 import turns
from course_lib.agents.lesson03 import act, cut, react
from course_lib.llm import LLM, Message
from course_lib.parsing import Finish, ParseError, parse_plan
from course_lib.runtime import Stop, agent, keep_best, note, part
from course_lib.tools import Toolbox, is_error


def ask(
    llm: LLM, prompt: str, request: str, example: Sequence[Message] = (), temperature: float = 0
) -> str:
    """The model's reply to one request, or "" if the reply was cut off."""
    system, user = {"role": "system", "content": prompt}, {"role": "user", "content": request}
    reply = llm.chat([system, *example, user], temperature=temperature)
    return "" if reply.finish_reason == "length" else reply.text.strip()


def after(label: str, text: str) -> str:
    """What follows the last `label` in the text, or all of the text if there is none."""
    return text.rpartition(label)[2].strip(" *\n")


HALL = "Question: A hall has 8 rows of 12 chairs, and 20 chairs are taken. How many are free?"

ONE_PROMPT = """\
First understand the problem, and write a short plan. Then carry out the plan, step by step.
End with a line that starts with `Answer:`."""

ONE_EXAMPLE = turns(
    HALL,
    "Plan: find the number of chairs, and then the number that are free.\n"
    "Step 1: 8 * 12 = 96 chairs.\nStep 2: 96 - 20 = 76 are free.\nAnswer: 76",
)


PLAN_PROMPT = """\
List the few steps that would answer the question. Say what each step finds, and from what.
Do not work anything out. Reply with a Python list of strings, and nothing else."""

PLAN_EXAMPLE = turns(
    HALL, '["Find the chairs in 8 rows of 12", "Find the free chairs, by taking away the 20"]'
)


STEP_PROMPT = """\
Carry out the current step only, using the question and the results so far.
Show your working, one operation at a time. End with a line that starts with `Result:`."""

STEP_EXAMPLE = turns(
    f"{HALL}\n\nCurrent step: Find the chairs in 8 rows of 12",
    "There are 8 rows of 12, and 8 * 12 = 96.\nResult: The hall has 96 chairs.",
)


def entry(n: int, step: str, result: str) -> str:
    """A finished step, as later steps will see it."""
    return f"\n\nStep {n}: {step}\nResult: {result}"


ANSWER_PROMPT = """\
Answer the question from the results. Reply with `Answer:` and the answer alone."""


def conclude(task: str, notes: str, llm: LLM) -> str:
    """The answer to the task, given the notes on its steps."""
    return after("Answer:", ask(llm, ANSWER_PROMPT, f"Question: {task}{notes}"))


TOOLS_NOTE = """
You know nothing about the names in the question. Each step is one use of one of these tools:
"""


def with_tools(prompt: str, tools: Toolbox) -> str:
    """Without the list, a planner writes steps that no tool can do."""
    return prompt + TOOLS_NOTE + tools.describe() if tools else prompt


TOOL_PLAN_EXAMPLE = turns(
    "Question: What does the owner of Norby Boats collect?",
    '["Look up Norby Boats, to find its owner", "Look up that owner, to find what they collect"]',
    "Question: How much older is Alma Reve than Nils Orby?",
    '["Look up Alma Reve", "Look up Nils Orby", "Calculate the difference in their ages"]',
)


def list_steps(task: str, llm: LLM, tools: Toolbox) -> list[str]:
    """The model's plan for the task."""
    example = TOOL_PLAN_EXAMPLE if tools else PLAN_EXAMPLE
    reply = ask(llm, with_tools(PLAN_PROMPT, tools), f"Question: {task}", example)
    try:
        return [step.description for step in parse_plan(reply)]
    except ParseError as error:
        raise Stop("bad_plan", str(error)) from None


TOOL_STEP_PROMPT = """\
Choose the one tool call that carries out the current step. The tools are:
{tools}
Take names and numbers from the results so far. Reply with the Thought and the Action."""

TOOL_STEP_EXAMPLE = turns(
    "Question: What does the owner of Norby Boats collect?"
    + entry(1, "Look up Norby Boats, to find its owner", "Norby Boats is owned by Alma Reve.")
    + "\n\nCurrent step: Look up that owner, to find what they collect",
    "Thought: The owner is Alma Reve.\nAction: search[Alma Reve]",
    "Question: How much older is Alma Reve than Nils Orby?"
    + entry(1, "Look up Alma Reve", "Alma Reve is a sailor, aged 61.")
    + entry(2, "Look up Nils Orby", "Nils Orby is a cook, aged 45.")
    + "\n\nCurrent step: Calculate the difference in their ages",
    "Thought: They are 61 and 45.\nAction: calculator[61 - 45]",
)


class StepFailed(Stop):
    """A step gave no result. Unless somebody catches this, it ends the run."""

    def __init__(self, cause: str) -> None:
        super().__init__("step_failed", cause)


def do_step(
    task: str, step: str, notes: str, llm: LLM, tools: Toolbox, temperature: float = 0
) -> str:
    """The step's result: what one tool call returns or, with no tools, what the model works out."""
    request = f"Question: {task}{notes}\n\nCurrent step: {step}"
    if tools:
        prompt = TOOL_STEP_PROMPT.format(tools=tools.describe())
        action, result = act(cut(ask(llm, prompt, request, TOOL_STEP_EXAMPLE, temperature)), tools)
        result = action.answer if isinstance(action, Finish) else result
    else:
        result = after("Result:", ask(llm, STEP_PROMPT, request, STEP_EXAMPLE, temperature))
    if not result or is_error(result):
        raise StepFailed(result or "The reply was empty, or was cut off.")
    return result


def try_harder(task: str, step: str, notes: str, llm: LLM, tools: Toolbox) -> str:
    """A second try at a step. With tools it is a short ReAct loop, which can read an error."""
    if not tools:
        return do_step(task, step, notes, llm, tools, temperature=0.7)
    run = react(step + notes, llm, tools, max_steps=5, temperature=0.7)
    for call in run.of_kind("tool")[-1:]:
        if not call.data["ok"]:  # whatever the model then said, it had nothing to go on
            raise StepFailed(f"{call.data['name']} said: {call.text}")
    if not run.answer:
        raise StepFailed(f"The second try stopped with {run.stop_reason}.")
    return run.answer


def try_step(task: str, n: int, step: str, notes: str, llm: LLM, tools: Toolbox) -> str:
    """The result of step n, in two tries at most."""
    for attempt in (do_step, try_harder):
        with part(f"step {n}"):
            try:
                result = attempt(task, step, notes, llm, tools)
            except StepFailed as failure:
                cause = failure.detail
                note("failed", cause, number=n)
            else:
                note("result", result, number=n)
                return result
    raise StepFailed(f"Step {n}, {step}, failed twice. {cause}")


@agent
def plan_and_solve(task: str, llm: LLM, tools: Toolbox, max_plan_steps: int = 8) -> str:
    """Write a plan, do each step in turn, and answer from the results."""
    plan, notes = list_steps(task, llm, tools), ""
    if len(plan) > max_plan_steps:
        raise Stop(
            "bad_plan",
            "It has {n} steps, and the limit is {limit}.",
            n=len(plan),
            limit=max_plan_steps,
        )
    for n, step in enumerate(plan, 1):
        notes += entry(n, step, try_step(task, n, step, notes, llm, tools))
        keep_best(notes.strip())
    return conclude(task, notes, llm)
