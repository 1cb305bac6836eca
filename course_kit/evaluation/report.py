"""A finished comparison, as a table, a plot and files."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from course_lib import Run
from course_lib.language import Sentence, model_label, tr, tr_count, translatable
from course_lib.pictures.page import Picture, templates
from course_lib.pictures.runs import detail_of
from course_lib.storage import write_whole
from course_lib.views import table

from ..files import CourseError
from ..spreadsheets import csv_bytes
from .metrics import Summary, sign_test, summarise
from .outcomes import Outcome
from .plot import cost_plot
from .tasks.suites import Suite
from .traces import read_traces

REPORT, SUMMARY = "report.html", "summary.csv"
STOP_REASONS = {
    "finished": translatable("It gave an answer, which may be right or wrong."),
    "max_calls": translatable("It used all the model calls that it was allowed."),
    "max_steps": translatable("It used all its steps, and had not answered."),
    "max_replans": translatable("Every plan that it was allowed to make had a step that failed."),
    "max_trials": translatable("None of its trials was accepted."),
    "repeated_action": translatable("It made the same tool call again and again."),
    "no_new_information": translatable("Its tool calls kept returning what it had already seen."),
    "bad_format": translatable("The model's replies held no action that could be read."),
    "no_progress": translatable(
        "The critic rejected the draft, and the model could not change it."
    ),
    "bad_plan": translatable("The model wrote no plan that could be used."),
    "step_failed": translatable("A step of the plan failed twice."),
    "tests_failed": translatable("Its best draft did not pass the tests."),
    "unsolved": translatable("No path that the search tried led to an answer."),
    "no_answer": translatable("The agent ended with an empty answer."),
    "cut_off": translatable("The model's reply ran out of tokens before its end."),
    "mock_out_of_range": translatable(
        "The simulated model cannot do this task. Connect a real one."
    ),
    "error": translatable(
        "The provider failed, or refused the request. The run counts in no figure."
    ),
    "interrupted": translatable("It was stopped from the keyboard."),
}


@dataclass(frozen=True, repr=False)
class Comparison:
    """In a notebook it shows as its table."""

    suite: Suite
    model: str
    outcomes: list[Outcome]
    older: frozenset[str] = frozenset()  # the methods whose requests have changed since
    folder: Path | None = None  # where its traces are

    def runs(self, task: str) -> dict[str, Run]:
        """Each method's run on one task, which is named by its id or by its question."""
        ids = [each.id for each in self.suite.tasks if task in (each.id, each.question)]
        if not ids:
            raise CourseError(
                tr(
                    "{suite} has no task {task!r}. See its .suite.tasks.",
                    suite=self.suite.name,
                    task=task,
                )
            )
        return read_traces(self.folder, ids[0]) if self.folder else {}

    def of(self, method: str) -> list[Outcome]:
        """One method's outcomes, in the order of the tasks."""
        return [outcome for outcome in self.outcomes if outcome.method == method]

    @property
    def summaries(self) -> dict[str, Summary]:
        methods = dict.fromkeys(outcome.method for outcome in self.outcomes)
        return {method: summarise(method, self.of(method)) for method in methods}

    @property
    def title(self) -> str:
        tasks = tr_count(len(self.suite.tasks), "{n} task", "{n} tasks")
        model = model_label(self.model)
        return tr("{suite}, {tasks}, on {model}", suite=self.suite.name, tasks=tasks, model=model)

    def notes(self) -> list[str]:
        """What a reader must know before believing the table."""
        errors = [outcome for outcome in self.outcomes if outcome.status == "error"]
        notes = [tr("{title}. Steps, calls and tokens are means for one task.", title=self.title)]
        if "(simulated)" in self.model:
            notes.append(tr("The model is simulated, so this is no evidence about any method."))
        if any(outcome.saw_gold for outcome in self.outcomes):
            notes.append(
                tr("* After each trial it was told, from the answer key, if it was right.")
            )
        if errors:
            notes.append(
                tr(
                    "The provider failed in {n} of the runs. They are left out of every "
                    "figure, and are tried again if you run this again. The last: {detail}",
                    n=len(errors),
                    detail=errors[-1].detail,
                )
            )
        if any(outcome.estimated for outcome in self.outcomes):
            notes.append(tr("The tokens are estimated, since the model did not count them."))
        return notes + self.dating()

    def dating(self) -> list[str]:
        """When it was recorded, if that is known, and whether it is older than the code."""
        days = sorted({outcome.date for outcome in self.outcomes} - {""})
        span = tr(" to ").join(dict.fromkeys(days[:1] + days[-1:]))
        older = tr("† Older than the code: its requests have changed since.")
        when = tr("Recorded {span}, on {model}.", span=span, model=model_label(self.model))
        return [when] * bool(days) + [older] * bool(self.older)

    def signs(self, method: str) -> str:
        """Those that point to its notes."""
        return "*" * self.summaries[method].saw_gold + "†" * (method in self.older)

    def rows(self) -> list[dict[str, str]]:
        summaries = self.summaries.values()
        with_errors = any(summary.errors for summary in summaries)
        return [_row(summary, self.signs(summary.method), with_errors) for summary in summaries]

    def table(self) -> Picture:
        return table(self.rows(), " ".join(self.notes()))

    def brief(self) -> Picture:
        """Only each method's score and cost."""
        rows = [
            {k: row[k] for k in row if k in ("method", "right", "calls")} for row in self.rows()
        ]
        first = tr("{title}. Calls are means for one task.", title=self.title)
        return table(rows, " ".join([first, *self.notes()[1:]]))

    def against(self, method: str, control: str) -> tuple[str, str, str]:
        """The method's wins, its losses and the sign test's p, as a table shows them."""
        if missing := {method, control} - {outcome.method for outcome in self.outcomes}:
            raise CourseError(tr("This comparison has no method {name}.", name=min(missing)))
        wins, losses = self._solved_only_by(method, control), self._solved_only_by(control, method)
        return str(wins), str(losses), f"{sign_test(wins, losses):.2g}"

    def _solved_only_by(self, one: str, other: str) -> int:
        """A task on which the provider failed for either method counts for neither."""
        wrong = {outcome.task for outcome in self.of(other) if outcome.status == "wrong"}
        return sum(outcome.status == "right" and outcome.task in wrong for outcome in self.of(one))

    def paired(self, method: str, *controls: str) -> Picture:
        """The method against each control, on the tasks that only one of the two solves."""
        rows = []
        for control in controls:
            wins, losses, p = self.against(method, control)
            row = {Sentence("against"): control, Sentence("wins"): wins}
            rows.append(row | {Sentence("losses"): losses, "p": p})
        caption = tr(
            "{method}, task by task. p is the chance of so uneven a split by luck alone. "
            "Below 0.05 is the usual mark of a real difference.",
            method=method,
        )
        return table(rows, caption)

    def plot(self) -> Picture:
        return cost_plot(list(self.summaries.values()), self.title)

    def _repr_html_(self) -> str:
        return self.table().html

    def __repr__(self) -> str:
        return self.table().text


