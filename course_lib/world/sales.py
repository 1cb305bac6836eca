"""Six months of invented phone sales, as a one-table SQLite database. Revenue is in euros."""

import sqlite3

from .shop import PRODUCTS

MONTHS = ["2031-01", "2031-02", "2031-03", "2031-04", "2031-05", "2031-06"]
# A region sells this many tenths of the units below.
REGIONS = {"North": 12, "South": 8, "East": 15, "West": 10}
MONTHLY_UNITS = {
    "Veldra Aero 3": [92, 85, 71, 54, 43, 36],
    "Veldra Aero 4": [0, 0, 64, 98, 121, 137],
    "Quillon Slate 2": [31, 28, 33, 35, 30, 38],
    "Orrin Pebble": [58, 61, 57, 66, 74, 89],
}


def sales_database() -> sqlite3.Connection:
    """A fresh copy in memory, the same every time."""
    rows = []
    for index, month in enumerate(MONTHS):
        for region, tenths in REGIONS.items():
            for product, monthly_units in MONTHLY_UNITS.items():
                units = monthly_units[index] * tenths // 10
                rows.append((month, region, product, units, units * PRODUCTS[product].euros))
    database = sqlite3.connect(":memory:")
    with database:
        # NOCASE, so that region = 'north' finds North.
        database.execute(
            "CREATE TABLE sales (month TEXT, region TEXT COLLATE NOCASE, "
            "product TEXT COLLATE NOCASE, units INTEGER, revenue INTEGER)"
        )
        database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?)", rows)
    return database
