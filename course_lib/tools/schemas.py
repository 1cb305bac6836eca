"""Parameters that come from a JSON schema, and not from a function's signature."""

import copy
from typing import Any

from ..llm.tool_calls import literal_arguments
from .arguments import Parameter, Parameters

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
_TYPES |= {"array": list, "object": dict}
_LEFT_OUT = object()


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
        _validator(parameters).check_schema(parameters)
    except SchemaError as error:
        raise ValueError(f"The parameters of {name} are no JSON schema: {error.message}") from None
    return name, str(tool.get("description") or name), parameters


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import validator_for
    from referencing import Registry

    return validator_for(schema)(schema, registry=Registry())  # so that no $ref is downloaded


def _properties(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The required ones come first, which is the order for values that are given with no names."""
    listed, required = schema.get("properties", {}), schema.get("required", [])
    names = sorted({**listed, **dict.fromkeys(required)}, key=lambda name: name not in required)
    return {name: listed[name] if isinstance(listed.get(name), dict) else {} for name in names}


def inputs_in_words(schema: dict[str, Any]) -> str:
    inputs = []
    for name, about in _properties(schema).items():
        optional = "" if name in schema.get("required", []) else "optional"
        choices = " or ".join(map(str, about.get("enum", [])))
        remarks = "; ".join(filter(None, [optional, about.get("description"), choices]))
        inputs.append(f"{name} ({remarks})" if remarks else name)
    return f"Input: {', '.join(inputs)}." if inputs else "No input."


class SchemaParameters(Parameters):
    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema, required = schema, schema.get("required", [])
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
        if error := best_match(validator.iter_errors(values)):
            raise ValueError(": ".join([*map(str, error.absolute_path), error.message]))
        return [], values


def _type_of(about: dict[str, Any]) -> Any:
    """Enough of the type to turn "5" into 5. The schema itself is checked afterwards."""
    options = [each for each in [about, *about.get("anyOf", [])] if isinstance(each, dict)]
    names = [each.get("type", []) for each in options]
    types = {name for each in names for name in ([each] if isinstance(each, str) else each)}
    return _TYPES[min(types - {"null"})] if len(types - {"null"}) == 1 else Any
