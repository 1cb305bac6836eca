"""Questions that look things up: the weather, a product, or a chain of encyclopedia articles."""

import re
from dataclasses import dataclass, replace

from ...storage import table_beside
from ...world.encyclopedia import ARTICLES, names_in
from ...world.shop import PRODUCTS
from ...world.weather import CITY_NAMES
from ..words import NUMBER, Words, says
from .arithmetic import calculation, with_operations
from .recipe import Reader, Recipe, Step, first_number, read_number, read_whole

_NAME = r"((?:[A-Z][\w'-]*)(?: [A-Z0-9][\w'-]*)*)"
_NEVER = "(?!)"


@dataclass(frozen=True)
class Fact:
    """Something that can be looked up. facts.toml has them all, and explains the fields."""

    name: str
    asked: str
    stated: str
    also: str = _NEVER
    answers: str = _NEVER
    more: str = _NEVER
    less: str = _NEVER
    unit: str = ""


def _facts(kind: str) -> list[Fact]:
    rows = [Fact(**row) for row in table_beside(__file__)[kind]]
    stated = [row.stated.replace("NAME", _NAME).replace("NUMBER", f"({NUMBER})") for row in rows]
    return [replace(row, stated=pattern) for row, pattern in zip(rows, stated, strict=True)]


LINKS, YEARS, ENDS, SPECIFICATIONS = map(_facts, ["links", "years", "ends", "products"])
(TEMPERATURE,) = _facts("weather")
_SUM = r"sum|total|(?:al)?together|combined|(?:add|plus)(?! \d)|之和|总[和共]?|一共|加起来|相加"
_CHINESE_CITY = r"^(?:请问|今天|现在)*([一-鿿]{2,4}?)(?:今天|现在|的)*(?:气温|温度|天气)"
_MORE = "more|most|(?:high|larg|bigg|great)(?:er|est)|高|大|多(?!少)"
_LESS = "less|least|(?:low|small|few)(?:er|est)|低|小|(?<!多)少"


def _is_asked(fact: Fact, words: Words) -> bool:
    return bool(Words(words.left).take(f"{fact.asked}|{fact.more}|{fact.less}"))


def temperature(words: Words) -> Recipe | None:
    """What is the temperature in Beijing times 3? How much warmer is Lima than Oslo?"""
    known = names_in(words.text, list(CITY_NAMES))
    words.take_names(known)
    in_fahrenheit = words.take("fahrenheit|华氏")
    is_list = says(r"\b(?:and|or|than)\b", words.text)
    others = proper_names(words.left) if is_list or not known else []
    if not known + others:
        others = re.findall(_CHINESE_CITY, words.text)
    words.take_names(others)
    cities = sorted(known + others, key=lambda city: words.text.casefold().find(city.casefold()))
    if not cities or not _is_asked(TEMPERATURE, words) or (in_fahrenheit and len(cities) > 1):
        return None
    steps = [temperature_step(city) for city in cities]
    first = "#1 * 9 / 5 + 32" if in_fahrenheit else None
    recipe = _combine(steps, {c: n for n, c in enumerate(cities, 1)}, TEMPERATURE, words, first)
    if len(recipe.steps) == 1 and says("weather|天气", words.text):
        return Recipe([Step(f"find the weather in {cities[0]}", "weather", cities[0], read_whole)])
    return recipe


def temperature_step(city: str) -> Step:
    read = read_number(TEMPERATURE.stated, TEMPERATURE.unit)
    return Step(f"find the temperature in {city}", "weather", city, read)


def products(words: Words) -> Recipe | None:
    """Which is cheaper, the Orrin Pebble or the Veldra Aero 4?"""
    phones = names_in(words.text, list(PRODUCTS))
    words.take_names([*phones, "phones", "phone", "手机"])
    for fact in SPECIFICATIONS if phones else []:
        if _is_asked(fact, words):
            read = read_number(fact.stated, fact.unit)
            steps = [Step(f"find the {fact.name} of the {p}", "product", p, read) for p in phones]
            return _combine(steps, {p: n for n, p in enumerate(phones, 1)}, fact, words)
    if not (phones and words.take_all("compare|with|specifications|比较|对比")):
        return None
    steps = [Step(f"find the specifications of the {p}", "product", p, read_whole) for p in phones]
    return Recipe(steps, "; ".join)


