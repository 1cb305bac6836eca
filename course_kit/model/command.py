"""`model`, and the model that `start` serves beside JupyterLab."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from pathlib import Path

from course_lib.language import tr
from course_lib.llm import LLMError
from course_lib.llm.envfile import find_env_file, names_in
from course_lib.llm.settings import MODEL_NAMES

from ..files import CourseError
from .server import lasting_key, serving


def serve_alone(source: str, port: int) -> None:
    """Until Ctrl-C. Only the settings go to standard output, so that a script can read them."""
    settings = sys.stdout
    with redirect_stdout(sys.stderr), serving(source, port, lasting_key()) as server:
        print(tr("The model is ready. Put these lines in a .env. To stop it, press Ctrl-C."))
        print(
            *(f"{k}={v}" for k, v in server.settings.items()), sep="\n", file=settings, flush=True
        )
        if place := other_model_in(Path()):
            print(tr("Until you do, the model in {place} is the one in use.", place=place))
        with suppress(KeyboardInterrupt):
            raise server.wait()


@contextmanager
def serving_workspace(folder: Path, source: str) -> Iterator[dict[str, str]]:
    """The variables that make the local model the one that `get_llm()` gives."""
    place = other_model_in(folder)
    with ExitStack() as running:
        try:
            server = running.enter_context(serving(source))
        except CourseError as error:
            way_out = tr("To open the course without the local model, add --no-local-model.")
            raise CourseError(f"{error}\n{way_out}") from None
        print(tr("get_llm() gives the local model, {name}.", name=server.settings["LLM_MODEL_ID"]))
        if place:
            print(
                tr(
                    "It wins over the model in {place}. To use that, start with --no-local-model.",
                    place=place,
                )
            )
        yield server.settings


def other_model_in(folder: Path) -> str:
    """Where some other model is set for this folder, if one is."""
    if any(os.environ.get(name) for name in MODEL_NAMES):
        return tr("your environment's LLM_ variables")
    with chdir(folder), suppress(LLMError):  # doctor explains a file that cannot be read
        if (file := find_env_file()) and set(names_in(file)) & set(MODEL_NAMES):
            return str(file)
    return ""
