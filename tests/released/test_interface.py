"""A program that was written against a release keeps working."""

import json
import os
import subprocess
import sys

import pytest
from released.pin import command_line, describe, look_up

from course_lib import MockLLM
from course_lib.agents import tree_of_thoughts

NAMED = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")


def breaks(old, new, thing, where):
    """Each way in which a call that fitted `old` would not fit `new`."""
    now = {name: (kind, default) for name, kind, default in new["parameters"]}
    order = list(now)
    for position, (name, kind, default) in enumerate(old["parameters"]):
        if kind in NAMED and (name not in now or now[name][0] not in NAMED):
            yield f"{where} no longer takes {name}"
        elif kind == NAMED[0] and (order.index(name), now[name][0]) != (position, kind):
            yield f"{where} has moved {name}"
        elif kind in NAMED and default not in ("(required)", now[name][1]):
            yield f"{where} has a new default for {name}"
    before = [name for name, _, _ in old["parameters"]]
    for name, (kind, default) in now.items():
        if name not in before and kind in NAMED and default == "(required)":
            yield f"{where} now requires {name}"
    for name, member in old["members"].items():
        found = getattr(thing, name)
        yield from breaks(member, describe(found), found, f"{where}.{name}")


@pytest.fixture
def interface(released):
    return json.loads((released / "interface.json").read_text(encoding="utf-8"))


def test_every_name_takes_the_calls_that_it_took(interface):
    found = []
    for name, old in interface["names"].items():
        thing = look_up(*name.split(":"))
        found += breaks(old, describe(thing), thing, name)
    assert len(interface["names"]) > 150
    # None stands for the puzzle's own depth, which the next test holds to the released 3.
    assert found == ["course_lib.agents:tree_of_thoughts has a new default for depth"]


@pytest.mark.parametrize("task", ["Make 24 from 4 9 10 13.", "How can we make our website faster?"])
def test_a_tree_is_as_deep_as_it_was(task):
    (path,) = tree_of_thoughts(task, MockLLM()).of_kind("path")
    assert len(path.data["state"]) == 3


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        (lambda a: 0, "no longer takes b"),
        (lambda b, a=1: 0, "has moved a"),
        (lambda a, b=2: 0, "new default for b"),
        (lambda a, b=1, *, c: 0, "now requires c"),
    ],
)
def test_a_changed_signature_is_noticed(changed, complaint):
    old = describe(lambda a, b=1: 0)
    assert complaint in " ".join(breaks(old, describe(changed), changed, "f"))


def test_every_command_keeps_its_flags(interface):
    now = command_line()
    for command, flags in interface["commands"].items():
        assert set(flags) <= set(now[command]), command


@pytest.mark.skipif(
    not os.environ.get("COURSE_TEST_RELEASED"), reason="slow: set COURSE_TEST_RELEASED=1"
)
def test_its_lessons_and_solutions_run_unchanged(released):
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "notebooks", "solutions"]
    result = subprocess.run(
        [*command, "-n", "2", "--dist", "loadscope"],
        cwd=released / "workspace",
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout[-5000:]


def test_modules_that_have_moved_are_still_found_where_they_were():
    from course_lib.llm.recording import Recording
    from course_lib.llm.reply import Reply
    from course_lib.tools.errors import ToolError
    from course_lib.workers import Stop

    import course_lib

    assert (Recording, Reply) == (course_lib.Recording, course_lib.Reply)
    assert (ToolError, Stop) == (
        look_up("course_lib.tools", "ToolError"),
        look_up("course_lib.runtime", "Stop"),
    )
