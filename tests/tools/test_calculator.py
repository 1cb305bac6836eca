import random

import pytest

from course_lib.tools.calculator import calculate
from course_lib.tools.toolbox import ToolError

ANSWERS = {
    "26 * 3 + 5": "83",
    "144/6": "24",
    "0.1+0.2": "0.3",
    "1/3": "0.333333333333333",
    "0 * -1.5": "0",
    "2^10": "1024",
    "2 * 3^2": "18",
    "2^64": "18446744073709551616",
    "2^-2": "0.25",
    "1e3 + 1e-03": "1000.001",
    "3×4": "12",
    "3 x 4": "12",
    "12 ÷ 4 − 1": "2",
    "（1+2）＊３": "9",
    "1,200 * 3": "3600",
    "(1,234,567.5 + 0.5)": "1234568",
    "max(1,200)": "200",
    "max([1,200]) + 1,000": "1200",
    "max((1,200))": "200",
    "max(1,200, 950)": "1200",
    "round(max(1,200), 2)": "200",
    "max((1,200 + 1) * 2,7)": "2402",
    "sqrt(1,600)": "40",
    "round(1,000 / 3, 2)": "333.33",
    "26 * 3 =": "78",
    "26 * 3 = ?": "78",
    "２６＊３＝？": "78",
    '"26 * 3"': "78",
    "`26 * 3`": "78",
    "```python\n26 * 3\n```": "78",
    "```\n26 *\n3\n```": "78",
    "$12.50 * 2": "25",
    "15% * 80": "12",
    "15% of 80": "12",
    "200 / 50%": "400",
    "50% - 1": "-0.5",
    "10 % 3": "1",
    "10%3": "1",
    "10 % -3": "-2",
    "26°C * 3": "78",
    "26℃ * 3": "78",
    "3²": "9",
    "10⁻²": "0.01",
    "1½ * 2": "3",
    "√16 + math.sqrt(9)": "7",
    "round(π, 2)": "3.14",
    "abs(-3) + min(4, 2) + sum([1, 2, 3])": "11",
    "max([3, 11, 8]) - 2": "9",
    "08 + 007 + 100.05": "115.05",
}
REFUSALS = {
    "9**9**9": "digits",
    "0.5 ** -99999": "digits",
    "pow(9, 9^9)": "digits",
    "*".join(["9^99"] * 50): "digits",
    "1e999": "digits",
    "round(5, -10^9)": "digits",
    "1 << 99999 << 99999": "Cannot read",
    '2 * "a" * 10**9': "Cannot read",
    "sum([1] * 10**9)": "Cannot read",
    "(" * 240 + "1" + ")" * 240: "Cannot read",
    "-" * 490 + "1": "too deeply",
    "1+" * 1000 + "1": "characters",
    "1/0": "zero",
    "0^-1": "zero",
    "temperature * 3": "'temperature' is not a number",
    "open(1)": "no function open",
    "(1).real": "Cannot read",
    "sqrt": "Cannot read",
    "1,20 + 3": "Cannot read",
    "1; 2": "Cannot read",
    "": "Cannot read",
    "(-8) ^ 0.5": "no real answer",
    "sqrt(-1)": "no real answer",
}


@pytest.mark.parametrize(("expression", "answer"), ANSWERS.items())
def test_answers(expression, answer):
    assert calculate(expression) == answer


@pytest.mark.parametrize("expression", REFUSALS, ids=lambda text: text[:20])
def test_refusals_say_why(expression):
    with pytest.raises(ToolError, match=REFUSALS[expression]):
        calculate(expression)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_any_text_gives_a_number_or_a_tool_error():
    pieces = [*"0199.,()[]+-*/^%=x²½√e' \0", "max(", "round(", "sqrt(", "1,000"]
    chance = random.Random(0)
    for _ in range(2000):
        try:
            answer = calculate("".join(chance.choices(pieces, k=chance.randint(1, 8))))
        except ToolError:
            continue
        float(answer)


@pytest.mark.parametrize(
    ("sum", "value"), [("0x10", "16"), ("0XfF + 1", "256"), ("0 x 10", "0"), ("20x10", "200")]
)
def test_a_hexadecimal_number_is_not_a_product(sum, value):
    assert calculate(sum) == value
