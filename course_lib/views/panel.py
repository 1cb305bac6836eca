"""The frame that every widget shares: controls above, a picture below."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from ..language import tr, translatable
from ..pictures.page import Picture
from ..pictures.rows import Row, draw

STAND_IN = translatable("(Run this cell in JupyterLab to get the widget.)")
STAND_IN_CAPTION = f"<p><small>{STAND_IN}</small></p>"


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    import ipywidgets

    whole = isinstance(step, int)
    return (ipywidgets.IntSlider if whole else ipywidgets.FloatSlider)(
        value=value,
        min=low,
        max=high,
        step=step,
        description=label,
        readout_format="d" if whole else ".1f" if step >= 0.1 else ".2f",
        continuous_update=False,
        style={"description_width": "140px"},
        layout={"width": "400px"},
    )


def switch(label: str, value: bool = True) -> Any:
    import ipywidgets

    return ipywidgets.Checkbox(value, description=label, indent=False, layout={"width": "260px"})


def panel(picture: Callable[[], Picture], *columns: Sequence[Any]) -> Any:
    """Redraws `picture` whenever a control changes. Each column is a list of controls."""
    import ipywidgets

    class Panel(ipywidgets.VBox):  # type: ignore[misc]
        # These two give what a reader sees where there is no kernel.
        def __repr__(self) -> str:
            return tr(STAND_IN)

        def _repr_html_(self) -> str:
            return f"{canvas.value}{STAND_IN_CAPTION.replace(STAND_IN, tr(STAND_IN))}"

    canvas = ipywidgets.HTML(layout={"width": "98%"})

    def redraw(_: object = None) -> None:
        try:
            canvas.value = picture().html
        except Exception as error:  # JupyterLab would hide an error in a callback
            canvas.value = draw([Row(tr("Error"), f"{type(error).__name__}: {error}", "bad")]).html

    for control in chain(*columns):
        control.observe(redraw, "value")
    redraw()
    boxes = [ipywidgets.VBox(list(each), layout={"margin": "0 24px 4px 0"}) for each in columns]
    box = Panel([ipywidgets.HBox(boxes, layout={"flex_flow": "row wrap"}), canvas])
    box.redraw = redraw
    return box
