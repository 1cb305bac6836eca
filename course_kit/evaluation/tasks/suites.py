"""The task suites: the course's own, which need no download, and some public ones."""

import gzip
import json
import random
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from course_lib.language import tr
from course_lib.tools import Toolbox, default_tools
from course_lib.world import ferries, game24

from ...files import CourseError
from . import bfcl, quixbugs, sources
from .answers import makes_24, matches, run_tests
from .downloads import fetch

_SHOWN_CASES = 2


@dataclass(frozen=True)
class Task:
    id: str  # also a file's name
    question: str
    is_right: Callable[[str], bool]  # knows the gold answer, or the hidden tests
    shown_tests: str = ""  # the question's own examples as Python, which any method may run
    expected: str = ""  # for the report: the gold answer, or what a right answer must do
    tools: Toolbox | None = field(default=None, compare=False)  # if it brings its own
    broken: dict[str, str] = field(default_factory=dict, compare=False)  # a file to fix, by name


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: list[Task]
    methods: tuple[str, ...]  # those that suit it
    tools: tuple[str, ...] = ()  # by name, from `toolbox`
    needs_tools: bool = False  # if not, only react and tool_calling are given them
    is_code: bool = False
    marks_calls: bool = False  # the calls that a method makes, and not its answer
    toolbox: Toolbox = field(default_factory=default_tools, compare=False)


BASELINES = ("direct", "chain_of_thought")
_ACTING = ("react", "tool_calling", "plan_and_solve", "plan_and_execute")
_REVISING = ("reflection", "retries", "reflexion")
FOR_QUESTIONS = (*BASELINES, *_ACTING, *_REVISING)


def question_task(id: str, question: str, gold: str) -> Task:
    return Task(id, question, partial(matches, gold=gold, question=question), expected=gold)


def own_tasks(name: str) -> list[dict[str, Any]]:
    text = (Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["tasks"])


def _questions(name: str, pairs: list[tuple[str, str]]) -> list[Task]:
    return [question_task(f"{name}-{n:02}", *pair) for n, pair in enumerate(pairs, 1)]


def words() -> Suite:
    pairs = [(task["question"], task["answer"]) for task in own_tasks("words")]
    return Suite("words", _questions("words", pairs), FOR_QUESTIONS, ("calculator",))


def hops() -> Suite:
    pairs = [(task["question"], task["answer"]) for task in own_tasks("hops")]
    return Suite("hops", _questions("hops", pairs), FOR_QUESTIONS, ("search", "calculator"), True)


def _passes(reply: str, tests: str, opening: str = "") -> bool:
    return run_tests(reply, tests, opening)[0]


def _function_task(id: str, signature: str, does: str, cases: list[list[str]]) -> Task:
    name = signature.partition("(")[0]
    calls = [(f"{name}({arguments})", result) for arguments, result in cases]
    tests = [
        f"got = {call}\nassert got == {result}, {f'{call} should be {result}, not '!r} + repr(got)"
        for call, result in calls
    ]
    examples = " and ".join(f"{call} returns {result}" for call, result in calls[:_SHOWN_CASES])
    question = f"Write a Python function {signature} that {does}. For example, {examples}."
    is_right = partial(_passes, tests="\n".join(tests))
    expected = "; ".join(f"{call} returns {result}" for call, result in calls)
    return Task(id, question, is_right, "\n".join(tests[:_SHOWN_CASES]), expected)


def functions() -> Suite:
    tasks = [
        _function_task(f"functions-{n:02}", **task)
        for n, task in enumerate(own_tasks("functions"), 1)
    ]
    return Suite("functions", tasks, (*BASELINES, *_REVISING), is_code=True)


