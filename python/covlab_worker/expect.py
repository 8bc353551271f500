"""Holds what a call did against what its test expects."""

import ast
import copy
import functools
import marshal
import math
from types import CodeType
from typing import Any, TypeGuard

HELPERS = {"reverse": lambda items: items[::-1], "math": math}
IMMUTABLE = int | float | str | None


class Mistake(Exception):
    """The expectation itself cannot be evaluated."""


def is_look_back(node: ast.AST) -> TypeGuard[ast.Call]:
    match node:
        case ast.Call(func=ast.Name(id="old" | "followup"), args=[argument], keywords=[]):
            return not isinstance(argument, ast.Starred)
    return False


class Rewriter(ast.NodeTransformer):
    """`old(e)` and `followup(e)` evaluate `e` among other values."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if is_look_back(node):
            node.args = [ast.Constant(ast.unparse(node.args[0]))]
        self.generic_visit(node)
        return node


@functools.lru_cache(maxsize=256)
def compiled(text: str) -> tuple[CodeType, frozenset[str]]:
    tree = ast.fix_missing_locations(Rewriter().visit(ast.parse(text.strip(), mode="eval")))
    return compile(tree, "<test>", "eval"), frozenset(it.id for it in ast.walk(tree) if isinstance(it, ast.Name))


def snapshot(arguments: dict[str, Any], expected: str | None) -> dict[str, Any]:
    if not expected or "old(" not in expected:
        return {}
    try:
        # For built-in types this is many times as fast.
        return dict(marshal.loads(marshal.dumps(arguments)))
    except ValueError:
        return copy.deepcopy(arguments)


def brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 200 else text[:200] + "…"


def judge(
    expected: str, is_condition: bool, error: BaseException | None, module: dict[str, Any], *views: dict[str, Any]
) -> str | None:
    """Why the expectation fails, if it does. The views are the values now, at the start, and after a follow-up."""
    now, expected = views[0], expected.strip()

    def got() -> str:
        return f"it raised {type(error).__name__}" if error else f"it returned {brief(now['result'])}"

    if expected.startswith("raises "):
        wanted = expected.split(maxsplit=1)[1].split(".")[-1]
        return (
            None
            if error and wanted in [kind.__name__ for kind in type(error).__mro__]
            else f"expected {wanted}, but {got()}"
        )
    if error:
        return f"expected {expected}, but {got()}"
    code, names = compiled(expected)
    known = HELPERS | module
    others = {
        name: functools.partial(among, known | view) for name, view in zip(("old", "followup"), views[1:], strict=False)
    }
    try:
        value = eval(code, known | others | now)
    except Exception as fault:
        raise Mistake(f"{type(fault).__name__}: {fault}") from None
    # What names nothing that the run can change is a value: `n = 4 => n % 2 == 0` must not pass by itself.
    is_script = "__name__" in now
    changing = [name for name, it in now.items() if is_script or not isinstance(it, IMMUTABLE)]
    is_value = names.isdisjoint(["result", "output"]) and (
        not isinstance(value, bool) or names.isdisjoint([*changing, "followup"])
    )
    if is_value and not is_condition:
        is_same = now["result"] == value and isinstance(value, bool) == isinstance(now["result"], bool)
        return None if is_same else f"expected {brief(value)}, but {got()}"
    if value:
        return None
    seen = [f"{name} = {brief(now[name])}" for name in sorted(names) if name in now]
    seen += [f"followup(result) = {brief(view['result'])}" for view in views[2:]]
    return f"expected {expected}, but {', '.join(seen) or 'it is false'}"


def among(values: dict[str, Any], text: str) -> Any:
    return eval(compiled(text)[0], values)


def evaluate(text: str, values: dict[str, Any], seed: int) -> Any:
    """A formula on the inputs, or a call of the user's own generator."""
    import random

    class Choices(random.Random):
        """It makes the choices that covlab gives it, so that smaller choices give a simpler value."""

        def __init__(self, choices: list[int]) -> None:
            super().__init__(0)
            self.given = iter(choices)

        def random(self) -> float:
            return next(self.given, 0) / (1 << 32)

        def _randbelow(self, count: int) -> int:
            return next(self.given, 0) * count >> 32

    def permute(items: Any) -> Any:
        shuffled = random.Random(seed).sample(list(items), len(items))
        return "".join(shuffled) if isinstance(items, str) else type(items)(shuffled)

    return eval(compiled(text)[0], HELPERS | {"permute": permute, "covlab_choices": Choices} | values)
