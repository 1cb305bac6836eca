"""What earlier releases had, and where it is now: import paths, and agents with their prompts."""

import importlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

MOVED = {
    "llm.reply": "reply",
    "llm.recording": "recording",
    "llm.secrets": "_support.secrets",
    "llm.envfile": "_support.envfile",
    "llm.cancel": "_support.threads",
    "shipped": "connect",
    "tools.errors": "tools.toolbox",
    "tools.tool": "tools.toolbox",
    "tools.fences": "parsing.code",
    "wording": "_support.text",
    "workers": "_support.threads",
}

# The agents in _released/: each one's module, and words that only its old prompts have.
# An agent uses the prompts of those above it.
FROZEN = {
    "plan_and_solve": ("lesson05", ["Break the problem into a few simple steps"]),
    "plan_and_execute": ("lesson06", ["Break the task into steps, usually 3 to 8"]),
    "reflection": ("lesson07", ["If there is advice or criticism", "Name the one worst fault"]),
    "reflexion": ("lesson08", ["two short sentences: which step went wrong"]),
    "tree_of_thoughts": ("lesson09", ["different ways to take one small next step"]),
    "combined": ("lesson10", ["start it with the word Explore"]),
}


def earlier_agent(requests: Iterable[dict[str, Any]]) -> str:
    """The full name of the frozen agent that made these requests, or "" if none did."""
    text = json.dumps(list(requests))
    for name, (module, phrases) in reversed(FROZEN.items()):
        if any(phrase in text for phrase in phrases):
            return f"course_lib.agents.{module}.{name}"
    return ""


def frozen_agent(agent: Any) -> Any:
    """The frozen agent of the same name, or this one if there is none."""
    if agent.__name__ not in FROZEN:
        return agent
    module = importlib.import_module(f"course_lib.agents.{FROZEN[agent.__name__][0]}")
    return getattr(module, agent.__name__)


def keep_old_paths() -> None:
    for old, new in MOVED.items():
        sys.modules[f"course_lib.{old}"] = module = importlib.import_module(f"course_lib.{new}")
        parent, _, name = f"course_lib.{old}".rpartition(".")
        setattr(sys.modules[parent], name, module)


def keep_frozen_agents() -> None:
    """Give the modules of _released/agents their old names, such as course_lib.agents.lesson05."""
    folder = Path(__file__).parents[1] / "_released" / "agents"
    sys.modules["course_lib.agents"].__path__.append(str(folder))
    for module, _ in FROZEN.values():
        importlib.import_module(f"course_lib.agents.{module}")
