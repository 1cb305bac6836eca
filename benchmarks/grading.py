"""Time `agent-course grade` against `nbgrader autograde`: `python benchmarks/grading.py`.

Every submission is different, and every run has a new output folder, so no mark is reused.
nbgrader is taken from COURSE_TEST_NBGRADER or PATH, and needs the course in its environment.
The exit status is 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_kit.files import course_root

NOTEBOOK = course_root() / "solutions" / "02_react.ipynb"
LEAST_SPEED_UP = 12
MOST_TIME_GROWTH = 1.1  # for each submission: ten times as many may take 11 times as long
MOST_MEMORY_GROWTH = 1.25
SOLUTION = re.compile(r"### BEGIN SOLUTION(.*)### END SOLUTION", re.DOTALL)
ANSWERS = {r"\1": 6, "return None": 2, "return 1 / 0": 1, "raise NotImplementedError": 1}  # weights


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # at the peak, of the command and all its children


def make_class(root: Path, size: int) -> None:
    """In nbgrader's layout, which both graders read."""
    for student in range(size):
        chance = random.Random(student)
        notebook = json.loads(NOTEBOOK.read_bytes())
        for cell in notebook["cells"]:
            answer = chance.choices(list(ANSWERS), list(ANSWERS.values()))[0]
            own = f"student = {student}\n    {answer}"
            cell["source"] = SOLUTION.sub(own, "".join(cell["source"]))
        path = root / "submitted" / f"student{student:03}" / "week" / NOTEBOOK.name
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook), encoding="utf-8")


def measure(command: list[str], root: Path) -> Cost:
    # nbgrader's kernel is the first `python` on PATH, which has to be the one beside it.
    path = os.pathsep.join([str(Path(command[0]).parent), os.environ["PATH"]])
    log, peak, started = root / "log.txt", 0, time.perf_counter()
    with log.open("wb") as output:
        process = psutil.Popen(
            command, cwd=root, env=os.environ | {"PATH": path}, stdout=output, stderr=output
        )
        status = None
        while status is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                status = process.wait(0.1)
    if status:
        sys.exit(f"{command} failed:\n{log.read_text(encoding='utf-8', errors='replace')[-2000:]}")
    return Cost(time.perf_counter() - started, peak / 2**20)


def report(label: str, cost: Cost) -> Cost:
    print(f"{label:<42}{cost.seconds:8.1f} s{cost.megabytes:7.0f} MB", flush=True)
    return cost


def grade(root: Path, out: str, *options: str) -> Cost:
    command = [sys.executable, "-m", "course_kit", "grade", "submitted", "--out", out, *options]
    return measure(command, root)


def autograde(nbgrader: str, root: Path) -> Cost:
    (root / "source" / "week").mkdir(parents=True)
    shutil.copy(NOTEBOOK, root / "source" / "week")
    measure([nbgrader, "generate_assignment", "week"], root)
    cost = measure([nbgrader, "autograde", "week"], root)
    measure([nbgrader, "export"], root)
    return cost


def totals(path: Path, student: str, points: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[student]: float(row[points]) for row in csv.DictReader(file)}


def judge(finding: str, is_met: bool) -> bool:
    print(f"{'met   ' if is_met else 'MISSED'} {finding}")
    return is_met


def compare_with_nbgrader(root: Path, size: int, ours: Cost) -> list[bool]:
    nbgrader = os.environ.get("COURSE_TEST_NBGRADER") or shutil.which("nbgrader")
    if not nbgrader:
        print("Skipped nbgrader: put it on PATH, or its executable in COURSE_TEST_NBGRADER.")
        return []
    alone = report(f"agent-course grade --jobs 1, {size}", grade(root, "alone", "--jobs", "1"))
    theirs = report(f"nbgrader autograde, {size}", autograde(nbgrader, root))
    our_marks = totals(root / "out" / "gradebook.csv", "student", "total")
    their_marks = totals(root / "grades.csv", "student_id", "score")
    speed_up = theirs.seconds / ours.seconds
    return [
        judge("the same marks as nbgrader", our_marks == their_marks),
        judge(
            f"{speed_up:.1f} times as fast as nbgrader (at least {LEAST_SPEED_UP}); "
            f"{theirs.seconds / alone.seconds:.1f} times with one job",
            speed_up >= LEAST_SPEED_UP,
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=30, help="submissions in the small class")
    parser.add_argument("--large", type=int, default=300, help="submissions in the large class")
    sizes = parser.parse_args()
    if not 0 < sizes.small <= sizes.large:
        parser.error("--small must be 1 or more, and no more than --large")
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        small_class, large_class = Path(name, "small"), Path(name, "large")
        make_class(small_class, sizes.small)
        make_class(large_class, sizes.large)
        small = report(f"agent-course grade, {sizes.small}", grade(small_class, "out"))
        large = report(f"agent-course grade, {sizes.large}", grade(large_class, "out"))
        met = compare_with_nbgrader(small_class, sizes.small, small)
    longer, most = large.seconds / small.seconds, MOST_TIME_GROWTH * sizes.large / sizes.small
    larger = large.megabytes / small.megabytes
    met += [
        judge(
            f"the large class takes {longer:.1f} times as long (at most {most:.1f})", longer <= most
        ),
        judge(
            f"and {larger:.2f} times the memory (at most {MOST_MEMORY_GROWTH})",
            larger <= MOST_MEMORY_GROWTH,
        ),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
