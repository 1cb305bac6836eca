"""Pins a release: its notebooks, its public signatures, and files that its own code wrote.

Run it once, from a clean checkout of that release, with that checkout's Python:

    python /path/to/tests/released/pin.py
"""

import importlib
import inspect
import json
import re
import shutil
import subprocess
import symtable
import tempfile
from dataclasses import asdict
from pathlib import Path

PACKAGES = [
    *("course_kit", "course_kit.evaluation", "course_lib", "course_lib.agents", "course_lib.llm"),
    *(f"course_lib.{name}" for name in ("mock", "parsing", "runtime", "tools", "views")),
]
TASK = "What is the temperature in Beijing times 3, plus 5?"
UNITS_TASK = "How much longer is the River Issen than Lantern Bridge, in metres?"
QUESTIONS = "question,answer\nWhat is 17 * 23?,391\nWhat is 6 + 7?,14\n"


def describe(thing):
    """The parameters of a function or a class, and those of a class's public members."""
    try:
        parameters = inspect.signature(thing).parameters.values() if callable(thing) else []
    except ValueError:  # an exception with no __init__ of its own
        parameters = []
    members = vars(thing) if inspect.isclass(thing) else {}
    return {
        "parameters": [[p.name, p.kind.name, default_of(p)] for p in parameters],
        "members": {n: describe(getattr(thing, n)) for n in members if not n.startswith("_")},
    }


def default_of(parameter):
    if parameter.default is parameter.empty:
        return "(required)"
    is_plain = isinstance(parameter.default, int | float | None) or parameter.default == ""
    return parameter.default if is_plain else "(optional)"


def public_names(root):
    """What the packages export, what the lessons export, and whatever a notebook imports."""
    names = {(p, name) for p in PACKAGES for name in importlib.import_module(p).__all__}
    for path in root.glob("course_lib/agents/lesson*.py"):
        symbols = symtable.symtable(path.read_text("utf-8"), path.name, "exec").get_symbols()
        defined = [symbol.get_name() for symbol in symbols if symbol.is_assigned()]
        names |= {(f"course_lib.agents.{path.stem}", name) for name in defined}
    for path in [*root.glob("notebooks/*.ipynb"), *root.glob("solutions/*.ipynb")]:
        for module, listed in re.findall(
            r"from (course_[\w.]+) import ([\w, ]+)", path.read_text("utf-8")
        ):
            names |= {(module, name.strip()) for name in listed.split(",") if name.strip()}
    return sorted(names)


def look_up(module, name):
    return getattr(importlib.__import__(module, fromlist=[name]), name)


def command_line():
    from typer.main import get_command

    from course_kit.cli import app

    commands = get_command(app).commands
    return {name: [p.opts[0] for p in command.params] for name, command in commands.items()}


def write_stored(root, folder):
    from course_kit.evaluation import compare
    from course_kit.grading.classroom import grade
    from course_kit.workspace import update_workspace
    from course_lib import MockLLM, Recording, agents
    from course_lib.tools import default_tools

    folder.mkdir()
    runs = {}
    for name in agents.__all__:
        llm = Recording(folder / "recording.jsonl", "weather", name, live=MockLLM())
        run = getattr(agents, name)(TASK, llm, default_tools())
        runs[name] = {"answer": run.answer, "usage": asdict(run.usage)}
    (folder / "runs.json").write_text(json.dumps(runs, indent=1), "utf-8")

    memory = folder / "memory.jsonl"
    agents.reflexion(UNITS_TASK, MockLLM(), default_tools(), memory=memory)

    (folder / "questions.csv").write_text(QUESTIONS, "utf-8")
    methods = ["react", "plan_and_solve", "reflexion"]
    compare(folder / "questions.csv", methods, MockLLM(), out=folder / "comparison")

    update_workspace(folder / "workspace")
    shutil.copytree(root / "solutions", folder / "class" / "All right")
    shutil.copytree(root / "exercises", folder / "class" / "All blank")
    (folder / "class" / "One wrong").mkdir()
    solved = (root / "solutions" / "02_react.ipynb").read_text("utf-8")
    spoilt = solved.replace("range(max_steps)", "range(max_steps + 1)")
    (folder / "class" / "One wrong" / "02_react.ipynb").write_text(spoilt, "utf-8")
    grade(folder / "class", folder / "marks", None, 20, 2)


def main():
    root = Path.cwd()
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    with tempfile.TemporaryDirectory() as name:
        write_stored(root, Path(name, "stored"))
        interface = {
            "names": {f"{m}:{n}": describe(look_up(m, n)) for m, n in public_names(root)},
            "commands": command_line(),
        }
        Path(name, "stored", "interface.json").write_text(json.dumps(interface), "utf-8")
        shutil.make_archive(str(Path(__file__).with_name(commit)), "xztar", Path(name, "stored"))


if __name__ == "__main__":
    main()
