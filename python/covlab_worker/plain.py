"""Values as plain data, which leaves a submission's process and is judged in another.

Rebuilding one evaluates nothing. The tags are those of `values.encode`, and "code" comes first, to be shown.
"""

import json
import math
from typing import Any

from .values import encode, repeatable

MOST_PARTS = 200_000
DEEPEST = 30


def fields(value: Any) -> dict[str, Any]:
    """The public ones, properties too."""
    kinds = type(value).__mro__
    declared = [name for kind in kinds for name, it in vars(kind).items() if isinstance(it, property)]
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ()), *declared]
    return {name: getattr(value, name, None) for name in names if not name.startswith("_")}


def flatten(value: Any, room: list[int] | None = None, depth: int = 0) -> Any:
    left = room or [MOST_PARTS]
    left[0] -= 1

    def inner(part: Any) -> Any:
        return flatten(part, left, depth + 1)

    if value is None or isinstance(value, bool):
        return value
    if left[0] < 0 or depth > DEEPEST:
        return {"code": "..."}
    if isinstance(value, int):
        return int(value) if value.bit_length() < 14_000 else {"code": "<a huge number>", "hex": hex(value)}
    if isinstance(value, float):
        return {"float": repr(float(value))}
    if isinstance(value, str):
        return repeatable(value)
    if isinstance(value, list | tuple):
        items = [inner(item) for item in value[:MOST_PARTS]]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict):
        return {"dict": [[inner(key), inner(item)] for key, item in value.items()]}
    shown = encode(value)
    if isinstance(value, set | frozenset):
        return shown | {"set": sorted(map(inner, value), key=json.dumps)}
    if isinstance(value, bytes | bytearray):
        return shown | {"bytes": value.hex()}
    try:
        named = {} if callable(value) else fields(value)
        return shown | {"fields": {name: inner(it) for name, it in named.items()}} if named else shown
    except Exception:
        return shown


class Record:
    """Stands for an object: it has its fields, and equals any object that is the same as plain data."""

    def __init__(self, flat: dict[str, Any]) -> None:
        self._flat = flat
        vars(self).update({name: rebuild(it) for name, it in flat.get("fields", {}).items() if name[0] != "_"})

    def __repr__(self) -> str:
        return str(self._flat["code"])

    def __eq__(self, other: object) -> bool:
        flat = other._flat if isinstance(other, Record) else flatten(other)
        key = "fields" if "fields" in self._flat else "code"
        return isinstance(flat, dict) and flat.get(key) == self._flat[key]

    def __hash__(self) -> int:
        return 0


def rebuild(flat: Any) -> Any:
    match flat:
        case list():
            return list(map(rebuild, flat))
        case {"float": text}:
            return float(text) if text != "nan" else math.nan
        case {"tuple": items}:
            return tuple(map(rebuild, items))
        case {"dict": pairs}:
            return {rebuild(key): rebuild(item) for key, item in pairs}
        case {"set": items}:
            return frozenset(map(rebuild, items))
        case {"hex": digits}:
            return int(digits, 16)
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case dict():
            return Record(flat)
    return flat


def exception(kinds: list[str]) -> BaseException:
    """One whose classes have these names, its own first."""
    kind: type[BaseException] = BaseException
    for name in reversed(kinds[:20]):
        kind = type(name, (kind,), {})
    return kind()
