"""Tools that read the invented world: weather, calendar, orders and products."""

import re
import unicodedata
from datetime import date, timedelta

from ..world.diary import TODAY, WEEKDAYS, free_hours
from ..world.encyclopedia import names_in
from ..world.shop import ORDERS, PRODUCTS
from ..world.weather import CITY_NAMES, WEATHER
from .toolbox import ToolError, idempotent


@idempotent
def weather(city: str) -> str:
    """Get the current weather in a city. Not for forecasts. Input: one city's name.
    Returns the temperature in °C."""
    named = names_in(_plain(city).replace("’", "'"), list(CITY_NAMES))
    if not named:
        raise ToolError(f"No weather for {city!r}. Known cities: {', '.join(WEATHER)}.")
    cities = dict.fromkeys(CITY_NAMES[name] for name in named)
    return "\n".join(f"{c}: {WEATHER[c].celsius}°C, {WEATHER[c].sky}" for c in cities)


@idempotent
def calendar(when: str) -> str:
    """List the user's free times. Input: today, tomorrow, this week, next week or a date
    as YYYY-MM-DD. Returns the free hours of each working day."""
    lines = []
    for day in _days(_plain(when).casefold()):
        if day < TODAY:
            raise ToolError(f"{day} is in the past. Today is {WEEKDAYS[TODAY.weekday()]} {TODAY}.")
        gaps = ", ".join(f"{start:02}:00-{end:02}:00" for start, end in free_hours(day))
        free = "not a working day" if day.weekday() > 4 else f"free {gaps}" if gaps else "full"
        lines.append(f"{WEEKDAYS[day.weekday()]} {day}: {free}")
    return "\n".join(lines)


@idempotent
def order_status(order_id: str) -> str:
    """Track one order. Input: its id, a letter and four digits. Returns the item and its
    delivery status."""
    found = re.search(r"([A-Z])\W?(\d{4})(?!\d)", _plain(order_id).upper())
    key = "-".join(found.groups()) if found else ""
    if key not in ORDERS:
        raise ToolError(f"No order has the id {order_id!r}. Use recent_orders to find the id.")
    return f"Order {key} ({ORDERS[key].item}): {ORDERS[key].status}."


@idempotent
def recent_orders() -> str:
    """List the user's recent orders. Use it when an id is missing or wrong. No input.
    Returns each id and item."""
    return "\n".join(f"{key}: {o.item}, placed {o.placed}" for key, o in ORDERS.items())


@idempotent
def price_list(name: str) -> str:
    """Get the price, battery life and weight of a product in the shop. Not for other facts.
    Input: the product's full name."""
    named = names_in(_plain(name), list(PRODUCTS))
    if not named:
        raise ToolError(f"The shop has no {name!r}. It sells: {', '.join(PRODUCTS)}.")
    line = "{}: price {} euros, battery {} hours, weight {} grams"
    return "\n".join(line.format(phone, *PRODUCTS[phone]) for phone in named)


def _plain(text: str) -> str:
    """The text with full-width characters narrowed, and its spacing evened out."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("_", " ").split())


def _days(when: str) -> list[date]:
    if written := re.search(r"(\d{4})[-/年](\d\d?)[-/月](\d\d?)", when):
        try:
            return [date(*map(int, written.groups()))]
        except ValueError as error:
            raise ToolError(f"{written[0]} is not a date: {error}.") from None
    weeks_ahead = 1 if re.search("next|下", when) else 0
    monday = TODAY + timedelta(days=7 * weeks_ahead - TODAY.weekday())
    for offset, (english, chinese) in enumerate(zip(WEEKDAYS, "一二三四五六日", strict=True)):
        if re.search(f"{english.lower()}|(周|星期){chinese}", when):
            day = monday + timedelta(days=offset)
            is_gone = day < TODAY and not re.search("this|last|[本这上]", when)
            return [day + timedelta(days=7 * is_gone)]  # a weekday alone means the coming one
    if re.search(r"^(?:(?:this|next) )?week\W*$|(?:this|next) week|[本这下]个?(?:周|星期)", when):
        week = [monday + timedelta(days=offset) for offset in range(5)]
        return [day for day in week if day >= TODAY]
    for offset, words in [(2, "after tomorrow|后天"), (1, "tomorrow|明天"), (0, "today|今天")]:
        if re.search(words, when):
            return [TODAY + timedelta(days=offset)]
    raise ToolError(f"Cannot read {when!r}. Send today, tomorrow, next week or YYYY-MM-DD.")
