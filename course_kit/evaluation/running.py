"""Runs methods on tasks, several tasks at once."""

from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from course_lib import LLMError, Run
from course_lib.llm import LLM
from course_lib.runtime import Workers, clip

from .calls import KeptCalls, calls_file
from .methods import Method, attempt, handed_in, sees_gold
from .outcomes import Outcome, looped, retried
from .suites import Suite, Task

# These may spare the next task. Any other failure, such as a wrong key, would only come again.
_PASSING = ("rate_limit", "server", "cut_off", "timeout")
_OF_ONE_TASK = ("context", "filtered", "length", "request", "bad_call", "only_reasoning")
_MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Runner:
    suite: Suite
    methods: dict[str, Method]
    folder: Path  # where the calls are kept
    live: LLM | None  # with None, it can only replay
    over: Event = field(default_factory=Event)

    def run(self, method: str, task: Task) -> Run:
        llm = KeptCalls(self.folder, task.id, method, self.live, self.over)
        return attempt(self.methods[method], self.suite, task, llm)

    def outcome(self, method: str, task: Task) -> Outcome:
        try:
            run = self.run(method, task)
            answer = handed_in(run)
            status = "right" if answer and task.is_right(answer) else "wrong"
        except LLMError as error:
            if error.kind not in (*_PASSING, *_OF_ONE_TASK):
                raise
            run, answer, status = error.run, "", "error"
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
            return Runner(self.suite, self.methods, self.folder, None).outcome(method, task)
        except LLMError as error:
            if error.kind != "replay_miss":
                raise
            return None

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
                    failures = failures + 1 if outcome.status == "error" else 0
                    if failures == _MOST_FAILURES_IN_A_ROW:
                        raise LLMError(f"{failures} tasks in a row have failed. {outcome.detail}")
        finally:
            self.over.set()
