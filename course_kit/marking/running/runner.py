"""Runs a notebook's steps. When one brings Python down, it starts again without that step."""

import re
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from course_lib.language import tr
from course_lib.runtime import Workers

from ...notebook.names import definitions_only
from ..cell_order import Step
from ..edition import Assignment, Role
from ..own_files import beside_the_teachers
from .messages import Ending, Request, Result
from .process import Lost, Watch, started_worker

_MOST_LOST_CELLS = 3  # of those that a student added; each can take the whole time limit

Job = TypeVar("Job")
Done = TypeVar("Done")


def run_steps(
    steps: list[Step], assignment: Assignment, files: dict[str, bytes], watch: Watch
) -> dict[Step, Result]:
    """How each step ended, the first time that it ran."""
    tests = "\n".join(test.source for test in assignment.having(Role.TEST))
    lessons = sorted(set(re.findall(r"""["'](\d\d)-[a-z]""", tests)))
    # The modules of the tests, unless the exercise is to write one.
    rest = "\n".join(part.source for part in assignment.parts if part.role is not Role.TEST)
    modules = [name for name in assignment.support if name.endswith(".py") and name not in rest]
    fixed = {name: assignment.support[name] for name in modules if name[:-3] in tests}
    sources = {step: step.source for step in steps}
    results: dict[Step, Result] = {}
    lost_cells = 0
    while len(results) < len(steps):
        with started_worker(
            beside_the_teachers(files, assignment.support), lessons, watch
        ) as worker:
            for step in steps:
                if not sources[step]:
                    results.setdefault(step, Result(Ending.FINISHED))
                    continue
                if fixed and step.role is Role.TEST and worker.has_changed(fixed):
                    changed = tr("The code changes the checks while they run.")
                    results.setdefault(step, Result(Ending.STOPPED, changed))
                    continue
                try:
                    result = worker.run(_request(step, sources[step], assignment))
                except Lost as lost:
                    results.setdefault(
                        step, Result(Ending.STOPPED, str(lost), is_unsure=lost.is_unsure)
                    )
                    # As after an interrupt in Jupyter, other cells keep what this one defined.
                    is_first_time = step.cell and sources[step] == step.source
                    kept = definitions_only(step.source) if is_first_time else ""
                    sources[step] = "" if kept == sources[step] else kept
                    if step.part is None and (lost_cells := lost_cells + 1) == _MOST_LOST_CELLS:
                        waiting = [s for s in steps if s.part is None and s not in results]
                        sources |= {each: definitions_only(each.source) for each in waiting}
                    break
                results.setdefault(step, result)
    return results


def in_parallel(
    work: Callable[[Job], Done], jobs: Iterable[Job], at_once: int, watch: Watch
) -> Generator[tuple[Job, Done], None, None]:
    """Each job with its outcome, as it ends. An interrupt or an error ends every worker."""
    pool: Workers[tuple[Job, Done]] = Workers(at_once)
    try:
        for job in jobs:
            pool.start(lambda job: (job, work(job)), job)
        while pool.busy:
            yield pool.next_result()
    except BaseException:
        watch.cancelled.set()
        pool.drain()  # so that each ends its process, and removes its folder
        raise


def _request(step: Step, source: str, assignment: Assignment) -> Request:
    if step.cell:
        return Request(source)
    answered = {name for part in assignment.having(Role.ANSWER) for name in part.names.defined}
    changing = set(re.findall(r"\w+", " ".join(_global_statements(assignment))))
    is_test = step.role is Role.TEST
    return Request(
        source,
        is_teachers=True,
        is_test=is_test,
        defines=sorted(step.names.defined),
        protected=sorted(step.names.used - answered - changing) if is_test else [],
    )


def _global_statements(assignment: Assignment) -> list[str]:
    sources = "\n".join(part.source for part in assignment.parts if part.role is not Role.TEXT)
    return re.findall(r"^[ \t]+global +(.*)", sources, re.M)
