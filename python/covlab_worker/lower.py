"""A function over integers, booleans and lists of integers, in the solver's terms.

Proofs rest on this. The model may allow more runs than the function has, and never fewer; where that is in doubt,
there is no model.
"""

import ast
from typing import Any

from .eligible import list_parameters
from .graph import Graph
from .names import Scope, spelled

OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%"}
COMPARISONS = {ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
Term = Any


class Unsupported(Exception):
    pass


class Lowering:
    def __init__(self, graph: Graph, names: list[str], arrays: set[str], opaque: set[str]) -> None:
        self.graph, self.names, self.arrays, self.opaque = graph, list(names), arrays, opaque
        self.locals = {name for node in graph.nodes for name in node.effects.definitions}
        self.on_edges: dict[tuple[int, int], list[Term]] = {}

    def variable(self, name: ast.expr, is_array: bool = False) -> int:
        if (
            not isinstance(name, ast.Name)
            or name.id not in self.locals - self.opaque
            or (name.id in self.arrays) != is_array
        ):
            raise Unsupported
        return self.names.index(name.id)

    def hidden(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def integer(self, it: ast.expr) -> Term:
        match it:
            case ast.Constant(value=int(number)):
                return int(number)
            case ast.Name():
                return ["variable", self.variable(it)]
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return -number
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return ["-", 0, self.integer(operand)]
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATORS:
                return [OPERATORS[type(operator)], self.integer(left), self.integer(right)]
            case ast.Subscript(value=array, slice=index):
                return ["item", ["variable", self.variable(array, True)], self.integer(index)]
            case ast.Call(func=ast.Name(id="len"), args=[array], keywords=[]):
                return ["len", ["variable", self.variable(array, True)]]
            case ast.Call(func=ast.Name(id="abs"), args=[operand], keywords=[]):
                return ["abs", self.integer(operand)]
            case ast.Call(func=ast.Name(id="min" | "max" as which), args=[_, _, *_] as operands, keywords=[]):
                return [which, ["list", *map(self.integer, operands)]]
            case _ if is_boolean(it):
                return ["int", self.truth(it)]
        raise Unsupported

    def truth(self, it: ast.expr) -> Term:
        """Its conditions are those of the graph's decision, one for one."""
        match it:
            case ast.BoolOp(op=operator, values=values):
                return ["and" if isinstance(operator, ast.And) else "or", *map(self.truth, values)]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return ["not", self.truth(operand)]
            case ast.Constant(value=bool(value)):
                return value
            case ast.Compare(left=left, ops=operators, comparators=rest) if all(
                type(it) in COMPARISONS for it in operators
            ):
                sides = [self.integer(side) for side in (left, *rest)]
                links = [[COMPARISONS[type(it)], *sides[at : at + 2]] for at, it in enumerate(operators)]
                return links[0] if len(links) == 1 else ["!=", ["int", ["and", *links]], 0]
            case ast.Compare():
                raise Unsupported
            case ast.Name(id=name) if name in self.arrays:
                return ["!=", ["len", ["variable", self.variable(it, True)]], 0]
        return ["!=", self.integer(it), 0]

    def assign(self, target: ast.expr, value: Term) -> Term:
        if isinstance(target, ast.Subscript):
            return ["store", self.variable(target.value, True), self.integer(target.slice), value]
        return ["assign", self.variable(target), value]

    def leaving(self, node: int, branch: bool | None, actions: list[Term]) -> None:
        for edge in (edge for edge, own in self.graph.edges.items() if edge[0] == node and own == branch):
            self.on_edges[edge] = actions + self.on_edges.get(edge, [])

    def assignment(self, node: int, target: ast.expr, value: ast.expr) -> Term:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            held = [self.hidden(f"({spelled(part)})") for part in value.elts]
            keep = [["assign", it, self.integer(part)] for it, part in zip(held, value.elts, strict=True)]
            self.leaving(
                node,
                None,
                keep + [self.assign(part, ["variable", it]) for it, part in zip(held, target.elts, strict=True)],
            )
            return None
        if not isinstance(target, ast.Name):
            return self.assign(target, self.integer(value))
        if target.id in self.opaque:
            return None
        try:
            return self.assign(target, self.integer(value))
        except Unsupported:
            # Its value no longer counts, and whatever decides by it is unsupported in the next round.
            self.opaque.add(target.id)
            return None

    def counting(self, node: int, loop: ast.For) -> Term:
        """A hidden counter starts on the way in, and moves on at the start of each trip."""
        step, start, target, source = 1, 0, loop.target, loop.iter
        counter = self.hidden(f"next({spelled(target)})")
        now, actions = ["variable", counter], []
        match source, target:
            case ast.Call(func=ast.Name(id="range"), args=[_, *_] as bounds, keywords=[]), _ if len(bounds) <= 3:
                # These are worked out before the node is reached, so they must not be able to fail.
                if any(isinstance(it, ast.Subscript) or may_divide_by_zero(it) for it in ast.walk(source)):
                    raise Unsupported
                terms = [self.integer(bound) for bound in bounds]
                start, stop, step = [0, *terms, 1] if len(terms) == 1 else [*terms, 1][:3]
                end = self.hidden(f"stop({spelled(target)})")
                actions, limit, trip = [["assign", end, stop]], ["variable", end], [self.assign(target, now)]
            case ast.Call(func=ast.Name(id="enumerate"), args=[array], keywords=[]), ast.Tuple(elts=[index, item]):
                items = ["variable", self.variable(array, True)]
                limit, trip = ["len", items], [self.assign(index, now), self.assign(item, ["item", items, now])]
            case _:
                items = ["variable", self.variable(source, True)]
                limit, trip = ["len", items], [self.assign(target, ["item", items, now])]
        if type(step) is not int or step == 0:
            raise Unsupported
        for edge in (edge for edge in self.graph.edges if edge[1] == node and edge[0] < node):
            self.on_edges.setdefault(edge, []).extend([*actions, ["assign", counter, start]])
        self.leaving(node, True, [*trip, ["assign", counter, ["+", now, step]]])
        return ["branch", ["<" if step > 0 else ">", now, limit]]

    def action(self, node: int, it: Any) -> Term:
        match it:
            case ast.If(test=test) | ast.While(test=test):
                return ["branch", self.truth(test)]
            case ast.For():
                return self.counting(node, it)
            case ast.Assert(test=test):
                return ["assert", self.truth(test)]
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                return self.assignment(node, target, value)
            case ast.AugAssign(target=target, op=operator, value=value):
                return self.assignment(node, target, ast.BinOp(target, operator, value))
            case None | ast.Pass() | ast.Break() | ast.Continue() | ast.Return() | ast.Raise() | ast.Expr():
                return None
        raise Unsupported


def is_boolean(it: ast.expr) -> bool:
    if isinstance(it, ast.BoolOp):
        return all(map(is_boolean, it.values))
    return isinstance(it, ast.Compare) or isinstance(it, ast.UnaryOp) and isinstance(it.op, ast.Not)


def may_divide_by_zero(it: ast.AST) -> bool:
    divides = isinstance(it, ast.BinOp) and isinstance(it.op, ast.FloorDiv | ast.Mod)
    return divides and not getattr(getattr(it, "right", None), "value", 0)


def lower(scope: Scope, tree: ast.Module, graph: Graph, names: list[str], kinds: dict[str, Any]) -> Any:
    arrays = list_parameters(scope, tree, graph, kinds)
    opaque: set[str] = set()
    try:
        while arrays is not None:
            lowering, known = Lowering(graph, names, arrays, opaque), len(opaque)
            actions = [lowering.action(node, it.syntax) for node, it in enumerate(graph.nodes)]
            if len(opaque) == known:
                on_edges = [[*edge, steps] for edge, steps in lowering.on_edges.items()]
                return {"names": lowering.names, "actions": actions, "on_edges": on_edges}
    except Unsupported:
        pass
    return None