def puzzles() -> Suite:
    """Twenty solvable hands, drawn at random and the same every time."""
    dice = random.Random(24)
    hands: list[tuple[int, ...]] = []
    while len(hands) < 20:
        # Only random() is promised to give the same numbers in every version of Python.
        hand = tuple(sorted(1 + int(13 * dice.random()) for _ in range(4)))
        if hand not in hands and game24.solvable(hand):
            hands.append(hand)
    ask = "Make 24 from {}, {}, {} and {}. Use each number once, with + - * / and brackets."
    expected = tr("Any sum that makes 24, and uses each number once")
    tasks = [
        Task(f"game24-{n:02}", ask.format(*hand), partial(makes_24, cards=hand), "", expected)
        for n, hand in enumerate(hands, 1)
    ]
    return Suite("game24", tasks, (*BASELINES, "react", "tree_of_thoughts"), ("calculator",))


def routes() -> Suite:
    tasks = []
    for n in range(1, 21):
        question = ferries.ferry_task(n)
        trip = ferries.read_trip(question)
        assert trip
        is_right = partial(_ends_in_route, trip=trip)
        expected = tr("A route whose ferries all exist")
        tasks.append(Task(f"routes-{n:02}", question, is_right, expected=expected))
    return Suite("routes", tasks, (*BASELINES, "tree_of_thoughts", "checked_chains", "judged_tree"))


def _ends_in_route(reply: str, trip: ferries.Trip) -> bool:
    return trip.is_route(reply.rpartition("Answer:")[2])


def gsm8k() -> Suite:
    rows = map(json.loads, fetch(sources.GSM8K).splitlines())
    pairs = [(row["question"], row["answer"].rpartition("####")[2].strip()) for row in rows]
    return Suite("gsm8k", _questions("gsm8k", pairs), FOR_QUESTIONS, ("calculator",))


def mgsm_chinese() -> Suite:
    rows = [line.decode().rpartition("\t") for line in fetch(sources.MGSM_CHINESE).splitlines()]
    pairs = [(question, gold) for question, _, gold in rows]
    return Suite("mgsm-zh", _questions("mgsm-zh", pairs), FOR_QUESTIONS, ("calculator",))


def humaneval() -> Suite:
    tasks = []
    for row in map(json.loads, gzip.decompress(fetch(sources.HUMANEVAL)).splitlines()):
        question = f"Complete this Python function.\n\n```python\n{row['prompt'].strip()}\n```"
        tests = f"{row['test']}\ncheck({row['entry_point']})"
        is_right = partial(_passes, tests=tests, opening=row["prompt"])
        id = row["task_id"].lower().replace("/", "-")
        expected = tr("Code that passes HumanEval's tests")
        tasks.append(Task(id, question, is_right, expected=expected))
    return Suite("humaneval", tasks, (*BASELINES, *_REVISING), is_code=True)


def bugs() -> Suite:
    if not _passes("def one(): return 1", quixbugs.tests_for("one", [[[], 1]])):
        raise CourseError(  # or every answer would be marked wrong
            tr("This system's sandbox cannot run the tests of QuixBugs. On Windows, use WSL.")
        )
    ask = (
        "This Python function has a bug in one line. Write the corrected function, and leave "
        "out the description.\n\n```python\n{}\n```"
    )
    expected = tr("Code that passes the program's tests")
    tasks = [
        Task(
            f"quixbugs-{n:02}",
            ask.format(program.source),
            partial(_passes, tests=program.tests),
            program.tests,
            expected,
            broken={f"{program.name}.py": program.source + "\n"},
        )
        for n, program in enumerate(quixbugs.programs(), 1)
    ]
    methods = (*BASELINES, "reflection", "retries", "coding_agent")
    return Suite("quixbugs", tasks, methods, is_code=True)


def function_calls() -> Suite:
    tasks = [
        Task(
            f"bfcl-{n:02}", question, partial(bfcl.is_accepted, accepted=call), "", str(call), tools
        )
        for n, (question, tools, call) in enumerate(bfcl.requests(), 1)
    ]
    return Suite("bfcl", tasks, ("tool_calling",), marks_calls=True)


SUITES: dict[str, Callable[[], Suite]] = {
    "words": words,
    "hops": hops,
    "functions": functions,
    "game24": puzzles,
    "routes": routes,
    "gsm8k": gsm8k,
    "mgsm-zh": mgsm_chinese,
    "humaneval": humaneval,
    "quixbugs": bugs,
    "bfcl": function_calls,
}
