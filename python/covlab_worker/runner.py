"""Runs tests, in a process of their own."""

import array
import builtins
import collections
import contextlib
import io
import os
import signal
import sys
import time
import types
from collections.abc import Callable
from typing import Any, NoReturn

from . import expect
from .instrument import FIRST_CONDITION
from .names import TOP_LEVEL
from .probe import Probe
from .values import encode, repeatable

MOST_OUTPUT = 1 << 20
TICK = 0.004
Send = Callable[[dict[str, Any], bytes], None]


class Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_OUTPUT:
            raise OSError("the output is past the limit of 1 MiB")
        return super().write(text)


def call(function: Any, name: str, arguments: dict[str, Any]) -> Any:
    """A test names every argument, also those that Python takes only by position."""
    inner = function
    while hasattr(inner, "__wrapped__"):
        inner = inner.__wrapped__
    code = getattr(inner, "__code__", None)
    if code is None:
        return function(**arguments)
    names, rest = code.co_varnames[isinstance(function, types.MethodType) : code.co_argcount], dict(arguments)
    extras = iter(code.co_varnames[code.co_argcount + code.co_kwonlyargcount :])
    more = rest.pop(next(extras), []) if code.co_flags & 4 else []
    keywords = rest.pop(next(extras), {}) if code.co_flags & 8 else {}
    given = next((at for at, it in enumerate(names) if it not in rest), len(names))
    return function(*[rest.pop(it) for it in names[:given]], *more, **rest, **keywords)


def finish(result: Any) -> Any:
    """A generator or a coroutine has not run until it is drawn on."""
    if isinstance(result, types.GeneratorType):
        return list(result)
    if isinstance(result, types.CoroutineType | types.AsyncGeneratorType):
        import asyncio

        async def drain() -> Any:
            return await result if isinstance(result, types.CoroutineType) else [item async for item in result]

        return asyncio.run(drain())
    return result


