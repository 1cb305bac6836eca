"""Generated from notebooks/05_plan_and_solve.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import textwrap
from collections.abc import Mapping, Sequence

from course_lib.agents.lesson02 import turns
from course_lib.agents.lesson03 import react
from course_lib.llm import LLM, Message
from course_lib.parsing import ParseError, parse_plan
from course_lib.runtime import Stop, agent, keep_best, note, part
from course_lib.tools import Toolbox


def ask(
    llm: LLM,
    system: str,
    question: str,
    context: str = "",
    examples: Sequence[Message] = (),
    temperature: float = 0,
) -> str:
    """Send the instructions, any worked example, and then the context and the question."""
    user = {"role": "user", "content": f"{context}\n\nQuestion: {question}".strip()}
    reply = llm.chat(
        [{"role": "system", "content": system}, *examples, user], temperature=temperature
    )
    if reply.finish_reason == "length":
        note("cut off", "That reply ran out of tokens, so it counts as empty.")
        return ""
    return reply.text.strip()


PLANNER_PROMPT = """\
Break the problem into a few simple steps. Do not solve it.
Reply with a Python list of strings, one for each step, and nothing else."""

PLANNER_EXAMPLE = turns(
    "Question: A hall has 8 rows of 12 chairs, and 20 chairs are taken. How many are free?",
    '["Find the number of chairs in the hall", "Subtract the chairs that are taken"]',
)


def numbered(plan: Sequence[str]) -> str:
    """The plan as text."""
    return "\n".join(["Plan:", *(f"{n}. {step}" for n, step in enumerate(plan, 1))])


def quote(text: str) -> str:
    """Mark text as a quotation, so that it is not taken for the question."""
    return textwrap.indent(text, "> ")


def results_text(plan: Sequence[str], results: Mapping[int, str]) -> str:
    """Each finished step and its result, in the plan's order."""
    return "\n".join(f"Step {n}: {plan[n - 1]}\nResult {n}: {results[n]}" for n in sorted(results))


def briefing(task: str, plan: Sequence[str], results: Mapping[int, str]) -> str:
    """The task, the plan, and the results so far."""
    return f"The whole task:\n{quote(task)}\n\n{numbered(plan)}\n\n{results_text(plan, results)}".strip()


STEP_PROMPT = """\
You answer one question, which is part of a larger task. Use the results that you are given.
Reply with `Result:` and the result alone. If it cannot be done, reply with `FAILED:` and why."""

STEP_EXAMPLE = turns(
    briefing(
        "A hall has 8 rows of 12 chairs, and 20 chairs are taken. How many are free?",
        ["Find the number of chairs in the hall", "Subtract the chairs that are taken"],
        {1: "96"},
    )
    + "\n\nQuestion: Subtract the chairs that are taken",
    "Result: 76",
)


ONE_ACTION = turns(
    "Question: Find the year in which Norby Boats was founded",
    "Thought: I need the article on Norby Boats.\nAction: search[Norby Boats]",
    "Observation: Norby Boats: Norby Boats builds canoes. It was founded in 1990.",
    "Thought: That is all I was asked for.\nAction: Finish[1990]",
    "Question: Subtract the chairs that are taken\n\n"
    "Step 1: Count the chairs\nResult 1: 96\nStep 2: Count those that are taken\nResult 2: 20",
    "Thought: The results are 96 and 20.\nAction: calculator[96 - 20]",
    "Observation: 76",
    "Thought: That is all I was asked for.\nAction: Finish[76]",
    "Question: Find the temperature in Oslo",
    "Thought: I need the weather in Oslo.\nAction: weather[Oslo]",
    "Observation: Oslo: 12°C, windy",
    "Thought: That is all I was asked for.\nAction: Finish[12]",
)


def execute(
    step: str, context: str, llm: LLM, tools: Toolbox | None = None, temperature: float = 0
) -> str:
    """The result of one step, or a text that starts with FAILED."""
    if not tools:
        text = ask(llm, STEP_PROMPT, step, context, STEP_EXAMPLE, temperature)
        return text.removeprefix("Result:").strip() or "FAILED: The reply was empty."
    request = f"{step}\n\n{context}".strip()
    run = react(request, llm, tools, max_steps=5, temperature=temperature, examples=ONE_ACTION)
    for last in run.of_kind("tool")[-1:]:
        if not last.data["ok"]:  # whatever the model then said, it had nothing to go on
            return f"FAILED: {last.data['name']} said: {last.text}"
    return run.answer or f"FAILED: The attempt stopped with {run.stop_reason}."


def with_tools(prompt: str, tools: Toolbox) -> str:
    """A planner that does not know what can be done will plan what cannot."""
    return (
        f"{prompt}\n\nEach step can use one of these tools:\n{tools.describe()}"
        if tools
        else prompt
    )


def unless_failed(result: str) -> str:
    """The result, or the end of the run."""
    if result.startswith("FAILED"):
        raise Stop("step_failed", result)
    return result


@agent
def plan_and_solve(task: str, llm: LLM, tools: Toolbox, max_plan_steps: int = 8) -> str:
    """Get a plan, execute each step in turn, and then ask the question itself."""
    try:
        text = ask(llm, with_tools(PLANNER_PROMPT, tools), task, examples=PLANNER_EXAMPLE)
        plan = [step.description for step in parse_plan(text)]
    except ParseError as error:
        raise Stop("bad_plan", str(error)) from None
    if len(plan) > max_plan_steps:
        raise Stop("bad_plan", f"It has {len(plan)} steps, and the limit is {max_plan_steps}.")
    results: dict[int, str] = {}
    for n, step in enumerate(plan, 1):
        with part(f"step {n}"):
            results[n] = unless_failed(execute(step, briefing(task, plan, results), llm, tools))
        keep_best(results_text(plan, results))
    return unless_failed(execute(task, briefing(task, plan, results), llm))
