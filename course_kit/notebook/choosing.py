"""Reads a choice of lessons, such as "00-03,07"."""

import re
import unicodedata
from collections.abc import Sequence

from course_lib.language import tr

from ..files import CourseError


def chosen(choice: str, names: Sequence[str], flag: str) -> list[str]:
    """Those of the notebooks' names that it means. Each piece is a number, a range or a name."""
    picked = set()
    for piece in re.split("[,、]", unicodedata.normalize("NFKC", choice)):
        piece = piece.strip().casefold().removesuffix(".ipynb")
        found = [name for name in names if name.casefold() == piece]
        if span := re.fullmatch(r"(\d{1,3})(?: ?[-–~] ?(\d{1,3}))?", piece):
            numbers = {name: int(n[0]) for name in names if (n := re.match(r"\d+", name))}
            low, high = int(span[1]), int(span[2] or span[1])
            if {low, high} <= set(numbers.values()):
                found += [name for name, number in numbers.items() if low <= number <= high]
        starts = "" if piece == "all" else f"{'lab' if piece == 'labs' else piece}_"
        found = found or [name for name in names if name.casefold().startswith(starts)]
        if piece and not found:
            raise CourseError(
                tr(
                    "{flag} names {piece!r}, and the notebooks are: {names}.",
                    flag=flag,
                    piece=piece,
                    names=", ".join(names),
                )
            )
        picked.update(found)
    if not picked:
        raise CourseError(
            tr("{flag} names no notebook. Give numbers, as in 02,03 or 00-03.", flag=flag)
        )
    return [name for name in names if name in picked]
