"""Answers covlab's requests. It stays warm and runs none of the user's code; each test runs in a fork of it."""

import ast
import contextlib
import functools
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import types
import warnings
from dataclasses import dataclass
from typing import Any

from .confine import confine
from .describe import describe, parse
from .faults import changed, changes
from .framing import frame, receive, write
from .graph import Graph
from .harmless import is_harmless
from .instrument import Instrumenter
from .names import scopes
from .runner import Runner
from .sealed import serve_sealed
from .values import Fault, read_test

# Importing these does things.
NOISY = {"antigravity", "this", "idlelib", "turtle", "tkinter", "turtledemo"}


@functools.lru_cache(maxsize=16)
def prepare(source: str, path: str, function: str, probes: bool) -> types.CodeType:
    tree = parse(source, path)
    # Each fork would otherwise import these anew.
    for node in ast.walk(tree):
        names = (
            [it.name for it in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", None) or ""]
        )
        for name in (name.split(".")[0] for name in names):
            is_shadowed = os.path.exists(os.path.join(os.path.dirname(path), f"{name}.py"))
            if name in sys.stdlib_module_names - NOISY and not is_shadowed:
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
    scope = scopes(tree)[function]
    Instrumenter(Graph(scope), probes).rewrite(scope)
    return compile(tree, path, "exec", dont_inherit=True)


def kill(process: int) -> int:
    with contextlib.suppress(OSError):
        os.killpg(process, signal.SIGKILL)
    os.kill(process, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


@dataclass
class Fork:
    process: int
    requests: int
    answers: int
    code: types.CodeType


class Server:
    def __init__(self, scratch: str, allowed: list[str], system_calls: str) -> None:
        self.scratch, self.allowed, self.system_calls = os.path.realpath(scratch), allowed, bytes.fromhex(system_calls)
        self.requests, self.answers = os.dup(0), os.dup(1)
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        self.fork: Fork | None = None
        self.sealed = 0

    def furnish(self, folder: str | None) -> None:
        """Leaves in the scratch folder only links to what lies beside the program, so that a test can read that."""
        names = os.listdir(folder)[:500] if folder and os.access(folder, os.R_OK) else []
        links = {name: os.path.join(folder or "", name) for name in names}
        present = {entry.name: entry for entry in os.scandir(self.scratch)}
        for name, entry in present.items():
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path, ignore_errors=True)
            elif not entry.is_symlink() or links.get(name) != os.readlink(entry.path):
                os.unlink(entry.path)
            else:
                del links[name]
        for name, target in links.items():
            with contextlib.suppress(OSError):
                os.symlink(target, os.path.join(self.scratch, name))

    def start_fork(self, code: types.CodeType, request: dict[str, Any]) -> Fork:
        folder = os.path.dirname(request["path"])
        self.furnish(folder)
        (heard, requests), (answers, said) = os.pipe(), os.pipe()
        gc.freeze()
        if process := os.fork():
            os.close(heard)
            os.close(said)
            return Fork(process, requests, answers, code)
        leave = os._exit
        try:
            for descriptor in (self.requests, self.answers, requests, answers):
                os.close(descriptor)
            os.setsid()
            os.chdir(self.scratch)
            sys.path.insert(0, folder)
            sys.argv = [request["path"]]
            runner = Runner(code, request["path"], request["caller"], lambda *it: write(said, frame(*it)))
            try:
                confine(self.scratch, self.allowed, self.system_calls)
            except OSError as error:
                runner.stop({"error": f"the sandbox did not start: {error}"})
            while True:
                runner.run(request)
                request = json.loads(receive(heard)[0])
        finally:
            leave(0)

    def open_sealed(self, address: str) -> None:
        """Forks a process that covlab talks to by itself, so that nothing of a submission stays in this one."""
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
        gc.freeze()
        if process := os.fork():
            connection.close()
            self.sealed = process
            return
        leave = os._exit
        try:
            os.close(self.requests)
            os.close(self.answers)
            os.setsid()
            os.chdir(self.scratch)
            sys.path.insert(0, self.scratch)
            confine(self.scratch, None, self.system_calls)
            serve_sealed(connection.fileno())
        finally:
            leave(0)

    def close_sealed(self) -> int:
        process, self.sealed = self.sealed, 0
        return process and kill(process)

    def end_fork(self) -> int:
        if self.fork is None:
            return 0
        fork, self.fork = self.fork, None
        status = kill(fork.process)
        os.close(fork.requests)
        os.close(fork.answers)
        return status

    def run(self, request: dict[str, Any], whole: bytes) -> None:
        code = prepare(request["source"], request["path"], request["function"], request["probes"])
        try:
            if self.fork and self.fork.code is code and request["shares"]:
                write(self.fork.requests, whole)
            else:
                self.end_fork()
                self.fork = self.start_fork(code, request)
            # Any request that comes meanwhile cancels this one.
            ready = select.select([self.fork.answers, self.requests], [], [], request["seconds"] + 0.5)[0]
            text, answer = (
                receive(self.fork.answers) if self.fork.answers in ready else (b"", frame({"stopped": "time"}))
            )
        except (EOFError, BrokenPipeError):
            status = self.end_fork()
            cause = (
                f"it crashed with {signal.Signals(-status).name}" if status < 0 else f"it ended with status {status}"
            )
            text, answer = b"", frame({"error": cause})
        write(self.answers, answer)
        if not request["shares"] or not text or b'"is_last": true' in text:
            self.end_fork()

    def answer(self, request: dict[str, Any], whole: bytes) -> None:
        try:
            match request["ask"]:
                case "describe":
                    write(self.answers, frame(describe(request["source"], request["path"], request["function"])))
                case "read":
                    write(self.answers, frame({"arguments": read_test(request["given"], request["expected"])}))
                case "changes":
                    write(self.answers, frame({"changes": list(changes(request["source"], request["function"]))}))
                case "changed":
                    write(self.answers, frame(changed(request["source"], request["function"], *request["key"])))
                case "harmless":
                    write(
                        self.answers,
                        frame({"is": is_harmless(request["given"], request["expected"], request["source"])}),
                    )
                case "open":
                    self.open_sealed(request["address"])
                    write(self.answers, frame({}))
                case "close":
                    status = self.close_sealed()
                    write(
                        self.answers, frame({"end": signal.Signals(-status).name if status < 0 else f"exit {status}"})
                    )
                case "run":
                    self.run(request, whole)
        except Fault as fault:
            write(self.answers, frame({"fault": fault.args}))
        except (RecursionError, MemoryError):
            write(self.answers, frame({"fault": ["this is nested too deeply for Python", "split it up", 1, 0]}))

    def serve(self) -> None:
        warnings.simplefilter("ignore")
        write(self.answers, frame({}))
        try:
            while True:
                text, whole = receive(self.requests)
                self.answer(json.loads(text), whole)
        except (EOFError, BrokenPipeError):
            self.end_fork()
            self.close_sealed()
            self.furnish(None)
