"""Graphs and instrumenting, held against the standard library and coverage.py.

COVLAB_SCALE=100 takes every module of the standard library, and not one in a hundred.
"""

import ast
import builtins
import importlib.util
import io
import itertools
import os
import sys
import sysconfig
import tokenize
import traceback
import types
import unittest
from pathlib import Path

import pytest
from covlab_worker.describe import node_json
from covlab_worker.graph import Graph
from covlab_worker.instrument import (
    ENDED_BY_EXCEPTION,
    FIRST_CONDITION,
    FIRST_DEFINITION,
    RAISED,
    Instrumenter,
)
from covlab_worker.names import TOP_LEVEL, scopes
from covlab_worker.runner import Runner

import coverage

LIBRARY = Path(sysconfig.get_path("stdlib"))
EVERY_STATEMENT = Path(__file__).with_name("every_statement.py")


def test_every_function_of_the_standard_library_has_a_graph():
    files = [it for it in sorted(LIBRARY.rglob("*.py")) if "site-packages" not in it.parts]
    functions = 0
    for path in files[:: max(1, 100 // int(os.environ.get("COVLAB_SCALE", 1)))]:
        try:
            with tokenize.open(path) as file:
                tree = ast.parse(file.read())
            compile(tree, path, "exec")
        except (SyntaxError, ValueError):
            continue  # CPython's own tests keep some broken files.
        graphs = [(scope, Graph(scope)) for scope in scopes(tree).values()]
        for scope, graph in graphs:
            variables = {name: 0 for node in graph.nodes for name in node.effects.definitions}
            assert all(node_json(node, variables)["text"] for node in graph.nodes), path
            for source, target in graph.edges:
                assert source < target or source <= graph.nodes[target].loop_end, path
            Instrumenter(graph, probes=False).rewrite(scope)
        compile(tree, path, "exec")
        functions += len(graphs)
    print(functions, "functions")
    assert functions > 100


def load(path, logs=None):
    """The module at `path`. With `logs`, all of its functions add their graph and their log to it."""
    tree = ast.parse(path.read_text())
    graphs = [(scope, Graph(scope)) for name, scope in scopes(tree).items() if name != TOP_LEVEL and logs is not None]
    for number, (scope, graph) in enumerate(graphs):
        Instrumenter(graph, probes=False).rewrite(scope)
        scope.body[-2].value.args = [ast.copy_location(ast.Constant(number), scope.body[-2])]

    def begin(number):
        logs.append((graphs[number][1], []))
        return logs[-1][1].append

    vars(builtins).update({".begin": begin, ".own": Runner.own})
    module = types.ModuleType(path.stem)
    module.__file__ = str(path)
    return module, compile(tree, str(path), "exec")


def check_is_path(graph, log):
    last, was_raised = None, False
    for code in itertools.takewhile(lambda code: code != ENDED_BY_EXCEPTION, log):
        was_raised |= code == RAISED
        if code >= FIRST_DEFINITION:
            continue
        if code >= FIRST_CONDITION:
            ends = itertools.accumulate(2 * len(node.conditions) for node in graph.nodes)
            code = next(node for node, end in enumerate(ends) if code - FIRST_CONDITION < end)
            if code == last:
                continue
        is_implicit = was_raised and any(first <= last <= end and to == code for first, end, to in graph.implicit)
        assert last is None or (last, code) in graph.edges or is_implicit, [graph.nodes[it].text for it in (last, code)]
        last, was_raised = code, False


def compare(path, exercise):
    """Runs `exercise` on the module under coverage.py, and again instrumented."""
    logs, results, measure = [], [], coverage.Coverage(data_file=None, include=[str(path)])
    for kept in (None, logs):
        module, code = load(path, kept)
        real, sys.modules[path.stem] = sys.modules.get(path.stem), module
        if kept is None:
            measure.start()
        try:
            exec(code, vars(module))
            results.append(exercise(module))
        finally:
            measure.stop()
            sys.modules.pop(path.stem)
            sys.modules.update({path.stem: real} if real else {})
    assert results[0] == results[1]
    reached, distinct = set(), {(graph, tuple(log)) for graph, log in logs}
    for graph, log in distinct:
        check_is_path(graph, log)
        reached |= {graph.nodes[code].syntax for code in log if 0 <= code < FIRST_CONDITION}
    # coverage.py counts an `except` that is tried, and covlab one that catches.
    nodes = [
        it.syntax for graph in {graph for graph, _ in distinct} for it in graph.nodes if isinstance(it.syntax, ast.stmt)
    ]
    _, statements, _, missing, _ = measure.analysis2(str(path))
    lines = {it.lineno for it in nodes} & set(statements)
    assert {it.lineno for it in nodes if it in reached} & lines == lines - set(missing)
    return results[0]


@pytest.mark.parametrize("name", ["textwrap", "shlex", "fractions", "calendar", "difflib"])
def test_a_standard_module_passes_its_own_tests_with_the_same_lines(name):
    def exercise(_):
        found = importlib.util.find_spec("test") and importlib.util.find_spec(f"test.test_{name}")
        if not found:
            pytest.skip("this Python comes without CPython's tests")
        tests = importlib.util.module_from_spec(found)
        found.loader.exec_module(tests)
        result = unittest.TextTestRunner(io.StringIO()).run(unittest.defaultTestLoader.loadTestsFromModule(tests))
        return result.testsRun, sorted(str(test) for test, _ in result.failures + result.errors)

    ran, failed = compare(LIBRARY / f"{name}.py", exercise)
    assert len(failed) < ran / 10


def test_every_kind_of_statement_keeps_its_results_order_and_traceback_lines():
    def exercise(module):
        seen = []
        for function, argument in itertools.product(module.FUNCTIONS, range(6)):
            try:
                seen.append(function(argument))
            except Exception as error:
                seen.append((repr(error), [frame.lineno for frame in traceback.extract_tb(error.__traceback__)]))
        return seen, module.EVENTS

    seen, events = compare(EVERY_STATEMENT, exercise)
    assert len(events) > 20 and any("Error" in str(it) for it in seen)
