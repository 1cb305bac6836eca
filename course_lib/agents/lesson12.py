"""Generated from notebooks/12*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re
from collections.abc import Sequence

from course_lib import Run
from course_lib.agents import react
from course_lib.agents.lesson02 import turns
from course_lib.llm import LLM
from course_lib.runtime import Stop, agent
from course_lib.tools import Toolbox

FILES_PROMPT = """\
Answer from the passages alone. Reply with `Answer:`, a short answer, and the name of its file.
Only if nothing in them bears on the question, reply `Answer: not found`."""

SOURCE_EXAMPLE = turns(
    "Question: Which colour is my boat?\n\nFile: hobbies/canoe.md\nThe canoe is red.",
    "Answer: Red (source: hobbies/canoe.md)",
)


@agent
def search_once(task: str, llm: LLM, tools: Toolbox, history: Sequence[Run] = ()) -> str:
    """One search, for this question alone, and one call."""
    passages = tools.call("search_files", task)
    messages = [{"role": "system", "content": FILES_PROMPT}, *SOURCE_EXAMPLE]
    for run in history[-5:]:
        messages += turns(f"Question: {run.task}", f"Answer: {run.answer or 'not found'}")
    messages += turns(f"Question: {task}\n\n{passages}")
    answer = llm.chat(messages, temperature=0).text.rpartition("Answer:")[2].strip()
    if answer.lower().startswith("not found"):
        raise Stop("no_answer", "The passages that were found do not hold the answer.")
    return answer


FILES_EXAMPLE = turns(
    "Question: When does the shop that made my canoe open?",
    "Thought: I need the maker of the canoe first.\nAction: search_files[canoe maker]",
    "Observation: File: hobbies/canoe.md\nThe canoe is red. It was made by Norby Boats.",
    "Thought: The maker is Norby Boats. Its hours are missing.\nAction: search_files[Norby Boats]",
    "Observation: File: shops.txt\nNorby Boats opens at nine.",
    "Thought: shops.txt has the answer.\nAction: Finish[At nine (source: shops.txt)]",
)


@agent
def keep_searching(task: str, llm: LLM, tools: Toolbox) -> str:
    """ReAct over the files."""
    run = react(task, llm, tools, examples=FILES_EXAMPLE)
    if run.answer is None:
        raise Stop(run.stop_reason, run.events[-1].data["detail"])
    return run.answer


def with_source(run: Run) -> str:
    """The run's answer, with the source that the model gave, if it was really shown that file."""
    if run.answer is None:
        return f"No answer. {run.events[-1].data['detail']}"
    results = "\n".join(call.text for call in run.of_kind("tool"))
    shown = re.findall(r"(?m)^File: ((.+?)(?:, page \d+ of \d+)?)$", results)
    answer, _, cited = run.answer.partition("(source:")
    places = dict.fromkeys(place for place, name in shown if f" {name}" in f" {cited}")
    return f"{answer.strip()} (source: {'; '.join(places) or 'none'})"
