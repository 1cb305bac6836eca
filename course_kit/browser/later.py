"""The packages that a kernel starts without. Each zip is fetched when it is first imported from."""

import importlib
import json
import sys
from pathlib import Path

import course_page

from course_lib.language import tr
from course_lib.runtime.threads import temporarily

from ..files import CourseError
from . import page


class Later:
    """Python asks this first about every import."""

    def __init__(self) -> None:
        self._zips: dict[str, str] = json.loads(Path(__file__).with_name("later.json").read_bytes())
        # Now, since `run_python` and marking undo what happens to sys.path while they run.
        sys.path += [course_page.place_of(name) for name in sorted(set(self._zips.values()))]

    def find_spec(self, name: str, *_: object) -> None:
        if not (wanted := self._zips.get(name)):
            return
        try:
            content = page.download(course_page.beside(f"{wanted}.zip"), is_ours=True)
        except OSError:
            raise CourseError(
                tr(
                    "The site did not send {name}. Check the network, and run the cell again.",
                    name=name,
                )
            ) from None
        with temporarily(page.guard, None):
            course_page.install(wanted, content)
        self._zips = {module: each for module, each in self._zips.items() if each != wanted}
        importlib.invalidate_caches()
