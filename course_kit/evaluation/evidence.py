"""The comparisons that ship with the course: dated results, shown with no model.

A result is current if today's code, given its recorded replies, sends the same requests. If not, it
stays, and is marked as older than the code until it is recorded again. Of public data only the scores
ship, since a request would hold the data. There, the requests for a made-up task are compared.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from operator import itemgetter
from pathlib import Path

from course_lib import Recording, Run, ScriptedLLM
from course_lib.language import tr
from course_lib.llm import LLM
from course_lib.storage import user_path, write_whole

from ..files import CourseError, cache_folder, checksum
from .calls import ANY_METHOD, calls_file
from .methods import METHODS, attempt
from .outcomes import RESULTS, Outcome, keep_outcome, read_outcomes
from .report import Comparison
from .running import Runner
from .tasks.suites import BASELINES, SUITES, Suite, Task
from .traces import keep_trace_if_new, read_trace, read_traces

SHIPPED = Path(__file__).parent / "recorded"
# How many tasks each has. Its name is that of its suite, and then of its model.
RECORDED = dict.fromkeys(["words-3b", "hops-3b", "functions-3b", "routes-3b"], 20)
SCORED = {"gsm8k-3b": 50, "quixbugs-3b": 31}
_PROMPTS = "prompts.json"  # for each scored method, a checksum of its requests


def _folder(name: object) -> Path:
    """A shipped comparison's. Its model may be left out of the name."""
    shipped = RECORDED | SCORED
    found = next((each for each in shipped if name in (each, each.partition("-")[0])), None)
    if not found:
        raise CourseError(
            tr(
                "There are recordings of {names}, and none of {name}. Anything else needs a "
                "model: docs/providers.md says how to connect one.",
                names=", ".join(each.partition("-")[0] for each in shipped),
                name=name,
            )
        )
    return SHIPPED / found


def recorded_suite(name: object) -> Suite:
    folder = _folder(name)
    short, held = folder.name.partition("-")[0], {m for m, _ in read_outcomes(folder)}
    methods = tuple(method for method in METHODS if method in held)
    if folder.name in SCORED:  # so that showing it downloads nothing
        ids = [f"{short}-{n + 1:02}" for n in range(SCORED[folder.name])]
        tasks = [Task(id, id, lambda answer: False, broken={"made_up.py": ""}) for id in ids]
        return Suite(short, tasks, methods, is_code=short == "quixbugs")
    suite = SUITES[short]()
    return replace(suite, tasks=suite.tasks[: RECORDED[folder.name]], methods=methods)


def _prompts_now(suite: Suite, method: str) -> str:
    llm = ScriptedLLM(itertools.repeat("Answer: 1"))
    attempt(METHODS[method], suite, suite.tasks[0], llm)
    return checksum(json.dumps(llm.requests, sort_keys=True).encode())


def _prompts_then(folder: Path) -> dict[str, str]:
    path = folder / _PROMPTS
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _is_current(suite: Suite, folder: Path, method: str) -> bool:
    if folder.name in SCORED:
        return _prompts_then(folder).get(method) == _prompts_now(suite, method)
    replayer = Runner(suite, METHODS, folder, None)
    return all(replayer.is_current(method, task) for task in suite.tasks)


def saved_comparison(name: object, methods: Sequence[str] | None, limit: int | None) -> Comparison:
    """Some of a shipped comparison, or with None and None all of it."""
    whole, folder = recorded_suite(name), _folder(name)
    suite, kept = replace(whole, tasks=whole.tasks[:limit]), read_outcomes(folder)
    methods = [m for m in methods or suite.methods if m in suite.methods or m not in BASELINES]
    pairs = [(method, task.id) for method in methods for task in suite.tasks]
    if missing := [method for method, task in pairs if (method, task) not in kept]:
        raise CourseError(
            tr(
                "The recordings of {name} do not hold {method}. To run it, connect a model: "
                "docs/providers.md says how.",
                name=name,
                method=missing[0],
            )
        )
    outcomes = [kept[pair] for pair in pairs]
    older = frozenset(method for method in methods if not _is_current(suite, folder, method))
    return Comparison(suite, outcomes[0].model, outcomes, older, folder)


def recorded_comparison(suite: str) -> Comparison:
    """A shipped comparison, read from its saved results."""
    return saved_comparison(suite, None, None)


