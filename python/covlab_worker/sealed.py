"""A submission's own process. It is told what to call, never what to expect, and answers with plain data."""

import ast
import random
import sys
import traceback
import types
from typing import Any

from .bans import Bans
from .calling import Caller, Missing, Output, Values
from .framing import frame, receive, write
from .names import TOP_LEVEL, is_guard, scopes
from .plain import flatten
from .spies import Spies
from .values import error_text, repeatable

PATH = "submission.py"


class Sealed(Caller):
    def __init__(self, setup: dict[str, Any]) -> None:
        self.tree = ast.parse(setup["source"], PATH)
        super().__init__(compile(self.tree, PATH, "exec", dont_inherit=True), PATH, setup["caller"])
        self.order, self.may_be_random = setup["order"], "import" in setup["source"]
        # A generator is no answer where the reference gives a list.
        self.finishes = setup["is_lazy"]
        self.spies = Spies(PATH, setup["watch"], setup["fail"], setup["tracks_files"])
        # A student's own trials, which never run here, may use anything.
        graded = [it for it in self.tree.body if self.caller == TOP_LEVEL or not is_guard(it)]
        self.bans = Bans(setup["ban"], ast.Module(graded, []), PATH)

    def greeting(self) -> dict[str, Any]:
        """It is made before any of the submission has run."""
        unknown = [it for it in self.spies.own if it not in scopes(self.tree)]
        return {"banned": self.bans.used, "unknown": unknown + self.bans.unknown}

    def perform(self, given: Values) -> dict[str, Any]:
        whole, stdout, stderr, before = Output(), Output(), Output(), {}
        stdout.whole = stderr.whole = whole
        sys.stdout, sys.stderr, self.module = stdout, stderr, None

        def on_start(arguments: Values) -> None:
            before.update({name: flatten(it) for name, it in arguments.items()})
            self.spies.start(self.module or {})

        if self.may_be_random:
            random.seed(0)
        self.bans.switch(True)
        now, error = self.execute(given, on_start)
        self.bans.switch(False)
        report = self.spies.report() | {"banned": self.bans.used, "before": before, "error": error and describe(error)}
        report["is_loaded"] = self.module is not None or self.caller == TOP_LEVEL
        if self.caller == TOP_LEVEL:
            now = {name: it for name, it in now.items() if not (callable(it) or isinstance(it, types.ModuleType))}
        report["state"] = {name: flatten(it) for name, it in now.items() if name != "__builtins__"}
        streams = {"output": whole, "stdout": stdout, "stderr": stderr}
        return report | {name: repeatable(it.getvalue()) for name, it in streams.items()}


def describe(error: BaseException) -> dict[str, Any]:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == PATH]
    return {
        "kinds": [kind.__name__ for kind in type(error).__mro__[:-1]],
        "text": error_text(error)[:300],
        "line": lines[-1] if lines else None,
        "is_missing": isinstance(error, Missing),
    }


def serve_sealed(connection: int, setup: dict[str, Any]) -> None:
    try:
        sealed = Sealed(setup)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        fault = [getattr(error, "lineno", None) or 1, getattr(error, "msg", str(error))]
        return write(connection, frame({"syntax": fault}))
    except Exception as error:
        return write(connection, frame({"mistake": f"{type(error).__name__}: {error}"}))
    write(connection, frame(sealed.greeting()))
    while True:
        write(connection, frame(sealed.perform(receive(connection))))
