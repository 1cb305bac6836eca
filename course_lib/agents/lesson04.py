"""Generated from notebooks/04*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
from collections.abc import Callable
from typing import Any

from course_lib.agents.lesson03 import guard
from course_lib.llm import LLM, Message, Reply, ToolCall
from course_lib.runtime import Stop, agent, keep_best
from course_lib.tools import Toolbox, is_error


def answer_call(call: ToolCall, tools: Toolbox) -> Message:
    """Run the tool, and put the result in a message that carries the call's id."""
    result = f"Error: {call.error}" if call.error else tools.call(call.name, call.arguments)
    return {"role": "tool", "tool_call_id": call.id, "content": result}


TOOL_PROMPT = """\
Answer each question by calling tools. Take every fact from a tool, and never guess.
Begin every reply with a Thought: what you know, and what is still missing.
If anything is missing, call a tool. If nothing is, end with `Answer:` and the answer."""


def step(number: int, thought: str, tool: str, result: str, **arguments: str) -> list[Message]:
    """One step of a worked example: a thought with its call, and then the result."""
    call = ToolCall(f"example{number:02}", tool, arguments)
    asked = Reply(f"Thought: {thought}\n", [call]).message
    return [asked, {"role": "tool", "tool_call_id": call.id, "content": result}]


TOOL_EXAMPLES = [
    {"role": "user", "content": "Question: A hall has 8 rows of 12 chairs, and a quarter are taken. "
                                "How many are free?"},
    *step(1, "Step by step, the hall has 8 * 12 = 96 chairs. A quarter of them is 96 / 4 = 24, so 24 "
             "are taken. The question asks for the rest, so I need to calculate 96 - 24.",
          "calculator", "72", expression="96 - 24"),
    {"role": "assistant", "content": "Thought: 72 chairs are free. Nothing is missing.\nAnswer: 72"},

    {"role": "user", "content": "Question: What does the owner of the firm that builds the Norby Swift "
                                "collect?"},
    *step(2, "I know nothing yet. I need to look up the Norby Swift.",
          "search", "Norby Swift: The Norby Swift is a canoe built by Norby Boats.", query="Norby Swift"),
    *step(3, "The firm is Norby Boats. Its owner is missing, so I need to look up Norby Boats.",
          "search", "Norby Boats: Norby Boats is based in Eskby. It is owned by Alma Reve.",
          query="Norby Boats"),
    *step(4, "The owner is Alma Reve. What she collects is missing, so I need to look up Alma Reve.",
          "search", "Alma Reve: Alma Reve is a sailor. She collects old maps.", query="Alma Reve"),
    {"role": "assistant", "content": "Thought: She collects old maps. Nothing is missing.\n"
                                     "Answer: old maps"},
]  # fmt: skip


def whole_text(reply: Reply) -> str:
    """The reply's text, if the model got to the end of it."""
    if reply.finish_reason == "length":
        raise Stop("cut_off", "The reply ran out of tokens before its end.")
    return reply.text


def without_thought(text: str) -> str:
    """The answer alone, if the text has the form that we asked for."""
    return re.sub(r"(?s)\A(?:Thought:.*?)?Answer:\s*", "", text)


@agent
def tool_calling(
    task: str, llm: LLM, tools: Toolbox,
    max_steps: int = 10, prompt: str = TOOL_PROMPT, temperature: float = 0,
    examples: list[Message] = TOOL_EXAMPLES, on_text: Callable[[str], object] | None = None,
) -> str:  # fmt: skip
    """Answer every tool call, until the model replies without one."""
    question = {"role": "user", "content": f"Question: {task}"}
    messages = [{"role": "system", "content": prompt}, *(examples if tools else []), question]
    options: dict[str, Any] = {"on_text": on_text} if on_text else {}
    actions, seen = [], []
    for _ in range(max_steps):
        reply = llm.chat(messages, tools=tools.schemas(), temperature=temperature, **options)
        if not reply.tool_calls:
            return without_thought(whole_text(reply))
        results = [answer_call(call, tools) for call in reply.tool_calls]
        messages += [reply.message, *results]

        actions.append([(call.name, call.arguments) for call in reply.tool_calls])
        seen.append("\n".join(result["content"] for result in results))
        if not is_error(seen[-1]):
            keep_best(seen[-1])
        guard(actions, seen, max_slips=3, max_repeats=3, max_stale=3)
    raise Stop("max_steps", "There was no answer, and the limit on steps is {n}.", n=max_steps)
