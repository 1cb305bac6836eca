"""Generated from notebooks/02*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re

from course_lib.llm import LLM, Message
from course_lib.tools import Toolbox

REACT_PROMPT = """\
Answer the question by using tools, one step at a time. The tools are:

{tools}

Reply with exactly two lines:
Thought: what you need next, in one sentence
Action: tool[input]

You will then be given an Observation. When you have the answer, reply:
Thought: why you are done
Action: Finish[answer]"""


def turns(*texts: str) -> list[Message]:
    """Messages in which the user and the assistant take turns."""
    roles = ["user", "assistant"]
    return [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]


EXAMPLE = turns(
    "Question: What is the temperature in Oslo times 2, minus 4?",
    "Thought: I need the temperature in Oslo.\nAction: weather[Oslo]",
    "Observation: Oslo: 12°C, windy",
    "Thought: It is 12. Now I need 12 times 2, minus 4.\nAction: calculator[12 * 2 - 4]",
    "Observation: 20",
    "Thought: I have the answer.\nAction: Finish[20]",
)


def opening(
    task: str, tools: Toolbox, prompt: str = REACT_PROMPT, examples: list[Message] = EXAMPLE
) -> list[Message]:
    """The contract, then the examples, then the real question."""
    system = {"role": "system", "content": prompt.replace("{tools}", tools.describe())}
    return [system, *examples, {"role": "user", "content": f"Question: {task}"}]


def parse(text: str) -> tuple[str, str]:
    """The name and the input of the action, or ("", "") if there is none."""
    found = re.search(r"Action: (\w+)\[(.*)\]", text)
    return (found[1], found[2]) if found else ("", "")


def react_loop(task: str, llm: LLM, tools: Toolbox, max_steps: int = 6) -> str | None:
    """Think, act and observe until the model finishes. Returns None if it never does."""
    messages = opening(task, tools)
    for _ in range(max_steps):
        reply = llm.chat(messages, temperature=0)
        name, given = parse(reply.text)
        if name == "Finish":
            return given
        observation = tools.call(name, given)
        messages += [reply.message, {"role": "user", "content": f"Observation: {observation}"}]
    return None