def encyclopedia(words: Words) -> Recipe | None:
    """Where was the founder of Quillon born? Which is longer, the River Lode or the River Ansel?"""
    names = names_in(words.text, list(ARTICLES)) or proper_names(words.text)[:1]
    words.take_names(names)
    years = [f for f in YEARS if says(f.answers, words.left) and words.take(f.asked)][:1]
    chain = [link for link in LINKS if words.take(link.asked)]
    chain += years or [end for end in ENDS if _is_asked(end, words)][:1]
    if len(names) == 1 and not chain and words.take("about|look up|describe|who|search|介绍|谁"):
        return Recipe([Step(f"look up {names[0]}", "search", names[0], _article)])
    if not names or not chain:
        return None
    words.take_all("|".join(["was|were|did", *(fact.also for fact in chain)]))
    words.take(chain[-1].answers)
    if chain[-1].name in ("length", "height"):  # it cannot convert, so only its own unit will do
        in_metres = chain[-1].name == "height" or says("bridge", words.text)
        words.take(rf"(?:many )?(?:{'met(?:re|er)s' if in_metres else 'km|kilomet(?:re|er)s'})")
    steps: list[Step] = []
    leaves = {}
    for name in names:
        for position, fact in enumerate(chain):
            subject = f"#{len(steps)}" if position else name
            goal = f"find the {fact.name} of {subject}"
            steps.append(Step(goal, "search", subject, _reader(fact)))
        leaves[name] = len(steps)
    if [fact.name for fact in chain[-2:]] == ["newest model", "selling points"] and not names[1:]:
        words.take_all(f"{chain[-1].asked}|{chain[-2].answers}")
        joint = "，卖点是" if says("卖点", words.text) else ", whose selling points are "
        return Recipe(steps, lambda values: joint.join(values[-2:]))
    if says(r"(?:\band|[?？,，]) *(?:what|wh(?:o|en|ere)|how)\b", words.text):
        return None  # two questions in one
    return _combine(steps, leaves, chain[-1], words)


def _combine(
    steps: list[Step], leaves: dict[str, int], fact: Fact, words: Words, first: str | None = None
) -> Recipe:
    """Finish a recipe whose steps have looked up one fact. `leaves` gives each thing's step."""
    if fact not in LINKS + YEARS:
        words.take_all(f"{fact.asked}|{fact.also}")
    refs = [f"#{number}" for number in leaves.values()]
    places = [m.span() for name in leaves if (m := Words(words.text).take(re.escape(name)))]
    expression, how = first or refs[0], None
    if len(refs) > 1:
        words.take_all(rf"between|both|{len(refs)}(?= +(?:cities|phones|towns|rivers|$))|[跟比]")
        if how := words.take("average|mean|平均值?"):
            expression = f"({' + '.join(refs)}) / {len(refs)}"
        elif how := words.take(_SUM):
            expression = " + ".join(refs)
        elif len(refs) == 2 and (how := words.take(r"difference|相?差|minus(?! \d)")):
            expression = " - ".join(refs) if how[0] == "minus" else f"abs({refs[0]} - {refs[1]})"
        elif how := words.take(f"({fact.less}|{_LESS})|{fact.more}|{_MORE}"):
            less = bool(how[1])
            words.take_all("than|or|which|one|has|have|还是|哪[个里款条座]?|[更最]")
            if len(refs) > 2 or not says("how (?:much|many)|多少|几", words.text):
                return Recipe(steps, lambda values: _choose(leaves, values, less, words.text))
            expression = " - ".join(refs[::-1] if less else refs)
        else:
            return Recipe(steps, lambda values: _each(leaves, values))
    if fact not in LINKS:
        places += [how.span()] if how else []
        expression = with_operations(expression, words, min(places)[0], max(places)[1])
    return Recipe(steps if expression == refs[0] else [*steps, calculation(expression)])


def _each(leaves: dict[str, int], values: list[str]) -> str:
    return "; ".join(f"{name}: {values[number - 1]}" for name, number in leaves.items())


def _choose(leaves: dict[str, int], values: list[str], smallest: bool, question: str) -> str:
    sizes = {
        name: float(first_number(values[n - 1]) or 0) * (1000 if "km" in values[n - 1] else 1)
        for name, n in leaves.items()
    }
    best = min(sizes.values()) if smallest else max(sizes.values())
    winners = " and ".join(name for name, size in sizes.items() if size == best)
    if says(r"^(?:is|does) .* than|吗\W*$", question):
        winners = "Yes" if winners == next(iter(leaves)) else "No"
    return f"{winners} ({_each(leaves, values)})"


def proper_names(question: str) -> list[str]:
    """Capitalised names, other than a sentence's first word."""
    found = re.findall(r"(?<=[^.?!:] )[A-Z][\w-]+(?: [A-Z][\w-]+)*", question)
    return [name for name in found if name not in ("Celsius", "Fahrenheit", "Python")]


def _article(result: str, subject: str) -> str | None:
    """The part of a result that is about the subject, and not about a neighbour."""
    titled = re.findall(r"(?m)^([^:.\n]{1,60}): (.+)", result)
    about = [text for title, text in titled if title.casefold() == subject.casefold()]
    about = about or [text for title, text in titled if title.startswith(f"{subject} ")]
    if about or any(title in ARTICLES for title, _ in titled):
        return about[0] if about else None
    return result


def _reader(fact: Fact) -> Reader:
    def read(result: str, subject: str) -> str | None:
        article = _article(result, subject) or ""
        if found := re.search(fact.stated, article):
            return next(filter(None, found.groups()))
        return article if article.isdecimal() else None

    return read
