"""Methods against each other on one suite."""

import itertools
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from course_lib.language import model_label, tr
from course_lib.llm import LLM
from course_lib.recording import name_of
from course_lib.runtime import Agent
from course_lib.storage import user_path
from course_lib.tools import Toolbox

from ..files import CourseError
from .evidence import recorded_suite, saved_comparison
from .methods import Method, choose_methods, most_calls
from .outcomes import RESULTS, Outcome, keep_outcome, read_outcomes
from .own_code import GivenTools, OwnCode
from .report import REPORT, SUMMARY, Comparison, write_report
from .running import Runner
from .tasks.own_file import read_suite
from .tasks.suites import SUITES, Suite, Task
from .traces import keep_trace_if_new, read_trace, same_requests

_STORED = {RESULTS, REPORT, SUMMARY, "traces"}
_USUAL_LIMIT = 20  # of a built-in suite, since all of GSM8K would be a large bill


def compare(
    suite: str | Path,
    methods: Sequence[str | Agent] | None = None,
    llm: LLM | None = None,
    *,
    out: str | Path | None = None,
    limit: int | None = None,
    tools: GivenTools | None = None,
    jobs: int = 4,
    confirm: Callable[[], bool] | None = None,
) -> Comparison:
    """Run the methods, and the two baselines, on a suite or on a file of questions and answers.

    With no `llm`, the shipped results are shown. With one, every call is kept in `out`, so
    running this again pays only for what is missing. `confirm` is asked before the first call.
    """
    if jobs < 1 or (limit is not None and limit < 1):
        raise CourseError(tr("The limit and the number of jobs must each be 1 or more."))
    folder = user_path(out) if out else usual_folder(suite, llm)
    own = OwnCode()
    methods = [
        own.agent(each) for each in ([methods] if isinstance(methods, str) else methods or [])
    ]
    toolbox = own.tools(tools or [])
    if llm is None:
        comparison = _from_recordings(suite, methods, limit, toolbox)
        if out:
            kept = _kept_outcomes(folder, comparison.model)
            for outcome in comparison.outcomes:
                _keep_if_new(folder, kept, outcome)
            write_report(comparison, folder)
        return comparison

    chosen, model = _suite(suite, limit, toolbox), name_of(llm)
    known, kept = choose_methods(chosen, methods), _kept_outcomes(folder, model)
    runner = Runner(chosen, known, folder, llm)
    pairs = [(method, task) for method in known for task in chosen.tasks]
    found = {(method, task.id): runner.replayed(method, task) for method, task in pairs}
    work: dict[str, list[Task]] = {method: [] for method in known}
    # Those that failed last time go last, so that they cannot block the rest again.
    for method, task in sorted(pairs, key=lambda pair: (pair[0], pair[1].id) in kept):
        if not found[method, task.id]:
            work[method].append(task)

    def keep(outcome: Outcome) -> None:
        found[outcome.method, outcome.task] = outcome
        run = runner.runs.pop((outcome.method, outcome.task))
        keep_trace_if_new(folder, outcome.task, outcome.method, run)
        _keep_if_new(folder, kept, outcome)

    if any(work.values()):
        print(
            _estimate(work, known, len(pairs), model_label(model), most_calls(chosen)), flush=True
        )
        if confirm and not confirm():
            raise CourseError(tr("Nothing was run."))
    if changed := _changed_methods(runner, kept, found):
        print(
            tr(
                "The requests of {methods} have changed since the last run. The results so far are "
                "now in {earlier}, and none is mixed with the new.",
                methods=", ".join(changed),
                earlier=_put_away(folder),
            )
        )
        kept.clear()
    for outcome in filter(None, list(found.values())):
        keep(outcome)
    if any(work.values()):
        _run_with_progress(runner, work, jobs, keep)
    comparison = Comparison(chosen, model, list(filter(None, found.values())), folder=folder)
    write_report(comparison, folder)
    return comparison


def _changed_methods(
    runner: Runner,
    kept: dict[tuple[str, str], Outcome],
    replayed: dict[tuple[str, str], Outcome | None],
) -> list[str]:
    """Those with a stored result that today's code would not get from the same replies."""

    def has_changed(method: str, task: str) -> bool:
        old, now = kept.get((method, task)), replayed[method, task]
        if not old or old.status == "error":
            return False
        if now and (trace := read_trace(runner.folder, task, method)):
            return not same_requests(trace, runner.runs[method, task])
        return not now or now.tokens != old.tokens  # the first release kept no traces

    return list(dict.fromkeys(method for method, task in replayed if has_changed(method, task)))


