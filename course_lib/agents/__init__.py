"""The agents that the lessons build. Generated from notebooks/ by `agent-course build`.

Each is called as agent(task, llm, tools=None, **options), and returns a Run.
"""

from .combining import combined
from .lesson03 import react
from .lesson04 import tool_calling
from .plan_execute import plan_and_execute
from .plan_solve import plan_and_solve
from .reflection_rounds import reflection
from .reflexion_trials import reflexion
from .tree_search import tree_of_thoughts

__all__ = [
    "combined",
    "plan_and_execute",
    "plan_and_solve",
    "react",
    "reflection",
    "reflexion",
    "tool_calling",
    "tree_of_thoughts",
]
