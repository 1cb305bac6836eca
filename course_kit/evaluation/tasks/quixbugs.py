"""QuixBugs: small programs with a bug in one line, and their tests."""

import json
from dataclasses import dataclass
from typing import Any

from course_lib.storage import table_beside

from .downloads import PublicFile, fetch

FOLDER = "jkoppel/QuixBugs/4257f44b0ff1181dedaedee6a447e133219fcebf"
# In these cases, counted from 0, even the corrected program runs over a million lines.
_TOO_SLOW = {
    "knapsack": (9,),
    "levenshtein": (2, 3),
    "longest_common_subsequence": (3,),
    "possible_change": (8,),
}

# An endless loop is found by counting lines, so the verdict is the same on a busy computer.
_TESTS = """\
import json as _json, sys as _sys, types as _types

def _count(frame, event, arg):
    global _lines
    _lines += 1
    if _lines > 1_000_000:
        raise TimeoutError("it never ends")
    return _count

for _arguments, _wanted in _json.loads({cases!r}):
    _call, _lines = "{name}(" + repr(_arguments)[1:-1][:120] + ")", 0
    try:
        _sys.settrace(_count)
        _got = {name}(*_arguments)
        _got = list(_got) if isinstance(_got, _types.GeneratorType) else _got
        _sys.settrace(None)
        _got = _json.loads(_json.dumps(_got))
    except Exception as _error:
        _sys.exit(f"{{_call}} should be {{_wanted!r:.120}}, but raised {{_error!r:.120}}")
    if not ({is_right}):
        _sys.exit(f"{{_call}} should be {{_wanted!r:.120}}, not {{_got!r:.120}}")
"""


@dataclass(frozen=True)
class Program:
    name: str
    source: str  # the function with its bug, and then a description
    tests: str  # Python to run after it. It exits with the first case that fails.


def tests_for(name: str, cases: list[Any]) -> str:
    """Each case is a list of arguments, and the result."""
    is_right = "abs(_got - _wanted) <= _arguments[1]" if name == "sqrt" else "_got == _wanted"
    return _TESTS.format(name=name, cases=json.dumps(cases), is_right=is_right)


def programs() -> list[Program]:
    found = []
    for name, sums in table_beside(__file__).items():
        source = fetch(PublicFile(f"{FOLDER}/python_programs/{name}.py", sums["program"]))
        lines = fetch(PublicFile(f"{FOLDER}/json_testcases/{name}.json", sums["tests"]))
        cases = [json.loads(line) for line in lines.splitlines()]
        cases = [case for n, case in enumerate(cases) if n not in _TOO_SLOW.get(name, ())]
        found.append(Program(name, source.decode().strip(), tests_for(name, cases)))
    return found
