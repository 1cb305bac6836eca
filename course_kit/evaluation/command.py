"""`agent-course compare` and `agent-course evidence` in a terminal."""

import sys
from pathlib import Path

import wcwidth

from course_lib import LLMError, MockLLM, get_llm
from course_lib.language import tr, translatable, translated
from course_lib.llm import LLM
from course_lib.llm.settings import load_settings
from course_lib.recording import name_of
from course_lib.text import columns_of

from ..files import CourseError
from .comparing import compare, usual_folder
from .evidence import older_rows, record_row
from .report import REPORT, Comparison

_GO_ON = translatable("The calls so far are kept: run the same command to go on.")


def run_comparison(
    suite: str,
    methods: str,
    limit: int | None,
    tools: str,
    out: Path | None,
    jobs: int,
    recorded: bool,
    mock: bool,
    yes: bool,
) -> int:
    """Returns the exit status, which is 1 if the provider failed on any task."""
    if recorded and mock:
        raise CourseError(tr("Choose one of --recorded and --mock."))
    llm = MockLLM() if mock else None if recorded else _real_model()
    if llm is None:
        print(tr("Showing the course's recordings of a real model. No call is made."), flush=True)
    folder = out or usual_folder(suite, llm)
    confirm = None if mock else lambda: _may_spend(yes)
    try:
        comparison = compare(
            suite,
            _names(methods),
            llm,
            out=folder,
            limit=limit,
            tools=_names(tools),
            jobs=jobs,
            confirm=confirm,
        )
    except KeyboardInterrupt:
        print("\n" + tr("Interrupted. {advice}", advice=tr(_GO_ON)))
        return 130
    except LLMError as error:
        spent = tr("This command has made as many calls as LLM_MAX_CALLS allows.")
        cause = spent if error.kind == "max_calls" else error
        raise CourseError(f"{cause}\n{tr(_GO_ON)}") from None
    print(f"\n{_in_columns(comparison)}\n")
    print(tr("The plot and every answer are in {file}", file=folder / REPORT))
    return int(any(summary.errors for summary in comparison.summaries.values()))


def _real_model() -> LLM | None:
    llm = get_llm()
    return None if isinstance(llm, MockLLM) else llm


def _names(text: str) -> list[str]:
    """A file's path stays as it was typed, with any spaces and hyphens."""
    names = []
    for piece in text.split(","):
        names += [piece.strip()] if ".py" in piece.lower() else piece.replace("-", "_").split()
    return names


def _may_spend(yes: bool) -> bool:
    print(tr("LLM_MAX_CALLS stops this command after {n:,} calls.", n=load_settings().max_calls))
    if yes or not sys.stdin.isatty():
        return True
    try:
        return input(tr("Go on? [y/N] ")).strip().lower() in ("y", "yes", "是")
    except EOFError:
        return False


def _in_columns(comparison: Comparison) -> str:
    named = comparison.rows()
    rows = [list(map(translated, named[0])), *(list(row.values()) for row in named)]
    widths = [max(map(columns_of, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([wcwidth.ljust(name, widths[0]), *map(wcwidth.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
    notes = [line for note in comparison.notes() for line in wcwidth.wrap(note, 100)]
    return "\n".join([*lines, "", *notes])


def review_evidence(record: bool) -> None:
    """For authors: list the shipped rows that are older than the code, or record them again."""

    def connect(model: str) -> LLM:
        llm = _real_model()
        if llm is None or name_of(llm) != model:
            raise CourseError(f"The rest needs new replies from {model}. Set LLM_MODEL_ID to it.")
        return llm

    for suite, method in (rows := older_rows()):
        print(f"{suite} under {method} is older than the code.", flush=True)
        for task in record_row(suite, method, connect) if record else []:
            print(f"  {task} is up to date.", flush=True)
    if record or not rows:
        print("Every shipped result was recorded with today's prompts.")
