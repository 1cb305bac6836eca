"""Times run_python against that of release 92b8d9f: `python benchmarks/sandbox.py`."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE, TARGET = "92b8d9f", 1.2
TIMING = """
import time
from course_lib.tools import run_python
for n in range(21):
    began = time.perf_counter()
    assert run_python("print(6 * 7)").output == "42\\n"
    print(time.perf_counter() - began if n else "")
"""


def timings(folder: str | Path) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-c", TIMING], cwd=folder)
    return list(map(float, printed.split()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "-q", RELEASE], cwd=clone, check=True)
        turns = [(timings(clone), timings(ROOT)) for _ in range(3)]
    then, now = (statistics.median(t for turn in turns for t in turn[n]) for n in (0, 1))
    print(f"{now * 1000:.0f} ms against {then * 1000:.0f} ms: {now / then:.2f} times.")
    sys.exit(now / then > TARGET)
