"""Writes the small files that test_stored.py opens. Run it with a release's own Python:

python /path/to/tests/stored/make.py     # in a clean checkout of that release
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TASK = "What is the temperature in Beijing times 3, plus 5?"
UNITS_TASK = "How much longer is the River Issen than Lantern Bridge, in metres?"
METHODS = ["react", "plan_and_solve"]
REACT, PLANS, COMBINING = "02_react.ipynb", "05_plan_and_solve.ipynb", "10_combining_them.ipynb"


def write_stored(root, folder):
    from course_lib import MockLLM, Recording, agents
    from course_lib.tools import default_tools

    def course(*arguments):
        subprocess.run([sys.executable, "-m", "course_kit", *arguments], cwd=folder, check=True)

    for name in METHODS:
        llm = Recording(folder / "recording.jsonl", "weather", name, live=MockLLM())
        run = getattr(agents, name)(TASK, llm, default_tools())
    if hasattr(run, "save"):
        run.save(folder / "run.json")
        (folder / "run.txt").write_text(str(run), "utf-8")
    agents.reflexion(UNITS_TASK, MockLLM(), default_tools(), memory=folder / "memory.jsonl")

    (folder / "questions.csv").write_text("question,answer\nWhat is 17 * 23?,391\n", "utf-8")
    course(
        "compare", "questions.csv", "--mock", "--methods", ",".join(METHODS), "--out", "compared"
    )

    course("start", "workspace", "--no-launch", "--no-solutions")
    for path in list((folder / "workspace").rglob("*.*")):
        is_kept = path.parent.name == "exercises" and path.name in (REACT, PLANS)
        if not is_kept and path.name != ".course-files.json":
            path.unlink()

    for student, name in [("Ann", REACT), ("Ann", PLANS), ("Ann", COMBINING), ("Bo", REACT)]:
        solved = (root / "solutions" / name).read_text("utf-8")
        if student == "Bo":
            solved = solved.replace("range(max_steps)", "range(max_steps + 1)")
        (folder / "class" / student).mkdir(parents=True, exist_ok=True)
        (folder / "class" / student / name).write_text(json.dumps(json.loads(solved)), "utf-8")
    course("grade", "class", "--out", "marks")
    if (sheet := folder / "marks" / "marks.csv").exists():
        sheet.write_text("student,exercise,points,max_points\nAnn,02-written,3,4\n", "utf-8")
        course("grade", "class", "--out", "marks")


if __name__ == "__main__":
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    with tempfile.TemporaryDirectory() as name:
        write_stored(Path.cwd(), Path(name))
        shutil.make_archive(
            str(Path(__file__).with_name(commit)), "xztar", name, owner="", group=""
        )
