"""A user's own tools and agents, from their Python files."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from course_lib.language import tr
from course_lib.runtime import Agent
from course_lib.storage import user_path
from course_lib.tools import Toolbox, default_tools
from course_lib.tools.toolbox import ToolLike

from ..files import CourseError

GivenTools = str | Path | Iterable[str | Path | ToolLike] | Mapping[str, ToolLike]


class OwnCode:
    """Runs each file once, even if it holds both the tools and an agent."""

    def __init__(self) -> None:
        self._files: dict[Path, dict[str, Any]] = {}

    def agent(self, given: str | Agent) -> str | Agent:
        """The agent that FILE.py:NAME names. Anything else is passed on as it is."""
        if not isinstance(given, str) or ".py" not in given.lower():
            return given
        file, _, name = given.rpartition(":")
        if not file.lower().endswith(".py"):
            raise CourseError(
                tr("Say which agent of the file to run, as in {given}:my_agent.", given=given)
            )
        names = self._names_in(file)
        if name not in names:
            agents = ", ".join(key for key, value in names.items() if is_agent(value)) or tr("none")
            raise CourseError(
                tr(
                    "{file} has nothing named {name!r}. Its agents are: {agents}.",
                    file=file,
                    name=name,
                    agents=agents,
                )
            )
        found: Agent = names[name]
        return found

    def tools(self, given: GivenTools) -> Toolbox:
        """Tools from functions, from files, and from the names of the course's own."""
        listed = Toolbox(given) if isinstance(given, Mapping) else given
        toolbox, usual = Toolbox(), default_tools()
        for each in [listed] if isinstance(listed, str | Path) else dict.fromkeys(listed):
            try:
                if not isinstance(each, str | Path):
                    toolbox.add(each)
                elif str(each).lower().endswith(".py"):
                    for tool in self._tools_in(each):
                        toolbox.add(tool)
                else:
                    toolbox.add(usual[str(each)])
            except KeyError:
                offered = ", ".join(tool.name for tool in usual)
                raise CourseError(
                    tr(
                        "There is no tool {each!r}. There are: {offered}. Or name a .py file.",
                        each=each,
                        offered=offered,
                    )
                ) from None
            except (TypeError, ValueError) as error:
                raise CourseError(f"{each}: {error}") from None
        return toolbox

    def _tools_in(self, file: str | Path) -> Toolbox:
        """Its variable `tools` or, with none, each public function that it defines."""
        names = self._names_in(file)
        functions = [
            value
            for name, value in names.items()
            if inspect.isfunction(value) and value.__module__ == names["__name__"]
            if not (name.startswith("_") or name == "main" or is_agent(value))
        ]
        given = names.get("tools", functions)
        if not (tools := Toolbox(functions if inspect.ismodule(given) else given)):
            raise CourseError(
                tr("{file} has no tools. Define functions, or a variable `tools`.", file=file)
            )
        return tools

    def _names_in(self, file: str | Path) -> dict[str, Any]:
        path = user_path(file).resolve()
        if not path.is_file():
            raise CourseError(tr("There is no file {path}.", path=path))
        if path not in self._files:
            if str(path.parent) not in sys.path:
                sys.path.append(str(path.parent))  # so that it can import its neighbours
            try:
                self._files[path] = runpy.run_path(str(path))
            except (Exception, SystemExit) as error:
                frames = traceback.extract_tb(error.__traceback__)
                lines = [tr(", line {n}", n=f.lineno) for f in frames if f.filename == str(path)]
                cause = f"{type(error).__name__}: {error}"
                raise CourseError(f"{file}{''.join(lines[-1:])}: {cause}") from None
        return self._files[path]


def is_agent(value: object) -> bool:
    return inspect.isfunction(value) and hasattr(value, "__signature__")
