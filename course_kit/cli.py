"""The `agent-course` command. Each command imports what it needs, so that all start quickly."""

import io
import os
import sys
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_lib import LLMError
from course_lib.language import LANGUAGES, language_code, language_of, speaking, tr, tr_count

from .files import CourseError, course_root

if TYPE_CHECKING:
    from .workspace.update import Changes

app = typer.Typer(
    help="Build LLM agents from scratch.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # a pretty traceback can show variables, and so keys
)


def flag(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, help=meaning)
    return option


Timeout = Annotated[float, flag("--timeout", "Seconds that one cell may take.")]
Only = Annotated[str, flag("--only", "The notebooks that were set, such as 02,03.")]
Lang = Annotated[str, flag("--lang", "The language: en, or zh for Chinese.")]
Source = Annotated[str, flag("--from", "A GGUF file, or a name on the Hugging Face hub.")]
TIMEOUT = 20.0
SUITE_HELP = (
    "words, hops, functions, routes, game24, gsm8k, mgsm-zh, humaneval, quixbugs, bfcl, "
    "or a CSV or JSONL."
)
JOBS = min(os.cpu_count() or 1, 4)  # each may take a gigabyte


@app.command()
def start(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    no_launch: Annotated[bool, flag("--no-launch", "Copy the files only.")] = False,
    no_solutions: Annotated[bool, flag("--no-solutions", "Leave the answers out.")] = False,
    solutions: Annotated[bool, flag("--solutions", "Put the answers back in.")] = False,
    lessons: Annotated[str, flag("--lessons", "Only these, such as 00-03. Or all.")] = "",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="For JupyterLab.")] = None,
    lang: Lang = "",
    local_model: Annotated[
        bool | None, flag("--local-model/--no-local-model", "Run a real model on this computer.")
    ] = None,
    source: Source = "",
    restore: Annotated[Path | None, flag("--restore", "A zip of work, from the site.")] = None,
) -> None:
    """Copy the course to DIR, or bring it up to date, and open JupyterLab there."""
    from .workspace.launch import trust_lessons
    from .workspace.update import local_model_of, restore_into, update_workspace, workspace_around

    folder = folder or workspace_around(Path()) or Path("my-course")
    with _speaking_for(folder):
        language = _language(lang)
    with _speaking_for(folder, language=language):
        if solutions and no_solutions:
            raise CourseError(tr("Choose one of --solutions and --no-solutions."))
        changes = update_workspace(
            folder,
            solutions if solutions or no_solutions else None,
            lessons=lessons,
            language=language,
            local_model=_model_to_remember(folder, local_model, source),
        )
        # With --no-launch too, for a JupyterLab that something else starts.
        trust_lessons(language_of(folder))
        print(tr("Your course is in {folder}", folder=folder.resolve()))
        _print_changes(changes)
        if restore:
            print(restore_into(folder, restore))
        if not no_launch:
            raise typer.Exit(_launch(folder, port, local_model_of(folder)))
        if local_model or source:  # so that the first real start needs no network
            from .model.server import prepare

            prepare(local_model_of(folder))


def _model_to_remember(folder: Path, wanted: bool | None, source: str) -> str | None:
    """None leaves the workspace's choice as it is."""
    if wanted is False and source:
        raise CourseError(tr("Choose one of --from and --no-local-model."))
    if not wanted and not source:
        return None if wanted is None else ""
    from .model.sources import DEFAULT, lasting_name
    from .workspace.update import local_model_of

    return lasting_name(source) if source else local_model_of(folder) or DEFAULT


def _launch(folder: Path, port: int | None, source: str) -> int:
    from .workspace.launch import open_jupyterlab

    with ExitStack() as running:
        variables = {}
        if source:
            from .model.command import serving_workspace

            variables = running.enter_context(serving_workspace(folder, source))
        print(tr("Opening JupyterLab. To stop it, press Ctrl-C twice here."))
        return open_jupyterlab(folder, port, variables)


@app.command()
def model(
    source: Source = "",
    port: Annotated[int, typer.Option(min=1, max=65535, help="On this computer alone.")] = 11435,
) -> None:
    """Serve a real model on this computer, and print its three settings."""
    from .model.command import serve_alone
    from .model.sources import DEFAULT

    with _speaking_for(Path()):
        serve_alone(source or DEFAULT, port)


def _print_changes(changes: "Changes") -> None:
    if changes.added or changes.refreshed:
        added = tr_count(len(changes.added), "{n} file", "{n} files")
        print(tr("{files} added, {n} brought up to date.", files=added, n=len(changes.refreshed)))
    if changes.new_language:
        language = {"en": tr("English"), "zh": tr("Chinese")}[changes.new_language]
        print(
            tr(
                "The course is now in {language}, and will stay so until you give --lang again.",
                language=language,
            )
        )
    if changes.report:
        print(changes.report)


