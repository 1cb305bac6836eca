from xml.etree import ElementTree

import pytest

from course_lib.tools import ToolError, plot_chart


def shapes(chart, kind):
    return list(ElementTree.fromstring(chart.svg).iterfind(f".//{{*}}{kind}"))


def test_the_model_gets_a_sentence_and_jupyter_a_picture(tmp_path):
    chart = plot_chart(["N", "S", "E", "W"], [4, 3, 2, 1], "Revenue by region")
    assert str(chart) == repr(chart) == "Drew a bar chart of 4 values: Revenue by region."
    assert "<img" in chart._repr_html_()
    assert chart.png.startswith(b"\x89PNG")
    assert list(tmp_path.iterdir()) == []
    assert str(plot_chart(["a"], [0], kind="line")) == "Drew a line chart of 1 value."


def test_bars_stand_in_proportion_even_with_the_same_label():
    *_, short, tall = shapes(plot_chart(["a", "a"], [10, 30]), "rect")
    assert float(tall.get("height")) / float(short.get("height")) == pytest.approx(3, abs=0.01)
    assert float(short.get("x")) < float(tall.get("x"))


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize("values", [[120, -80.5], [0, 0]])
def test_labels_stay_text(kind, values):
    chart = plot_chart(["<North>", "南"], values, "R & $D$", kind)
    texts = {text.text for text in shapes(chart, "text")}
    assert texts == {"<North>", "南", "R & $D$", *map(str, values)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", "b"], [1]), "2 labels and 1 value."),
        (([], []), "from 1 to 40"),
        ((["a"] * 41, [1] * 41), "from 1 to 40"),
        ((["a", "b"], [1, float("nan")]), "'b' must be a finite number"),
        ((["a"], [float("inf")]), "finite"),
        ((["a"], [10**400]), "finite"),
        ((["a"], ["many"]), "finite"),
        ((["a"], [1], "", "pie"), '"bar" or "line"'),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(ToolError, match=message):
        plot_chart(*arguments)
