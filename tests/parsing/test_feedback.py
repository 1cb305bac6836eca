"""An error goes back to the model, so it has to say what was wrong and what is wanted."""

import json

import pytest

from course_lib.parsing import ParseError, parse_action, parse_plan, parse_score


def plan(*steps):
    return json.dumps([{"step_id": i, "description": "Go", "depends_on": on} for i, on in steps])


@pytest.mark.parametrize(
    ("parser", "reply", "message"),
    [
        (parse_action, "Thought: hmm", r"no action.*Action: tool\[input\]"),
        (parse_action, "Action: Search[tid", r"cut off.*Action: tool\[input\]"),
        (parse_action, "Action: None", r"`None` is not a tool.*Finish\[answer\]"),
        (parse_action, "Action: Finish[]", r"answer is empty.*Finish\[answer\]"),
        (parse_plan, "How many?", "no list of steps.*JSON list"),
        (parse_plan, '["a", "b', "cut off.*JSON list"),
        (parse_plan, '```json\n["a", "b"\n```\nDone.', "cut off"),
        (parse_plan, '["a", ...]', "Step 2 has no description"),
        (parse_plan, '["a", ""]', "Step 2 has no description"),
        (parse_plan, plan(("a", []), ("a", [])), "Two steps have the id 'a'"),
        (parse_plan, plan(("a", ["z"])), "'a' depends on the unknown id 'z'"),
        (parse_plan, plan(("x", []), ("a", ["b"]), ("b", ["a"])), "cycle: a -> b -> a"),
        (parse_score, "Nice.", "no score.*Score: N"),
        (parse_score, "Score: -2", "-2 is off the scale.*1 to 10"),
        (parse_score, "Score: 4/5", "not out of 10"),
    ],
)
def test_the_error_names_the_fault(parser, reply, message):
    with pytest.raises(ParseError, match=message):
        parser(reply)


def test_a_chain_of_thousands_of_steps_is_read():
    steps = parse_plan(plan(*[(i, [i + 1]) for i in range(4999)], (4999, [])))
    assert [step.depends_on for step in steps] == [*[[i + 2] for i in range(4999)], []]


def test_a_cycle_of_thousands_of_steps_is_named_briefly():
    with pytest.raises(ParseError, match="cycle: 0 -> 1 -> 2") as error:
        parse_plan(plan(*[(i, [(i + 1) % 5000]) for i in range(5000)]))
    assert len(str(error.value)) < 200
