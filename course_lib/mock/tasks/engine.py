"""Follows a task's recipe as far as the prompt's results allow, and says what comes next."""

import re
from dataclasses import dataclass, field

from ...language import Sentence, tr
from ...tools.calculator import calculate
from ...tools.toolbox import ToolError
from ..prompt import Exchange, ListedTool, Prompt
from ..words import NUMBER, OutOfRange, says, understands
from .choice import SKILLS, improvise, tool_for
from .drafts import ladder_for, next_draft
from .families import recipe_for
from .quoting import key_words, passages_in, quotation
from .recipe import Recipe, Step, describe, fill

_REFERENCE = re.compile(r"(?i)(?:the )?result of step (\d{1,4})|#(\d{1,4})")
STAGED = [
    "How much longer is the River Issen than Lantern Bridge, in metres?",
    "How much longer is the River Marrow than Heron Bridge, in metres?",
]
_ERROR = r"^\W*(?:\w*error|错误|unknown|not found|no (?:result|such|data))"


@dataclass(frozen=True)
class Call:
    tool: ListedTool
    input: str
    goal: str


@dataclass
class Progress:
    values: dict[int, str] = field(default_factory=dict)  # by step number
    calls: list[Call] = field(default_factory=list)  # those that can be made now
    last: Call | None = None  # the call that gave the latest value
    failure: str = ""  # a tool was tried, and gave an error
    lacking: str = ""  # a step has no tool, and no result in the prompt
    answer: str | None = None


def work_on(prompt: Prompt) -> Progress:
    """How far the task has got. Raises OutOfRange if it is not one that the mock knows."""
    if ladder := ladder_for(prompt.task):
        return Progress(answer=next_draft(prompt, ladder))
    if is_design_question(prompt.task) and prompt.texts("state"):
        return Progress(answer=". ".join(prompt.texts("state")[-1].splitlines()) + ".")
    results, template = results_in(prompt), as_template(prompt.task)
    if missing := [n for n in re.findall(r"#(\d{1,4})", template) if int(n) not in results]:
        return Progress(
            lacking=Sentence(
                "I cannot do this without the result of step {n}, and the request has no `Result:` "
                "line under `Step {n}:`, nor a `Result {n}:` line.",
                n=missing[0],
            )
        )
    if template == prompt.task and (answer := _answer_from_results(prompt)):
        return Progress(answer=answer)
    is_sum = says(r"^(?:calculate|work out|add up|explore)", template)
    task, _, wanted = fill(template, results, is_sum, _minds_units(prompt)).partition(", using ")
    tools = [tool for tool in prompt.tools if tool.name == wanted.rstrip(".")]
    task, tools = (task, tools) if tools or not wanted else (f"{task} {wanted}", [])
    tools = tools or prompt.tools
    recipes = filter(None, [recipe_for(task), improvise(task, tools)])
    attempts = [_follow(recipe, tools, prompt) for recipe in recipes]
    if not attempts:
        return _from_files(task, prompt)
    progress = min(attempts, key=lambda each: bool(each.lacking))
    if progress.last and _is_stuck(prompt):
        return Progress(calls=[progress.last], last=progress.last)
    return progress


def _from_files(task: str, prompt: Prompt) -> Progress:
    """Any other question can only be searched for in the user's files, if there are any."""
    if passages := passages_in(prompt.text):
        return Progress(answer=quotation(task, passages))
    tool = next((tool for tool in prompt.tools if tool.name == "search_files"), None)
    if tool is None or prompt.exchanges:
        raise OutOfRange
    return Progress(calls=[Call(tool, " ".join(key_words(task)), "search the files")])


def is_design_question(task: str) -> bool:
    about = "we|our|my|shop|slow|make|should|(?:web ?)?site|web|pages?|load|"
    about += "网[站页]|如何|怎[么样]|太慢|[让使我们]"
    is_site = says("site|page|网[站页]", task) and says("faster|speed up|更快|加快", task)
    return is_site and understands(task, f"{about}|faster|speed up|更快|加快")


def numbered(prompt: Prompt, label: str) -> dict[int, str]:
    blocks = [block for block in prompt.blocks if block.label == label and block.number]
    return {block.number: block.text.split("\n\n")[0] for block in blocks}


def as_template(step: str) -> str:
    return _REFERENCE.sub(lambda found: f"#{found[1] or found[2]}", step)


def results_in(prompt: Prompt) -> dict[int, str]:
    """Each step's value. Its `Result n:` may be the value, or all that the step's tool returned."""
    whole = recipe_for(prompt.question or "")
    own = {describe(step): step for step in whole.steps} if whole else {}
    values, steps = numbered(prompt, "result"), numbered(prompt, "step")
    for n in sorted(values.keys() & steps.keys()):
        description = steps[n].split(", using ")[0]
        alone = None if description in own else recipe_for(fill(as_template(description), values))
        if step := own.get(description) or (alone and alone.steps[-1]):
            # If the step's own inputs are not shown, the result's heading says what it is about.
            shown = values.keys() >= set(step.needs)
            given = fill(step.input, values) if shown else values[n].partition(":")[0]
            values[n] = step.read(values[n], given) or values[n]
    return values


