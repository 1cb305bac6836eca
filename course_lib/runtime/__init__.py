"""What turns a loop into a dependable agent: a trace, a call budget, time-outs and a clean end.

Write the loop as `def mine(task, llm, tools)`, return the answer or raise `Stop`, and put
`@agent` above it. The loop then gets a model and tools that report to a supervisor.

Two exceptions end a run in good order. The loop raises `Stop` when it gives up. The runtime raises
`Halt` when the budget is spent, and no `except Exception` in the loop can catch that.
"""

from ..text import LONGEST_OBSERVATION, clip
from .supervisor import Agent, agent, keep_best, note, part, repeatable
from .threads import Stop, Workers, parallel_map, use_threads

__all__ = [
    "LONGEST_OBSERVATION",
    "Agent",
    "Stop",
    "Workers",
    "agent",
    "clip",
    "keep_best",
    "note",
    "parallel_map",
    "part",
    "repeatable",
    "use_threads",
]
