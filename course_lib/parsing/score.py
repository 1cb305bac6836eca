"""A judge's score from 1 to 10, picked out from the other numbers in its reply."""

import re

from .text import ParseError, drop_fences, visible_text

WANTED = "Write `Score: N`, where N is one number from 1 to 10."
FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE

# Full-width ASCII becomes plain, and Markdown and JSON punctuation goes.
PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}
DECORATION = re.compile(r"""\*\*|[_`#"\[\]{}【】]|(?<!\d)\*(?![ ]?\d)""")

ENGLISH = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
CHINESE = str.maketrans("零一二两三四五六七八九点负", "01223456789.-")
NUMERAL = "[零一二两三四五六七八九十百点负]"
NUMBER_WORD = re.compile(
    rf"""
      (?<!this[ ]) (?<!that[ ]) \b (?P<english>(?a:{"|".join(ENGLISH)}))
      (?= [ ]out[ ]of | [ ]?(?:[.,/]|$) )
    | (?<!{NUMERAL}) {NUMERAL}{{1,4}}+
      (?= 分(?:[吧制]|左右)?(?!\w) | $ )                # 十分 before a word means "very"
    """,
    FLAGS,
)
# The ways of restating the scale, whose numbers are not scores.
SCALE = re.compile(
    r"""
      \(? (?<![\d.]) [01] [ ]?分?[ ]? (?:[-–~到至]|to|and) [ ]? 10 (?!\d) (?:[ ]?分)? \)?
    | \(? (?: 满分[为是:]? | (?<!\d)(?<!\d[ ])\bout[ ]of | max(?:imum)?(?:[ ]score)?(?::|[ ]is)? )
      [ ]? 10 (?!\d) (?:[ ]?分)? \)?
    | (?<!\d) 10 [ ]? (?: 分制 | 分满分 | -point )
    | (?<![\d.]) (?:10|1) [ ] (?: being | means ) \b
    """,
    FLAGS,
)
NUMBER = r"""
    (?<![\d.]) (?P<number> -?\d++ (?:\.\d++)?+ )
    (?P<range> (?: [-–~到至] | [ ](?:to|or)[ ] ) \d++ )?+
    (?: [ ]?分? [ ]?\(? (?: / | out[ ]of | 满分 ) [ ]? (?P<maximum>\d++(?:\.\d++)?+) )?+
    (?! [ ]? (?: [%=] | 分[钟之] | [-+*×÷][ ]?\d++[ ]?[-+*×÷=] ) | (?a:\w) | ,\d{3} )   # not a sum
"""
NOT_A_COUNT = r"(?! [ ]?[个步次种条] | [ ](?:steps?|numbers?|ways?|options?|reasons?|and[ ]\d)\b )"
LABEL = r"(?: \b(?:score|rating|grade|evaluation) | 评[分估价] | 得分 | 分数 | 打分 | 总分 )"
OVERALL = rf"(?: (?:final|overall|total)[ ]{LABEL} | \boverall(?=:) | (?:最终|综合|总体){LABEL} )"
IS = r"[ ]*+ (?: [:=] | is:? | 为:? | 是:? | -[ ] )?+ \s*+ (?: about[ ] | around[ ] | 大?约 )?"
VERB = r"""(?:
      \b(?: give | rate | rated | scores? | gets | deserves | earns | say ) [ ]
      (?: (?:\w++[ ]){1,4}? an?[ ] | an?[ ] | (?:it|this|that)[ ](?:[a-z]++[ ])? )? (?:solid[ ])?
    | [给打得评] [它你出了为]? [ ]? (?=[-\d.]++[ ]?分)
)"""

# From the surest sign of a score to the weakest. The first that occurs in the reply decides.
SIGNS = [
    re.compile(pattern, FLAGS)
    for pattern in (
        rf"(?: {OVERALL} | 总分 ) {IS} {NUMBER}",  # Final score: 7
        rf"(?: ^ | (?<=[.。,!]) ) [ ]*+ {LABEL} [ ]*+ [:=] {IS} {NUMBER}",  # Score: 7
        rf"(?: {LABEL} [ ]*+ [:=] {IS} | <score>\s*+ ) {NUMBER}",  # My score: 7
        rf"\A {NUMBER} (?:[ ]?分)? [ ]*+ [.。]? $",  # alone on the first line
        rf"{NUMBER} (?(maximum) (?<=[/ 分]10) | (?!) )",  # 7/10
        rf"(?: {LABEL} (?:[ ]of)? {IS} | {VERB} ) {NUMBER} {NOT_A_COUNT}",  # I give it a 7
        rf"(?<![扣减加]) {NUMBER} (?: [ ]?分(?![析别成为]) | [ ]points?[.!]?$ )",  # 7分
        # 7, because..., but not the first item of a list
        rf"\A (?!1[.)](?s:.*)^2[.)]) {NUMBER} (?: (?:[.,:。]|[ ][-–—(]) (?![ ]?\d) | [ ]because )",
        rf"(?: ^ | \ban?[ ] | [!:](?<!\w:)[ ]? ) {NUMBER} [.。]? \Z",  # the last word: ... is a 7.
    )
]


def parse_score(text: str) -> float:
    """The score in a reply. One off the scale is an error, and so are two that disagree."""
    text = DECORATION.sub("", drop_fences(visible_text(text)).translate(PLAIN))
    text = SCALE.sub("", NUMBER_WORD.sub(_digits, text)).strip(" \t\n,")
    for sign in SIGNS:
        if scores := {_value(match) for match in sign.finditer(text)}:
            if len(scores) > 1:
                raise ParseError(f"The reply gives more than one score. {WANTED}")
            return scores.pop()
    raise ParseError(f"The reply has no score. {WANTED}")


def _digits(word: re.Match[str]) -> str:
    if word["english"]:
        return str(ENGLISH.index(word["english"].lower()))
    tens, ten, units = word[0].translate(CHINESE).partition("十")
    return (tens or "1") + (units or "0") if ten else tens


def _value(match: re.Match[str]) -> float:
    if match["range"]:
        raise ParseError(f"The score is a range. {WANTED}")
    if match["maximum"] and float(match["maximum"]) != 10:
        raise ParseError(f"The score is not out of 10. {WANTED}")
    score = float(match["number"])
    if not 1 <= score <= 10:
        raise ParseError(f"The score {score:g} is off the scale. {WANTED}")
    return score
