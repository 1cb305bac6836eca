"""How each method is put to a task: which tools, options and feedback it gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from course_lib import Run, agents
from course_lib.agents.lesson14 import Files, fix
from course_lib.agents.tree_search import judged_route
from course_lib.language import tr
from course_lib.llm import LLM
from course_lib.runtime import Agent, agent, repeatable
from course_lib.tools import Toolbox

from ..files import CourseError
from .baselines import chain_of_thought, checked_chains, direct, plan_prompt
from .tasks.answers import run_tests
from .tasks.bfcl import first_calls
from .tasks.suites import BASELINES, Suite, Task

MAX_CALLS = 60  # for one method on one task


def _no_options(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class Method:
    agent: Agent
    usual_calls: int  # on one task, for the estimate
    options: Callable[[Suite, Task, LLM], dict[str, Any]] = _no_options
    acts: bool = False  # it is pointless without tools
    gets_verdicts: bool = False  # it is told whether a trial was right


def _baseline(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {"is_code": suite.is_code}


def _in_order(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {"workers": 1}  # with more, what a run does can depend on timing, and would not replay


def _model_as_judge(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {"workers": 1, "puzzle": judged_route}


def _timetable(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {"check": task.is_right}  # it reads the question's timetable, as the tree's check does


def _shown_tests(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    # Two rounds make three drafts, which is as many as its control there has tries.
    return {"tests": task.shown_tests} | ({"max_rounds": 2} if suite.name == "quixbugs" else {})


def _on_examples(task: Task, llm: LLM, answer: str) -> tuple[bool, str]:
    # An error's wording reaches a prompt, and differs between versions of Python.
    key = f"{task.shown_tests}\n{answer}"
    return repeatable(llm, key, lambda: run_tests(answer, task.shown_tests))


def _verdicts(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    on_examples = partial(_on_examples, task, llm)
    return {"evaluate": on_examples if task.shown_tests else task.is_right}


def _verdicts_alone(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    return {**_verdicts(suite, task, llm), "reflects": False}


@agent
def coding_agent(
    task: str, llm: LLM, tools: Toolbox, broken: Files, test: Callable[[Files], str]
) -> str:
    """Lesson 14's loop, on a project of one file. Its answer is the file as it leaves it."""
    # A small model can repeat one sentence up to the server's limit, and an edit needs far less.
    files, brief = dict(broken), SimpleNamespace(chat=partial(llm.chat, max_tokens=256))
    fix("Fix the bug.", files, brief, test, max_steps=6)
    return _as_reply(files)


def _as_reply(files: Files) -> str:
    return "```python\n" + "".join(files.values()) + "```"


def _project(suite: Suite, task: Task, llm: LLM) -> dict[str, Any]:
    verdict = cache(partial(_on_examples, task, llm))
    return {"broken": task.broken, "test": lambda files: verdict(_as_reply(files))[1]}


METHODS = {
    "direct": Method(direct, 1, _baseline),
    "chain_of_thought": Method(chain_of_thought, 1, _baseline),
    "react": Method(agents.react, 4, acts=True),
    "tool_calling": Method(agents.tool_calling, 3, acts=True),
    "plan_prompt": Method(plan_prompt, 1),
    "plan_and_solve": Method(agents.plan_and_solve, 7),
    "plan_and_execute": Method(agents.plan_and_execute, 9, _in_order),
    "reflection": Method(agents.reflection, 5, _shown_tests),
    "retries": Method(agents.reflexion, 4, _verdicts_alone, gets_verdicts=True),
    "reflexion": Method(agents.reflexion, 5, _verdicts, gets_verdicts=True),
    "tree_of_thoughts": Method(agents.tree_of_thoughts, 30, _in_order),
    "checked_chains": Method(checked_chains, 4, _timetable),
    "judged_tree": Method(agents.tree_of_thoughts, 20, _model_as_judge),
    "combined": Method(agents.combined, 20),
    "coding_agent": Method(coding_agent, 5, _project, gets_verdicts=True),
}


def choose_methods(suite: Suite, wanted: Sequence[str | Agent] | None) -> dict[str, Method]:
    """The baselines, and then these: names from METHODS, or agents of the user's own."""
    chosen = {}
    baselines = () if suite.marks_calls else BASELINES  # they make no call
    for each in [*baselines, *(wanted or suite.methods)]:
        name = each if isinstance(each, str) else str(getattr(each, "__name__", ""))
        if name in METHODS and (isinstance(each, str) or each is METHODS[name].agent):
            chosen[name] = METHODS[name]
        elif isinstance(each, str):
            raise CourseError(
                tr(
                    "There is no method {name!r}. There are: {methods}.",
                    name=name,
                    methods=", ".join(METHODS),
                )
            )
        elif not hasattr(each, "__signature__"):
            raise CourseError(
                tr("{name} is not an agent. Put @agent above its definition.", name=name or each)
            )
        elif name in METHODS or name in chosen:
            raise CourseError(tr("The name {name} is taken. Give your agent another.", name=name))
        else:
            chosen[name] = Method(each, 5, acts=True)
        if name == "checked_chains" and suite.name != "routes":  # it would see the answer key
            raise CourseError(tr("checked_chains is for routes. Elsewhere, use retries."))
        if name == "coding_agent" and suite.name != "quixbugs":
            raise CourseError(tr("coding_agent needs a program to fix. Use it on quixbugs."))
        if suite.marks_calls and name in METHODS and name not in suite.methods:
            raise CourseError(
                tr(
                    "{suite} marks native tool calls, and {name} makes none.",
                    suite=suite.name,
                    name=name,
                )
            )
    return chosen


def tools_for(method: Method, suite: Suite) -> Toolbox | None:
    return suite.toolbox.only(*suite.tools) if method.acts or suite.needs_tools else None


def attempt(method: Method, suite: Suite, task: Task, llm: LLM) -> Run:
    tools, options = tools_for(method, suite), method.options(suite, task, llm)
    given = task.tools or tools
    return method.agent(task.question, llm, given, max_calls=most_calls(suite), **options)


def most_calls(suite: Suite) -> int:
    return 1 if suite.marks_calls else MAX_CALLS  # what follows the first reply is not marked


def sees_gold(method: Method, task: Task) -> bool:
    """Whether its verdicts come from the gold answer, for want of tests that it may run."""
    return method.gets_verdicts and not task.shown_tests


def handed_in(run: Run, suite: Suite) -> str:
    """The run's answer. Reflection that ends in disagreement still has its best draft."""
    if suite.marks_calls:
        return first_calls(run)
    return run.answer or (run.method == "reflection" and run.best) or ""
