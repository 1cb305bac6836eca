"""Provider quirks, threads, processes and files: needed, and no part of any lesson."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def table_beside(module_file: str | Path) -> dict[str, Any]:
    """The data in the TOML file that has this module's name."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text(encoding="utf-8"))


PROVIDERS = table_beside(Path(__file__).with_name("providers"))
