"""ReAct's labels, such as `Action Input:`, and where the text that follows one ends."""

import re

from .code import unfence
from .text import ParseError, closing_bracket, unquote

FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE

ACTION = r"action | 行动 | 动作"
INPUT = r"action[ _]?input | (?:行动|动作|工具)(?:输入|参数)"
FINAL = r"final[ _]?answer | 最终(?:答案|回答)"
OTHER = r"thought | observation | question | 思考 | 想法 | 观察(?:结果)?"
MARGIN = r"[ \t>\#*_`-]*+ (?:\d++[.)][ *]*+)?"  # Markdown before a label
COLON = r"[ \#]*+ \d*+ [ *_`]*+ [:：] (?:\*\*|__|\*(?=\s))?"  # with a step number, and closing bold

DECISION = re.compile(
    rf"""
    (?:   ^{MARGIN}
        | (?<=[.!?。！？]) [ *]*+ (?-i: (?! [a-z] | Action:[ ]\w++[ ][a-z] ) )   # not in a thought
    )
    (?:   (?: {ACTION} | (?P<final>{FINAL}) ) (?: {COLON} | \**+[ ]*+\n )
        | (?= finish[\[(【] )                                 # small models drop the label
    )
    """,
    FLAGS,
)
MID_SENTENCE_DECISION = re.compile(
    rf"(?<=[ ,，]) (?-i:(?![a-z])) (?: {ACTION} | (?P<final>{FINAL}) ) {COLON}", FLAGS
)
INPUT_LABEL = re.compile(rf"[\s,，。.]*+ {MARGIN} (?: {INPUT} | input | 输入 ) {COLON}", FLAGS)
ANSWER_LABEL = re.compile(rf"[ ]*+[:：] | \s*+ {MARGIN} (?: {FINAL} | answer ) {COLON}", FLAGS)
FENCE_OR_LABEL = re.compile(
    rf"""
      ^[ \t]*+ (?P<fence>`{{3,}}+) (?P<language>\w*+)
    | ^(?P<margin>{MARGIN}) (?: {INPUT} | {ACTION} | {FINAL} | {OTHER} ) {COLON}
    """,
    FLAGS,
)
FENCED = re.compile(r"(`{3,}+) (?:[\w+-]*+[ ]*+\n)? (?P<code>(?s:.*?)) (?<!`)\1", re.VERBOSE)
CHAT = re.compile(
    r"""
      \n\n (?=[^\s\#]) (?! import\b | from\b )                   # a paragraph that is not code
      (?: [^\n=(){}\[\]]*+ (?<![:;,]) | \(.*+ (?<=\)) | .*+ (?<=[.!?。！？…]) ) $
    | \n \(? (?: I[ ]will | I'll | Let[ ]me | Please[ ]wait | Waiting | 请稍 | 我[将会] | 等待 )
    | [ ]Observation:
    """,
    re.VERBOSE | re.MULTILINE,
)


def text_after(label: re.Match[str]) -> str:
    """The text after a label, up to the next label or the end of a fence around the reply."""
    text, start = label.string, label.end()
    if label[0].endswith("**") and label[0].count("**") % 2:
        start -= 2  # In `Final Answer:**83**` the bold belongs to the answer.
    body = text[start : _end_of_field(label)].strip()
    for wrapper in ("```", "**", "`"):  # Opened before the label, as in `**Final Answer: 83**`.
        if text.count(wrapper, 0, start) % 2 and body.count(wrapper) % 2:
            body = body.removesuffix(wrapper).rstrip()
    return body


def _end_of_field(label: re.Match[str]) -> int:
    text = label.string
    in_outer_fence = text.count("```", 0, label.end()) % 2 == 1
    in_own_fence = text[label.end() :].lstrip(" ").startswith("```")
    marks = list(FENCE_OR_LABEL.finditer(text, label.end()))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if in_own_fence:
            in_own_fence = not mark["fence"]
        elif not mark["fence"]:
            if "-" not in mark["margin"] or "-" in label[0]:  # Not a bullet within the answer.
                return mark.start()
        elif not in_outer_fence or mark["language"]:
            in_own_fence = True
        elif following and following["fence"] and following.start() > mark.end() + 2:
            in_own_fence = True  # A bare fence with content and a partner opens a block.
        else:
            return mark.start()
    return len(text)


def input_after(label: re.Match[str]) -> str:
    """An `Action Input:` has no bracket to mark its end, so tell it from the chat after it."""
    field = text_after(label)
    end: int | None = len(field)
    if field.startswith("```"):
        end = block.end() if (block := FENCED.match(field)) else None
    elif field.startswith("{"):
        end = close + 1 if (close := closing_bracket(field, 0)) else None
    elif field.startswith('"') and field.count('"') == 1:
        end = None
    elif unquote(field) == field and (chat := CHAT.search(field)):
        end = chat.start()
    if end is None:
        raise ParseError(
            f"The input is cut off: its opening {field[0]} is never closed. Resend it."
        )
    return unquote(unwrap_code(field[:end].strip()))


def unwrap_code(text: str) -> str:
    """Take off a fence or a pair of backticks that wraps the whole text."""
    return unfence(text).strip() if text.startswith("`") and text.endswith("`") else text
