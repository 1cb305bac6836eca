"""HTML from templates that escape everything they are given."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ..language import language, tr

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class Picture:
    """Shows as HTML in a notebook, and as text anywhere else."""

    html: str
    text: str
    svg: str = ""  # for a drawing

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def stacked(*pictures: Picture) -> Picture:
    gap = '<div style="height:10px"></div>'
    return Picture(gap.join(p.html for p in pictures), "\n\n".join(p.text for p in pictures))


def render(template: str, **values: Any) -> str:
    html = templates("course_lib.pictures").get_template(f"{template}.html").render(**values)
    return html.encode("utf-8", "replace").decode("utf-8")  # half an emoji cannot be saved


@cache
def templates(package: str) -> "jinja2.Environment":
    """Those in the package's templates/ folder."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(tr=tr, language=language)
    return environment