def replay(task: str, method: str, model: str = "", *, out: str | Path | None = None) -> Run:
    """One run of a comparison, such as replay("hops-01", "react").

    `model` is the suffix of a shipped comparison's name. For one of your own, `out` is its folder.
    """
    if out or task.startswith("q-"):
        return _own_run(task, method, out)
    name = "-".join(filter(None, [task.rpartition("-")[0] or task, model.lower()]))
    suite = recorded_suite(name)
    if _folder(name).name in SCORED:
        raise CourseError(
            tr("{name} is public data, so the course holds its scores and no runs.", name=name)
        )
    ids = [each.id for each in suite.tasks]
    if task not in ids:
        raise CourseError(
            tr(
                "The recorded tasks of {name} are {first} to {last}.",
                name=name,
                first=ids[0],
                last=ids[-1],
            )
        )
    if run := read_trace(_folder(name), task, method):
        return run
    raise CourseError(
        tr(
            "The recorded methods of {name} are {methods}.",
            name=name,
            methods=", ".join(suite.methods),
        )
    )


def recorded_model(task: str) -> Recording:
    """The replies that a shipped comparison got on one task at temperature 0, as a model.

    Any code that sends the same requests gets them, so a lesson can run its own agent on it.
    """
    replay(task, "direct")  # it names the tasks that there are
    return Recording(calls_file(_folder(task.rpartition("-")[0]), task), task, ANY_METHOD)


def _own_run(task: str, method: str, out: str | Path | None) -> Run:
    folder = user_path(out) if out else _usual_folder_of(task)
    if run := read_trace(folder, task, method):
        return run
    held = read_outcomes(folder)
    if (method, task) in held:
        raise CourseError(
            tr(
                "{folder} has no traces yet. Run its comparison again, which adds them.",
                folder=folder,
            )
        )
    methods, tasks = (", ".join(list(dict.fromkeys(key[n] for key in held))[:20]) for n in (0, 1))
    known = (
        tr("Its methods are {methods}. Its first tasks are {tasks}.", methods=methods, tasks=tasks)
        if held
        else tr("It is empty.")
    )
    raise CourseError(
        tr(
            "{folder} holds no run of {method} on {task}. {known}",
            folder=folder,
            method=method,
            task=task,
            known=known,
        )
    )


def _usual_folder_of(task: str) -> Path:
    folders = [folder for folder in Path("comparisons").glob("*") if read_traces(folder, task)]
    if len(folders) != 1:
        raise CourseError(
            tr("Say which comparison holds {task}, as in out='comparisons/NAME'.", task=task)
        )
    return folders[0]


def older_rows() -> list[tuple[str, str]]:
    """The suite and method of each row that is older than the code."""
    names = RECORDED | SCORED
    return [(name, m) for name in names for m in sorted(recorded_comparison(name).older)]


def record_row(name: str, method: str, connect: Callable[[str], LLM]) -> Iterator[str]:
    """Bring one row up to date, and yield each task as it is done. Kept calls are not made again.

    `connect` is given the row's model, and is called only if a reply is missing.
    """
    suite, folder = recorded_suite(name), _folder(name)
    kept, is_public = read_outcomes(folder), folder.name in SCORED
    prompts = _prompts_then(folder) | {method: _prompts_now(suite, method)} if is_public else {}
    if is_public:
        public = SUITES[suite.name]()
        suite = replace(public, tasks=public.tasks[: len(suite.tasks)])
    calls = cache_folder() / "evidence" / folder.name if is_public else folder
    replayer = Runner(suite, METHODS, calls, None)
    for task in suite.tasks:
        old = kept[method, task.id]
        if not is_public and replayer.is_current(method, task):
            continue
        outcome, day = replayer.replayed(method, task), old.date
        if outcome is None:
            outcome = replace(replayer, live=connect(old.model)).outcome(method, task)
            day = date.today().isoformat()
        if outcome.status == "error":
            raise CourseError(f"{task.id} under {method} failed: {outcome.detail}")
        keep_trace_if_new(calls, task.id, method, replayer.runs[method, task.id])
        keep_outcome(folder, replace(scores_of(outcome) if is_public else outcome, date=day))
        yield task.id
    if is_public:
        write_whole(folder / _PROMPTS, json.dumps(prompts, indent=1).encode() + b"\n")
    _drop_replaced_lines(folder / RESULTS)


def scores_of(outcome: Outcome) -> Outcome:
    """Without the texts that could quote the task."""
    return replace(outcome, answer="", detail="")


def _drop_replaced_lines(path: Path) -> None:
    lines = path.read_bytes().splitlines(keepends=True)
    latest = {itemgetter("method", "task")(json.loads(line)): line for line in lines}
    write_whole(path, b"".join(latest.values()))
