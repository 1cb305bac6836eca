"""What the page's own buttons do. Each runs in a kernel of its own, which has the learner's files."""

import base64
import json
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_lib.language import tr

from ..files import CourseError
from ..workspace.backup import packed, restore, unpacked
from ..workspace.replacing import Replacer
from . import page
from .mirror import ROOT


def answer(request: str) -> None:
    """Prints JSON for work.js."""
    asked = json.loads(base64.b64decode(request))
    try:
        said = {"update": _update, "save": _save, "bring": _bring}[asked["kind"]](asked)
        print(json.dumps({"said": said}))
    except (CourseError, OSError) as error:
        print(json.dumps({"error": str(error)}))


def _current(asked: dict[str, Any], name: str) -> bytes | None:
    if name not in asked["notebooks"]:
        return None
    return page.download(f"{asked['site']}files/{quote(name)}", is_ours=True)


def _update(asked: dict[str, Any]) -> str:
    replacer = Replacer(ROOT)
    for name in asked["names"]:
        if current := _current(asked, name):
            replacer.replace(name, current, {name: (ROOT / name).read_bytes()})
    report = replacer.report()
    return report and f"{tr('The text of the course has changed.')} {report}"


def _save(asked: dict[str, Any]) -> str:
    target = Path("/tmp", f"my-course-work-{date.today()}.zip")
    target.write_bytes(packed(ROOT, asked["names"]))
    page.offer_download(target)
    return ""


def _bring(asked: dict[str, Any]) -> str:
    files = {name: base64.b64decode(content) for name, content in asked.get("files", {}).items()}
    if "zip" in asked:
        files = unpacked(base64.b64decode(asked["zip"]), asked["title"])
    return restore(ROOT, files, lambda name: _current(asked, name))
