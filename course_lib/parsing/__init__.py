"""Model text in, a value out: each parser returns a result or raises `ParseError`.

Each knows the form that a prompt asks for, and a few general ways in which models dress it up. It
does not guess at anything else: its error tells the model what to write.
"""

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
