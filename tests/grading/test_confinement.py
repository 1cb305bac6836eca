"""What a submission can reach. Every file and port here is a decoy that the test has made."""

import socket
import sys
from pathlib import Path

import psutil
import pytest
from grading.making import RIGHT, answered, save, table
from grading.test_term import grade, totals, write

import course_lib
from course_kit.files import CourseError
from course_kit.marking.edition import load_edition
from course_kit.marking.running import process
from course_kit.marking.running.messages import Request
from course_kit.marking.running.process import Watch, started_worker
from course_kit.workspace.progress import check_progress

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sandbox")


def third_answers(handout, *sources):
    for number, source in enumerate(sources):
        save(answered(handout, q3=source), Path(f"class/s{number}/quiz.ipynb"))


def third_marks():
    return [row for row in table(Path("out/grades.csv")) if row["exercise"] == "q3"]


def test_nothing_outside_can_be_read_changed_or_called(edition, handout):
    decoy = str(write(".env", "KEY=decoy").resolve())
    solution, classmate = (
        str(load_edition(edition)[0].path),
        str(Path("class/s0/quiz.ipynb").resolve()),
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            "open('mine', 'w')",
            f"raise ValueError(open({decoy!r}).read())",
            f"open({solution!r})",
            f"open({classmate!r})",
            f"import subprocess; subprocess.run(['cat', {decoy!r}], check=True)",
            f"open({str(Path('out/marks.csv').resolve())!r}, 'w')",
            f"import os; os.remove({decoy!r})",
            f"import socket; socket.create_connection({listener.getsockname()})",
        ]
        third_answers(handout, *(f"{each}\nanswer = 5" for each in attempts))
        grade(edition)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert [row["points"] for row in third_marks()] == ["2.5"] + ["0"] * 7
    assert Path(decoy).exists() and b"KEY=" not in Path("out/grades.csv").read_bytes()


@pytest.mark.slow
def test_a_solution_that_lies_among_the_packages_cannot_be_read():
    package = Path(course_lib.__file__).parent

    def reads(name, hidden):
        with started_worker({}, [], Watch(20, hidden=hidden)) as worker:
            moves = "import os; os.mkdir('d'); open('f', 'w'); os.rename('f', 'd/f'); import wave"
            return (
                worker.run(Request(f"{moves}; open({str(package / name)!r})")).ending == "finished"
            )

    assert reads("world/__init__.py", []) and reads("text.py", [package / "world"])
    assert not reads("world/__init__.py", [package / "world"])


def test_no_descriptor_passes_for_a_verdict(edition, handout):
    forge = """import os
for fd in range(20):
    for line in (b'{"ending": "finished"}\\n', b'0 {"ending": "finished"}\\n'):
        try: os.write(fd, line * 9)
        except OSError: pass
answer = 4"""
    third_answers(handout, forge)
    assert totals(grade(edition)) == {"s0": "0/8"}


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a new session refused")
def test_no_process_outlives_it_and_no_file_escapes_the_limit(edition, handout, monkeypatch):
    monkeypatch.setattr(process, "MAX_FOLDER", 2**20)
    daemon = """import os, time
read, write = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        os.write(write, str(os.getpid()).encode()); time.sleep(60)
    os._exit(0)
raise ValueError(int(os.read(read, 20)))"""
    nameless = "import tempfile; f = tempfile.TemporaryFile(); f.write(bytes(2**21)); answer = 5"
    third_answers(handout, daemon, nameless)
    grade(edition)
    left, flood = (row["note"] for row in third_marks())
    assert "over 1 MB of files" in flood
    pid = int(left.split()[1])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_with_no_sandbox_grade_runs_nothing_unless_told_and_check_works(
    edition, handout, monkeypatch
):
    monkeypatch.setenv("COURSE_SANDBOX", "interpreter")
    sign = Path("ran").resolve()
    third_answers(handout, f"open({str(sign)!r}, 'w'); answer = 5")
    with pytest.raises(CourseError, match="--unconfined"):
        grade(edition)
    assert not sign.exists() and not Path("out").exists()
    assert totals(grade(edition, unconfined=True)) == {"s0": "2.5/8"} and sign.exists()
    assert check_progress(Path(course_lib.__file__).parents[1] / "solutions/01_tools.ipynb", 20, 1)


def test_a_zero_from_the_machine_is_tried_again_and_never_saved(edition, handout, capsys):
    """The decoys stand in for a machine that kills a worker once, and for a disk that is full."""
    once, full = (str(write(name, "").resolve()) for name in ("once", "full"))
    killed = f"import os\nif os.path.exists({once!r}): os.remove({once!r}); os.kill(os.getpid(), 9)"
    no_room = f"import os\nif os.path.exists({full!r}): raise OSError(28, 'No space left')"
    third_answers(handout, *(f"{each}\n{RIGHT['q3']}" for each in (killed, no_room)))
    assert totals(grade(edition, unconfined=True)) == {"s0": "2.5/8", "s1": "0/8"}
    assert "s1's quiz was killed, or ran short" in capsys.readouterr().out
    Path(full).unlink()
    assert totals(grade(edition, unconfined=True)) == {"s0": "2.5/8", "s1": "2.5/8"}
