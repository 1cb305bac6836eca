"""`agent-course site`: the course as one static folder, to read and to run."""

import json
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from course_lib.language import LANGUAGES

from ..files import CourseError, OutputFolder
from ..workspace.update import update_workspace
from .lite import build_lite

_SITE_EXTRA = ("furo", "jupyterlite_core", "jupyterlite_pyodide_kernel", "myst_nb", "sphinx")


def build_site(out: Path, lessons: str = "", solutions: bool = True) -> None:
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Name a folder for the site.")
    if not all(map(find_spec, _SITE_EXTRA)):
        raise CourseError(
            'This needs the site extra. In the course\'s folder, run: pip install ".[site]"'
        )
    from .reading import build_pages  # it imports Sphinx

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        site, courses = Path(scratch, "site"), {code: Path(scratch, code) for code in LANGUAGES}
        for code, course in courses.items():
            update_workspace(course, solutions, lessons=lessons, language=code)
        build_lite(site / "run", courses)
        build_pages(site, courses)
        (site / ".nojekyll").touch()  # or GitHub Pages would leave out _static/
        replace_site(out, site)


def replace_site(out: Path, new: Path) -> None:
    """Files of an earlier build go, so that no solution lingers. The user's own files stay."""
    files = {p.relative_to(new).as_posix(): p.read_bytes() for p in new.rglob("*") if p.is_file()}
    folder = OutputFolder(out)
    with suppress(OSError, ValueError, TypeError):  # release 92b8d9f kept its checksums here
        folder.written = dict(json.loads((out / ".site-files.json").read_bytes())) | folder.written
    for name in files.keys() | folder.written:
        if folder.is_edited(name, files.get(name)):  # a renamed copy would be published too
            raise CourseError(
                f"{out / name} was not made by this command, or has been edited since, so nothing "
                "was written. Move it away, or name another folder with --out."
            )
    folder.remove(folder.written.keys() - files)
    folder.written = {name: folder.written[name] for name in folder.written.keys() & files}
    folder.write(files.items())
    (out / ".site-files.json").unlink(missing_ok=True)