def _put_away(folder: Path) -> Path:
    """Move the results to earlier/N. The calls stay, so a run that is unchanged costs nothing."""
    places = (folder / "earlier" / str(n) for n in itertools.count(1))
    place = next(each for each in places if not each.exists())
    shutil.copytree(
        folder, place, ignore=lambda at, names: set(names) - _STORED if Path(at) == folder else []
    )
    shutil.rmtree(folder / "traces", ignore_errors=True)
    for name in (REPORT, SUMMARY, RESULTS):  # the results last, so an interruption loses none
        (folder / name).unlink(missing_ok=True)
    return place


def _keep_if_new(folder: Path, kept: dict[tuple[str, str], Outcome], outcome: Outcome) -> None:
    if kept.get((outcome.method, outcome.task)) != outcome:
        keep_outcome(folder, outcome)


def usual_folder(suite: str | Path, llm: LLM | None) -> Path:
    name = f"{Path(suite).stem} {name_of(llm) if llm else 'recorded'}"
    return Path("comparisons") / re.sub(r"[^\w.]+", "-", name).strip("-.")


def _suite(name: str | Path, limit: int | None, tools: Toolbox) -> Suite:
    if isinstance(name, str) and name in SUITES:
        suite, limit = SUITES[name](), limit or _USUAL_LIMIT
    elif user_path(name).is_file():
        suite = read_suite(user_path(name))
    else:
        raise CourseError(
            tr(
                "{name} is not a file, nor one of the suites: {suites}.",
                name=name,
                suites=", ".join(SUITES),
            )
        )
    if tools and suite.marks_calls:
        raise CourseError(tr("Each task of {suite} brings its own tools.", suite=suite.name))
    if tools:
        suite = replace(
            suite, tools=tuple(tool.name for tool in tools), toolbox=tools, needs_tools=True
        )
    return replace(suite, tasks=suite.tasks[:limit])


def _from_recordings(
    suite: str | Path,
    methods: Sequence[str | Agent] | None,
    limit: int | None,
    tools: Toolbox,
) -> Comparison:
    usual = recorded_suite(suite)
    if tools and not (
        usual.needs_tools and usual.toolbox.only(*usual.tools).schemas() == tools.schemas()
    ):
        raise CourseError(
            tr(
                "{suite} was not recorded with these tools. To run it, connect a model: "
                "docs/providers.md says how.",
                suite=usual.name,
            )
        )
    return saved_comparison(suite, list(choose_methods(usual, methods)), limit)


def _kept_outcomes(folder: Path, model: str) -> dict[tuple[str, str], Outcome]:
    try:
        kept = read_outcomes(folder)
    except ValueError as error:  # a later format
        raise CourseError(str(error)) from None
    if others := {outcome.model for outcome in kept.values()} - {model}:
        raise CourseError(
            tr(
                "{folder} holds results of {model}. Use another folder.",
                folder=folder,
                model=min(others),
            )
        )
    for name in () if (folder / RESULTS).exists() else (REPORT, SUMMARY):
        if (folder / name).exists():
            raise CourseError(
                tr("{file} would be overwritten. Use another folder.", file=folder / name)
            )
    return kept


def _estimate(
    work: dict[str, list[Task]], known: dict[str, Method], runs: int, model: str, most: int
) -> str:
    left = sum(map(len, work.values()))
    likely = sum(min(most, known[name].usual_calls) * len(tasks) for name, tasks in work.items())
    return tr(
        "{left} of {runs} runs are still to do. They will make about {likely:,} calls to "
        "{model}, and one run can make {most} at most.",
        left=left,
        runs=runs,
        likely=likely,
        model=model,
        most=most,
    )


def _run_with_progress(
    runner: Runner, work: dict[str, list[Task]], jobs: int, keep: Callable[[Outcome], None]
) -> None:
    from tqdm import tqdm

    bar = tqdm(total=sum(map(len, work.values())), unit=tr("run"), file=sys.stdout, smoothing=0)
    with bar, closing(runner.outcomes(work, jobs)) as outcomes:
        for outcome in outcomes:
            keep(outcome)
            bar.set_description(outcome.method, refresh=False)
            bar.update()
