"""Generated from notebooks/03*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
from collections.abc import Sequence

from course_lib.agents.lesson02 import EXAMPLE, REACT_PROMPT, opening, turns
from course_lib.llm import LLM, Message
from course_lib.parsing import Action, Finish, ParseError, is_plain_answer, parse_action
from course_lib.runtime import Stop, agent, keep_best, note
from course_lib.tools import Toolbox, is_error


def cut(text: str) -> str:
    """The text before any observation that the model wrote for itself."""
    return re.split(r"(?m)^[ *#]*(?:Observation|观察)[ *\d]*[:：]", text)[0].strip()


def act(text: str, tools: Toolbox) -> tuple[Action | Finish | None, str]:
    """What the reply asks for (None if it will not parse), and the observation that follows."""
    try:
        action = parse_action(text)
    except ParseError as error:
        note("slip", str(error))  # shows in the trace
        return None, f"Error: {error}"
    return action, "" if isinstance(action, Finish) else tools.call(action.tool, action.input)


RULES = """

Rules:
- Never state a fact or do a sum yourself. Use a tool.
- Never write an Observation yourself.
- In each Thought, say what you know, what is missing and what you will do next."""

RECOVERY = turns(
    "Question: How much colder is Lima than Paris?",
    "Thought: I know nothing yet. I need the temperature in Lima first.\nAction: weather[Lma]",
    "Observation: Error: No weather for 'Lma'.",
    "Thought: I misspelt the city. I will try again.\nAction: weather[Lima]",
    "Observation: Lima: 14°C, foggy",
    "Thought: I know that Lima is 14. Paris is missing.\nAction: weather[Paris]",
    "Observation: Paris: 21°C, sunny",
    "Thought: I know 14 and 21. The difference is missing.\nAction: calculator[21 - 14]",
    "Observation: 7",
    "Thought: I have the answer.\nAction: Finish[7]",
)


TWO_SEARCHES = turns(
    "Question: What does the owner of Norby Boats collect?",
    "Thought: I know nothing yet. I need the owner of Norby Boats first.\nAction: search[Norby Boats]",
    "Observation: Norby Boats: Norby Boats builds canoes in Eskby. It is owned by Alma Reve.",
    "Thought: I know that the owner is Alma Reve. What she collects is missing.\n"
    "Action: search[Alma Reve]",
    "Observation: Alma Reve: Alma Reve is a sailor. She plays the flute and collects old maps.",
    "Thought: I have the answer.\nAction: Finish[old maps]",
)


def is_repeating(actions: Sequence[object], times: int = 3) -> bool:
    """Are the last few actions all the same?"""
    return len(actions) >= times and all(action == actions[-1] for action in actions[-times:])


def is_stale(observations: Sequence[str], times: int = 3) -> bool:
    """Had the last few observations all been seen before?"""
    return len(observations) > times and set(observations[-times:]) <= set(observations[:-times])


def guard(
    actions: Sequence[object], seen: Sequence[str], max_slips: int, max_repeats: int, max_stale: int
) -> None:
    """Stop a run that is getting nowhere. An action of None is a reply that would not parse."""
    if actions[-1] is None:
        if is_repeating(actions, max_slips):
            raise Stop("bad_format", "The replies hold no action that can be read.")
    elif is_repeating(actions, max_repeats):
        raise Stop("repeated_action", "The same action came {n} times in a row.", n=max_repeats)
    elif is_stale(seen, max_stale):
        raise Stop("no_new_information", "Steps in a row with nothing new: {n}.", n=max_stale)


def insists(actions: Sequence[object], seen: Sequence[str], times: int) -> bool:
    """Has a tool worked, and have the last few replies all come with no action?"""
    a_tool_has_worked = any(not is_error(observation) for observation in seen)
    has_no_action = actions[-1] is None
    return a_tool_has_worked and has_no_action and is_repeating(actions, times)


def observed(said: str, observation: str) -> list[Message]:
    """The two messages that one step adds to the history."""
    if not is_error(observation):
        keep_best(observation)
    return [
        {"role": "assistant", "content": said or "(nothing)"},
        {"role": "user", "content": f"Observation: {observation}"},
    ]


@agent
def react(
    task: str, llm: LLM, tools: Toolbox,
    max_steps: int = 10, max_slips: int = 3, max_repeats: int = 3, max_stale: int = 3,
    temperature: float = 0, examples: list[Message] = EXAMPLE + RECOVERY + TWO_SEARCHES,
) -> str:  # fmt: skip
    """Think, act and observe until the model finishes or a guard stops it."""
    messages = opening(task, tools, REACT_PROMPT + RULES, examples)
    actions, seen = [], []
    for _ in range(max_steps):
        said = cut(llm.chat(messages, stop=["Observation:"], temperature=temperature).text)
        action, observation = act(said, tools)
        if isinstance(action, Finish):
            return action.answer
        actions.append(action)
        seen.append(observation)
        if insists(actions, seen, max_slips) and is_plain_answer(said):
            return said
        messages += observed(said, observation)
        guard(actions, seen, max_slips, max_repeats, max_stale)
    raise Stop("max_steps", "There was no answer, and the limit on steps is {n}.", n=max_steps)
