"""What came of one method on one task, and the file in which a comparison keeps that."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import get_type_hints

from course_lib import Run
from course_lib.llm.jsonl import append_record, read_records

FORMAT = 1
RESULTS = "results.jsonl"
_LOOP_LENGTH = 3


@dataclass(frozen=True)
class Outcome:
    suite: str
    task: str
    method: str
    model: str
    status: str  # "right", "wrong", or "error" if the provider failed
    answer: str
    stop_reason: str
    detail: str  # why it stopped, or the provider's error
    saw_gold: bool
    steps: int  # tool calls
    retried: bool
    looped: bool
    calls: int
    prompt_tokens: int
    completion_tokens: int
    estimated: bool  # the provider did not count the tokens
    date: str = field(default="", compare=False)  # of the calls; only the shipped ones have it

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def retried(run: Run) -> bool:
    """Whether it went on to a second trial, a second draft or a second plan."""
    return any(len(run.of_kind(kind)) > 1 for kind in ("verdict", "measured", "plan"))


def looped(run: Run) -> bool:
    """Whether a guard saw it go in circles, or one step or trial made one tool call three times."""
    made = Counter((e.part, e.data["name"], str(e.data["input"])) for e in run.of_kind("tool"))
    stopped = run.stop_reason in ("repeated_action", "no_new_information")
    return stopped or max(made.values(), default=0) >= _LOOP_LENGTH


def read_outcomes(folder: Path) -> dict[tuple[str, str], Outcome]:
    """By method and task. A later line replaces an earlier one, as when an error is tried again."""
    fields = get_type_hints(Outcome)
    required = {name: kind for name, kind in fields.items() if not hasattr(Outcome, name)}
    records = read_records(folder / RESULTS, FORMAT, required)
    outcomes = (Outcome(**{name: r[name] for name in fields if name in r}) for r in records)
    return {(outcome.method, outcome.task): outcome for outcome in outcomes}


def keep_outcome(folder: Path, outcome: Outcome) -> None:
    append_record(
        folder / RESULTS,
        FORMAT,
        {k: v for k, v in asdict(outcome).items() if v or not hasattr(Outcome, k)},
    )
