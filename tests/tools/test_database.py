from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib.tools.database import MAX_ROWS, query_database
from course_lib.tools.toolbox import ToolError
from course_lib.world.sales import sales_database

COUNT = "SELECT COUNT(*) AS n FROM sales"
ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) "


def test_gives_a_table_with_a_header():
    sql = """SELECT region, units, revenue, units / 10.0 + 0.2 AS share FROM sales
             WHERE month = '2031-06' AND product = 'orrin pebble' AND region IN ('West', 'east')"""
    assert query_database(sql) == (
        "region | units | revenue | share\nEast | 133 | 26467 | 13.5\nWest | 89 | 17711 | 9.1"
    )


@pytest.mark.parametrize("sql", [COUNT, f"{COUNT};;\n", f"```sql\n{COUNT};\n```", f"`{COUNT}`"])
def test_takes_sql_as_models_write_it(sql):
    assert query_database(sql) == "n\n96"


def test_the_description_names_the_real_columns():
    database = sales_database()
    columns = [column[0] for column in database.execute("SELECT * FROM sales").description]
    database.close()
    assert f"sales({', '.join(columns)})" in query_database.__doc__


def test_joins_and_windows_fit_within_the_limits():
    sql = """WITH ranked AS (SELECT *, RANK() OVER (ORDER BY revenue DESC) AS place FROM sales)
             SELECT COUNT(*) AS n FROM ranked, sales WHERE place = 1"""
    assert query_database(sql) == "n\n96"


@pytest.mark.parametrize("sql", ["SELECT * FROM sales", ENDLESS + "SELECT x FROM n"])
def test_rows_are_capped_with_a_note(sql):
    header, *rows, note = query_database(sql).splitlines()
    assert len(rows) == MAX_ROWS
    assert f"first {MAX_ROWS} rows" in note


@pytest.mark.parametrize("what", ["units", "SUM(units)"])
def test_no_match_lists_the_values_that_exist(what):
    assert "'2031-01'" in query_database(f"SELECT {what} FROM sales WHERE month = 'March'")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM sales", "read-only"),
        ("DROP TABLE sales", "read-only"),
        ("WITH x AS (SELECT 1) UPDATE sales SET units = 0", "read-only"),
        ("CREATE TEMP TABLE t(x)", "read-only"),
        ("PRAGMA table_info(sales)", "read-only"),
        ("ATTACH 'other.db' AS other", "read-only"),
        ("VACUUM INTO 'other.db'", "read-only"),
        ("", "SELECT"),
        ("SELECT 1; DROP TABLE sales", "at a time"),
        (ENDLESS + "SELECT MAX(x) FROM n", "too long"),
        ("SELECT SUM(a.units + d.units) FROM sales a, sales b, sales c, sales d", "too long"),
        ("SELECT PRINTF('%.*c', 1000000000, 'x')", "use ROUND"),
        ("SELECT zeroblob(1000000000)", "Ask for less"),
        ("SELECT " + "1 + " * 2000 + "1", "Ask for less"),
        ("SELECT price FROM sales", r"no such column: price.*sales\(month"),
        ("SELECT '\0'", "null character"),
    ],
    ids=lambda text: text[:24],
)
def test_refusals_say_why_and_change_nothing(sql, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ToolError, match=message):
        query_database(sql)
    assert query_database(COUNT) == "n\n96"
    assert list(tmp_path.iterdir()) == []


def test_works_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(query_database, [COUNT] * 20)) == {"n\n96"}
