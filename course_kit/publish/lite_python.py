"""The site's python/ folder: Pyodide, and the course and its dependencies in zips.

A kernel loads start.zip and course.zip. Each other zip waits until one of its modules is imported.
"""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product
from pathlib import Path, PurePosixPath

import polib

import course_lib
from course_lib.credentials import key_patterns
from course_lib.storage import write_whole

from ..files import course_root
from ..notebook.handout import CODE_STUB, TEXT_STUB, handed_out
from ..notebook.pieces import in_cell, pieces
from ..notebook.translation import PAGES, catalog_for, catalog_path
from .lite_bytecode import bytecode
from .lite_downloads import pyodide_files, wheels

# A package that a laptop has too is at the version in constraints.txt, except IPython, whose version
# is the one that JupyterLite's kernel is made for.
PACKAGES = {
    "start": """
        asttokens==3.0.2 comm==0.2.3 decorator==5.3.2 executing==2.3.0 ipython==9.12.0
        ipython_pygments_lexers==1.2.0 matplotlib-inline==0.2.2 micropip==0.11.1
        prompt_toolkit==3.0.53 pure_eval==0.2.4 Pygments==2.21.1 stack-data==0.6.3 traitlets==5.16.1
        wcwidth==0.9.6 typing_extensions==4.16.0 python-dotenv==1.2.4 simpleeval==1.0.8
        Jinja2==3.1.6 MarkupSafe==3.0.4 polib==1.2.0""",
    "pydantic": """
        pydantic==2.14.4 pydantic_core==2.50.5 annotated-types==0.8.0 typing-inspection==0.4.5""",
    "widgets": "ipywidgets==8.1.9",
    "schemas": """
        jsonschema==4.26.0 jsonschema-specifications==2025.9.1 referencing==0.37.0 attrs==26.1.0
        rpds-py==2026.12.2""",
    "openai": """
        openai==3.76.1 httpx2==2.18.2 httpx2-jsfetch==1.0 anyio==4.16.0 idna==3.22 jiter==0.21.0
        sniffio==1.3.1""",
    "files": "chardet==7.8.0 platformdirs==4.16.0 tqdm==4.70.2",
}
KERNEL_WHEELS = ("ipykernel", "piplite", "pyodide_kernel")  # these come with JupyterLite's kernel
_STDLIB, _SITE_PACKAGES = "/lib/python314.zip", "/lib/python3.14/site-packages"
_SELDOM_RUN = (
    r"pygments/lexers/(?!__init__|_mapping|python)|pydantic/v1/"
    r"|openai/resources/(?!chat|__init__)|openai/types/(?!chat|graders|responses|shared)\w+/"
)
_NEVER_USED = r"/$|\.py[di]$|\.data/"  # folders, Windows' code, types, and JupyterLab's files
_KIT = Path(__file__).parents[1]
_KINDS = (".py", ".toml", ".html", ".po", ".jsonl", ".json")  # an allow-list: no .env is packed
_LEFT_OUT = ("course", "authoring", "classroom", "publish")  # of course_kit
_EVALUATION = "course_kit.evaluation"  # with its stored results, it is most of the course's size

Files = dict[str, bytes]


def write_python(out: Path, kernel_wheels: Path, exercises: Collection[str]) -> None:
    """`exercises` are the file names of the notebooks that progress() should know."""
    zips = {name: unpacked(wheels(pins.split())) for name, pins in PACKAGES.items()}
    later = {
        path.split("/")[0].removesuffix(".py"): name
        for name, files in zips.items()
        for path in files
        if name != "start" and path.endswith(".py")
    }
    zips["start"] |= unpacked([next(kernel_wheels.glob(f"{n}-*.whl")) for n in KERNEL_WHEELS])
    zips["course"], zips["evaluation"], later[_EVALUATION] = (
        _blank_edition(exercises),
        {},
        "evaluation",
    )
    for path, content in _course_code().items():
        is_later = path.replace("/", ".").startswith(_EVALUATION)
        zips["evaluation" if is_later else "course"][path] = content
    zips["course"]["course_kit/browser/later.json"] = json.dumps(later).encode()
    zips["course"]["course_kit/browser/key_patterns.json"] = json.dumps(key_patterns()).encode()
    for name, files in zips.items():
        write_whole(out / f"{name}.zip", _zipped(_laid_out(name, files)))
    write_whole(out / "start.js", (_KIT / "browser" / "start.js").read_bytes())
    _write_runtime(out)


