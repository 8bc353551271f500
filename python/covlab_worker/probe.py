"""Comparisons that also say how near they came, and with what, to guide a search."""

import operator
import os.path
from collections.abc import Callable
from typing import Any

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda left, right: left in right,
    "NotIn": lambda left, right: left not in right,
}
FARTHEST = 1 << 62
MOST_OPERANDS = 24


def margin(left: Any, right: Any) -> int:
    """For numbers, the left less the right."""
    kinds = {type(left), type(right)}
    if kinds <= {int, float, bool}:
        try:
            return int(max(-FARTHEST, min(FARTHEST, (left - right) * (1024 if float in kinds else 1))))
        except (OverflowError, ValueError):
            return FARTHEST
    if kinds == {str}:
        same = len(os.path.commonprefix([left[:200], right[:200]]))
        return 2 * (len(right) - same) + abs(len(left) - len(right))
    return 1


class Probe:
    def __init__(self) -> None:
        self.margins: dict[int, int] = {}
        self.operands: dict[Any, None] = {}

    def compare(self, code: int, name: str, left: Any, right: Any) -> Any:
        result = COMPARISONS[name](left, right)
        key, distance = code + (result is True), margin(left, right)
        if abs(distance) < abs(self.margins.get(key, FARTHEST + 1)):
            self.margins[key] = distance
            members = list(right)[:8] if name.endswith("In") and type(right) in (list, tuple, set, dict) else [right]
            for operand in (left, *members):
                if type(operand) in (int, float, str) and len(self.operands) < MOST_OPERANDS:
                    self.operands[operand[:60] if type(operand) is str else operand] = None
        return result
