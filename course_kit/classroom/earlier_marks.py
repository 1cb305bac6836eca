"""The marks that a folder already holds, for work that cannot be marked again."""

from collections import defaultdict
from pathlib import Path

from ..marking.marks import Mark, Status
from ..spreadsheets import cell_text, read_table

_COLUMNS = ("student", "notebook", "exercise", "points", "max points", "status")
_GIVEN = (Status.PASSED, Status.FAILED, Status.NOT_ATTEMPTED, Status.BY_TEACHER)


def earlier_marks(out: Path) -> dict[tuple[str, str], list[Mark]]:
    """By student and notebook."""
    path, marks = out / "grades.csv", defaultdict(list)
    if path.is_file():
        table = read_table(path, lambda names: set(_COLUMNS) <= set(names), ", ".join(_COLUMNS))
        at = [table.column(name) for name in _COLUMNS]
        for line, row in table.rows.items():
            student, notebook, exercise, _, _, status = (cell_text(row, n) for n in at)
            points, most = (table.number(line, n) or 0 for n in at[3:5])
            if status in _GIVEN:
                marks[student, notebook].append(Mark(exercise, Status(status), points, most))
    return dict(marks)