def _write_runtime(out: Path) -> None:
    files = pyodide_files()
    # With no packages listed, Pyodide asks for none that the site lacks.
    lock = json.loads(files["pyodide-lock.json"]) | {"packages": {}}
    files["pyodide-lock.json"] = json.dumps(lock).encode()
    library = unpacked([io.BytesIO(files["python_stdlib.zip"])])
    sources = {f"{_STDLIB}/{path}": library[path] for path in library if path.endswith(".py")}
    for place, code in bytecode("stdlib", sources).items():
        path = place.removeprefix(f"{_STDLIB}/")
        library[f"{path}c"] = code
        del library[path]
    files["python_stdlib.zip"] = _zipped(library)
    for name, content in files.items():
        # Not every file host knows that .mjs is JavaScript, and a browser insists on being told.
        write_whole(out / name.replace(".mjs", ".js"), content)


def _laid_out(name: str, files: Files) -> Files:
    """Unpacking is slow, so Python imports from the zip itself, where it can.

    It cannot for the course, which reads its own files, or for a package with compiled code.
    The sources stay, for tracebacks and for a learner who wants to read them.
    """
    loose = {path.split("/")[0] for path in files if re.search(r"^course_|\.so$", path)}
    laid_out, sources, targets = {}, {}, {}
    for path, content in files.items():
        is_loose, file = path.split("/")[0] in loose, PurePosixPath(path)
        laid_out[f"unpack/{path}" if is_loose else path] = content
        if path.endswith(".py") and not re.match(_SELDOM_RUN, path):
            place = (
                f"{_SITE_PACKAGES}/{path}" if is_loose else f"{_SITE_PACKAGES}/{name}.zip/{path}"
            )
            cached = f"unpack/{file.parent}/__pycache__/{file.stem}.cpython-314.pyc"
            sources[place], targets[place] = content, cached if is_loose else f"{path}c"
    if not (
        compiled := bytecode(name, sources)
    ):  # from a zip, Python would compile each file twice
        return {f"unpack/{path}": content for path, content in files.items()}
    return laid_out | {targets[place]: code for place, code in compiled.items()}


def unpacked(archives: Iterable[Path | io.BytesIO]) -> Files:
    files: Files = {}
    for each in archives:
        with zipfile.ZipFile(each) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    return {name: data for name, data in files.items() if not re.search(_NEVER_USED, name)}


def _course_code() -> Files:
    return {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for package in (Path(course_lib.__file__).parent, _KIT)
        for path in sorted(package.rglob("*"))
        if path.suffix in _KINDS and path.relative_to(package).parts[0] not in _LEFT_OUT
    }


def _blank_edition(exercises: Collection[str]) -> Files:
    """What marking reads as the teacher's notebooks: every check, and no model answer."""
    root, asked = course_root(), defaultdict[str, list[str]](list)
    files = {"course_kit/course/notebooks/.keep": b""}  # by which `course_root` knows the folder
    for path in sorted(root.glob("solutions/*.ipynb")):
        if path.name in exercises and "/." not in (name := path.relative_to(root).as_posix()):
            files[f"course_kit/course/{name}"] = blank = without_answers(path)
            for cell in json.loads(blank)["cells"]:
                asked[path.name] += pieces(cell["source"], in_cell(cell["cell_type"] == "code"))
    # Marking knows a translated cell by the catalog, which also has the model answers' words.
    for language, name in product(PAGES, asked):
        catalog, kept = catalog_for(root, language, name), polib.POFile()
        known = sorted(catalog.keys() & asked[name])
        kept.extend(polib.POEntry(msgid=text, msgstr=catalog[text]) for text in known)
        place = catalog_path(Path("course_kit/course"), language, name)
        files[place.as_posix()] = str(kept).encode("utf-8")
    return files


def without_answers(path: Path) -> bytes:
    """A solution notebook that hands out the same blanks, with nothing between its markers."""
    notebook = json.loads(path.read_bytes())
    stub = re.compile(rf"(?m)^( *){CODE_STUB[0]}\n *{CODE_STUB[1]}$|{re.escape(TEXT_STUB)}")
    for cell in notebook["cells"]:
        is_answer = cell["metadata"].get("nbgrader", {}).get("solution", False)
        blank = handed_out(
            "".join(cell["source"]), cell["cell_type"] == "code", is_answer, path.name
        )
        emptied = r"\1### BEGIN SOLUTION\n\1pass\n\1### END SOLUTION"
        cell["source"] = stub.sub(emptied, blank) if is_answer else blank
        cell.update({"outputs": []} if "outputs" in cell else {})
    return json.dumps(notebook | {"metadata": {}}).encode()


def _zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
