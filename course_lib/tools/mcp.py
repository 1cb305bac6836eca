"""The tools of an MCP server: another program, which is asked over its standard input."""

from __future__ import annotations

import itertools
import json
import os
import signal
import sys
import tempfile
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..host import replaceable
from ..language import tr
from ..llm.tool_calls import literal_arguments
from ..secrets import redact
from ..text import notify
from .toolbox import OutcomeUnknown, Tool, Toolbox, ToolError

if TYPE_CHECKING:
    from mcp import Client, StdioServerParameters, types

_MOST_PAGES = 1000  # of the list of tools
_MARK = "COURSE_MCP_SERVER"


@replaceable
@contextmanager
def mcp_tools(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, timeout: float = 25
) -> Iterator[Toolbox]:
    """Start a server, give its tools to the block, and then end it.

    The server gets `env` and the few variables that any program needs, and so none of your keys.
    `timeout` is the seconds that it may take to start, and to answer each call.
    """
    try:
        from anyio.from_thread import start_blocking_portal
        from mcp import StdioServerParameters
    except ImportError:
        raise ImportError(tr('mcp_tools needs the mcp extra: pip install "mcp>=2,<3"')) from None
    if isinstance(command, str | Path) or not command:
        raise ValueError('The command should be a list, such as ["python", "server.py"].')
    program, *arguments = map(str, command)
    variables = {**(env or {}), _MARK: uuid.uuid4().hex}
    server = StdioServerParameters(command=program, args=arguments, env=variables)
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
        portal = stack.enter_context(start_blocking_portal())  # the SDK is async, and we are not
        connection = portal.wrap_async_context_manager(_connect(server, log, timeout))
        try:
            client, listed = connection.__enter__()
        except Exception as error:
            log.seek(0)
            printed = log.read()[-1000:].strip() or "nothing"
            message = f"{program} did not start. {_cause(error, timeout)} It printed: {printed}"
            raise ToolError(redact(message)) from None
        # The block's own exception is not passed in, or the SDK would wrap it in a group.
        stack.callback(connection.__exit__, None, None, None)

        def call(name: str, /, **arguments: Any) -> str:
            try:
                return _observation(
                    portal.call(_within, timeout, client.call_tool, name, arguments)
                )
            except Exception as error:
                kind = ToolError if _was_refused(error) else OutcomeUnknown
                raise kind(_cause(error, timeout)) from None

        yield _toolbox(listed, call)


@asynccontextmanager
async def _connect(
    server: StdioServerParameters, log: Any, timeout: float
) -> AsyncIterator[tuple[Client, list[types.Tool]]]:
    import anyio
    from mcp import Client, stdio_client

    @asynccontextmanager
    async def transport() -> AsyncIterator[Any]:
        async with stdio_client(server, log) as streams:
            cleanup.callback(_end_what_is_left, _process_ids(server))
            yield streams

    with ExitStack() as cleanup, anyio.fail_after(timeout) as starting:
        async with Client(transport()) as client:
            offers_tools = client.server_capabilities and client.server_capabilities.tools
            pages = [await client.list_tools()] if offers_tools else []
            while pages and (cursor := pages[-1].next_cursor) is not None:
                if len(pages) == _MOST_PAGES:
                    raise ToolError("Its list of tools does not end.")
                page = await client.list_tools(cursor=cursor)
                if not cursor and page == pages[0]:  # this server means "no more" by an empty one
                    break
                pages.append(page)
            starting.deadline = float("inf")
            yield client, [tool for page in pages for tool in page.tools]


async def _within(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    import anyio

    with anyio.fail_after(seconds):
        return await function(*arguments)


def _toolbox(listed: list[types.Tool], call: Callable[..., str]) -> Toolbox:
    toolbox = Toolbox()
    for tool in listed:
        # MCP tells getUser from getuser, and a Toolbox does not.
        names = (f"{tool.name}_{n}" if n > 1 else tool.name for n in itertools.count(1))
        name = next(each for each in names if each not in toolbox)
        schema = {"name": name, "description": tool.description, "parameters": tool.input_schema}
        only_reads = bool(tool.annotations and tool.annotations.read_only_hint)
        try:
            toolbox.add(Tool.from_schema(schema, partial(call, tool.name), only_reads))
        except ValueError as error:
            notify(tr("One of the server's tools is left out. {why}", why=error))
    return toolbox


def _observation(result: types.CallToolResult) -> str:
    """The result as text. A model that reads text is told of a picture, and not sent its bytes."""
    parts = []
    for block in result.content:
        content = getattr(block, "resource", block)
        about = [getattr(content, name, None) for name in ("mime_type", "uri")]
        described = f"[{' '.join(map(str, filter(None, [block.type, *about])))}: not shown]"
        parts.append(getattr(content, "text", described))
    if (data := result.structured_content) is not None and not _repeats(parts, data):
        parts.append(json.dumps(data, ensure_ascii=False))
    text = "\n".join(parts) or "(The tool returned nothing.)"
    return f"Error: {text.removeprefix('Error: ')}" if result.is_error else text


def _repeats(texts: list[str], data: Any) -> bool:
    """Whether the text holds the data already. The SDK wraps a plain value or a list in `result`."""
    values = [next(iter(literal_arguments(text)[0]), text) for text in texts]
    wrapped = [{"result": each} for each in [texts, values, *texts, *values]]
    return bool(texts) and data in values + wrapped


def _was_refused(error: Exception) -> bool:
    """Whether the server answered with an error, and so did nothing."""
    from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

    return getattr(error, "code", None) not in (None, CONNECTION_CLOSED, REQUEST_TIMEOUT)


def _cause(error: BaseException, timeout: float) -> str:
    from mcp.types import CONNECTION_CLOSED

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"The MCP server gave no answer in {timeout:g} seconds."
    if getattr(error, "code", None) == CONNECTION_CLOSED:
        return "The MCP server has stopped."
    if isinstance(error, RuntimeError) and "portal" in str(error):
        return "The MCP server has stopped, since its `with` block is over."
    return f"The MCP server failed: {error}"


def _process_ids(server: StdioServerParameters) -> list[int]:
    """The SDK does not say which process it started, so we look among ours for its mark."""
    import psutil

    ids = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            ids += [child.pid] * (child.environ().get(_MARK) == (server.env or {})[_MARK])
    return ids


def _end_what_is_left(ids: list[int]) -> None:
    """The SDK ends the server's children on Windows, but elsewhere only if the server hangs."""
    import psutil

    if sys.platform != "win32":
        for group in ids:
            if not psutil.pid_exists(group):  # or the id has passed to another program
                with suppress(OSError):
                    os.killpg(group, signal.SIGKILL)
