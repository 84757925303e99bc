"""An object as fields, and back, exactly as the TypeScript client's fields.ts has it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ._json_text import SPACE, Answer


class Field(NamedTuple):
    keys: tuple[str, ...]
    value: Answer | None
    """None if it is absent."""


Fields = dict[str, Field]


def fields_of(answer: Answer | None, above: tuple[str, ...] = ()) -> Fields | None:
    """By path. None for an answer that is no object."""
    if not isinstance(answer, Mapping):
        return None
    fields: Fields = {}
    for key, value in answer.items():
        keys = (*above, key)
        is_absent = isinstance(value, Mapping) or (isinstance(value, str) and not value.strip(SPACE))
        fields |= fields_of(value, keys) or {".".join(keys): Field(keys, None if is_absent else value)}
    return fields


def _paths_above(path: str) -> list[str]:
    return [path[:place] for place, character in enumerate(path) if character == "."]


def paths_among(documents: Sequence[Fields]) -> list[str]:
    """A null in place of an object only says that its fields are absent."""
    paths = list(dict.fromkeys(path for fields in documents for path in fields))
    branches = {above for path in paths for above in _paths_above(path)}
    valued = {path for fields in documents for path, field in fields.items() if field.value is not None}
    return [path for path in paths if path not in branches or path in valued]


def field_at(fields: Fields, path: str) -> Field | None:
    """Its own field, or the null that stands above it."""
    nulls = [fields[above] for above in _paths_above(path) if above in fields and fields[above].value is None]
    return fields.get(path) or next(iter(nulls), None)


def composed(fields: Iterable[Field | None]) -> dict[str, Any]:
    """Where a value and an object claim one place, the object gets it."""
    root: dict[str, Any] = {}
    for keys, value in filter(None, fields):
        holder = root
        for key in keys[:-1]:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        if holder.get(keys[-1]) is None:
            holder[keys[-1]] = value
    return root
