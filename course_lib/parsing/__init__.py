"""Model text in, a value out: each parser returns a result or raises `ParseError`."""

from .action import Action, Finish, is_plain_answer, parse_action
from .code import parse_code
from .plan import Step, parse_plan
from .score import parse_score
from .text import ParseError
from .verdict import is_approval

__all__ = [
    "Action",
    "Finish",
    "ParseError",
    "Step",
    "is_approval",
    "is_plain_answer",
    "parse_action",
    "parse_code",
    "parse_plan",
    "parse_score",
]
