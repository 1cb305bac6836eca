"""For authors: makes everything that is generated, from its one source."""

from pathlib import Path

from course_lib.language import speaking
from course_lib.storage import write_whole

from ..files import CourseError
from ..notebook.handout import handouts, is_worked_in
from .export import exported_modules


def generated_files(root: Path) -> dict[Path, str]:
    if not any((root / "solutions").glob("*.ipynb")):
        raise CourseError(f"{root} has no solutions/ with notebooks in it. Run build beside one.")
    files = handouts(root)
    if (root / "course_lib").is_dir():  # a teacher's edition has exercises only
        from .tables import pages_with_tables  # grading imports this package, and needs no agents

        with speaking("en"):  # whatever COURSE_LANG the author has set
            files |= exported_modules(root) | pages_with_tables(root)
    return files


def translation_files(root: Path) -> dict[Path, str]:
    """These follow from the English, so they are made once that is up to date."""
    if not (root / "translations").is_dir():
        return {}
    from ..notebook.translation import translated_pages
    from .catalogs import updated_catalogs

    return updated_catalogs(root) | translated_pages(root)


def stale_files(root: Path) -> list[Path]:
    """The generated files that are missing, differ from their source, or have none."""
    files = generated_files(root) | translation_files(root)
    found = [*root.glob("exercises/*.ipynb"), *root.glob("course_lib/agents/*.py")]
    return sorted(_differing(files) + [path for path in found if path not in files])


def _differing(files: dict[Path, str]) -> list[Path]:
    return sorted(p for p, text in files.items() if not p.exists() or p.read_text("utf-8") != text)


def build(root: Path) -> list[Path]:
    """Write the generated files that are stale, and return them."""
    if (root / ".course-files.json").exists():
        raise CourseError(
            f"{root} is a learner's workspace, and build would erase the answers in exercises/. "
            "Run it in a clone of the course, or in a folder with your own solutions/."
        )
    return _write(generated_files(root)) + _write(translation_files(root))


def _write(files: dict[Path, str]) -> list[Path]:
    stale = _differing(files)
    for path in stale:
        if path.suffix == ".ipynb" and path.exists() and is_worked_in(path):
            raise CourseError(
                f"{path} has been worked in, and build would erase that. Move it away first."
            )
    for path in stale:
        write_whole(path, files[path].encode("utf-8"))
    return stale
