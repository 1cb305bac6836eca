"""Generated from notebooks/04_native_tool_calling.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from collections.abc import Sequence

from course_lib.agents.lesson03 import guard
from course_lib.llm import LLM, Message, Reply, ToolCall
from course_lib.runtime import Stop, agent, keep_best
from course_lib.tools import Toolbox, is_error

TOOL_PROMPT = """\
Use the tools to answer the user. Before each tool call, give your thought in one sentence.
Take every fact from a tool. When you have the facts, answer in plain words."""


def answer_call(call: ToolCall, tools: Toolbox) -> Message:
    """Run the tool, and put the result in a message that carries the call's id."""
    result = f"Error: {call.error}" if call.error else tools.call(call.name, call.arguments)
    return {"role": "tool", "tool_call_id": call.id, "content": result}


REMINDER = "\n\nIf that is enough, answer the user now in a plain sentence, with no tool call."


def reminder(actions: Sequence[Sequence[object]]) -> str:
    """The reminder, if the latest step repeats a call from an earlier one."""
    made_before = [call for earlier in actions[:-1] for call in earlier]
    return REMINDER if any(call in made_before for call in actions[-1]) else ""


def whole_text(reply: Reply) -> str:
    """The reply's text, if the model got to the end of it."""
    if reply.finish_reason == "length":
        raise Stop("cut_off", "The reply ran out of tokens before its end.")
    return reply.text


@agent
def tool_calling(
    task: str, llm: LLM, tools: Toolbox,
    max_steps: int = 10, prompt: str = TOOL_PROMPT, temperature: float = 0,
) -> str:  # fmt: skip
    """Answer every tool call, until the model replies without one."""
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": task}]
    actions, seen = [], []
    for _ in range(max_steps):
        reply = llm.chat(messages, tools=tools.schemas(), temperature=temperature)
        if not reply.tool_calls:
            return whole_text(reply)
        results = [answer_call(call, tools) for call in reply.tool_calls]
        actions.append([(call.name, call.arguments) for call in reply.tool_calls])
        seen.append("\n".join(result["content"] for result in results))
        if not is_error(seen[-1]):
            keep_best(seen[-1])
            results[-1]["content"] += reminder(actions)
        messages += [reply.message, *results]
        guard(actions, seen, max_slips=3, max_repeats=3, max_stale=3)
    raise Stop("max_steps", "There was no answer, and the limit on steps is {n}.", n=max_steps)
