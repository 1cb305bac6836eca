"""A picture that follows a run while it happens."""

from collections.abc import Callable

from ..events import Event
from ..pictures.runs import draw_run
from ..trace import Run


def live() -> Callable[[Event], None]:
    """For `on_event=`: draws the run in the notebook, and redraws it at every step."""
    from IPython.display import DisplayHandle

    run, handle = Run(), DisplayHandle()

    def redraw(event: Event) -> None:
        nonlocal run, handle
        if event.kind == "start":
            run, handle = Run(), DisplayHandle()
        run.add(event)
        if event.kind == "start":
            handle.display(draw_run(run))
        else:
            handle.update(draw_run(run))

    return redraw
