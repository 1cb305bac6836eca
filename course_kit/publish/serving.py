"""`site --serve`: a file server whose types do not come from Windows' registry, which may be wrong."""

import mimetypes
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ..files import CourseError


class _Handler(SimpleHTTPRequestHandler):
    # A new MimeTypes has Python's own table alone.
    _types = mimetypes.MimeTypes().types_map[True] | {".mjs": "text/javascript"}

    def guess_type(self, path: object) -> str:
        return self._types.get(Path(str(path)).suffix.lower(), "application/octet-stream")

    def log_message(self, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256  # a class opens the page in the same second


def site_server(folder: Path, port: int, room: bool) -> ThreadingHTTPServer:
    try:
        return _Server(("" if room else "127.0.0.1", port), partial(_Handler, directory=folder))
    except OSError as error:
        raise CourseError(f"Port {port} cannot be used ({error.strerror}). Try --port.") from None


def serve_site(folder: Path, port: int, room: bool) -> None:
    with site_server(folder, port, room) as server, suppress(KeyboardInterrupt):
        others = f"Others on this network open http://THIS-COMPUTER'S-ADDRESS:{port}/."
        reach = others if room else "To let other computers open it, add --room."
        print(f"Open http://127.0.0.1:{port}/. {reach} Ctrl-C stops it.", flush=True)
        server.serve_forever()
