"""The course to run: a JupyterLite for each language, and one Python that they share.

What runs inside them is in course_kit/browser/.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_lib.language import speaking, tr
from course_lib.storage import write_whole

from ..files import CourseError
from ..notebook.files import read_notebook
from ..workspace.carrying import mark, marks_of
from .lite_python import write_python
from .lite_words import read_me, words

KERNEL = "@jupyterlite/pyodide-kernel-extension"
_WIDGETS = "@jupyter-widgets/jupyterlab-manager"
_LOCALES = {"en": "en", "zh": "zh_CN"}
_KIT = Path(__file__).parents[1]
_FOR_A_LAPTOP = ("conftest.py", "pytest.ini", ".*", "__pycache__")
# What JupyterLite's kernel writes into a notebook. If it is there already, opening changes nothing.
_METADATA = {
    "kernelspec": {"name": "python", "display_name": "Python (Pyodide)", "language": "python"},
    "language_info": {
        "codemirror_mode": {"name": "python", "version": 3},
        "file_extension": ".py",
        "mimetype": "text/x-python",
        "name": "python",
        "nbconvert_exporter": "python",
        "pygments_lexer": "ipython3",
        "version": "3.8",
    },
}


def run_link(language: str, name: str) -> str:
    """The address, relative to `build_lite`'s folder, that opens this file of the workspace."""
    return f"{language}/lab/index.html?path={quote(name)}"


def build_lite(out: Path, courses: dict[str, Path]) -> None:
    """`courses` holds a workspace for each language. `out` is replaced once the build has worked."""
    with tempfile.TemporaryDirectory(prefix="course-site-") as name:
        built = Path(name) / "run"
        exercises = {path.name for each in courses.values() for path in each.glob("exercises/*")}
        write_python(built / "python", extension(KERNEL) / "static" / "pypi", exercises)
        for language, workspace in courses.items():
            with speaking(language):
                versions = _prepare(Path(name) / language, workspace, language)
            run_jupyterlite(Path(name) / language, built / language)
            _write_json(built / language / "versions.json", versions)
            _answer_stray_requests(built / language)
        if out.exists():
            shutil.rmtree(out)
        shutil.copytree(built, out)


def extension(name: str) -> Path:
    from jupyter_core.paths import jupyter_path

    for folder in jupyter_path("labextensions", name):
        if Path(folder).is_dir():
            return Path(folder)
    raise CourseError(tr("JupyterLab's extension {name} is not installed.", name=name))


def run_jupyterlite(source: Path, out: Path) -> None:
    """Build the folder's files/ with our extensions alone, whatever others are installed."""
    extensions = [extension(KERNEL), extension(_WIDGETS), *source.glob("course-*")]
    options = {
        "apps": ["lab"],
        "contents": [str(source / "files")],
        "output_dir": str(out),
        "federated_extensions": [str(each) for each in extensions],
        "ignore_sys_prefix": ["federated_extensions"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
    }
    _write_json(source / "jupyter_lite_config.json", {"LiteBuildConfig": options})
    command = [sys.executable, "-X", "utf8", "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=source, capture_output=True)
    if done.returncode:
        said = (done.stdout + done.stderr).decode("utf-8", "replace")[-2000:]
        raise CourseError(tr("JupyterLite could not be built. It said:\n{said}", said=said))


def _answer_stray_requests(lite: Path) -> None:
    """A browser asks the host for an icon, and for a figure before JupyterLab mends its address."""
    # It asks this about each path in a traceback, to see whether it can be a link.
    _write_json(lite / "api" / "resolvePath", {"resolved": []})
    page = lite / "lab" / "index.html"
    icon = b'<head><link rel="icon" href="favicon.ico">'
    page.write_bytes(page.read_bytes().replace(b"<head>", icon, 1))
    if (figures := lite / "files" / "notebooks" / "figures").is_dir():
        shutil.copytree(figures, lite / "lab" / "figures")


def _prepare(source: Path, workspace: Path, language: str) -> dict[str, str]:
    """Gives the version of each notebook's text."""
    shutil.copytree(workspace, source / "files", ignore=shutil.ignore_patterns(*_FOR_A_LAPTOP))
    versions = {}
    for path in source.glob("files/*/*.ipynb"):
        # This joins each output's lines. JupyterLite would show a comma between them.
        notebook = read_notebook(path)
        marks = marks_of(path.read_bytes())
        versions[path.relative_to(source / "files").as_posix()] = version = mark(marks)
        stamp = notebook["metadata"].get("course", {}) | {"cells": marks, "version": version}
        notebook["metadata"] |= _METADATA | {"course": stamp}
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":  # or JupyterLab would strip the saved pictures
                cell["metadata"]["trusted"] = True
        _write_json(path, notebook)
    for path in source.glob("files/**/*.svg"):  # JupyterLite fails on one that is not Latin-1
        path.write_bytes(path.read_text("utf-8").encode("ascii", "xmlcharrefreplace"))
    write_whole(source / "files" / "README.md", read_me().encode("utf-8"))
    manifest = {"_build": {"load": "static/page.js", "extension": "./extension"}}
    package = {"name": "course-page", "version": "1.0.0", "jupyterlab": manifest}
    _write_json(source / "course-page" / "package.json", package)
    page = b"\n".join((_KIT / "browser" / name).read_bytes() for name in ("work.js", "page.js"))
    shutil.copytree(_KIT / "workspace/lab/extensions/course-saving", source / "course-saving")
    write_whole(source / "course-page" / "static" / "page.js", page)
    config = {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": _settings(language),
    }
    _write_json(source / "jupyter-lite.json", config)
    return versions


def _settings(language: str) -> dict[str, Any]:
    kernel = {
        "pyodideUrl": "./../python/start.js",
        "disablePyPIFallback": True,
        # Named here, the kernel takes them as loaded, and leaves them to start.js.
        "loadPyodideOptions": {
            "packages": [
                "micropip",
                "piplite",
                "ipykernel",
                "comm",
                "pyodide-kernel",
                "jedi",
                "ipython",
            ]
        },
    }
    tabs = {"exercises": tr("Exercises: "), "solutions": tr("Solutions: ")}
    return {
        "appName": "agent-course",
        "exposeAppInBrowser": True,  # so that a test can drive it
        # Plain http on a room's network gets no service worker, so nothing may depend on one.
        "disabledExtensions": [
            "@jupyterlite/application-extension:service-worker-manager",
            "@jupyterlab/notebook-extension:cell-executor",  # course-saving has its own
        ],
        "litePluginSettings": {f"{KERNEL}:kernel": kernel},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {
                "autosaveInterval": 5,
                "defaultViewers": {"markdown": "Markdown Preview"},
            },
            "@jupyterlab/translation-extension:plugin": {"locale": _LOCALES[language]},
        },
        "coursePage": {"words": words(), "tabs": tabs, "locale": language},
    }


def _write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, indent=1, ensure_ascii=False).encode("utf-8"))
