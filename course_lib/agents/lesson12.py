"""Generated from notebooks/12_an_agent_of_your_own.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

from course_lib.agents.lesson02 import turns

CITE = "\n\nAfter the answer, name its file: (source: ...)"


FILES_EXAMPLE = turns(
    f"Question: When does the shop that made my canoe open?{CITE}",
    "Thought: I need the maker of the canoe first.\nAction: search_files[canoe maker]",
    "Observation: File: hobbies/canoe.md\nThe canoe is red. It was made by Norby Boats.",
    "Thought: The maker is Norby Boats. Its hours are missing.\nAction: search_files[Norby Boats]",
    "Observation: File: shops.txt\nNorby Boats opens at nine.",
    "Thought: shops.txt has the answer.\nAction: Finish[At nine (source: shops.txt)]",
)
