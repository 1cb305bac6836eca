"""The items of a numbered or bulleted list in prose."""

import re

from .text import drop_fences

NUMERAL = r"[\d一二三四五六七八九十]++"
NUMBERED = re.compile(
    rf"""
    [ \t]*+ (?: [\#>]++[ ]*+ | [-*][ ] | (?:plan|计划)[:：][ ]?)? (?:\*\*)?
    (?:   (?: step[ ]*+\d++ | 步骤[ ]*+{NUMERAL} | 第[ ]?{NUMERAL}[ ]?步 )
          (?:\*\*)? [ ]*+ (?: [:：)、，,–—-] | \.(?!\d) | (?<=[ ]) | $ )
        | \d++ (?: [.．:](?!\d) | [)）：] ) | [(（]\d++[)）] | {NUMERAL}、 | [①-⑳]
    ) (?P<text>.*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
BULLET = re.compile(r"[ \t]*+(?:[-*+][ ]|[•·])(?:\[ \])?(?P<text>.*)")
BOLD = re.compile(r"(?<![\w)])\*\*|\*\*(?![\w(])")  # not the power in 2**3
PLAN_HEADING = re.compile(
    r"[#* ]*+(?:\w++ ){0,3}(?:plan|steps|\w{0,6}(?:计划|步骤)(?:如下)?)[*:： ]*+", re.I
)
ASKS_BACK = re.compile(r"sorry|clarif|more (?:details|information)|抱歉|请[问提]|补充", re.I)
NUMBER_IN_LINE = re.compile(r"[ ;；。](\d{1,3})(?:[.)] |、)")


def is_item(line: str) -> bool:
    return bool(NUMBERED.match(line) or BULLET.match(line))


def read_outline(text: str) -> list[str]:
    """The first list, looking under a heading such as `Plan:` before anywhere else."""
    lines = [line for line in drop_fences(text).split("\n") if line.strip()]
    heading = next((i for i, line in enumerate(lines) if PLAN_HEADING.fullmatch(line)), 0)
    items = _items(lines[heading:]) or _items(lines)
    if items and ASKS_BACK.search(lines[0]) and all(item.endswith(("?", "？")) for item in items):
        return []  # Questions for the user are not steps.
    return _split_one_line(items[0]) if len(items) == 1 else items


def _items(lines: list[str]) -> list[str]:
    marker = NUMBERED if any(NUMBERED.match(line) for line in lines) else BULLET
    items: list[list[str]] = []
    numbers: list[str] = []
    margin, after_prose = 0, False
    for line in lines:
        item = marker.match(line)
        indent = len(line) - len(line.lstrip())
        if item and (not items or indent <= margin + 1):
            numbers.append("".join(re.findall(r"\d++", line[: item.start("text")])[:1]))
            starts_again = numbers[-1] == "1" and (after_prose or numbers[-2:][0] not in ("0", "1"))
            if items and (starts_again or (after_prose and marker is BULLET)):
                break  # A second list, of notes perhaps.
            items.append([BOLD.sub("", item["text"]).strip()])
            margin, after_prose = indent, False
        elif items and not after_prose and (indent > margin or is_item(line) or items[-1] == [""]):
            items[-1].append(line.strip())  # Details stay with their step.
        else:
            after_prose = True
    return ["\n".join(item).strip() for item in items]


def _split_one_line(item: str) -> list[str]:
    """`1. Weigh it 2. Post it`: only the next number in order starts a new item."""
    items: list[str] = []
    start = 0
    for number in NUMBER_IN_LINE.finditer(item.partition("\n")[0]):
        if int(number[1]) == len(items) + 2:
            items.append(item[start : number.start()].strip(" ;；"))
            start = number.end()
    return [*items, item[start:].strip()]
