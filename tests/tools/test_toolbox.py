import pytest

from course_lib.tools import Toolbox, data_tools, default_tools


def book(title: str, hours: int, guests: list[str] | None = None, json: bool = False):
    """Book a room.

    Not for parties."""
    return f"{title}|{hours + 1}|{guests}"


@pytest.mark.parametrize(
    "given",
    [
        {"title": "Tea", "hours": "2"},
        '{"title": "Tea", "hours": 2}',
        'title="Tea", hours=2',
        '"Tea", hours=2',
        "'Tea', 2",
        "Tea, 2",
    ],
)
def test_arguments_in_any_form(given):
    assert Toolbox([book]).call(" BOOK", given) == "Tea|3|None"


def test_a_schema_comes_from_the_signature():
    function = Toolbox([book]).schemas()[0]["function"]
    assert function["description"] == "Book a room. Not for parties."
    assert function["parameters"]["required"] == ["title", "hours"]
    assert function["parameters"]["properties"]["hours"] == {"type": "integer"}


def test_a_duplicate_name_raises_and_a_models_mistake_does_not():
    tools = Toolbox([book])
    with pytest.raises(ValueError, match="already a tool"):
        tools.add(book)
    assert tools.call("cook", "x") == "Error: There is no tool named 'cook'. The tools are: book."
    assert "hours: Field required" in tools.call("book", "Tea")


def test_a_model_cannot_turn_off_the_guard_on_python():
    assert data_tools().call("run_python", "print(1, 2)") == "1 2"
    assert data_tools().call("run_python", {"code": "1", "guard": False}).startswith("Error: Bad")


@pytest.mark.parametrize(
    ("name", "given", "start"),
    [
        ("weather", "BEIJING", "Beijing: 26°C"),
        ("weather", " beijing, China. ", "Beijing: 26°C"),
        ("weather", "北京市", "Beijing: 26°C"),
        ("weather", "ｎｅｗ  york", "New York: 22°C"),
        ("weather", "Xi’an", "Xi'an: 27°C"),
        ("weather", "Atlantis", "Error: No weather for 'Atlantis'. Known cities: Beijing"),
        ("search", "veldra aero 4 selling points?", "Veldra Aero 4:"),
        ("search", 'glacier" OR (NEAR* ^:- \x00', "Mount Korr:"),
        ("search", "有天文台的山", "望舒山:"),
        ("search", "?!*", "Error: No article"),
        ("search", "x" * 2000, "Error: The query is over"),
        ("calendar", "Next Week", "Monday 2031-07-14: free 12:00-13:00\nTuesday"),
        ("calendar", "明天", "Thursday 2031-07-10: free 13:00-15:00"),
        ("calendar", "2031-07-16T00:00", "Wednesday 2031-07-16: full"),
        ("calendar", "2023-10-10", "Error: 2023-10-10 is in the past. Today is Wednesday"),
        ("calendar", "2031-13-01", "Error: 2031-13-01 is not a date"),
        ("order_status", "#a1024", "Order A-1024"),
        ("order_status", "A-1042", "Error: No order"),
        ("recent_orders", "whatever", "A-1024:"),
        ("price_list", "the orrin pebble", "Orrin Pebble: price 199"),
        ("price_list", "Veldra Aero 44", "Error: The shop has no"),
    ],
)
def test_the_worlds_tools_take_what_models_send(name, given, start):
    assert default_tools().call(name, given).startswith(start)


def convert(amount: float, unit: str, digits: int = 2):
    return amount, unit, digits


def find(query: str, limit: int = 3, language: str = "en"):
    return query, limit, language


def send(to: str, body: str, subject: str = ""):
    return to, body, subject


def total(numbers: list[int]):
    return sum(numbers)


@pytest.mark.parametrize(
    ("function", "given", "got"),
    [
        (convert, "5, km, 1", (5.0, "km", 1)),
        (convert, "5，km，1", (5.0, "km", 1)),
        (convert, "5, km", (5.0, "km", 2)),
        (convert, "5, km, digits=1", (5.0, "km", 1)),
        (convert, "unit=km, amount=5", (5.0, "km", 2)),
        (convert, "5, nautical miles, 0", (5.0, "nautical miles", 0)),
        (convert, "{'amount': 5, 'unit': 'km'}", (5.0, "km", 2)),
        (find, "Paris, France", ("Paris, France", 3, "en")),
        (find, "cats, 5", ("cats", 5, "en")),
        (find, "towns over 2,000", ("towns over 2,000", 3, "en")),
        (find, "towns over 2,500", ("towns over 2,500", 3, "en")),
        (find, "cats, language=fr", ("cats", 3, "fr")),
        (send, "Ann, Hello, how are you?", ("Ann", "Hello, how are you?", "")),
        (find, "query: cats", ("cats", 3, "en")),
        (convert, '[5, "km"]', (5.0, "km", 2)),
        (total, "[1, 2, 3]", 6),
    ],
)
def test_commas_part_arguments_only_where_they_fit(function, given, got):
    assert Toolbox([function]).call(function.__name__, given) == str(got)
