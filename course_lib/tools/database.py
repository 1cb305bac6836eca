"""Read-only SQL. SQLite itself says what a statement would do, so no SQL is parsed here."""

import sqlite3
import time
from contextlib import closing

from ..parsing.code import unfence
from ..world.sales import MONTHLY_UNITS, MONTHS, REGIONS, sales_database
from .toolbox import ToolError, idempotent

MAX_ROWS = 30
MAX_CELL = 200  # characters shown of one value
MAX_LENGTH = 5000  # bytes in a query, and in any value that it makes
MAX_STEPS = 500_000  # of SQLite's virtual machine; summing the whole table takes under 1,000
MAX_SECONDS = 2  # for the few steps that are slow

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_SCHEMA = (
    "The only table is sales(month, region, product, units, revenue). "
    f"Months: '{MONTHS[0]}' to '{MONTHS[-1]}'. Regions: {', '.join(REGIONS)}. "
    f"Products: {', '.join(MONTHLY_UNITS)}."
)
_ONLY_SELECT = f"The database is read-only. Send one SELECT statement. {_SCHEMA}"


@idempotent
def query_database(sql: str) -> str:
    """Query phone sales in the SQLite table sales(month, region, product, units, revenue), where
    month runs from '2031-01' to '2031-06' and revenue is in euros. Not for changing data.
    Input: one SELECT, such as SELECT region, SUM(revenue) FROM sales GROUP BY region.
    Returns a table with a header."""
    with closing(sales_database()) as database:
        _restrict(database)
        try:
            cursor = database.execute(unfence(sql).strip().rstrip("; \t\r\n"))
            rows = cursor.fetchmany(MAX_ROWS + 1)
        except (sqlite3.Error, UnicodeError) as error:
            raise ToolError(_explain(str(error))) from None
        if cursor.description is None:
            raise ToolError(_ONLY_SELECT)
        header = tuple(column[0] for column in cursor.description)
    lines = [" | ".join(map(_show, row)) for row in [header, *rows[:MAX_ROWS]]]
    if all(value is None for row in rows for value in row):  # a SUM over no rows is NULL
        lines.append(f"(Nothing matched. {_SCHEMA})")
    if len(rows) > MAX_ROWS:
        lines.append(f"(Only the first {MAX_ROWS} rows are shown. Use WHERE or GROUP BY.)")
    return "\n".join(lines)


def _restrict(database: sqlite3.Connection) -> None:
    deadline = time.monotonic() + MAX_SECONDS
    steps = 0

    def should_stop() -> bool:
        nonlocal steps
        steps += 100
        return steps > MAX_STEPS or time.monotonic() > deadline

    database.set_progress_handler(should_stop, 100)
    database.set_authorizer(_authorize)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LENGTH)
    database.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, MAX_LENGTH)
    database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 30)


def _authorize(action: int, _: str | None, name: str | None, *context: str | None) -> int:
    # printf('%.*c', 1e9, 'x') is a single step of many seconds, which nothing can interrupt.
    slow = action == sqlite3.SQLITE_FUNCTION and name in ("printf", "format")
    return sqlite3.SQLITE_OK if action in _READING and not slow else sqlite3.SQLITE_DENY


def _explain(error: str) -> str:
    if "not authorized to use function" in error:
        return f"SQLite says: {error}. To tidy a number, use ROUND(value, 2)."
    if "not authorized" in error or "authorization denied" in error:
        return _ONLY_SELECT
    if "one statement" in error:
        return "Send one SELECT statement at a time."
    if error == "interrupted":
        return "The query takes too long. Join fewer tables, and give any recursion an end."
    if "too big" in error or "too large" in error:
        return f"The query, or a value in it, is over {MAX_LENGTH} bytes. Ask for less."
    return f"SQLite says: {error}. {_SCHEMA}"


def _show(value: object) -> str:
    if value is None:
        return "NULL"
    text = f"{value:.12g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if len(text) <= MAX_CELL else text[:MAX_CELL] + "..."
