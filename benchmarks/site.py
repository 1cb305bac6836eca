"""The browser edition with a cold cache on loopback, against an empty notebook in plain JupyterLite.

The plain one has the same JupyterLite and Pyodide, and what its kernel asks for as it starts.
Needs the dev extra and Chromium.
"""

import hashlib
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from course_kit.publish.lite import KERNEL, build_lite, run_jupyterlite, run_link
from course_kit.publish.lite_downloads import pyodide_files, wheels
from course_kit.publish.lite_python import PACKAGES
from course_kit.workspace.update import update_workspace
from course_lib.storage import write_whole

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from in_browser import Lab, chromium, serving, shown  # noqa: E402

MOST_TIMES, MOST_MB, MOST_CHECK_SECONDS = 0.8, 40, 2
ROUNDS = 3
_THE_COURSES = ("python-dotenv", "simpleeval", "Jinja2", "MarkupSafe", "polib")
_SELECT = "(index) => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }"


def build_plain(source: Path, out: Path) -> None:
    pins = [pin for pin in PACKAGES["start"].split() if not pin.startswith(_THE_COURSES)]
    pins += ["jedi==0.19.2", "parso==0.8.8"]
    files, packages = pyodide_files(), {}
    for pin, wheel in zip(pins, wheels(pins), strict=True):
        name, version = pin.lower().replace("_", "-").split("==")
        files[wheel.name] = wheel.read_bytes()
        packages[name] = {
            **{"name": name, "version": version, "file_name": wheel.name, "install_dir": "site"},
            **{"imports": [], "depends": [], "package_type": "package"},
            "sha256": hashlib.sha256(files[wheel.name]).hexdigest(),
        }
    packages["jedi"]["depends"] = ["parso"]
    packages["ipython"]["depends"] = sorted(packages.keys() - {"ipython", "micropip"})
    lock = json.loads(files["pyodide-lock.json"]) | {"packages": packages}
    files["pyodide-lock.json"] = json.dumps(lock).encode()

    cell = {"cell_type": "code", "source": "6 * 7", "metadata": {}, "outputs": []}
    notebook = {"cells": [cell], "nbformat": 4, "nbformat_minor": 4}
    notebook["metadata"] = {"kernelspec": {"name": "python", "display_name": "Python"}}
    kernel = {"pyodideUrl": "./pyodide/pyodide.mjs", "disablePyPIFallback": True}
    settings = {"exposeAppInBrowser": True, "litePluginSettings": {f"{KERNEL}:kernel": kernel}}
    write_whole(source / "files" / "empty.ipynb", json.dumps(notebook).encode())
    write_whole(
        source / "jupyter-lite.json", json.dumps({"jupyter-config-data": settings}).encode()
    )
    run_jupyterlite(source, out)
    for name, content in files.items():
        write_whole(out / "pyodide" / name, content)


def first_result(server, link: str, cell: int, expected: str) -> tuple[float, float]:
    """The seconds and megabytes from the click to the result, in a browser that has just started."""
    with chromium() as browser:
        lab, start = Lab(browser), len(server.log)
        began = time.perf_counter()
        lab.visit(f"http://127.0.0.1:{server.server_port}/{link}")
        lab.command("notebook:clear-all-cell-outputs")
        lab.page.evaluate(_SELECT, cell)
        lab.command("notebook:run-cell")
        seconds = time.perf_counter() - began
        assert expected in shown(lab.cells()[0])
        return seconds, sum(size for _, _, size in server.log[start:]) / 1e6


def check_seconds(server) -> dict[str, float]:
    """Each check of each solution, from Shift+Enter to its result, in a new kernel for each notebook."""
    seconds = {}
    with chromium() as browser:
        for path in sorted(ROOT.glob("solutions/*.ipynb")):
            lab = Lab(browser)
            link = run_link("en", f"solutions/{path.name}")
            lab.visit(f"http://127.0.0.1:{server.server_port}/run/{link}")
            for index, cell in enumerate(json.loads(path.read_bytes())["cells"]):
                if cell["cell_type"] == "code":
                    lab.page.evaluate(_SELECT, index)
                    began = time.perf_counter()
                    lab.command("notebook:run-cell")
                    if (marked := cell["metadata"].get("nbgrader", {})).get("grade"):
                        seconds[marked["grade_id"]] = time.perf_counter() - began
            checks = [c for c in lab.cells() if c["metadata"].get("nbgrader", {}).get("grade")]
            assert all("Passed" in shown(cell) for cell in checks), path.name
            lab.context.close()
    return seconds


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        update_workspace(top / "course", True, language="en")
        build_lite(top / "www" / "run", {"en": top / "course"})
        build_plain(top / "plain", top / "www" / "plain")
        lesson = f"run/{run_link('en', 'notebooks/00_start_here.ipynb')}"
        plain, ours = [], []
        with serving(top / "www") as server:
            for _ in range(ROUNDS):
                plain.append(first_result(server, "plain/lab/index.html?path=empty.ipynb", 0, "42"))
                ours.append(first_result(server, lesson, 1, "Answer: 83"))
            checks = check_seconds(server)
    for label, runs in [
        ("An empty notebook's first result", plain),
        ("The first agent's answer", ours),
    ]:
        times = sorted(seconds for seconds, _ in runs)
        spread = f"{times[0]:.1f} to {times[-1]:.1f}"
        print(
            f"{label}: {statistics.median(times):.1f} s ({spread}), {max(mb for _, mb in runs):.1f} MB."
        )
    ratio = statistics.median(s for s, _ in ours) / statistics.median(s for s, _ in plain)
    slowest = sorted(checks, key=checks.__getitem__, reverse=True)[:3]
    print(f"That is {ratio:.2f} times as long. The target is {MOST_TIMES}, and under {MOST_MB} MB.")
    print(f"{len(checks)} checks: a median of {statistics.median(checks.values()):.2f} s.", end=" ")
    print(f"The slowest: {', '.join(f'{each} {checks[each]:.2f} s' for each in slowest)}.")
    is_small = max(mb for _, mb in ours) < MOST_MB
    return int(not (ratio <= MOST_TIMES and is_small and checks[slowest[0]] < MOST_CHECK_SECONDS))


if __name__ == "__main__":
    sys.exit(main())
