"""Parameters that come from a JSON schema, and not from a function's signature."""

import copy
import functools
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..llm.tool_calls import literal_arguments
from .arguments import Parameter, Parameters

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
_TYPES |= {"array": list, "object": dict}
_LEFT_OUT = object()
_DEFINITIONS = ("$defs", "definitions")
_MOST_REFERENCES = 200


def read_schema(schema: Any) -> tuple[str, str, dict[str, Any]]:
    """The name, description and parameters, with or without OpenAI's `function` around them."""
    from jsonschema import SchemaError

    tool = schema.get("function", schema) if isinstance(schema, dict) else None
    if not isinstance(tool, dict) or not isinstance(name := tool.get("name"), str) or not name:
        raise ValueError("A tool's schema is a dict with a name, a description and parameters.")
    if "parameters" not in tool and (other := {"inputSchema", "input_schema"} & set(tool)):
        raise ValueError(f"In the schema of {name}, rename {min(other)} to parameters.")
    parameters = copy.deepcopy(tool.get("parameters")) or {"type": "object", "properties": {}}
    if not isinstance(parameters, dict) or parameters.get("type", "object") != "object":
        raise ValueError(f'The parameters of {name} should be a schema of type "object".')
    try:
        _validator(parameters).check_schema(parameters, format_checker=None)
    except SchemaError as error:
        raise ValueError(f"The parameters of {name} are no JSON schema: {error.message}") from None
    return name, str(tool.get("description") or name), parameters


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import extend, validator_for
    from referencing import Registry

    def if_python_can_read(check: Any) -> Any:
        """A schema's patterns are JavaScript's. One that Python cannot read is left to the tool."""

        def checked(*given: Any) -> Iterator[Any]:
            with suppress(re.error):
                yield from check(*given)

        return checked

    usual = validator_for(schema)
    with_patterns = ("pattern", "patternProperties", "additionalProperties")
    kind = extend(
        usual, {name: if_python_can_read(usual.VALIDATORS[name]) for name in with_patterns}
    )
    return kind(schema, registry=Registry())  # so that no $ref is downloaded


def without_references(schema: dict[str, Any]) -> dict[str, Any]:
    """Each $ref replaced by what it names, since Ollama drops one. A recursive schema stays as it is."""
    budget = _MOST_REFERENCES

    def inlined(part: Any) -> Any:
        nonlocal budget
        if isinstance(part, list):
            return list(map(inlined, part))
        if not isinstance(part, dict):
            return part
        rest = {
            key: inlined(value)
            for key, value in part.items()
            if key not in _DEFINITIONS or part is not schema
        }
        if not isinstance(part.get("$ref"), str):
            return rest
        start, *path = rest.pop("$ref").split("/")
        if start != "#" or (budget := budget - 1) < 0:
            raise LookupError
        return inlined(functools.reduce(operator.getitem, path, schema)) | rest

    try:
        return dict(inlined(schema))
    except (LookupError, TypeError, RecursionError):
        return schema


def _properties(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The required ones come first, which is the order for values that are given with no names."""
    listed, required = schema.get("properties", {}), schema.get("required", [])
    names = sorted({**listed, **dict.fromkeys(required)}, key=lambda name: name not in required)
    return {name: listed[name] if isinstance(listed.get(name), dict) else {} for name in names}


def inputs_in_words(schema: dict[str, Any]) -> str:
    return f"Input: {fields}." if (fields := _fields_in_words(schema)) else "No input."


def _fields_in_words(schema: dict[str, Any]) -> str:
    fields = []
    for name, about in _properties(schema).items():
        optional = "" if name in schema.get("required", []) else "optional"
        remarks = "; ".join(filter(None, [optional, about.get("description"), _shape(about)]))
        fields.append(f"{name} ({remarks})" if remarks else name)
    return ", ".join(fields)


def _shape(about: Any) -> str:
    """A value's choices, or its fields."""
    if not isinstance(about, dict):
        return ""
    if "properties" in about:
        return f"an object with {_fields_in_words(about)}"
    if each := _shape(about.get("items")):
        return f"a list, each {each}"
    others = [
        shape for key in ("anyOf", "oneOf", "allOf") for shape in map(_shape, about.get(key, []))
    ]
    return " or ".join([*map(str, about.get("enum", [])), *filter(None, others)])


class SchemaParameters(Parameters):
    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema, required = schema, schema.get("required", [])
        schema = without_references(schema)
        super().__init__(
            [
                Parameter(name, _type_of(about), ... if name in required else _LEFT_OUT)
                for name, about in _properties(schema).items()
            ]
        )

    def schema(self) -> dict[str, Any]:
        return copy.deepcopy(self._schema)

    def bind(self, given: str | dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Arguments that fit the schema pass as they are. Others are read as for a function."""
        from jsonschema.exceptions import best_match

        validator = _validator(self._schema)
        as_sent = given if isinstance(given, dict) else next(iter(literal_arguments(given)[0]), 0)
        if isinstance(as_sent, dict) and validator.is_valid(as_sent):
            return [], as_sent
        _, values = super().bind(given)
        values = {name: value for name, value in values.items() if value is not _LEFT_OUT}
        values = values if validator.is_valid(values) else self._mended(values)
        if error := best_match(validator.iter_errors(values)):
            raise ValueError(": ".join([*map(str, error.absolute_path), error.message]))
        return [], values


def _type_of(about: dict[str, Any]) -> Any:
    """Enough of the type to turn "5" into 5. The schema itself is checked afterwards."""
    options = [each for each in [about, *about.get("anyOf", [])] if isinstance(each, dict)]
    names = [each.get("type", []) for each in options]
    types = {name for each in names for name in ([each] if isinstance(each, str) else each)}
    return _TYPES[min(types - {"null"})] if len(types - {"null"}) == 1 else Any
