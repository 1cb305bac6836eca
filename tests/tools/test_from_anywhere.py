"""Tools that are async, and tools that come with a schema."""

import asyncio
import sys
from typing import Literal

import pytest
from pydantic import BaseModel

from course_lib import MockLLM, ScriptedLLM
from course_lib.agents import react, tool_calling
from course_lib.runtime import use_threads
from course_lib.tools import Tool, Toolbox, ToolError


async def double(number: int) -> int:
    """Double a number."""
    await asyncio.sleep(0)
    if number < 0:
        raise ToolError("Too small.")
    return 2 * number if number else sys.exit("Zero.")


@pytest.mark.parametrize("threads", [True, False])
@pytest.mark.parametrize("in_jupyter", [True, False])
def test_an_async_tool_is_awaited(threads, in_jupyter):
    def work():
        calls = [Toolbox([double]).call("double", n) for n in ("-1", "0", "4")]
        return calls, tool_calling("Double 21.", MockLLM(), [double]).answer

    async def cell():
        return work()

    use_threads(threads)
    try:
        got = asyncio.run(cell()) if in_jupyter else work()
    finally:
        use_threads(True)
    assert got == (["Error: Too small.", "Error: SystemExit: Zero.", "8"], "42")


def test_async_tools_share_a_loop_and_may_call_each_other():
    async def which_loop():
        return id(asyncio.get_running_loop()), tools.call("double", "5")

    tools = Toolbox([double, which_loop])
    assert tools["which_loop"].run("") == tools["which_loop"].run("")
    assert tools["which_loop"].run("")[1] == "10"


def test_an_async_tool_is_timed_out():
    async def slow():
        await asyncio.sleep(3)

    llm = ScriptedLLM(["Action: slow[]", "Action: Finish[x]"])
    assert "no result in 0.05" in react("Go.", llm, [slow], tool_timeout=0.05).events[2].text


PARAMETERS = {
    "type": "object",
    "properties": {
        "seat-count": {"type": "integer", "minimum": 1},
        "from": {"type": "string", "description": "a town"},
        "class": {"enum": ["first", "second"]},
    },
    "required": ["from"],
    "additionalProperties": False,
}
FLAT = {"name": "book", "description": "Book a ferry.", "parameters": PARAMETERS}
SCHEMA = {"type": "function", "function": FLAT}


def book(**arguments):
    return sorted(arguments.items())


@pytest.mark.parametrize("schema", [SCHEMA, FLAT])
def test_the_model_is_shown_the_schema_that_was_given(schema):
    tools = Toolbox([Tool.from_schema(schema, book)])
    assert tools.schemas() == tools.replace("book", print).schemas() == [SCHEMA]
    assert Toolbox({"sail": tools["book"]}).schemas()[0]["function"]["parameters"] == PARAMETERS
    assert tools.describe() == (
        "book: Book a ferry. Input: from (a town), seat-count (optional), "
        "class (optional; first or second)."
    )


@pytest.mark.parametrize(
    ("given", "result"),
    [
        ("Aby", "[('from', 'Aby')]"),
        ("Aby, 2", "[('from', 'Aby'), ('seat-count', 2)]"),
        ({"from": "Aby", "seat-count": "2"}, "[('from', 'Aby'), ('seat-count', 2)]"),
        ('{"from": "Aby", "class": "first"}', "[('class', 'first'), ('from', 'Aby')]"),
        ({}, "from: Field required"),
        ({"from": "Aby", "seat-count": 0}, "seat-count: 0 is less than the minimum"),
        ({"from": "Aby", "class": "deck"}, "'deck' is not one of"),
        ({"from": "Aby", "dog": 1}, "dog: Extra"),
    ],
)
def test_arguments_are_checked_against_the_schema(given, result):
    assert result in Toolbox([Tool.from_schema(SCHEMA, book)]).call("book", given)


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ("book", "is a dict"),
        ({"description": "x"}, "with a name"),
        ({"name": "x", "parameters": {"type": "string"}}, 'type "object"'),
        ({"name": "x", "parameters": {"properties": {"a": {"type": "txt"}}}}, "no JSON schema"),
        ({"name": "x", "inputSchema": PARAMETERS}, "rename inputSchema"),
    ],
)
def test_a_bad_schema_is_refused_with_the_cause(schema, cause):
    with pytest.raises(ValueError, match=cause):
        Tool.from_schema(schema, book)


class Guest(BaseModel):
    surname: str
    diet: Literal["vegan", "any"] = "any"


def seat(guests: list[Guest], table: int = 1) -> str:
    return f"{guests[0].surname} at {table}"


@pytest.mark.parametrize("from_schema", [False, True])
def test_nested_arguments_are_shown_and_taken_as_models_send_them(from_schema):
    tool = Tool.of(seat)
    if from_schema:
        tool = Tool.from_schema(
            tool.schema(), lambda guests, table=1: seat([Guest(**guests[0])], table)
        )
    assert "$ref" not in str(tool.schema()) and "vegan" in str(tool.schema())
    assert "surname" in tool.describe() and "vegan or any" in tool.describe()
    for given in [
        {"guests": [{"surname": "Li"}], "table": None},
        {"guests": '[{"surname": "Li"}]'},
    ]:
        assert tool.run(given) == "Li at 1"
