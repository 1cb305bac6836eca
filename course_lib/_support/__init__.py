"""Provider quirks, threads, processes and files: needed, and no part of any lesson."""

import tomllib
from pathlib import Path

PROVIDERS = tomllib.loads(Path(__file__).with_name("providers.toml").read_text(encoding="utf-8"))
