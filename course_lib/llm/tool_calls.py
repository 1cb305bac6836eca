"""Tool calls, from the pieces in which they are streamed or from text into which they leaked."""

import ast
import json
import re
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..reply import ToolCall
from ..secrets import redact, redact_all
from .providers import PROVIDERS

_OPENING = re.compile("|".join(PROVIDERS["markup"]["calls"]), re.IGNORECASE)
# One argument, in the families that write XML in place of JSON.
_XML_ARGUMENT = re.compile(
    r"""(?:parameter(?:=|[ ]name=")|<arg_key>)(\w+)(?:</arg_key>\s*<arg_value|[^<>]*)>(.*?)</""",
    re.DOTALL,
)
_ARGUMENTS_KEYS = ("arguments", "parameters", "args", "input")
_QUOTED = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_EXAMPLE = re.compile(r"(?i)example|for instance|e\.g\.|like this|such as|例|比如")
_MOST_CALLS = 50
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


@dataclass
class PartialCall:
    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extras: dict[str, Any] = field(default_factory=dict)  # such as Gemini's thought signature


def add_piece(calls: list[PartialCall], piece: dict[str, Any]) -> None:
    function = piece.get("function") or {}
    name, arguments = function.get("name") or "", _as_text(function.get("arguments") or "")
    new = PartialCall(piece.get("index"), str(piece.get("id") or ""), name, arguments)
    if call := _continued_call(calls, new):
        call.id = call.id or new.id
        call.name += name if name != call.name else ""  # some repeat it, and some send it in parts
        call.arguments += arguments
    else:
        calls.append(call := new)
    known = ("index", "id", "type", "function")
    call.extras |= {key: value for key, value in piece.items() if value and key not in known}


def _continued_call(calls: list[PartialCall], piece: PartialCall) -> PartialCall | None:
    """The call that a piece belongs to. Servers leave out the index or the id, or reuse them."""
    candidates = [c for c in calls if piece.index is None or c.index in (piece.index, None)]
    same_id = [call for call in candidates if piece.id and call.id == piece.id]
    call = (same_id or candidates)[-1] if candidates else None
    if not (call and piece.name and call.name):
        return call
    if piece.id and call.id and not same_id:
        return None
    starts_again = piece.arguments.lstrip().startswith("{") or piece.name != call.name
    return None if starts_again and not _read_arguments(call.arguments)[1] else call


def finish_calls(partials: list[PartialCall], out_of_tokens: bool) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for partial in partials:
        # With no arguments yet, a call that was cut short would pass for one that needs none.
        text = partial.arguments.strip() or ("" if out_of_tokens else "{}")
        arguments, error = _read_arguments(text)
        is_unique = partial.id and all(partial.id != call.id for call in calls)
        call_id = partial.id if is_unique else f"call_{uuid.uuid4().hex[:12]}"
        calls.append(ToolCall(redact(call_id), redact(partial.name), redact_all(arguments), error))
    return calls


def _read_arguments(text: str) -> tuple[dict[str, Any], str]:
    """The arguments, or the reason why there are none."""
    value: Any = text
    with suppress(ValueError, RecursionError):
        while isinstance(value, str):  # some servers encode them twice
            value = json.loads(value, strict=False)  # models put raw line breaks inside strings
    if isinstance(value, dict | None):
        return value or {}, ""
    return {}, f"The arguments are not valid JSON, or not an object: {redact(text)[:200]!r}"


def leaked_calls(text: str, tools: Sequence[str]) -> tuple[str, list[PartialCall]]:
    """The words before any calls that were written as text, and those calls.

    A call that cannot be read still counts, so that the model is told and its markup is never
    taken for an answer. One that is quoted, or is given as an example, is only text.
    """
    unquoted = _QUOTED.sub(lambda quote: " " * len(quote[0]), text)
    names = "|".join(map(re.escape, sorted(tools, key=len, reverse=True)))
    bare = rf'(?m:^[ \[]*|(?<=[.:。：]) ?\[?)\{{\s*"|\A\s*\[?(?:{names})\('
    opening = _OPENING.search(unquoted) or re.search(bare, unquoted)
    if not opening:
        return text, []
    words = re.sub(r"```\w*\s*$", "", text[: opening.start()]).strip()
    rest, is_marked = text[opening.start() :], opening.re is _OPENING
    is_json = not is_marked and rest.lstrip(" [").startswith("{")
    calls = list(_json_calls(rest)) or ([] if is_json else list(_named_calls(rest, names)))
    if not is_marked:  # it must name an offered tool, and be the first paragraph or end the reply
        is_first = is_json and not words and "}\n\n" in rest and not _EXAMPLE.search(rest)
        is_last = rest.rstrip("` \n").endswith(("}", "]", ")")) and not _EXAMPLE.search(words)
        calls = calls if (is_first or is_last) and all(c.name in tools for c in calls) else []
    elif "```" in text[: opening.start()] and _EXAMPLE.search(words):
        calls = []
    elif not calls and not re.match(r"\S+ \w+[ ,.]", rest):  # unless it is a word in a sentence
        calls = [PartialCall(name="unreadable", arguments=rest)]
    return (words, calls) if calls else (text, [])


def _json_calls(text: str) -> Iterator[PartialCall]:
    """Calls of the form {"name": ..., "arguments": ...}, however they are listed or nested."""
    for start in list(re.finditer(r"""\{\s*["']""", text))[: 10 * _MOST_CALLS]:
        found = _object_at(text, start.start()) or {}
        name, keys = found.get("name") or found.get("tool_name"), found.keys() & _ARGUMENTS_KEYS
        if isinstance(name, str) and keys and "description" not in found:
            yield PartialCall(name=name, arguments=_as_text(found[min(keys)]))


def _named_calls(text: str, names: str) -> Iterator[PartialCall]:
    """Calls in which markup leads to a tool's name, and JSON, XML or Python arguments follow."""
    _, *parts = re.split(
        rf'(?:^|(?<=[=>\].:\[(])|name=?"(?:: ?")?|(?<=\),))\s*({names})\b(?![ ]\w)',
        text,
        maxsplit=_MOST_CALLS,
    )
    for name, after in zip(parts[::2], parts[1::2], strict=True):
        if after.startswith("("):
            values, named = literal_arguments(inside := after[1 : after.rfind(")")])
            arguments: Any = inside if values or (inside and not named) else named
        elif pairs := _XML_ARGUMENT.findall(after):
            arguments = {key: value.strip() for key, value in pairs}
        elif "{" in after:
            arguments = _object_at(after, after.index("{"))
        else:
            arguments = {} if re.fullmatch(r'[>"}\s]*(?:</.*)?', after, re.DOTALL) else None
        yield PartialCall(name=name, arguments=after if arguments is None else _as_text(arguments))


def _object_at(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]


def _as_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, default=str)


def literal_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of the call `f(text)`, if they are all JSON or Python literals."""
    with suppress(*_UNREADABLE):
        return [json.loads(text)], {}
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):  # of stray backslashes
        call = ast.parse(f"f({text})", mode="eval").body
        if isinstance(call, ast.Call):
            named = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
            return [ast.literal_eval(value) for value in call.args], named
    return [], {}
