"""A calculator without `eval`: tidy what the model wrote, then allow only arithmetic."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from simpleeval import FunctionNotDefined, InvalidExpression, NameNotDefined, SimpleEval

from ..parsing.code import unfence
from .toolbox import ToolError, idempotent

MAX_LENGTH = 500  # characters
MAX_DIGITS = 300  # of any number on the way, which keeps every step quick and within a float

_HINT = "Send only numbers and + - * / ^ ( ), such as (12 + 3) * 4."
_SYMBOLS = str.maketrans("×✕·⋅∗÷⁄−–—【】。", "*****//---[].")
_NUMBER = r"(?<![\w.])(?:\d+\.?\d*|\.\d+)"
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"=[\s?]*$|\?$|^=", ""),  # 26 * 3 = ?
    (r"[$€£¥]|°\s*[CF]\b", ""),  # $12.50, 26°C
    (r"\b(?:math|numpy|np)\.", ""),  # math.sqrt
    (r"\^", "**"),  # to Python, 2^10 is 8
    (r"π", "pi"),
    (rf"√\s*({_NUMBER})", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"(?<![\w.])0[xX][\da-fA-F]+\b", lambda found: str(int(found[0], 16))),  # 0x10 is not 0 x 10
    (r"(?<=[\d)%])\s*(?:[xX]|of)\s*(?=[-\d(.])", " * "),  # 3 x 4, 15% of 80
    (rf"({_NUMBER})\s*%(?!\s*[\w(.]|(?<=\s%)\s*-[\d(])", r"(\1/100)"),  # 15% * 80, not 10 % 3
    (r"(?<![\w.])0+(?=\d)", ""),  # 08 is a syntax error
]


@idempotent
def calculate(expression: str) -> str:
    """Work out an arithmetic expression. Use it for every sum, even an easy one.
    Input: numbers and + - * / ^ ( ), such as (12 + 3) * 4. Returns the number."""
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression is over {MAX_LENGTH} characters. Work it out in parts.")
    try:
        return _format(_evaluate(_tidy(expression)))
    except ToolError:
        raise
    except ZeroDivisionError:
        raise ToolError("Division by zero has no answer. Check the divisor.") from None
    except OverflowError:
        raise ToolError(f"A number has over {MAX_DIGITS} digits. Use smaller ones.") from None
    except (RecursionError, MemoryError):
        raise ToolError("The expression is nested too deeply. Work it out in parts.") from None
    except FunctionNotDefined as error:
        known = ", ".join(_FUNCTIONS)
        raise ToolError(f"There is no function {error.func_name}. Use: {known}.") from None
    except NameNotDefined as error:
        raise ToolError(f"'{error.name}' is not a number. Put its value in. {_HINT}") from None
    except (SyntaxError, TypeError, InvalidExpression):
        raise ToolError(f"Cannot read {expression!r} as arithmetic. {_HINT}") from None
    except ValueError:
        raise ToolError(f"{expression!r} has no real answer. Check the numbers.") from None


def _tidy(expression: str) -> str:
    """Arithmetic as people write it, turned into arithmetic as Python reads it."""
    # Powers come first, or NFKC (which undoes full-width characters) would turn 3² into 32.
    text = re.sub(r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^\g<0>", unfence(expression))
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", r"(0\1+\2)", text)  # likewise 1½ into 11/2
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    text = _drop_thousands_commas(" ".join(text.split()).strip("\"'`“”‘’ "))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _drop_thousands_commas(text: str) -> str:
    """1,200 is one number, except where commas part arguments, as in max(1,200)."""
    in_tight_list = [False]  # one entry for each open bracket

    def rewrite(match: re.Match[str]) -> str:
        token = match[0]
        if token[-1] in "([":
            # Whoever writes max(1,200, 950) parts the arguments with a space.
            spaced = ", " in re.split(r"[)\]]", text[match.end() :])[0]
            in_tight_list.append(token != "(" and not spaced)
        elif token in ")]":
            in_tight_list[1:] = in_tight_list[1:-1]
        elif not in_tight_list[-1]:
            return token.replace(",", "")
        return token

    opening = r"(?:min|max|sum|pow|log) ?\((?:\((?=[\d., -]*\)\)))?|[(\[]"
    return re.sub(rf"{opening}|[)\]]|(?<![\d.])[1-9]\d{{0,2}}(?:,\d{{3}})+(?!\d)", rewrite, text)


def _evaluate(text: str) -> float:
    if "\0" in text:
        raise SyntaxError
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, names={"pi": math.pi, "e": math.e})
    # Only these kinds of syntax, and each must give a number: no strings, attributes or indexing.
    kinds = (ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
    evaluator.nodes = {kind: _checked(evaluator.nodes[kind]) for kind in kinds}
    tree = _SpreadLists().visit(ast.parse(text, mode="eval").body)
    result: float = evaluator.eval(text, previously_parsed=tree)
    return result


class _SpreadLists(ast.NodeTransformer):
    """Reads max([3, 11]) as max(3, 11), so that no list is ever built, or multiplied."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if len(node.args) == 1 and isinstance(node.args[0], ast.List | ast.Tuple):
            node.args = node.args[0].elts
        return self.generic_visit(node)


def _checked(evaluate_node: Callable[[ast.AST], Any]) -> Callable[[ast.AST], float]:
    def evaluate(node: ast.AST) -> float:
        value = evaluate_node(node)
        if isinstance(value, complex):
            raise ValueError
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise TypeError
        if abs(value) >= 10**MAX_DIGITS:
            raise OverflowError
        return value

    return evaluate


def _power(base: float, exponent: float) -> Any:
    # Judged beforehand: 9**9**9 would take minutes to work out, and only then be refused.
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return base**exponent


def _round(number: float, digits: int = 0) -> float:
    if abs(digits) > MAX_DIGITS:
        raise OverflowError
    return round(number, digits)


def _format(number: float) -> str:
    # Fifteen digits are all that a float is sure of: this hides the 4 in 0.30000000000000004.
    return str(number) if isinstance(number, int) else f"{number + 0.0:.15g}"


_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {
    "sqrt": math.sqrt,
    "abs": abs,
    "round": _round,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers),
    "pow": _power,
    "floor": math.floor,
    "ceil": math.ceil,
    "log": math.log,
    "exp": math.exp,
}
