"""Runs methods on tasks, several tasks at once."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from course_lib import LLMError, Run
from course_lib.language import tr
from course_lib.llm import LLM
from course_lib.runtime import Workers, clip

from .calls import KeptCalls, calls_file
from .methods import Method, attempt, handed_in, sees_gold
from .outcomes import Outcome, looped, retried
from .tasks.suites import Suite, Task
from .traces import read_trace, same_requests

# These may spare the next task. Any other failure, such as a wrong key, would only come again.
_PASSING = ("rate_limit", "server", "cut_off", "timeout")
_OF_ONE_TASK = ("context", "filtered", "length", "request", "bad_call", "only_reasoning")
_OF_ITS_TEXT = ("context", "filtered")  # these say nothing of the next task, however many come
_MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Runner:
    suite: Suite
    methods: dict[str, Method]
    folder: Path  # where the calls are kept
    live: LLM | None  # with None, it can only replay
    over: Event = field(default_factory=Event)
    # By method and task: each run that `outcome` has made, and the kind of error that ended any.
    runs: dict[tuple[str, str], Run] = field(default_factory=dict)
    errors: dict[tuple[str, str], str] = field(default_factory=dict)

    def run(self, method: str, task: Task) -> Run:
        llm = KeptCalls(self.folder, task.id, method, self.live, self.over)
        return attempt(self.methods[method], self.suite, task, llm)

    def outcome(self, method: str, task: Task) -> Outcome:
        try:
            run = self.run(method, task)
            answer = handed_in(run, self.suite)
            status = "right" if answer and task.is_right(answer) else "wrong"
        except LLMError as error:
            if error.kind not in (*_PASSING, *_OF_ONE_TASK):
                raise
            run, answer, status = error.run, "", "error"
            self.errors[method, task.id] = error.kind
        self.runs[method, task.id] = run
        return Outcome(
            suite=self.suite.name,
            task=task.id,
            method=method,
            model=run.model.removesuffix(" (recorded)"),
            status=status,
            answer=clip(answer, 2000),
            stop_reason=run.stop_reason,
            detail=clip(run.events[-1].data["detail"], 500),
            saw_gold=sees_gold(self.methods[method], task),
            steps=len(run.of_kind("tool")),
            retried=retried(run),
            looped=looped(run),
            calls=run.usage.calls,
            prompt_tokens=run.usage.prompt_tokens,
            completion_tokens=run.usage.completion_tokens,
            estimated=run.usage.estimated,
        )

    def replayed(self, method: str, task: Task) -> Outcome | None:
        """The outcome, if the kept calls are enough to reach it."""
        if not calls_file(self.folder, task.id).is_file():
            return None
        try:
            return replace(self, live=None).outcome(method, task)
        except LLMError as error:
            if error.kind != "replay_miss":
                raise
            return None

    def is_current(self, method: str, task: Task) -> bool:
        """Whether today's code sends the very requests of the stored run. Nothing is marked."""
        try:
            run = replace(self, live=None).run(method, task)
        except LLMError as error:
            if error.kind != "replay_miss":
                raise
            return False
        return same_requests(run, read_trace(self.folder, task.id, method) or Run())

    def outcomes(self, work: dict[str, list[Task]], jobs: int) -> Generator[Outcome, None, None]:
        """Each as it comes. Once this ends, in whatever way, no further call is made."""
        try:
            for method, tasks in work.items():
                pool: Workers[Outcome] = Workers(jobs)
                for task in tasks:
                    pool.start(self.outcome, method, task)
                failures = 0
                while pool.busy:
                    yield (outcome := pool.next_result())
                    if outcome.status != "error":
                        failures = 0
                    elif self.errors[method, outcome.task] not in _OF_ITS_TEXT:
                        failures += 1
                    if failures == _MOST_FAILURES_IN_A_ROW:
                        raise LLMError(
                            tr(
                                "{failures} tasks in a row have failed. {detail}",
                                failures=failures,
                                detail=outcome.detail,
                            )
                        )
        finally:
            self.over.set()
