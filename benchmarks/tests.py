"""Times the README's test command against that of release 92b8d9f: `python benchmarks/tests.py`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE, TARGET = "92b8d9f", 0.5


def seconds_to_test(commit: str) -> float:
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
        run = [sys.executable, "run.py"]
        subprocess.run([*run, "--help"], cwd=clone, check=True, capture_output=True)  # installs
        began = time.perf_counter()
        subprocess.run([*run, "test"], cwd=clone, check=True, capture_output=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    then, now = seconds_to_test(RELEASE), seconds_to_test("HEAD")
    print(f"{now:.0f} s against {then:.0f} s: {now / then:.2f} times. The target is {TARGET}.")
    sys.exit(now / then > TARGET)
