"""The first `python3 run.py`, against the release b7cde70. Each starts from a fresh clone.

A setup that skips compiling could just move the wait, so lesson 00 is run and timed too.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
TARGET = 0.5
PYTHON = Path(".venv", "Scripts" if os.name == "nt" else "bin", "python")


def seconds(command: list[str | Path], folder: Path) -> float:
    began = time.perf_counter()
    environment = os.environ | {"PIP_NO_CACHE_DIR": "1"}  # as on a new learner's machine
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def first_minute(commit: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=folder, check=True)
        setup = seconds([sys.executable, "run.py", "start", "--no-launch"], folder)
        lesson = ["-m", "pytest", "--nbval-lax", "notebooks/00_start_here.ipynb"]
        return setup, seconds([folder / PYTHON, *lesson], folder / "my-course")


def main() -> int:
    (old_setup, old_lesson), (setup, lesson) = first_minute("b7cde70"), first_minute("HEAD")
    print(f"Setting up: {setup:.0f} s against {old_setup:.0f} s, {setup / old_setup:.2f} times.")
    print(f"Then lesson 00: {lesson:.0f} s against {old_lesson:.0f} s.")
    return int(setup / old_setup > TARGET)


if __name__ == "__main__":
    sys.exit(main())