def _speaking_for(*paths: Path | None, language: str = "") -> AbstractContextManager[None]:
    """In the language of the workspace that a command acts on, if the console can show it."""
    from .workspace.update import language_for

    can_show = "中".encode(getattr(sys.stdout, "encoding", None) or "utf-8", "ignore")
    return speaking((language or language_for(*paths)) if can_show else "en")


@app.command()
def check(
    path: Annotated[Path | None, typer.Argument(help="A notebook, or a folder.")] = None,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Show your progress, exercise by exercise."""
    from .workspace.progress import check_progress

    with _speaking_for(path, Path()):
        raise typer.Exit(0 if check_progress(path, _seconds(timeout), JOBS) else 1)


@app.command("hand-in")
def hand_in(
    path: Annotated[Path | None, typer.Argument(help="A notebook, or a folder.")] = None,
    only: Only = "",
    name: Annotated[str, flag("--name", "Your name, which the zip is given.")] = "",
    timeout: Timeout = TIMEOUT,
) -> None:
    """Make one zip of your answers, and show the marks that it will get."""
    from .workspace.hand_in import hand_in as pack

    with _speaking_for(path, Path()):
        print(pack(path, only, name, _seconds(timeout), JOBS))


@app.command()
@speaking("en")
def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder, a zip, or one notebook.")],
    out: Annotated[Path, flag("--out", "The folder for the marks and the feedback.")],
    solutions: Annotated[Path | None, flag("--solutions", "Your own edition's folder.")] = None,
    timeout: Timeout = TIMEOUT,
    jobs: Annotated[int, flag("--jobs", "How many notebooks to run at once.")] = JOBS,
    only: Only = "",
    roster: Annotated[Path | None, flag("--roster", "The class list: CSV or .xlsx.")] = None,
    marks: Annotated[Path | None, flag("--marks", "Your points and comments.")] = None,
    unconfined: Annotated[
        bool, flag("--unconfined", "Run the submissions with no sandbox.")
    ] = False,
) -> None:
    """For teachers: grade a class."""
    from .classroom.grading import grade as grade_class

    if jobs < 1:
        raise CourseError("--jobs must be 1 or more.")
    try:
        grade_class(
            submissions, out, solutions, _seconds(timeout), jobs, only, roster, marks, unconfined
        )
    except KeyboardInterrupt:
        print("Interrupted. The marks so far are saved: run the same command to go on.")
        raise typer.Exit(130) from None


@app.command()
@speaking("en")
def gradebook(
    folders: Annotated[list[Path], typer.Argument(help="The --out folder of each assignment.")],
    out: Annotated[Path, flag("--out", "The CSV file to write.")],
    lms: Annotated[Path | None, flag("--lms", "Canvas's or Moodle's file, to fill in.")] = None,
    column: Annotated[str, flag("--column", "The assignment in Canvas that gets the sum.")] = "",
) -> None:
    """For teachers: add up a term."""
    from .classroom.term.totals import write_gradebook

    raise typer.Exit(0 if write_gradebook(folders, out, lms, column) else 1)


def _language(name: str) -> str:
    if name and not language_code(name):
        raise CourseError(
            tr(
                "--lang is {name!r}, and the languages are: {codes}.",
                name=name,
                codes=", ".join(LANGUAGES),
            )
        )
    return language_code(name)


def _seconds(timeout: float) -> float:
    if not 0 < timeout <= 3600:
        raise CourseError(tr("--timeout must be above 0, and at most 3600 seconds."))
    return timeout


@app.command()
def compare(
    suite: Annotated[str, typer.Argument(help=SUITE_HELP)] = "hops",
    methods: Annotated[str, flag("--methods", "Such as react,reflexion or FILE.py:NAME.")] = "",
    limit: Annotated[int | None, flag("--limit", "The first N tasks. A suite gives 20.")] = None,
    tools: Annotated[str, flag("--tools", "Such as search,calculator or FILE.py.")] = "",
    out: Annotated[Path | None, flag("--out", "The folder for the calls and the report.")] = None,
    jobs: Annotated[int, flag("--jobs", "How many tasks to run at once.")] = 4,
    recorded: Annotated[bool, flag("--recorded", "Replay, even if a model is set.")] = False,
    mock: Annotated[bool, flag("--mock", "Try the command out on the mock.")] = False,
    yes: Annotated[bool, flag("--yes", "Do not ask before spending.")] = False,
) -> None:
    """Compare methods on your model, or, with none, replay a real model's recordings."""
    from .evaluation.command import run_comparison

    raise typer.Exit(run_comparison(suite, methods, limit, tools, out, jobs, recorded, mock, yes))


@app.command()
@speaking("en")
def slides(
    out: Annotated[Path, flag("--out", "The folder for them.")] = Path("slides"), lang: Lang = ""
) -> None:
    """For teachers: make a slide deck from each lesson."""
    from .publish.slides import write_decks
    from .workspace.update import workspace_around

    own = next(
        (each for each in (Path(), Path("..")) if any(each.glob("notebooks/[0-9][0-9]_*.ipynb"))),
        None,
    )
    workspace, language = workspace_around(Path()), _language(lang)
    source = workspace or own or course_root()
    if workspace and language not in ("", language_of(workspace)):
        source = course_root()  # a workspace has the lessons in its own language only
    decks = write_decks(out, source, language)
    print(f"The lessons are those of {source.resolve()}")
    if (source / "my-course" / "notebooks").is_dir():
        print("For those of my-course, with your edits, run this in that folder.")
    print(f"{len(decks)} decks are in {out.resolve()}. Open one in a browser; arrow keys turn it.")


@app.command()
def site(
    out: Annotated[Path, flag("--out", "The folder for it.")],
    lessons: Annotated[str, flag("--lessons", "Only these, such as 00-03.")] = "",
    no_solutions: Annotated[bool, flag("--no-solutions", "Leave the answers out.")] = False,
    serve: Annotated[bool, flag("--serve", "Then serve it, until Ctrl-C.")] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="For --serve.")] = 8000,
    room: Annotated[bool, flag("--room", "Serve other computers on this network too.")] = False,
) -> None:
    """For teachers: make a static site, on which the course can be read and run."""
    from .publish.serving import serve_site
    from .publish.site import build_site

    print("Building the site. This takes a minute or two, and the first time needs a network.")
    build_site(out, lessons, solutions=not no_solutions)
    print(f"The site is in {out.resolve()}. Put it on any file host.")
    if serve or room:
        serve_site(out, port, room)
    else:
        print("To serve it from this computer, add --serve.")


