"""The mock as a planner, and as the executor of a plan."""

import json
import re

from ..prompt import PUZZLE, Block, Prompt
from ..tasks.choice import improvise, tool_for
from ..tasks.engine import as_template, numbered, results_in, work_on
from ..tasks.families import recipe_for
from ..tasks.quoting import passages_in
from ..tasks.recipe import describe, fill
from ..words import OutOfRange, says


def plan_for(prompt: Prompt) -> list[tuple[str, list[int]]]:
    """Each step's description, and the steps that it needs."""
    recipe = recipe_for(prompt.task) or improvise(prompt.task, prompt.tools)
    if recipe is None:
        work_on(prompt)  # raises OutOfRange, unless it is a task of one step, such as writing
        return [(prompt.task, [])]
    problem = " ".join(prompt.texts("problem"))
    plan = []
    for step in recipe.steps:
        # A tool that the problem names has failed. Plan for another, if one is listed.
        usual = tool_for(step.skill, prompt.tools)
        other = tool_for(step.skill, [tool for tool in prompt.tools if tool is not usual])
        blamed = usual and usual.name in problem and describe(step) in problem
        instead = f", using {other.name}" if other and blamed else ""
        mark = PUZZLE if step.skill == "tree" and PUZZLE.strip() in prompt.text else ""
        plan.append((mark + describe(step) + instead, step.needs))
    return plan


def list_plan(prompt: Prompt) -> str:
    steps = [description for description, _ in plan_for(prompt)]
    return _as_asked(json.dumps(steps, ensure_ascii=False, indent=1), prompt)


def json_plan(prompt: Prompt) -> str:
    lines = [
        json.dumps({"step_id": n, "description": text, "depends_on": needs}, ensure_ascii=False)
        for n, (text, needs) in enumerate(plan_for(prompt), 1)
    ]
    return _as_asked("[" + ",\n ".join(lines) + "]", prompt)


def _as_asked(plan: str, prompt: Prompt) -> str:
    if fence := re.search("```(?:python|json)", prompt.instructions):
        plan = f"{fence[0]}\n{plan}\n```"
    return plan[: len(plan) * 2 // 3] if prompt.dice.fault("format_slips") else plan


def execute(prompt: Prompt) -> str:
    """One step. An executor takes earlier results from the prompt, and never redoes them."""
    recipe = recipe_for(prompt.task)
    if recipe and len(recipe.steps) > 1 and not numbered(prompt, "result"):
        return _failure("That takes several steps, and I see no `Result 1:` line.", prompt)
    progress = work_on(prompt)
    if progress.answer is None:
        return _failure(progress.failure or progress.lacking, prompt)
    wants_label = not prompt.texts("current") or says(r"\S *[`'\" ]Result:", prompt.instructions)
    return f"Result: {progress.answer}" if wants_label else progress.answer


def _failure(why: str, prompt: Prompt) -> str:
    if "FAILED" not in prompt.instructions:  # the program would take the excuse for a result
        raise OutOfRange(why)
    return f"FAILED: {why}"


def rewrite(prompt: Prompt) -> str:
    """The current step, with the numbers that it refers to filled in."""
    return f"Rewritten: {fill(as_template(prompt.task), results_in(prompt), as_numbers=True)}"


def solve(prompt: Prompt) -> str:
    """Carries out the prompt's plan in its head, or makes one first, unless its steps are done."""
    has_facts = numbered(prompt, "result") or passages_in(prompt.text)
    if has_facts and (answer := work_on(prompt).answer):
        return f"Answer: {answer}"
    given = re.findall(r"(?m)^\d+\. (.+)", "\n".join(prompt.texts("plan")))
    steps = given or [description for description, _ in plan_for(prompt)]
    lines = [] if given else ["Plan:", *(f"{n}. {step}" for n, step in enumerate(steps, 1)), ""]
    known: list[Block] = []
    for number, question in enumerate([*steps, prompt.task], 1):
        progress = work_on(prompt.about(question, known))
        if progress.answer is None:
            raise OutOfRange(progress.lacking)
        known += [Block("step", number, question, ""), Block("result", number, progress.answer, "")]
        label = f"Step {number} gives" if number <= len(steps) else "Answer:"
        lines.append(f"{label} {progress.answer}")
    return "\n".join(lines)


def summarize(prompt: Prompt) -> str:
    """Keeps the latest few numbered results."""
    results = [f"step {b.number} gave {b.text[:40]}" for b in prompt.blocks if b.label == "result"]
    return f"Summary: {'; '.join(results[-3:]) or 'nothing has been found yet'}."
