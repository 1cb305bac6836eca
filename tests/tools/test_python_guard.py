"""Everything that these tests reach for is a file or a listener that they made themselves."""

import socket
import sys
import venv
from pathlib import Path

import pytest

from course_lib.tools.python import run_python

IMPORTS = "import os, pathlib, shutil, sqlite3, sys\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="not on Windows")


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
        "os.chdir(folder)",
        "os.mkdir(folder + '/new')",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.chmod(file, 0o400)",
        "os.rename(file, 'mine')",
        "os.replace('main.py', file)",
        "os.link(file, 'mine')",
        "os.symlink(file, 'mine')",
        "shutil.copy(file, 'mine')",
        "shutil.rmtree(folder)",
        "sqlite3.connect(folder + '/new.db')",
        "sqlite3.connect(pathlib.Path(folder, 'new.db').as_uri() + '?mode=rwc', uri=True)",
    ],
)
def test_files_outside_the_folder_are_refused(tmp_path, attempt):
    file = tmp_path / "notes.txt"
    file.write_text("private", encoding="utf-8")
    result = run_python(f"{IMPORTS}folder, file = {str(tmp_path)!r}, {str(file)!r}\n{attempt}")
    assert not result.ok
    assert "does not allow files outside" in result.output
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text(encoding="utf-8") == "private"


def test_files_inside_the_folder_are_free():
    code = """
import tempfile
os.makedirs("a/b")
pathlib.Path("a/b/shapes.py").write_text("SIDES = 4")
shutil.copy("a/b/shapes.py", "copy.py")
os.rename("copy.py", "shapes.py")
shutil.rmtree("a")
for name in ("data.db", ":memory:", "file::memory:?cache=shared"):
    sqlite3.connect(name, uri=True).execute("create table t(x)")
with tempfile.TemporaryDirectory(), tempfile.TemporaryFile(), open(os.devnull, "w"):
    import shapes
print(shapes.SIDES, sorted(os.listdir()))
"""
    assert run_python(IMPORTS + code).output == "4 ['data.db', 'main.py', 'shapes.py']\n"


@pytest.mark.parametrize("venv_folder", [".venv", "."])
def test_packages_are_read_only_and_the_project_is_closed(tmp_path, monkeypatch, venv_folder):
    """A project installed in editable mode, with its .env beside the installation or in it."""
    root = tmp_path / venv_folder
    venv.create(root, symlinks=sys.platform != "win32")
    packages = next(root.rglob("site-packages"))
    (packages / "project.pth").write_text(str(tmp_path), encoding="utf-8")
    (packages / "shapes.py").write_text("SIDES = 4", encoding="utf-8")
    (tmp_path / ".env").write_text("KEY=made-up", encoding="utf-8")
    scripts = "Scripts" if sys.platform == "win32" else "bin"
    monkeypatch.setattr(sys, "executable", str(root / scripts / Path(sys.executable).name))

    assert run_python("import shapes; print(open(shapes.__file__).read())").output == "SIDES = 4\n"
    for attempt in [
        f"open({str(tmp_path / '.env')!r})",
        "open(shapes.__file__, 'a')",
        "os.remove(shapes.__file__)",
        "os.remove('shapes.py', dir_fd=os.open(os.path.dirname(shapes.__file__), os.O_RDONLY))",
    ]:
        assert "does not allow files outside" in run_python(f"import os, shapes; {attempt}").output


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
        assert "does not allow network access" in run_python(code).output
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert run_python(code, guard=False).ok


@pytest.mark.parametrize(
    "attempt",
    [
        "import subprocess; subprocess.run([sys.executable, '-V'])",
        "os.system('echo hello')",
        "os.execv(sys.executable, [sys.executable, '-V'])",
        "os.spawnv(os.P_WAIT, sys.executable, [sys.executable, '-V'])",
        "import multiprocessing; multiprocessing.Process(target=print).start()",
        "import multiprocessing as m; m.get_context('spawn').Process(target=print).start()",
        pytest.param("os.fork()", marks=posix_only),
        pytest.param("os.posix_spawn(sys.executable, ['python', '-V'], {})", marks=posix_only),
    ],
)
def test_processes_are_refused(attempt):
    result = run_python(f"import os, sys\n{attempt}")
    assert not result.ok
    assert "run_python does not allow" in result.output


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