@app.command()
def doctor() -> None:
    """Test the set-up, and say how to fix it."""
    from .doctor import doctor as examine

    with _speaking_for(Path()):
        raise typer.Exit(examine())


@app.command()
@speaking("en")
def evidence(record: Annotated[bool, flag("--record", "Record those again.")] = False) -> None:
    """For authors: list the shipped results that are older than the prompts."""
    from .evaluation.command import review_evidence

    review_evidence(record)


@app.command()
@speaking("en")
def build(
    only: Annotated[list[str] | None, typer.Argument(help="Execute just these: 02 03")] = None,
    check: Annotated[bool, flag("--check", "Write nothing; fail on drift.")] = False,
    execute: Annotated[bool, flag("--execute", "Also run the lessons, for their outputs.")] = False,
    record: Annotated[bool, flag("--record", "Execute, recording what is missing.")] = False,
    lang: Lang = "",
) -> None:
    """For authors: regenerate the exercises, the agents and the tables from their sources."""
    from .authoring.build import build as write_generated
    from .authoring.build import stale_files
    from .authoring.execute import check_outputs, refresh_outputs

    root = Path.cwd()
    translations = [code for code in LANGUAGES if (root / "translations" / code).is_dir()]
    languages = [_language(lang)] if lang else ["en", *translations]
    if check and record:
        raise CourseError("--check writes nothing, so it cannot go with --record.")
    if only and not (execute or record):
        raise CourseError("Naming lessons makes sense only with --execute or --record.")
    lessons = [p for p in sorted(root.glob("notebooks/*.ipynb")) if execute or record]
    if unknown := [n for n in only or [] if not any(p.name.startswith(n) for p in lessons)]:
        raise CourseError(f"No lesson's name starts with {unknown[0]}.")
    for path in [] if check else write_generated(root):
        print(f"wrote {path.relative_to(root)}")
    for path in (path for path in lessons if path.name.startswith(tuple(only or [""]))):
        if record and path.name.startswith("11_"):  # the lesson that shows the comparisons
            evidence(record=True)
            write_generated(root)
        for language in languages:
            print(f"running {path.relative_to(root)} ({language})", flush=True)
            if check:
                check_outputs(path, language)
            else:
                refresh_outputs(path, record, language)
    if translations:
        _review_translations(root)
    if stale := stale_files(root):
        names = "".join(f"\n  {path.relative_to(root)}" for path in stale)
        raise CourseError(
            f"These do not match their source. Run `agent-course build`, and remove any that "
            f"have no source:{names}"
        )
    print("Everything generated matches its source.")


def _review_translations(root: Path) -> None:
    from .authoring.catalogs import review

    wrong, missing = review(root)
    for line in missing:
        print(f"Not translated, so it stays in English: {line}")
    if wrong:
        raise CourseError(
            "These translations need work. After `agent-course build`, correct each one and delete "
            "its `fuzzy` flag, or empty it to fall back to English:\n  " + "\n  ".join(wrong)
        )


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old Windows console cannot print every name
    try:
        app(prog_name="agent-course")
    except (CourseError, LLMError, OSError) as error:
        sys.exit(f"agent-course: {error}")
