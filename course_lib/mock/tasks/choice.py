"""Chooses among the listed tools by their names and descriptions, and fills in arguments."""

import csv
import re
from typing import Any

from ..prompt import ListedTool
from ..words import NUMBER, Words, says, with_digits
from .arithmetic import calculation, with_operations
from .facts import proper_names
from .recipe import Recipe, Step, read_whole

# What each kind of step looks for in a tool: the starts of words, the most telling first.
SKILLS = {
    "weather": "weather|temperature|°c|celsius|天气|气温",
    "calculator": "arithmetic|calc|math|expression|sum|multipl|subtract|计算|算术",
    "search": "encyclop|search|wiki|article|fact|lookup|look up|company|搜索|百科",
    "calendar": "calendar|free time|diary|schedule|slot|日历|日程",
    "order": "status|track|deliver|物流",
    "recent orders": "recent|最近",
    "product": "price|cost|battery|specification|shop|价格",
}
_WARNING = re.compile(r"(?i)\b(?:not|never|don't|cannot)\b[^.;]*|不[要用适能][^。；]*")
_VALUE = rf"""(?<![a-z])["'“`]([^"'”`]+)["'”`]|(\d{{4}}-\d\d-\d\d|{NUMBER})"""
_CONVERSION = r"\d ?([a-z]+) (?:to|into|in) (\w+)|\d([一-鿿]{2})\w*?[成为](\w\w)"
_ABOUT_ARGUMENTS = "many|with|by|on|from|into|has|have|word|text|string|number|[个中里]"


def tool_for(skill: str, tools: list[ListedTool]) -> ListedTool | None:
    """The tool that best fits the skill. The first listed wins a tie."""

    def fit(tool: ListedTool) -> int:
        name, description = (_hits(skill, text) for text in _wording(tool))
        return 3 * name + description + 9 * (tool.name == skill)

    best = max(tools, key=fit, default=None)
    if best and fit(best):
        return best
    on_the_web = [tool for tool in tools if says(r"\bweb|网页|搜索引擎", _wording(tool)[1])]
    return on_the_web[0] if on_the_web and skill in ("weather", "product") else None


def improvise(question: str, tools: list[ListedTool]) -> Recipe | None:
    """One call of a tool that the mock has never met, if its description has the question's words."""
    if planned := re.fullmatch(r"Use (\w+) on '(.*)'", question):  # a step of the mock's own plan
        return Recipe([_use(*planned.groups())])
    recipes = []
    for tool in tools if len(question) <= 1000 else []:
        name, description = _wording(tool)
        is_familiar = any(_hits(skill, name) and tool is tool_for(skill, tools) for skill in SKILLS)
        if not is_familiar or len(name.split()) > 1:
            recipes.append(_call_of(tool, f"{name} {description}", Words(question)))
    most = max((shared for shared, _ in recipes), default=0)
    best = [recipe for shared, recipe in recipes if shared == most]
    return best[0] if len(best) == 1 else None