def _row(summary: Summary, signs: str, with_errors: bool) -> dict[str, str]:
    figures: dict[str, str] = {
        Sentence("right"): f"{summary.right}/{summary.tasks}",
        Sentence("success"): f"{summary.success:.0%}",
        Sentence("95% interval"): f"{100 * summary.low:.0f}-{summary.high:.0%}",
        Sentence("steps"): f"{summary.steps:.1f}",
        Sentence("retried"): f"{summary.retry_rate:.0%}",
        Sentence("looped"): f"{summary.loop_rate:.0%}",
        Sentence("calls"): f"{summary.calls:.1f}",
        Sentence("tokens"): f"{summary.tokens:,.0f}",
    }
    return {
        Sentence("method"): summary.method + signs,
        **(figures if summary.tasks else dict.fromkeys(figures, "-")),
        **({Sentence("errors"): str(summary.errors)} if with_errors else {}),
    }


def write_report(comparison: Comparison, folder: Path) -> None:
    header = ["suite", "model", *(field.name for field in fields(Summary))]
    rows = [
        [comparison.suite.name, comparison.model, *asdict(summary).values()]
        for summary in comparison.summaries.values()
    ]
    write_whole(folder / SUMMARY, csv_bytes(header, rows))
    by_task: dict[str, list[Outcome]] = {task.id: [] for task in comparison.suite.tasks}
    for outcome in comparison.outcomes:
        by_task[outcome.task].append(outcome)

    def traces(task: str) -> dict[str, Run]:
        runs = read_traces(comparison.folder or folder, task)
        return {method: replace(run, model=comparison.model) for method, run in runs.items()}

    page = templates("course_kit").get_template("comparison.html")
    html = page.render(
        comparison=comparison,
        by_task=by_task,
        meanings=STOP_REASONS,
        traces=traces,
        detail_of=detail_of,
    )
    write_whole(folder / REPORT, html.encode("utf-8", "replace"))
