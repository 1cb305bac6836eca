"""What Python asks of the web page. `course_page` is the page's side, from start.js."""

import base64
import json
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from course_lib.language import tr

# What `run_python`'s code may do, while that code runs in this very Python.
guard: ContextVar[Any] = ContextVar("guard", default=None)


def no_threads_notice() -> str:
    return tr(
        "A browser has no threads, so steps that would run at once take turns here, and save no time."
    )


def cannot_wait_notice() -> str:
    return tr("This browser cannot make Python wait. Use a recent Chrome or Firefox.")


def download(url: str, is_ours: bool = False) -> bytes:
    import course_page
    from pyodide.ffi import JsException

    try:
        return bytes(course_page.get(url, is_ours).to_bytes())
    except JsException as error:
        raise OSError(error.message if error.name == "Error" else error.name) from None


def offer_download(path: Path) -> None:
    """Have the browser save this file among the user's downloads."""
    import course_page

    content = base64.b64encode(path.read_bytes()).decode()
    course_page.ask(json.dumps({"kind": "download", "name": path.name, "content": content}))


def page_origin() -> str:
    import js

    return str(js.location.origin)
