"""One turn of ReAct: the tool to call, or the final answer."""

import re
from dataclasses import dataclass

from ..parsing import labels
from .text import CLOSER, ParseError, closing_bracket, unquote, visible_text

WANTED = "Write `Action: tool[input]` to use a tool, or `Action: Finish[answer]` to answer."

TOOL = re.compile(
    rf"""
    \s*+ (?:```\w*+\n)? [\s*`"'“\[【]*+ (?! (?:{labels.INPUT}|{labels.OTHER}) {labels.COLON} )
    (?P<name>
        final[ ]answer | n/a
        | \w[\w-]*+ (?:\.\w[\w-]*+)*+ (?:[ ](?!action|input)\w++(?=\]?$))?   # or two words
    )
    [*`"'”\]】]*+ (?P<gap>[ \t]*+) (?P<bracket>[\[(【（［])?
    """,
    labels.FLAGS,
)
FINISH_NAME = re.compile(rf"finish | {labels.FINAL} | 完成 | 结束", labels.FLAGS)
NO_TOOL_NAME = re.compile(r"none|null|n/a|nothing|no( \w+)?|无(需.*)?|没有|不需要.*", re.IGNORECASE)
KEYWORD = re.compile(r"\w++ (?: [ ]*+=[ ]*+ (?=[\"'“]) | (?P<unquoted>=(?!=)) )", re.VERBOSE)
UNFINISHED = re.compile(
    rf"""
      (?: \b(?:{labels.ACTION}) | (?:{labels.OTHER}) {labels.COLON} | \w[\[(【] | [{{<] | [:：?？]\s*+\Z )
    | \b(?: let[ ]me | let's | I'll | I[ ](?:will|need|should|must|am[ ]going|can't|cannot) | sorry
          | apologi | next,? [ ](?:I|step) | we[ ](?:need|should) )
    | 让我 | 我[们]?(?:需要|将|要|会|先|来|再) | 接下来 | 下一步 | 抱歉 | 无法
    """,
    labels.FLAGS,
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
    label = labels.DECISION.search(text) or labels.MID_SENTENCE_DECISION.search(text)
    if not label:
        raise ParseError(f"The reply has no action. {WANTED}")
    tool = TOOL.match(text, label.end())
    if not label["final"] and tool and NO_TOOL_NAME.fullmatch(tool["name"]):
        label = labels.DECISION.search(text, tool.end())  # `Action: None` may lead to an answer.
        if not label or not label["final"]:
            raise ParseError(f"`{tool['name'][:40]}` is not a tool. {WANTED}")
    if tool and FINISH_NAME.fullmatch(tool["name"]) and (tool["bracket"] or not label["final"]):
        return _finish(_input(text, tool, is_answer=True))
    if label["final"]:
        return _finish(labels.text_after(label))
    if not tool:
        raise ParseError(f"The action names no tool. {WANTED}")
    return Action(tool["name"], _input(text, tool, is_answer=False))


def is_plain_answer(text: str) -> bool:
    """Whether a reply with no action is an answer in ordinary words, and not a step half taken."""
    return bool(re.search(r"\w", text)) and not UNFINISHED.search(text)


def _finish(answer: str) -> Finish:
    if not answer.strip():
        raise ParseError("The answer is empty. Write it in the brackets: `Action: Finish[answer]`.")
    return Finish(answer)


def _input(text: str, tool: re.Match[str], is_answer: bool) -> str:
    """What stands in the brackets after the tool's name, or else after `Action Input:`."""
    end, argument = tool.end(), None
    if tool["bracket"]:
        end = _end_of_call(text, tool.end() - 1)
        argument = _argument(text[tool.end() : end - 1].strip(), tool["bracket"] in "(（")
    label = labels.INPUT_LABEL.match(text, end)
    if is_answer and not label:
        label = labels.ANSWER_LABEL.match(text, end)
    if label and (not argument or tool["gap"]):  # In `Search (web)` the brackets hold a remark.
        return unquote(labels.text_after(label)) if is_answer else labels.input_after(label)
    if argument is None:
        raise ParseError(f"The action is not a tool's name with its input. {WANTED}")
    return argument if is_answer else labels.unwrap_code(argument)


def _end_of_call(text: str, start: int) -> int:
    opener, closer = text[start], CLOSER[text[start]]
    close = closing_bracket(text, start)
    if close is None:
        raise ParseError(f"The action is cut off: `{opener}` has no closing `{closer}`. {WANTED}")
    # In `Finish[x is in (0, 1] here]` the first closer was part of the answer.
    rest = text[close + 1 :].partition("\n")[0].rstrip(" `*.。")
    if re.match(r" ?[*/+^] ?\(?\d", rest):  # In `f(2+3)*4` the tool would get half the sum.
        raise ParseError(f"Part of the input is outside the brackets. {WANTED}")
    if len(rest) > 1 and rest.endswith(closer) and rest.count(closer) > rest.count(opener):
        close += len(rest)
    return close + 1


def _argument(inner: str, is_call: bool) -> str:
    """A lone argument without its keyword and quotes. Several stay as they were written."""
    if keyword := KEYWORD.match(inner):
        value = inner[keyword.end() :]
        if unquote(value) != value:
            return unquote(value)
        if is_call and keyword["unquoted"] and not re.search(r"[=\n;]", value):
            return value
    return unquote(inner)
