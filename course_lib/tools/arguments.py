"""A function's parameters: their JSON schema, and a model's input read as values for them."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from enum import EnumType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from typing_extensions import is_typeddict

from ..llm.tool_calls import literal_arguments

NOT_FOR_MODELS = object()  # in Annotated, for an option that a model may neither see nor set
_COMMA = r"\s*[,，]\s*"
_THOUSANDS = r"[^\d\s,.-]\D*\d+,\d{3}\b"  # after words, 2,500 is one number


class Parameter(NamedTuple):
    name: str
    annotation: Any
    default: Any  # ... if it is required
    by_position: bool = False


def _parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    try:
        found = inspect.signature(function, eval_str=True).parameters.values()
    except NameError:  # an annotation names something that is local to another function
        found = inspect.signature(function).parameters.values()
    return [
        Parameter(
            p.name,
            Any if p.annotation is p.empty or isinstance(p.annotation, str) else p.annotation,
            ... if p.default is p.empty else p.default,
            p.kind is p.POSITIONAL_ONLY,
        )
        for p in found
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        and NOT_FOR_MODELS not in getattr(p.annotation, "__metadata__", ())
    ]


def takes_plain_values(function: Callable[..., Any]) -> bool:
    """Whether no parameter has choices or fields, of which a model would have to be told."""

    def is_plain(kind: Any) -> bool:
        is_model = hasattr(kind, "model_fields") or is_dataclass(kind) or is_typeddict(kind)
        has_choices = isinstance(kind, EnumType) or get_origin(kind) is Literal
        return not (is_model or has_choices) and all(map(is_plain, get_args(kind)))

    try:
        return all(is_plain(parameter.annotation) for parameter in _parameters_of(function))
    except ValueError:  # a built-in may have no signature
        return True


class Parameters:
    def __init__(self, source: Callable[..., Any] | list[Parameter]) -> None:
        from pydantic import ConfigDict, Field, create_model

        self._all = source if isinstance(source, list) else _parameters_of(source)
        self.names = [p.name for p in self._all]
        # Aliases let a parameter be called `json` or `copy`, which a pydantic field may not.
        fields: dict[str, Any] = {
            f"argument_{position}": (p.annotation, Field(p.default, alias=p.name))
            for position, p in enumerate(self._all)
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self._model = create_model("Arguments", __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._model.model_json_schema()
        for part in [schema, *schema["properties"].values()]:
            part.pop("title", None)  # titles repeat the names, and cost tokens
        return schema

    def bind(self, given: str | dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments by position and by name, from the first reading that fits the types."""
        from pydantic import ValidationError

        readings = [given] if isinstance(given, dict) else self._readings(str(given).strip())
        for reading in (each for as_sent in readings for each in (as_sent, self._mended(as_sent))):
            try:
                checked = self._model.model_validate(reading)
            except ValidationError as error:
                faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
                continue
            values = dict(zip(self.names, dict(checked).values(), strict=True))
            return [values.pop(p.name) for p in self._all if p.by_position], values
        raise ValueError("; ".join(faults))

    def _mended(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Models send null for an option that they leave out, and a list or an object as JSON text."""
        mended = dict(arguments)
        for p in (p for p in self._all if p.name in arguments):
            value = arguments[p.name]
            if value is None and p.default is not ...:
                del mended[p.name]
            elif isinstance(value, str) and value.lstrip()[:1] in "[{" and p.annotation is not str:
                mended[p.name] = next(iter(literal_arguments(value)[0]), value)
        return mended

    def _readings(self, text: str) -> Iterator[dict[str, Any]]:
        """The ways to read the text as arguments, the likeliest first."""
        if not self.names or not text:
            yield {}
            return
        values, named = literal_arguments(text)
        if len(values) == 1 and isinstance(values[0], dict) and not named:
            values, named = [], values[0]
        several = 1 < len(values) <= len(self.names) or (named and len(values) < len(self.names))
        if several and named.keys() <= set(self.names):
            yield dict(zip(self.names, values, strict=False)) | named
            return
        # Commas may part the arguments, or belong to one, as in "Paris, France".
        fewest = max(1, sum(p.default is ... for p in self._all))
        for count in range(fewest if re.search(_THOUSANDS, text) else len(self.names), fewest, -1):
            pieces = re.split(_COMMA, text, maxsplit=count - 1)
            if all(self._is_option(n, pieces[n], fewest) for n in range(fewest, len(pieces))):
                yield self._named(pieces)
        yield self._named(re.split(_COMMA, text, maxsplit=fewest - 1) if fewest > 1 else [text])
        if len(values) == 1:  # such as a list, which only Python's own reading can give
            is_spread = isinstance(values[0], list) and len(values[0]) == fewest > 1
            yield dict(zip(self.names, values[0] if is_spread else values, strict=False))

    def _is_option(self, position: int, piece: str, required: int) -> bool:
        """Whether a piece may go to an optional parameter, and is not the rest of a sentence."""
        if piece.partition("=")[0].strip() in self.names:
            return True
        after_sentence = required == 1 and self._all[0].annotation not in (int, float)
        is_value = re.fullmatch(r"(?i)-?[\d.]+|true|false", piece)
        is_text = self._all[position].annotation not in (int, float, bool)
        return not (after_sentence or " " in piece) if is_text else bool(is_value)

    def _named(self, pieces: list[str]) -> dict[str, Any]:
        """Each piece goes to the next parameter, unless it names its own, as in `digits=1`."""
        if len(pieces) == 1 and not re.fullmatch(rf"{re.escape(self.names[0])}: .+", pieces[0]):
            return {self.names[0]: pieces[0]}
        arguments, names = {}, "|".join(map(re.escape, self.names))
        for usual, piece in zip(self.names, pieces, strict=False):
            found = re.fullmatch(rf"({names}) ?[=:] ?(.*)", piece, re.DOTALL)
            name, value = found.groups() if found else (usual, piece)
            arguments[name] = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value)
        return arguments