class Runner:
    def __init__(self, code: types.CodeType, path: str, caller: str, send: Send) -> None:
        self.code, self.path, self.caller, self.send = code, path, caller, send
        self.module: dict[str, Any] | None = None
        self.logs: list[list[int]] = []
        self.request: dict[str, Any] = {}
        self.probe, self.output, self.deadline, self.is_logging = Probe(), Output(), 0.0, False
        self.leave: Callable[[int], NoReturn] = os._exit
        self.steps = self.counted = 0
        hooks = {".begin": self.begin, ".compare": lambda *it: self.probe.compare(*it), ".own": self.own}
        vars(builtins).update(hooks)
        os._exit = lambda status: self.stop({"error": f"it called os._exit({status})"})
        signal.signal(signal.SIGALRM, self.tick)

    @staticmethod
    def own(names: Any) -> Any:
        if isinstance(names, list):
            return [name for name in names if name != ".log"]
        return {name: it for name, it in names.items() if name != ".log"} if ".log" in names else names

    def begin(self) -> Callable[[int], None]:
        """Each call gets a log of its own."""
        if not self.is_logging:
            return collections.deque[int](maxlen=0).append
        self.logs.append([])
        return self.pausing if self.request["pauses"] and len(self.logs) == 1 else self.logs[-1].append

    def pausing(self, code: int) -> None:
        if 0 < code < FIRST_CONDITION:
            self.steps += 1
            if self.steps > self.request["steps"]:
                self.stop({"stopped": "steps", "state": self.state(sys._getframe(1).f_locals)})
        self.logs[0].append(code)

    def tick(self, *_: object) -> None:
        # Conditions are logged too, so this stops late. covlab cuts the trace to size.
        if not self.request["pauses"] and sum(map(len, self.logs)) > 4 * self.request["steps"] + 1_000:
            self.stop({"stopped": "steps"})
        if time.monotonic() > self.deadline:
            self.stop({"stopped": "time"})

    def state(self, values: Any) -> dict[str, Any]:
        wanted = (name for name in self.request["variables"] if name in values)
        return {name: encode(values[name]) for name in wanted if not isinstance(values[name], types.ModuleType)}

    def report(self, answer: dict[str, Any]) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        logs = collections.Counter(array.array("i", log).tobytes() for log in self.logs)
        answer |= {
            "output": repeatable(self.output.getvalue()),
            "logs": [[len(log), times] for log, times in logs.items()],
        }
        answer |= {"margins": list(self.probe.margins.items()), "operands": [encode(it) for it in self.probe.operands]}
        self.send(answer, b"".join(logs))

    def stop(self, answer: dict[str, Any]) -> NoReturn:
        """Ends the process, since the test could catch an exception."""
        self.report(answer | {"is_last": True})
        self.leave(0)

    def load(self, name: str) -> dict[str, Any]:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = self.path
        return vars(module)

    def imported(self) -> dict[str, Any]:
        """What importing it prints is no part of a test's output."""
        if self.module is None:
            module = self.load(os.path.splitext(os.path.basename(self.path))[0])
            with contextlib.redirect_stdout(Output()), contextlib.redirect_stderr(Output()):
                exec(self.code, module)
            self.module = module
        return self.module

    def values(self, given: dict[str, str]) -> dict[str, Any]:
        module = {} if self.caller == TOP_LEVEL else self.imported()
        return {name: eval(text, module) for name, text in given.items()}

    def evaluate(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            values = self.values(request["arguments"] | request["extras"])
            module = {} if self.caller == TOP_LEVEL else self.imported()
            return {"value": encode(expect.evaluate(request["evaluate"], module | values, request["seed"]), [1 << 30])}
        except BaseException as error:
            return {"error": repeatable(f"{type(error).__name__}: {error}")[:500]}

    def target(self, module: dict[str, Any], arguments: dict[str, Any]) -> Any:
        *owners, name = self.caller.partition("@")[0].split(".")
        holder: Any = types.SimpleNamespace(**module) if owners else None
        for owner in owners:
            holder = getattr(holder, owner)
        if not owners:
            return module[name]
        if name in ("__init__", "__new__"):
            return holder
        member = getattr(holder, f"_{owners[-1]}{name}" if name.startswith("__") and not name.endswith("__") else name)
        found: Any = member.fget if isinstance(member, property) else member
        if getattr(found, "__code__", None) and found.__code__.co_varnames[:1] == ("self",) and "self" not in arguments:
            arguments["self"] = holder()
        return found

    def execute(
        self, given: dict[str, str], is_logged: bool
    ) -> tuple[dict[str, Any], dict[str, Any], BaseException | None]:
        """The values at the end and at the start, and what was raised."""
        now: dict[str, Any] = {"result": None}
        start, error = {}, None
        sys.stdout = sys.stderr = self.output = Output()
        try:
            sys.stdin = io.StringIO(eval(given.pop("stdin", '""')))
            if self.caller == TOP_LEVEL:
                now, self.is_logging = self.load("__main__"), is_logged
                now["result"], start = None, {"stdin": sys.stdin.getvalue()}
                now["stdin"] = start["stdin"]
                exec(self.code, now)
            else:
                module = self.imported()
                arguments = {name: eval(text, module) for name, text in given.items()}
                function = self.target(module, arguments)
                now, start, self.is_logging = (
                    now | arguments,
                    expect.snapshot(arguments, self.request.get("expected")),
                    is_logged,
                )
                now["result"] = finish(call(function, self.caller, arguments))
        except BaseException as raised:
            is_clean_exit = isinstance(raised, SystemExit) and not raised.code and self.caller == TOP_LEVEL
            error = None if is_clean_exit else raised
        self.is_logging = False
        return now | {"output": self.output.getvalue()}, start, error

    def run(self, request: dict[str, Any]) -> None:
        self.request, self.logs, self.probe, self.steps = request, [], Probe(), 0
        self.deadline = time.monotonic() + request["seconds"]
        if "random" in sys.modules:
            sys.modules["random"].seed(0)
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        self.report(self.evaluate(request) if "evaluate" in request else self.test(request))

    def test(self, request: dict[str, Any]) -> dict[str, Any]:
        followups = [self.execute(given, False) for given in [request.get("followup")] if given is not None]
        now, start, error = self.execute(request["arguments"], True)
        shown = {name: it for name, it in now.items() if name != "result" or not error and self.caller != TOP_LEVEL}
        answer: dict[str, Any] = {"state": self.state(shown)}
        if error:
            answer["error"] = repeatable(f"{type(error).__name__}: {error}".removesuffix(": "))[:500]
        if raised := next((raised for *_, raised in followups if raised), None):
            answer["failure"] = f"the follow-up raised {type(raised).__name__}"
        elif request.get("expected") is not None:
            known = (self.module or {}) | (self.values(request.get("extras", {})) if not error else {})
            views = [now, start, *(end for end, *_ in followups)]
            try:
                answer["failure"] = expect.judge(request["expected"], "is_condition" in request, error, known, *views)
            except expect.Mistake as mistake:
                answer["mistake"] = str(mistake)
        return answer