def _call_of(tool: ListedTool, wording: str, words: Words) -> tuple[int, Recipe | None]:
    """How many words the question shares with the tool, and the call if the rest are its input."""
    words = words if says("[\"'“`]", words.text) else Words(with_digits(words.text))
    wording += " " + " ".join(tool.parameters.get("properties", {})).replace("_", " ")
    names = [name for name in proper_names(words.text) if name.lower() not in wording]
    # What follows a comma may be a sum to do with the result, as in "..., times 2".
    ending = re.search(r"(?:, |(?<=['\"]) )(?=times|plus|minus|divided)|$", words.text)
    expression = with_operations("#1", words, 0, ending.start() if ending else 0)
    values = words.take_all("|".join([_VALUE, *map(re.escape, names)]))
    if says(r"\bunits?\b|单位", wording) and (unit := re.search(r"\d ?([A-Za-z]+)", words.text)):
        values += words.take_all(unit[1])
    words.take_all(_ABOUT_ARGUMENTS)
    unread = words.unread
    words.take_all(_stems(re.split(r"\.\s|。|\binput:", wording)[0]))  # what the tool is for
    shared = len("".join(unread)) - len("".join(words.unread))
    words.take_all(_stems(wording))  # and then what it takes and gives
    if not values and len(words.unread) == 1 and not says(r"no input|takes nothing", wording):
        values = words.take_all(re.escape(words.unread[0]) + r"(?=\W*$)")
    if words.unread or shared < 2 or _could_be_misread(values, words.text, tool):
        return 0, None
    texts = [value[value.lastindex or 0] for value in _in_order(values, words.text, wording)]
    if (places := len(tool.parameters.get("properties", {}))) > 1:
        if len(texts) > places:
            return 0, None
        texts = [f'"{text}"' if "," in text else text for text in texts]
    elif len(texts) > 1 and any("," in text for text in texts):
        return 0, None  # in one string, nothing says which comma parts the arguments
    step = _use(tool.name, ", ".join(texts))
    return shared, Recipe([step] if expression == "#1" else [step, calculation(expression)])


def _could_be_misread(values: list[re.Match[str]], question: str, tool: ListedTool) -> bool:
    """Whether it cannot tell which text is which, or the tool converts the other way."""
    if found := re.search(_CONVERSION, question.lower()):
        source, target = (_wording(tool)[1].find(word[:5]) for word in filter(None, found.groups()))
        if source > target >= 0:
            return True
    return sum(value.lastindex == 1 for value in values) > 1


def _use(tool: str, given: str) -> Step:
    given = given.replace("#", "")
    return Step(f"use {tool} on '{given}'", tool, given, read_whole)


def _in_order(values: list[re.Match[str]], question: str, wording: str) -> list[re.Match[str]]:
    """As the description lists them, if a word beside each says which it is. Or else as asked."""
    ranks = {}
    for value in values:
        before = re.search(r"([a-z]{3,})(?: of| is)? $", question[: value.start()])
        after = re.match(r" ?([a-z]+)", question[value.end() :])
        labels = [found[1] for found in (before, after) if found and Words(found[1]).unread]
        places = [m.start() for word in labels for m in re.finditer(rf"\b{word}\b", wording)]
        ranks[value] = max(places, default=-1)
    are_named = -1 not in ranks.values() and len(set(ranks.values())) == len(values)
    return sorted(values, key=lambda value: ranks[value] if are_named else value.start())


def arguments_for(tool: ListedTool, given: str) -> dict[str, Any]:
    """A step's input, spread over the tool's parameters and given their types."""
    properties = tool.parameters.get("properties", {})
    pieces = [given] if given else []
    if len(properties) > 1:
        pieces = next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True))
    arguments: dict[str, Any] = {}
    for name, piece in zip(properties, pieces, strict=False):
        numeric = properties[name].get("type") in ("integer", "number")
        is_number = numeric and re.fullmatch(NUMBER, piece)
        arguments[name] = (float(piece) if "." in piece else int(piece)) if is_number else piece
    return arguments


def _wording(tool: ListedTool) -> tuple[str, str]:
    """The tool's name as words, and its description less what it says it is not for."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", tool.name)
    return name.lower(), _WARNING.sub("", tool.description).lower()


def _hits(skill: str, text: str) -> int:
    return len(set(re.findall(rf"(?<![a-z])(?:{SKILLS.get(skill, '(?!)')})", text)))


def _stems(text: str) -> str:
    return "|".join(map(_stem, re.findall(r"[a-z]+|[一-鿿]", text))) or "(?!)"


def _stem(word: str) -> str:
    """A pattern for the word with any ordinary ending."""
    stem = re.sub(r"(?<=\w{3})(?:e?s|ed?|ing)$", "", word)
    return f"{stem}(?:e?s|ed?|ing)?" if word.isascii() else word
