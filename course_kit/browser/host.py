"""What a browser does in place of each `@replaceable` function.

Most methods import what they need, so that a kernel starts with no more than it must.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from course_lib import LLMError, MockLLM
from course_lib.language import tr
from course_lib.llm import LLM, failures
from course_lib.llm.address import shown_url
from course_lib.mock.server import respond
from course_lib.secrets import redact
from course_lib.storage import write_whole
from course_lib.text import notify_once

from ..checks.limits import TooSlow, is_being_graded
from ..files import CourseError
from . import alarm, page
from .python import run_inside

if TYPE_CHECKING:
    from ..evaluation.tasks.downloads import PublicFile
    from ..marking.running.process import Watch

CHECK_SECONDS = 10.0  # a browser is slower, and has no clock for the processor's time


class Browser:
    # It has no threads.

    call_with_timeout = staticmethod(alarm.call_within)

    def start_job(self, job: Callable[[], None]) -> None:
        """The same jobs start as on a laptop, so a lesson makes the same calls. They take turns."""
        job()

    def before_timing_threads(self) -> None:
        notify_once(page.no_threads_notice())

    def file_lock(self) -> AbstractContextManager[object]:
        return nullcontext()

    def run_coroutine(self, work: Coroutine[Any, Any, Any]) -> Any:
        import asyncio

        from pyodide.ffi import can_run_sync, run_sync

        if can_run_sync():
            task = asyncio.ensure_future(work)
            run_sync(asyncio.wait([task], timeout=min(alarm.seconds_left() + 0.01, 86_400)))
            if task.cancel():
                alarm.raise_if_time_is_up()
                raise TimeoutError
            return task.result()
        with closing(work):
            try:
                work.send(None)
            except StopIteration as end:  # it had nothing to wait for
                return end.value
        raise RuntimeError(page.cannot_wait_notice())

    def run_in_time(self, examine: Callable[[], None]) -> None:
        if is_being_graded():
            return examine()
        try:
            alarm.call_within(examine, CHECK_SECONDS)
        except TimeoutError as error:
            if not isinstance(error.__cause__, alarm.TimeIsUp):
                raise
            raise TooSlow().with_traceback(error.__cause__.__traceback__) from None

    # It has no processes.

    run_script = staticmethod(run_inside)

    def started_worker(self, files: dict[str, bytes], lessons: list[str], watch: Watch) -> Any:
        from .marking import started_inside

        return started_inside(files, lessons, watch)

    def mcp_tools(self, *args: object, **options: object) -> NoReturn:
        raise ImportError(
            tr("An MCP server is another program, so it runs only in the installed course.")
        )

    # It has no sockets, and does not say why a request failed.

    def connect_seconds(self, timeout: float) -> float:
        return timeout  # connecting lasts until the reply begins

    def network_kind(self, error: BaseException | None, proxy: str | None) -> str:
        import httpx2

        if isinstance(error, httpx2.TimeoutException):
            return "timeout"
        return "connection" if isinstance(error, httpx2.ConnectError) else "cut_off"

    def explain(
        self, failure: failures.Failure, model: str, url: str | None, timeout: float
    ) -> LLMError:
        if failure.kind != "connection":
            return inspect.unwrap(failures.explain)(failure, model, url, timeout)  # type: ignore[no-any-return]
        message = tr(
            "The browser could not call {url}. Either nothing is listening there, or that server does "
            "not allow calls from a web page (CORS). For Ollama, set OLLAMA_ORIGINS={origin} and start "
            "it again. A provider that allows no web page needs the installed course.",
            url=shown_url(url),
            origin=page.page_origin(),
        )
        return LLMError(redact(message), failure.kind)

    @contextmanager
    def serve_mock(self, llm: LLM | None = None) -> Iterator[str]:
        """A page cannot be a server, so a request to this address is answered before it leaves."""
        import httpx2

        model, url = llm or MockLLM(), "http://mock.invalid/v1"
        send = httpx2.HTTPTransport.handle_request

        def answer(transport: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
            if not str(request.url).startswith(url):
                return send(transport, request)
            status, kind, body = respond(model, request.read())
            return httpx2.Response(status, headers={"Content-Type": kind}, content=body)

        httpx2.HTTPTransport.handle_request = answer  # type: ignore[method-assign, assignment]
        try:
            yield url
        finally:
            httpx2.HTTPTransport.handle_request = send  # type: ignore[method-assign]

    # Its files are out of the learner's reach, but for those beside a notebook.

    def key_patterns(self) -> list[tuple[str, int]]:
        """The site's build writes them down, since detect-secrets has no wheels for a browser."""
        return list(json.loads(Path(__file__).with_name("key_patterns.json").read_bytes()))

    def deliver(self, target: Path) -> str:
        page.offer_download(target)
        return tr("Hand in {zip}, which is now among your downloads.", zip=target.name)

    def download(self, file: PublicFile, source: str) -> bytes:
        from ..evaluation.tasks.downloads import HOME, cached, is_genuine

        kept = cached(file)
        for copy in Path().glob(f"*{kept.suffix}"):  # by any name: two of the files share one
            if copy.is_file() and is_genuine(content := copy.read_bytes(), file):
                return content
        with suppress(OSError):
            if is_genuine(content := page.download(f"{source}/{file.path}"), file):
                write_whole(kept, content)
                return content
        raise CourseError(
            tr(
                "Could not get {file}. On a computer with the internet, download {home}/{path} and "
                "drag it into the list of files, beside this notebook. Then run the cell again.",
                file=kept.name,
                home=HOME,
                path=file.path,
            )
        )
