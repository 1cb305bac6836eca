"""Tables as people really save them, and CSV files that Excel reads rightly."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from course_lib.storage import decodings

from .files import CourseError

MOST_BYTES = 20_000_000
_MOST_TITLE_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_SAVE_AS = 'In the spreadsheet, save it as "CSV UTF-8".'

IsHeader = Callable[[list[str]], object]  # it is given a row's `plain_names`


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number; none is empty, or shorter than the header
    delimiter: str = ","

    @cached_property
    def names(self) -> list[str]:
        return plain_names(self.header)

    def column(self, *names: str) -> int | None:
        """The position of the first of these names that is a column's."""
        name = next((name for name in names if name in self.names), None)
        if name and self.names.count(name) > 1:
            raise fault(self.path, f"two columns are named {name!r}. Join them, or rename one.")
        return self.names.index(name) if name else None

    def number(self, line: int, column: int | None) -> float | None:
        """A small number, such as a mark, with either decimal sign. None for no cell or an empty one."""
        if column is None:
            return None
        text = unicodedata.normalize("NFKC", cell_text(self.rows[line], column)).replace("−", "-")
        if text and not re.fullmatch(r"[-+]?(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+)(?:E[-+]0\d)?", text):
            where = f"line {line} has {text[:40]!r} under {self.header[column]}"
            raise fault(self.path, f"{where}, which is not a number.")
        return float(text.replace(",", ".")) if text else None


def fault(path: Path, problem: str) -> CourseError:
    return CourseError(f"{path.name}: {problem}")


def cell_text(row: Sequence[str], column: int | None) -> str:
    """Without the ways in which a spreadsheet is told that a cell is text."""
    text = "" if column is None else re.sub("[\ufeff\u200b]", "", row[column]).strip()
    return re.sub(
        r"""^="(.*)"$|^'(?=\s*[-+=@＝＋－＠\d])""", r"\1", unicodedata.normalize("NFC", text)
    )


def plain_names(names: Sequence[str]) -> list[str]:
    plain = [unicodedata.normalize("NFKC", name).casefold().replace("_", " ") for name in names]
    return [" ".join(name.split()).strip("\"':*\ufeff\u200b") for name in plain]


def read_table(path: Path, is_header: IsHeader, needs: str) -> Table:
    """A CSV file or a workbook, from its header down. `needs` says what the header should hold."""
    tables = read_tables(path, is_header, needs)
    if len(tables) > 1:
        advice = "Put the rows to use in a file of one sheet."
        raise fault(path, f"the sheets {', '.join(tables)} each hold a table. {advice}")
    return next(iter(tables.values()))


def read_tables(path: Path, is_header: IsHeader, needs: str) -> dict[str, Table]:
    """By the names of their sheets."""
    if is_workbook(content := read_content(path)):
        tables = _from_workbook(path, content, is_header)
    else:
        table = _from_csv(path, text_of(path, content), is_header)
        tables = {"": table} if table else {}
    if not tables:
        raise fault(path, f"there is no header row. It needs {needs}.")
    return {name: _tidied(path, table) for name, table in tables.items()}


def _tidied(path: Path, table: Table) -> Table:
    width, rows = len(table.header), {}
    for line, cells in table.rows.items():
        if "".join(cells[width:]).strip():
            advice = f"Put quotes round a cell that holds a {table.delimiter!r}."
            raise fault(path, f"line {line} has more cells than the header. {advice}")
        cells = cells[:width] + [""] * (width - len(cells))
        if "".join(cells).strip() and plain_names(cells) != table.names:  # as in joined files
            rows[line] = cells
    return Table(path, table.header, rows, table.delimiter)


def read_content(path: Path) -> bytes:
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise fault(path, f"it is over the limit of {MOST_BYTES // 10**6} MB.")
    return path.read_bytes()


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def text_of(path: Path, content: bytes) -> str:
    if len(texts := decodings(content)) != 1:
        raise fault(path, f"its encoding cannot be told. {_SAVE_AS}")
    return re.sub(r"\r\n?", "\n", texts[0]).replace("\0", "").strip("\ufeff\x1a")


def _from_csv(path: Path, text: str, is_header: IsHeader) -> Table | None:
    lines = text.split("\n")
    for above, line in enumerate(lines[:_MOST_TITLE_ROWS], 1):
        splits = {
            d: next(csv.reader([line[:50_000]], delimiter=d, skipinitialspace=True))
            for d in ",;\t|"
        }
        for delimiter in sorted(splits, key=lambda each: -len(splits[each])):
            if is_header(plain_names(splits[delimiter])):
                rows = dict(_csv_rows(path, "\n".join(lines[above:]), delimiter, above))
                return Table(path, splits[delimiter], rows, delimiter)
    return None


def _csv_rows(path: Path, body: str, delimiter: str, above: int) -> Iterator[tuple[int, list[str]]]:
    # Strict, so that an open quote cannot swallow later rows. It would also refuse a padded cell.
    body = re.sub(rf'(?<=[^"{re.escape(delimiter)}\s]") +(?={re.escape(delimiter)}|\n|$)', "", body)
    # Spaces before a quote go, so that it opens the cell. Others stay, for a file that we fill in.
    padded = bool(re.search(rf'(?:^|[{re.escape(delimiter)}\n]) +"', body))
    reader = csv.reader(
        io.StringIO(body), delimiter=delimiter, skipinitialspace=padded, strict=True
    )
    line = above + 1
    try:
        for cells in reader:
            yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise fault(
            path, f"line {line} has a stray quote, or one never closed ({error})."
        ) from None


def _from_workbook(path: Path, content: bytes, is_header: IsHeader) -> dict[str, Table]:
    from python_calamine import CalamineError, load_workbook

    try:
        book = load_workbook(io.BytesIO(content))
        sheets = {
            n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
        }
    except CalamineError:
        raise fault(path, f"it is a workbook that cannot be opened. {_SAVE_AS}") from None
    tables: dict[str, Table] = {}
    for name, values in sheets.items():
        rows = [
            [re.sub(r"\.0$", "", str(v)) if type(v) is float else str(v) for v in row]
            for row in values
        ]
        for above, header in enumerate(rows[:_MOST_TITLE_ROWS], 1):
            if name not in tables and is_header(plain_names(header)):
                tables[name] = Table(path, header, dict(enumerate(rows[above:], above + 1)))
    return tables


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_field, header))
    writer.writerows(map(_field, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # without the BOM, Excel garbles Chinese


def _field(value: str | float) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return "" if math.isnan(value) else f"{value:.4f}".rstrip("0").rstrip(".")
