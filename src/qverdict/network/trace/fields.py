"""What a field may hold. One annotation gives both the reader's check and the JSON Schema."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import PurePath
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

LARGEST_COUNT = 2**63 - 1


@dataclass(frozen=True)
class Between:
    """The closed range of a number."""

    low: float | None = None
    high: float | None = None


Seconds = Annotated[float, Between(0)]
Amount = Annotated[float, Between(0)]
Fraction = Annotated[float, Between(0, 1)]
Count = Annotated[int, Between(0, LARGEST_COUNT)]


class FieldError(ValueError):
    """A value that its field cannot hold. The message reads on from the field's name."""


class Rule(NamedTuple):
    schema: dict[str, Any]
    read: Callable[[Any], Any]
    """From parsed JSON to the annotated type; raises `FieldError`."""


@cache
def record_rule(record: Any) -> Rule:
    """Return the rule of a named tuple. Unknown fields are allowed, for later versions' sake."""
    hints = get_type_hints(record, include_extras=True)
    rules = {name: _rule(hint) for name, hint in hints.items()}
    defaults = record._field_defaults
    steps = [(name, rule.read) for name, rule in rules.items()]

    def read(given: Any) -> Any:
        if type(given) is not dict:
            raise _refusal("an object", given)
        values = []
        for name, read_field in steps:
            if name in given:
                try:
                    values.append(read_field(given[name]))
                except FieldError as error:
                    raise FieldError(f".{name}{error}") from None
            elif name in defaults:
                values.append(defaults[name])
            else:
                raise FieldError(f".{name} is missing")
        return record._make(values)

    schema = {
        "description": record.__doc__.split("\n")[0],
        "type": "object",
        "properties": {name: rule.schema for name, rule in rules.items()},
        "required": [name for name in rules if name not in defaults],
    }
    return Rule(schema, read)


def plain(value: Any) -> Any:
    """Return an application's own data as strict JSON holds it."""
    if isinstance(value, Enum):
        return plain(value.value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return plain(value.tolist())
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=json.dumps)
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, complex | PurePath):
        return str(value)
    # Not its repr, whose address would differ from run to run.
    return f"<{type(value).__name__}>"


def _rule(hint: Any) -> Rule:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _number(*arguments)
    if origin in (Union, UnionType):
        schema, read = _rule(arguments[0])
        either = {"anyOf": [schema, {"type": "null"}]}
        return Rule(either, lambda value: None if value is None else read(value))
    if origin is Literal:
        return _choice(arguments)
    if origin is tuple:
        schema, read = _rule(arguments[0])
        as_list = _exactly(list, "array", "a list").read
        return Rule({"type": "array", "items": schema}, lambda v: tuple(map(read, as_list(v))))
    if origin is Mapping:
        schema, read = _exactly(dict, "object", "an object")
        if arguments[1] is not Any:
            schema["additionalProperties"] = _rule(arguments[1]).schema
        return Rule(schema, read)
    if hint in (int, float):
        return _number(hint, Between())
    if hint is str:
        return _exactly(str, "string", "a string")
    if hint is bool:
        return _exactly(bool, "boolean", "true or false")
    return record_rule(hint)


def _exactly(kind: type, name: str, wanted: str) -> Rule:
    def read(value: Any) -> Any:
        if type(value) is not kind:
            raise _refusal(wanted, value)
        return value

    return Rule({"type": name}, read)


def _choice(choices: Iterable[str]) -> Rule:
    def read(value: Any) -> Any:
        if value not in choices:
            raise _refusal(f"one of {', '.join(choices)}", value)
        return value

    return Rule({"enum": list(choices)}, read)


def _number(kind: type, span: Between) -> Rule:
    # Finite bounds refuse the infinities, and NaN fails any comparison.
    low = -sys.float_info.max if span.low is None else span.low
    high = sys.float_info.max if span.high is None else span.high
    schema: dict[str, Any] = {"type": "integer" if kind is int else "number"}
    wanted = "a whole number" if kind is int else "a finite number"
    if span.low is not None:
        schema["minimum"] = low
        wanted += f" from {low}"
    if span.high is not None:
        schema["maximum"] = high
        wanted += " to 2^63 - 1" if high == LARGEST_COUNT else f" to {high}"

    def read(value: Any) -> Any:
        given = type(value)
        if given is kind and low <= value <= high:
            return value
        if given in (int, float) and low <= value <= high and value % 1 == 0:
            return kind(value)  # many writers give 1 for 1.0, and some 1.0 for 1
        raise _refusal(wanted, value)

    return Rule(schema, read)


def _refusal(wanted: str, value: Any) -> FieldError:
    return FieldError(f" must be {wanted}, not {json.dumps(value)[:40]}")
