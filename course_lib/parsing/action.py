"""One turn of ReAct: the tool to call, or the final answer."""

import re
from dataclasses import dataclass

from .code import unfence
from .text import CLOSER, ParseError, closing_bracket, unquote, visible_text

WANTED = "Write `Action: tool[input]` to use a tool, or `Action: Finish[answer]` to answer."

# A label starts a line or a sentence. It may be numbered, in bold, or in Chinese.
_LABEL = re.compile(
    r"""
    (?: ^[ \t>\#*`-]*+ | (?<=[.!?。！？\]])[ *]*+(?-i:(?![a-z])) )
    (?: (?: (?P<input> action[ _]?input | 行动输入 ) | (?P<action> action | 行动 )
          | (?P<final> final[ _]?answer | 最终答案 ) | thought | observation | question | 思考 | 观察 )
        [ ]*+ \d*+ \**+ [:：] (?:\*\*(?=\s))?
      | (?P<bare> (?=finish[\[(【]) )    # small models drop the label
    )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_TOOL = re.compile(
    r"[\s*`\[]*+(?P<name>\w[\w./-]*+(?: \w++(?=\n))?)[*`\]]*+ *+(?P<bracket>[\[(【])?"
)
_KEYWORD = re.compile(r"""\w++ ?= ?(?![=])""")
_UNFINISHED = re.compile(
    r"""
      \baction | (?:thought|observation): | 行动 | \w[\[(【] | [{<] | [:：?？]\s*+\Z
    | \b(?: let[ ]me | let's | I'll | I[ ](?:will|need|should|must|can't|cannot) | we[ ]need | sorry )
    | 让我 | 我们?(?:需要|将|要|先) | 接下来 | 抱歉 | 无法
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Action:
    tool: str
    input: str


@dataclass(frozen=True)
class Finish:
    answer: str


def parse_action(text: str) -> Action | Finish:
    """The first decision in a reply. Whatever follows it rests on results the model made up."""
    text = visible_text(text)
    decisions = (m for m in _LABEL.finditer(text) if m.lastgroup in ("action", "final", "bare"))
    if not (label := next(decisions, None)):
        raise ParseError(f"The reply has no action. {WANTED}")
    tool = _TOOL.match(text, label.end())
    if label["final"] and not (tool and tool["bracket"] and tool["name"] == "Finish"):
        return _finish(_field(label))
    if not tool or (not tool["bracket"] and _LABEL.match(text, tool.start("name"))):
        raise ParseError(f"The action names no tool. {WANTED}")
    if tool["name"].lower() in ("no", "none", "null", "n/a", "无"):
        raise ParseError(f"`{tool['name']}` is not a tool. {WANTED}")
    given = _after_label(text, tool.start("name"))
    if given is None and not tool["bracket"]:
        raise ParseError(f"The action is not a tool's name with its input. {WANTED}")
    given = _in_brackets(text, tool.end() - 1) if given is None else given
    if tool["name"].lower() in ("finish", "final answer", "完成"):
        return _finish(given)
    is_code = given.startswith("`") and given.endswith("`")
    return Action(tool["name"], unfence(given).strip() if is_code else given)


def is_plain_answer(text: str) -> bool:
    """Whether a reply with no action is an answer in ordinary words, and not a step half taken."""
    return bool(re.search(r"\w", text)) and not _UNFINISHED.search(text)


def _finish(answer: str) -> Finish:
    if not answer.strip():
        raise ParseError("The answer is empty. Write it in the brackets: `Action: Finish[answer]`.")
    return Finish(answer)


def _field(label: re.Match[str]) -> str:
    """The text after a label, up to the next line that has one."""
    text, start = label.string, label.end()
    others = (m for m in _LABEL.finditer(text, start) if text[m.start() - 1] == "\n")
    field = text[start : next((m.start() for m in others if "-" not in m[0]), None)].strip()
    for mark in ("```", "**"):  # opened before the label, as in `**Final Answer: 83**`
        if text.count(mark, 0, start) % 2 and field.count(mark) % 2:
            field = field.rpartition(mark)[0].rstrip()
    return field


def _in_brackets(text: str, start: int) -> str:
    """A lone argument without its keyword and quotes. Several stay as they were written."""
    opener, closer = text[start], CLOSER[text[start]]
    if (end := closing_bracket(text, start)) is None:
        raise ParseError(f"The action is cut off: `{opener}` has no closing `{closer}`. {WANTED}")
    rest = text[end + 1 :].partition("\n")[0]
    if re.match(r" ?[*/+^] ?\(?\d", rest) or rest[1:].count(closer) > rest.count(opener):
        raise ParseError(f"Part of the input is outside the brackets. {WANTED}")
    inner = text[start + 1 : end].strip()
    value = inner[keyword.end() :] if (keyword := _KEYWORD.match(inner)) else inner
    is_one = unquote(value) != value or (opener == "(" and not re.search("[=\n;]", value))
    return unquote(value) if is_one else inner


def _after_label(text: str, start: int) -> str | None:
    """What follows an `Action Input:` on the next line. No bracket marks where it ends."""
    label = _LABEL.search(text, start)
    if not label or not label["input"] or "\n" in text[start : label.start()].strip():
        return None
    field = _field(label)
    if field.startswith("{") and (end := closing_bracket(field, 0)):
        return field[: end + 1]
    if field.startswith("```") and (fence := field.find("```", 3)) > 0:
        return field[: fence + 3]
    if unquote(field) == field and re.search(r'\n\n|\A(?:\{|```|"[^"]*+\Z)', field):
        raise ParseError(f"It is not clear where the input ends. {WANTED}")
    return unquote(field)
