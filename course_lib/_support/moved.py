"""Import paths of earlier releases, and the modules that they now lead to."""

import importlib
import sys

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


def keep_old_paths() -> None:
    for old, new in MOVED.items():
        sys.modules[f"course_lib.{old}"] = module = importlib.import_module(f"course_lib.{new}")
        parent, _, name = f"course_lib.{old}".rpartition(".")
        setattr(sys.modules[parent], name, module)