def _minds_units(prompt: Prompt) -> bool:
    """On lesson 08's own questions, it converts units only when it has been told to."""
    advice = " ".join(prompt.texts("lesson") + prompt.texts("critique"))
    is_staged = any(question in prompt.all_that_the_user_said for question in STAGED)
    return not is_staged or says(r"\bunits?\b|convert|1,?000|单位|换算", advice)


def _is_stuck(prompt: Prompt) -> bool:
    """A loop starts by chance, and then feeds on itself, as a real model's does."""
    calls = [(e.tool, e.input) for e in prompt.exchanges if e.tool]
    looping = len(calls) > 1 and calls[-1] == calls[-2]
    return prompt.dice.fault("loops") or (looping and prompt.dice.dials.get("loops", 0) > 0)


def _answer_from_results(prompt: Prompt) -> str | None:
    """The answer to a whole task whose steps have been done, and are listed with their results."""
    results, steps = results_in(prompt), numbered(prompt, "step")
    if not (steps and results):
        return None
    recipe = recipe_for(prompt.task)
    found = {steps[n].split(", using ")[0]: results[n] for n in steps if n in results}
    if recipe and all(describe(step) in found for step in recipe.steps):
        return recipe.answer([found[describe(step)] for step in recipe.steps])
    # The plan was not the mock's own, or used a tool that is no longer listed. Like a real
    # model, it trusts the last result.
    is_whole_task = len(recipe.steps) > 1 if recipe else steps[min(steps)].startswith("Use ")
    return results[max(results)] if is_whole_task else None


def _follow(recipe: Recipe, tools: list[ListedTool], prompt: Prompt) -> Progress:
    progress, unused = Progress(), list(prompt.exchanges)

    def attempt(step: Step, values: dict[int, str]) -> str | None:
        """The step's value. If there is none yet, `progress` is told why."""
        is_sum = step.skill == "calculator"
        given, goal = (
            fill(t, values, is_sum, _minds_units(prompt)) for t in (step.input, step.goal)
        )
        tool = tool_for(step.skill, tools)
        if is_sum and re.fullmatch(NUMBER, given):
            return given
        own = [e for e in prompt.exchanges if tool and _is_call_of(e, tool, given)]
        for exchange in own or [e for e in unused if e.tool is None or not tools]:
            if not says(_ERROR, exchange.result) and (value := step.read(exchange.result, given)):
                if not own:
                    del unused[: unused.index(exchange) + 1]
                progress.last = Call(tool, given, goal) if tool else None
                return value
        if own and step.fallback:
            previous: str | None = ""
            for other in step.fallback:
                if (previous := attempt(other, {0: previous or ""})) is None:
                    break
            return previous
        if own:
            said = Sentence(
                "I could not {goal}. The tool said: {text}", goal=goal, text=own[-1].result[:200]
            )
            if not says(_ERROR, own[-1].result) or "Bad arguments" in own[-1].result:
                raise OutOfRange(said)  # the tool worked, so the fault is the mock's
            progress.failure = said
        elif tool:
            progress.calls.append(Call(tool, given, goal))
        elif is_sum:
            return _in_the_head(given, prompt)
        else:
            words = " or ".join(SKILLS.get(step.skill, step.skill).split("|")[:2])
            progress.lacking = progress.lacking or Sentence(
                "I cannot {goal}. This request holds no such result, and lists no tool whose "
                "name or description says {words}.",
                goal=goal,
                words=words,
            )
        return None

    for number, step in enumerate(recipe.steps, 1):
        ready = all(need in progress.values for need in step.needs)
        if ready and (value := attempt(step, progress.values)) is not None:
            progress.values[number] = value
    if len(progress.values) == len(recipe.steps):
        progress.answer = recipe.answer([progress.values[n] for n in sorted(progress.values)])
    return progress


def _is_call_of(exchange: Exchange, tool: ListedTool, given: str) -> bool:
    def bare(text: str) -> str:
        return re.sub(r"[\s\"']", "", text).casefold()

    takes_nothing = bool(tool.parameters) and not tool.parameters.get("properties")
    same_input = takes_nothing or bare(exchange.input) == bare(given)
    return bare(exchange.tool or "") == bare(tool.name) and same_input


def _in_the_head(expression: str, prompt: Prompt) -> str:
    try:
        value = calculate(expression)
    except ToolError as error:
        why = tr("I could not calculate {sum}. {error}", sum=expression, error=error)
        raise OutOfRange(why) from None
    if prompt.dice.fault("wrong_arithmetic"):
        return calculate(f"{value} + {prompt.dice.random.choice([-10, -2, -1, 1, 2, 10])}")
    return value
