"""IPython, for the cells that use magics. Most use none, and its import is most of a run's time."""

import re
import sys
from functools import cache
from typing import Any

_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_INSTALLING = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get|brew)\b.*(install|add)"
)


@cache
def ipython() -> Any:
    """A shell on the notebook's namespace, which installs nothing."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = InteractiveShell.instance(config=config, user_module=sys.modules["__main__"])
    for name in (*_INSTALLERS, "matplotlib"):  # nothing is shown, so it needs no backend
        shell.register_magic_function(lambda line: None, "line", name)
    shell.system = shell.system_raw  # the usual one needs a terminal, and a sandbox has none
    for name in ("system", "getoutput"):
        setattr(shell, name, _unless_installing(getattr(shell, name)))
    shell.ask_exit = sys.exit
    return shell


def display(*values: object, **options: Any) -> Any:
    from IPython.display import display as show

    return show(*values, **options)


def _unless_installing(run: Any) -> Any:
    return lambda command, **options: [] if _INSTALLING.search(command) else run(command, **options)
