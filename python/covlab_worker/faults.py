"""The small faults that the statements of one function can have."""

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

from .graph import Graph, own_text
from .names import scopes

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
ORDERS = (ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.GtE, ast.Gt)
OPPOSITES: dict[type, type] = {ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot, ast.IsNot: ast.Is}
DELETABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue, ast.Raise)
MOST_STAND_INS = 3
# An operator's name, a part of the tree, and the class and fields that the fault gives that part.
Fault = tuple[str, Any, type, dict[str, Any]]


def own_parts(statement: Any) -> Iterator[ast.AST]:
    """Less the blocks inside it, and the wording of what it raises."""
    if isinstance(statement, ast.If | ast.While):
        yield from ast.walk(statement.test)
    elif isinstance(statement, ast.For):
        yield from ast.walk(statement.iter)
    elif isinstance(statement, ast.AnnAssign):
        yield from ast.walk(statement.value or statement.target)
    elif isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        yield from ast.walk(statement)


def faults_of(it: ast.AST, names: list[str]) -> Iterator[Fault]:
    def changing(operator: str, **fields: Any) -> Fault:
        return operator, it, type(it), fields

    match it:
        case ast.BinOp(op=own) | ast.AugAssign(op=own):
            yield from (changing("arithmetic", op=other()) for other in ARITHMETIC if not isinstance(own, other))
        case ast.BoolOp(op=junction):
            yield changing("logical", op=ast.Or() if isinstance(junction, ast.And) else ast.And())
        case ast.UnaryOp(op=sign, operand=operand):
            yield "logical" if isinstance(sign, ast.Not) else "arithmetic", it, type(operand), vars(operand)
        case ast.Compare(ops=operators):
            for at, kind in enumerate(map(type, operators)):
                for other in (order for order in ORDERS if order is not kind) if kind in ORDERS else [OPPOSITES[kind]]:
                    yield changing("relational", ops=[*operators[:at], other(), *operators[at + 1 :]])
        case ast.Constant(value=bool(truth)):
            yield changing("constant", value=not truth)
        case ast.Constant(value=int(number) | float(number)):
            yield from (
                changing("constant", value=other)
                for other in dict.fromkeys([number + 1, number - 1, 0])
                if other != number
            )
        case ast.Constant(value=str(text)):
            yield changing("constant", value="" if text else "?")
        case ast.Name(id=name, ctx=ast.Load()) if name in names:
            nearest = sorted(names, key=lambda other: abs(names.index(other) - names.index(name)))
            yield from (changing("variable", id=other) for other in nearest[1 : MOST_STAND_INS + 1])


@contextlib.contextmanager
def applied(fault: Fault) -> Iterator[None]:
    part: Any = fault[1]
    kind, fields = fault[2:]
    old_kind, old_fields = type(part), dict(vars(part))
    setattr(part, "__class__", kind)  # noqa: B010
    part.__dict__.update(fields)
    try:
        yield
    finally:
        setattr(part, "__class__", old_kind)  # noqa: B010
        part.__dict__.clear()
        part.__dict__.update(old_fields)


def faults_by_node(graph: Graph) -> list[list[Fault]]:
    names = list(dict.fromkeys(name for node in graph.nodes for name in node.effects.definitions))
    faults = []
    for node in graph.nodes:
        deletion: list[Fault] = [("deletion", node.syntax, ast.Pass, {})] if isinstance(node.syntax, DELETABLE) else []
        faults.append([fault for part in own_parts(node.syntax) for fault in faults_of(part, names)] + deletion)
    return faults


def compiles(tree: ast.Module) -> bool:
    try:
        compile(tree, "", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def changes(source: str, function: str) -> Iterator[tuple[int, str, str, int]]:
    """Each one's node, operator, text, and number among the node's faults."""
    tree = ast.parse(source)
    graph = Graph(scope := scopes(tree)[function])
    # Only a declaration makes it an error to drop or move a name.
    is_delicate = any(isinstance(it, ast.Global | ast.Nonlocal) for it in ast.walk(scope))
    for node, (it, own) in enumerate(zip(graph.nodes, faults_by_node(graph), strict=True)):
        for number, fault in enumerate(own):
            with applied(fault):
                text, is_program = own_text(it.syntax), not is_delicate or compiles(tree)
            if is_program:
                yield node, fault[0], text, number
