import io
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from matplotlib.image import imread

from course_lib.tools import chart as chart_module
from course_lib.tools.chart import plot_chart
from course_lib.tools.toolbox import ToolError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def pixels(chart):
    return imread(io.BytesIO(chart.png))


def test_the_model_gets_a_sentence_and_jupyter_a_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chart = plot_chart(["N", "S", "E", "W"], [4, 3, 2, 1], "Revenue by region")
    assert str(chart) == repr(chart) == "Drew a bar chart of 4 values: Revenue by region."
    assert chart._repr_png_().startswith(b"\x89PNG")
    assert list(tmp_path.iterdir()) == []
    assert str(plot_chart(["a"], [0], kind="line")) == "Drew a line chart of 1 value."


def test_bars_stand_in_proportion_even_with_the_same_label():
    picture = pixels(plot_chart(["a", "a"], [10, 30]))
    heights = (picture[..., 2] - picture[..., 0] > 0.3).sum(axis=0)  # blue pixels in each column
    assert heights.max() / heights[: len(heights) // 2].max() == pytest.approx(3, abs=0.1)


def test_the_background_is_opaque_white_whatever_the_style():
    with matplotlib.rc_context({"figure.facecolor": "black", "savefig.transparent": True}):
        picture = pixels(plot_chart(["a"], [1]))
    assert (picture[0, 0] == 1).all()
    assert (picture[..., 3] == 1).all()


def test_dollars_are_not_a_formula():
    assert plot_chart([r"$\nonsense{$", "long " * 99], [1, -2], r"$5 \to_ $10").png


@pytest.mark.parametrize("fonts", [chart_module._CHINESE_FONTS, ["No Such Font"]])
def test_chinese_gives_no_warning_with_or_without_a_font(fonts, monkeypatch, caplog):
    monkeypatch.setattr(chart_module, "_CHINESE_FONTS", fonts)
    plot_chart(["北京", "上海"], [26, 31], "气温")
    assert "findfont" not in caplog.text


def test_threads_draw_the_same_picture():
    with ThreadPoolExecutor(3) as pool:
        charts = pool.map(lambda _: plot_chart(["a", "b"], [1, 2]), range(3))
        assert len({chart.png for chart in charts}) == 1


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
