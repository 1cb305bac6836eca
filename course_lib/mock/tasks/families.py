"""The kinds of question that the mock knows. Each family turns a question into a recipe."""

import difflib
import re
from functools import lru_cache

from ...world.diary import WEEKDAYS
from ...world.encyclopedia import names_in
from ...world.weather import CITY_NAMES
from ..words import Words, says, with_digits
from .arithmetic import calculation, plain_sum, with_operations
from .facts import encyclopedia, products, temperature, temperature_step
from .recipe import Recipe, Step, read_whole

GAME = (
    r"\d+|make|reach|obtain|game|puzzle|solve|explore|from|with|using|use|each|numbers?|cards?|"
    r"exactly|once|as|brackets|(?<= )[-+*/](?= [-+*/]| and|\.)|[用点凑算出成得到]"
)
_DAY = "|".join(WEEKDAYS) + "|(?:周|星期)[一二三四五六日天]"
_LONGEST_QUESTION = 1000
_LONGEST_CHAIN = 100


def order(words: Words) -> Recipe | None:
    """Where is my order A-1042?"""
    found = words.take(r"[A-Za-z]-?\d{3,6}")
    if not found or not words.take_all("order|parcel|package|订单|快递"):
        return None
    words.take_all(
        "where|when|my|track|status|number|will|arrive|has|shipped|happened|[帮我在到哪里儿]|状态"
    )

    def nearest_id(result: str, given: str) -> str | None:
        ids = re.findall(r"[A-Z]-\d+", result)
        return next(iter(difflib.get_close_matches(found[0].upper(), ids, 1, 0.7)), None)

    recover = (
        Step("look for a similar id among the recent orders", "recent orders", "", nearest_id),
        Step("track order #0, the nearest id", "order", "#0", read_whole),
    )
    return Recipe([Step(f"track order {found[0]}", "order", found[0], read_whole, recover)])


def free_slot(words: Words) -> Recipe | None:
    """Find a free two-hour slot next week."""
    when = words.take(
        rf"(?:next |this )?(?:{'|'.join(WEEKDAYS)})(?: next week)?|(?:next|this) week|tomorrow|"
        r"today|\d{4}-\d\d-\d\d|[本这下]周[一二三四五]?|[今明后]天"
    )
    if not when or not words.take_all("free|slot|available|meeting|有空|空[闲档]|会议"):
        return None
    length = words.take(r"(\d+)[- 个]?(?:hours?|小时)")
    hours = int(length[1]) if length else 1
    words.take_all("when|am|have|my|on|time|first|earliest|hour|时[间段候]|一个|[帮我找个]")

    def first_gap(result: str, given: str) -> str | None:
        for line in result.splitlines():
            for start, end in re.findall(r"(\d\d?):00 ?- ?(\d\d?):00", line):
                if int(end) - int(start) >= hours:
                    return f"{line.split(': ')[0]}, {start}:00-{int(start) + hours:02}:00"
        return "There is no such slot." if words.text.isascii() else "没有这么长的空闲时间"

    return Recipe(
        [Step(f"find a free {hours}-hour slot {when[0]}", "calendar", when[0], first_gap)]
    )


def days(words: Words) -> Recipe | None:
    """15 apples on Monday, twice that on Tuesday, 5 fewer on Wednesday: how many in all?"""
    steps: list[Step] = []
    numbers: dict[str, int] = {}
    clauses = [Words(text) for text in re.split(r"[,.;:?，。；？](?!\d)|\band\b", words.text)]
    for clause in clauses:
        named = [day[0].title() for day in clause.take_all(_DAY)]
        if len(new := [day for day in named if day not in numbers]) != 1:
            continue
        base = f"#{next((numbers[day] for day in named if day in numbers), len(steps))}"
        expression = _relative(base, clause) if steps else base
        if expression == base and not (plain := clause.take(r"\d+")):
            return None
        label = f"{'note' if expression == base else 'work out'} {new[0]}'s number:"
        steps.append(calculation(plain[0] if expression == base and plain else expression, label))
        numbers[new[0]] = len(steps)
        if len(steps) == 1:  # it names the story's subject, in words that the rest may use again
            story = re.findall(r"[A-Za-z]+|[一-鿿]", clause.left)
    if len(steps) < 2 or not says(r"in all|total|altogether|together|共|总", words.text):
        return None
    verbs = "sells?|sold" if says("sell|sold", " ".join(story)) else "(?!)"
    words.left = " ".join(clause.left for clause in clauses)
    words.take_all("|".join([*(f"{word.removesuffix('s')}s?" for word in story), verbs]))
    words.take_all(
        rf"on|as|many|than|all|total|(?:al)?together|number|was|were|did|she|he|they|over|these|"
        rf"{len(steps)} days|这?[两三四五]天|一共|总共?|数量|比"
    )
    return Recipe(
        [*steps, calculation(" + ".join(f"#{n}" for n in numbers.values()), "add up the days:")]
    )


def _relative(base: str, clause: Words) -> str:
    for pattern, sign in [
        (r"(\d+)(?= (?:\w+ )?(?:fewer|less))|少\D{0,3}(\d+)(?!倍)", "-"),
        (r"(\d+)(?= (?!times)(?:\w+ )?more)|多\D{0,3}(\d+)(?!倍)", "+"),
    ]:
        if found := clause.take(pattern):
            clause.take("fewer|less|more")
            return f"{base} {sign} {found[1] or found[2]}"
    return with_operations(base, clause, len(clause.text), 0)


def growth(words: Words) -> Recipe | None:
    """A plant is 10 cm tall and grows 3 cm a day. How tall is it after 40 days?"""
    found = words.take(
        r"\w+ is (\d+) (\w+) (tall|long|high),? (?:and|it) (?:grows|gains) (\d+) \2 (?:a|each|per) "
        r"day\W+how \3 (?:is it|will it be) after (\d{1,3}) days"
    )
    if not found or not 0 < int(found[5]) <= _LONGEST_CHAIN:
        return None
    sizes = [found[1], *(f"#{day}" for day in range(1, int(found[5])))]
    return Recipe(
        [calculation(f"{s} + {found[4]}", f"work out day {n}:") for n, s in enumerate(sizes, 1)]
    )


def temperatures_as_cards(words: Words) -> Recipe | None:
    """Make 24 from the temperatures in four cities. The last step needs a search."""
    cities = names_in(words.text, list(CITY_NAMES))
    words.take_names([*cities, "4 cards"])
    if len(cities) != 4 or not words.take("24") or says(r"\d", words.left):
        return None
    words.take_all(f"{GAME}|temperatures|气温")
    goal = "explore how to make 24 from #1, #2, #3 and #4"
    return Recipe([*map(temperature_step, cities), Step(goal, "tree", "#1 #2 #3 #4", read_whole)])


FAMILIES = [
    *(order, days, growth, free_slot, products),
    *(temperatures_as_cards, temperature, encyclopedia, plain_sum),
]


@lru_cache  # every turn of a run asks about the same question
def recipe_for(question: str) -> Recipe | None:
    """The recipe of the first family that leaves no word of the question unread."""
    for family in FAMILIES if len(question) <= _LONGEST_QUESTION else []:
        words = Words(with_digits(" ".join(question.replace("#", "").split())))
        if (recipe := family(words)) and not words.unread:
            return recipe
    return None
