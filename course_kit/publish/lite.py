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
from .lite_python import write_python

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
                _prepare(Path(name) / language, workspace, language)
            run_jupyterlite(Path(name) / language, built / language)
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
    extensions = [extension(KERNEL), extension(_WIDGETS), *source.glob("course-page")]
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


def _prepare(source: Path, workspace: Path, language: str) -> None:
    shutil.copytree(workspace, source / "files", ignore=shutil.ignore_patterns(*_FOR_A_LAPTOP))
    for path in source.glob("files/*/*.ipynb"):
        # This joins each output's lines. JupyterLite would show a comma between them.
        notebook = read_notebook(path)
        notebook["metadata"] |= _METADATA
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":  # or JupyterLab would strip the saved pictures
                cell["metadata"]["trusted"] = True
        _write_json(path, notebook)
    for path in source.glob("files/**/*.svg"):  # JupyterLite fails on one that is not Latin-1
        path.write_bytes(path.read_text("utf-8").encode("ascii", "xmlcharrefreplace"))
    write_whole(source / "files" / "README.md", _read_me().encode("utf-8"))
    manifest = {"_build": {"load": "static/page.js", "extension": "./extension"}}
    package = {"name": "course-page", "version": "1.0.0", "jupyterlab": manifest}
    _write_json(source / "course-page" / "package.json", package)
    page = (_KIT / "browser" / "page.js").read_bytes()
    write_whole(source / "course-page" / "static" / "page.js", page)
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": _settings(language)}
    _write_json(source / "jupyter-lite.json", config)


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
        "disabledExtensions": ["@jupyterlite/application-extension:service-worker-manager"],
        "litePluginSettings": {f"{KERNEL}:kernel": kernel},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {
                "autosaveInterval": 5,
                "defaultViewers": {"markdown": "Markdown Preview"},
            },
            "@jupyterlab/translation-extension:plugin": {"locale": _LOCALES[language]},
        },
        "coursePage": {"kept": tr("Your work is kept in this browser only"), "tabs": tabs},
    }


def _read_me() -> str:
    paragraphs = [
        tr("# The course in your browser"),
        tr(
            "The lessons are in `notebooks`, and their exercises in `exercises`. Python runs inside "
            "this page, and your work is sent nowhere."
        ),
        tr("## Where your work is kept"),
        tr(
            "In this browser's storage for this address, on this computer. It is saved every few "
            "seconds, and stays after a reload or an update of the site. **It is lost if you clear "
            "the site's data or close a private window**, and another browser or address does not "
            "have it. To keep a copy, right-click a file and choose Download."
        ),
        tr(
            "Once you have changed or run a notebook, you see your own copy. To get the site's "
            "newest one as well, rename yours."
        ),
        tr("## Your progress, and handing in"),
        "```python\nfrom course_kit import hand_in, progress\n\nprogress()\n```",
        tr('`hand_in(name="Your Name")` downloads one zip of your answers, for your teacher.'),
        tr("## A real model"),
        "```python\nfrom course_lib import ask_for_model\n\nllm = ask_for_model()\n```",
        tr(
            "Run this in a notebook, in place of making a `.env` file. It asks for the model, its "
            "address and your key, and `get_llm()` then gives that model in this notebook. The key "
            "is never saved, so you type it again after a reload. The model's server has to allow "
            "calls from a web page: for Ollama, set `OLLAMA_ORIGINS` to this site's address."
        ),
        tr("## If a cell never ends"),
        tr("The stop button cannot end a running cell here. Choose Kernel, then Restart Kernel."),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, indent=1, ensure_ascii=False).encode("utf-8"))
