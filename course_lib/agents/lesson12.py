"""Generated from notebooks/12_an_agent_of_your_own.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import re

from course_lib import Run
from course_lib.agents.lesson02 import turns

FILES_EXAMPLE = turns(
    "Question: When does the shop that made my canoe open?",
    "Thought: I need the maker of the canoe first.\nAction: search_files[canoe maker]",
    "Observation: File: hobbies/canoe.md\nThe canoe is red. It was made by Norby Boats.",
    "Thought: The maker is Norby Boats. Its hours are missing.\nAction: search_files[Norby Boats]",
    "Observation: File: shops.txt\nNorby Boats opens at nine.",
    "Thought: shops.txt has the answer.\nAction: Finish[At nine (source: shops.txt)]",
)


def with_source(run: Run) -> str:
    """The run's answer, and the file that it most likely came from."""
    answer = (run.answer or "").partition("(source")[0].strip()
    words = set(re.findall(r"[a-z0-9]+|[一-鿿]", answer.lower()))
    passages = [p for call in run.of_kind("tool") for p in call.text.split("File: ")[1:]]
    scores = {p: sum(word in p.lower() for word in words) for p in passages}
    best = max(scores, key=scores.__getitem__) if any(scores.values()) else "none"
    return f"{answer or run.stop_reason} (source: {best.splitlines()[0]})"
