import base64
import json
import re
from xml.etree import ElementTree

import pytest
from models import Overruled

from course_lib import MockLLM, ScriptedLLM, agents, views
from course_lib.agents.lesson02 import react_loop
from course_lib.runtime import agent, note
from course_lib.tools import default_tools

MARKUP = "<b onclick='x'>$a$ & </svg>"
TASK = "What is the temperature in Beijing times 3, plus 5?"


def drawn_text(html):
    """The words in each drawing, which also proves that it is well-formed."""
    drawings = [base64.b64decode(data) for data in re.findall(r"base64,([^\"]+)", html)]
    return " ".join(text for svg in drawings for text in ElementTree.fromstring(svg).itertext())


def controls(widget):
    found = {getattr(widget, "description", ""): widget}
    for child in getattr(widget, "children", []):
        found |= controls(child)
    return found


def shown(widget):
    return next(child.value for child in widget.children if type(child).__name__ == "HTML")


def marked_up_pictures():
    tools = {"echo": lambda text: MARKUP}
    run = agents.react(MARKUP, ScriptedLLM([f"Action: echo[{MARKUP}]", f"Finish[{MARKUP}]"]), tools)
    plan = Overruled("depends_on", json.dumps([MARKUP + "\x00"]), llm=Overruled("Result", MARKUP))
    tree = Overruled("`Next:`", f"Next: {MARKUP}", llm=Overruled("Score", "Score: 9"))
    drafts = agents.reflection("Go.", ScriptedLLM(["a", MARKUP, MARKUP + "!"]), max_rounds=1)
    return {
        "run": run,
        "conversation": views.conversation(run.of_kind("model")[-1].data["messages"], MARKUP),
        "table": views.table([{MARKUP: MARKUP}], MARKUP),
        "drafts": views.drafts_picture(drafts),
        "plan": views.plan_picture(agents.plan_and_execute("Go.", plan)),
        "tree": views.tree_picture(agents.tree_of_thoughts("Go.", tree)),
        "plot": views.line_plot({MARKUP: [1, 2]}, MARKUP, MARKUP),
    }


@pytest.mark.parametrize("name", ["run", "conversation", "table", "drafts", "plan", "tree", "plot"])
def test_markup_stays_text(name):
    html = marked_up_pictures()[name]._repr_html_()
    assert "<b onclick" not in html
    if "<img" in html:
        assert MARKUP in drawn_text(html)
    else:
        assert "&lt;b onclick" in html
        assert "mathjax_ignore" in html


def test_a_long_run_is_drawn_in_part():
    llm = ScriptedLLM(f"Action: calculator[{n} + 1]" for n in range(150))
    run = agents.react("Count.", llm, default_tools(), max_steps=150)
    assert "rows are left out" in str(run)
    assert "max_steps" in str(run)


def test_stepping_through_shows_each_exact_prompt():
    widget = views.step_through(agents.react(TASK, MockLLM(), default_tools()))
    assert "Observation: Beijing: 26" not in shown(widget)
    controls(widget)["Model call"].value = 2
    assert "Observation: Beijing: 26" in shown(widget)


def test_you_are_the_model():
    widget = views.you_are_the_model(react_loop, TASK, default_tools())
    box, buttons = widget.children[1], controls(widget)
    for typed, appears in [
        ("Action: weather[Lima]", "Lima: 14°C"),
        ("Action: Finish[47]", "Result"),
    ]:
        assert appears not in shown(widget)
        box.value = typed
        buttons["Reply"].click()
        assert appears in shown(widget)
    assert buttons["Reply"].disabled
    buttons["Start again"].click()
    assert "Lima: 14°C" not in shown(widget)


@pytest.mark.parametrize(
    ("make", "control", "value", "appears"),
    [
        (lambda: views.fault_lab(agents.react, TASK, default_tools(), "83"), "Step limit", 2, "max_steps"),
        (
            lambda: views.plan_lab(agents.plan_and_execute, TASK, default_tools(),
                                   default_tools().replace("weather", lambda city: 1 / 0)),
            "A tool is broken", True, "max_replans",
        ),
        (
            lambda: views.chooser(lambda steps, **_: "react", {"direct": 100, "react": 4000}),
            "Tasks a day", 5000, "With no tools, they cannot",
        ),
        (lambda: views.tree_lab(agents.tree_of_thoughts, "4 9 10 13"), "Cards", "-4 9 10 13", "four whole numbers"),
        (lambda: views.tree_lab(agents.tree_of_thoughts, "4 9 10 13"), "Cards", "1 1 1 1", "cannot make 24"),
        (lambda: views.tree_lab(agents.tree_of_thoughts, "Make 24 from 4, 9, 10 and 13."), "Threshold", 9, "unsolved"),
        (
            lambda: views.drafts_lab({"x": agents.reflection("Write a paragraph about tea.", MockLLM())}),
            "Draft", 3, "we liked it",
        ),
    ],
)  # fmt: skip
def test_a_control_changes_the_picture(make, control, value, appears):
    widget = make()
    assert appears not in shown(widget)
    controls(widget)[control].value = value
    assert appears in shown(widget)


@pytest.mark.parametrize("kind", ["result", "plan", "critique", "path", "measured", "kept"])
@pytest.mark.parametrize("name", ["mine", "plan_and_execute"])
def test_a_learners_note_is_drawn_whatever_its_kind(kind, name):
    def loop(task, llm, tools):
        llm.chat([{"role": "user", "content": task}])
        note(kind, "forty-two")
        return "Done."

    loop.__name__ = name
    run = agent(loop)("Go.", ScriptedLLM(["It is forty-two."]))
    assert f"{kind.capitalize()}: forty-two" in str(run)
