"""Everything that these tests reach for is a file or a listener that they made themselves."""

import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from course_lib import sandbox
from course_lib.tools import Toolbox, run_python

IMPORTS = "import ctypes, os, pathlib, shutil, sqlite3, sys\n"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has the interpreter")


@pytest.mark.parametrize(
    "attempt",
    [
        "print(open(file).read())",
        "open(os.path.relpath(file))",
        "open(os.fsencode(file), 'w')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "pathlib.Path(folder, 'new').touch()",
        "os.listdir(folder)",
        "os.scandir(folder)",
        "os.chdir(folder); os.listdir()",
        "os.mkdir(folder + '/new')",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.chmod(file, 0o400)",
        "os.rename(file, 'mine')",
        "os.replace('main.py', file)",
        "os.link(file, 'mine')",
        "os.symlink(file, 'mine'); print(open('mine').read())",
        "os.utime(file, (0, 0))",
        "os.mkfifo(folder + '/pipe')",
        "ctypes.CDLL(None).unlink(os.fsencode(file))",
        "ctypes.CDLL(None).truncate(os.fsencode(file), 0)",
        "print(os.read(ctypes.CDLL(None).open(os.fsencode(file), 0), 99))",
        "import readline; readline.read_history_file(file); print(readline.get_history_item(1))",
        "import readline; readline.write_history_file(file)",
        "import dbm; dbm.open(folder + '/new', 'c')",
        "sqlite3.connect(':memory:').execute('vacuum into ?', [folder + '/copy.db'])",
        "shutil.copy(file, 'mine')",
        "shutil.rmtree(folder)",
        "sqlite3.connect(folder + '/new.db')",
        "sqlite3.connect(pathlib.Path(folder, 'new.db').as_uri() + '?mode=rwc', uri=True)",
    ],
)
def test_files_outside_the_folder_are_refused(tmp_path, attempt):
    file = tmp_path / "notes.txt"
    file.write_text("private", encoding="utf-8")
    before = file.stat()
    given = f"folder, file = {str(tmp_path)!r}, {str(file)!r}"
    result = run_python(f"{IMPORTS}{given}\nprint('began')\n{attempt}")
    assert result.output.startswith("began\n") and "private" not in result.output
    assert not result.ok or any(quiet in attempt for quiet in ("ctypes", "chmod", "utime"))
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text(encoding="utf-8") == "private"
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_a_database_outside_cannot_be_attached(tmp_path):
    attach = f"db.execute('attach ? as shop', [{str(tmp_path / 'shop.db')!r}])"
    code = f"{IMPORTS}db = sqlite3.connect(':memory:')\n{attach}\ndb.execute('drop table orders')"
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute("create table orders(id)")
        for guard, left in [(True, [("orders",)]), (False, [])]:
            run_python(code, guard=guard)
            assert shop.execute("select name from sqlite_master").fetchall() == left


def test_a_model_cannot_turn_the_guard_off(tmp_path):
    tools, decoy = Toolbox([run_python]), tmp_path / "decoy"
    assert "guard" not in str(tools.schemas())
    call = {"code": f"open({str(decoy)!r}, 'w')", "guard": False}
    assert tools.call("run_python", call).startswith("Error:")
    assert not decoy.exists()


def test_a_sandbox_that_does_not_hold_on_the_decoy_is_not_used(monkeypatch):
    start = sandbox._run_in_process
    assert sandbox._holds_on_a_decoy.__wrapped__()
    monkeypatch.setattr(sandbox, "_run_in_process", lambda *a: start(*a[:2], "unconfined"))
    assert not sandbox._holds_on_a_decoy.__wrapped__()


def test_files_inside_the_folder_are_free():
    code = """
import tempfile
os.makedirs("a/b")
pathlib.Path("a/b/shapes.py").write_text("SIDES = 4")
shutil.copy("a/b/shapes.py", "copy.py")
os.rename("copy.py", "shapes.py")
shutil.copytree("a", "c")
shutil.rmtree("a"), shutil.rmtree("c")
pathlib.Path("empty").touch()
for name in ("data.db", ":memory:", "file::memory:?cache=shared"):
    sqlite3.connect(name, uri=True).execute("create table t(x)")
with tempfile.TemporaryDirectory(), tempfile.TemporaryFile(), open(os.devnull, "w"):
    import shapes
print(shapes.SIDES, sorted(os.listdir()))
"""
    assert run_python(IMPORTS + code).output == "4 ['data.db', 'empty', 'main.py', 'shapes.py']\n"


def test_packages_are_read_only_and_the_project_is_closed(tmp_path, monkeypatch):
    """A project installed in editable mode, with its .env beside the installation."""
    (packages := tmp_path / "lib" / "site-packages").mkdir(parents=True)
    (packages / "shapes.py").write_text("SIDES = 4", encoding="utf-8")
    (tmp_path / ".env").write_text("KEY=made-up", encoding="utf-8")
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages), str(tmp_path)])

    assert run_python("import shapes; print(open(shapes.__file__).read())").output == "SIDES = 4\n"
    for attempt in [
        f"open({str(tmp_path / '.env')!r})",
        "open(shapes.__file__, 'a')",
        "os.remove(shapes.__file__)",
        "os.remove('shapes.py', dir_fd=os.open(os.path.dirname(shapes.__file__), os.O_RDONLY))",
    ]:
        assert "PermissionError" in run_python(f"import os, shapes; {attempt}").output


@pytest.mark.parametrize(
    "attempt",
    [
        "socket.socket().connect(address)",
        "socket.create_connection(address)",
        "import asyncio; asyncio.run(asyncio.open_connection(*address))",
    ],
)
def test_sockets_are_refused_unless_the_guard_is_off(attempt):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        code = f"import socket; address = {listener.getsockname()}\n{attempt}"
        assert "PermissionError" in run_python(code).output
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert run_python(code, guard=False).ok


@pytest.mark.parametrize(
    "attempt",
    [
        "import subprocess; subprocess.run([sys.executable, '-V'])",
        "assert os.system('echo hello') == 0",
        "os.execv(sys.executable, [sys.executable, '-V'])",
        "os.spawnv(os.P_WAIT, sys.executable, [sys.executable, '-V'])",
        "import multiprocessing; multiprocessing.Process(target=print).start()",
        "import multiprocessing as m; m.get_context('spawn').Process(target=print).start()",
        "os.fork()",
        "os.kill(os.getppid(), 0)",
        "os.posix_spawn(sys.executable, ['python', '-V'], {})",
    ],
)
def test_processes_are_refused(attempt):
    result = run_python(f"import os, sys\n{attempt}")
    assert not result.ok
    assert "PermissionError" in result.output or "os.system" in attempt


def test_ordinary_libraries_work():
    code = """
import asyncio, concurrent.futures, dataclasses, decimal, mimetypes, platform, unittest, uuid
import pydantic
platform.platform(), uuid.uuid4(), mimetypes.guess_type("a.txt")
with concurrent.futures.ThreadPoolExecutor(8) as pool:
    print(sum(pool.map(abs, [-1, -2])), asyncio.run(asyncio.sleep(0, "awake")))
print(pydantic.TypeAdapter(float).validate_python("1"))
"""
    assert run_python(code, timeout=60).output == "3 awake\n1.0\n"
