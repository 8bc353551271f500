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
import struct
import sys
import types
import warnings
from dataclasses import dataclass
from typing import Any

from .confine import confine
from .describe import describe, parse
from .faults import changed, changes
from .graph import Graph
from .instrument import Instrumenter
from .names import scopes
from .runner import Runner
from .values import Fault, read_test

HEADER = struct.Struct("<II")
MOST_BYTES = 256 << 20
# Importing these does things.
NOISY = {"antigravity", "this", "idlelib", "turtle", "tkinter", "turtledemo"}


def frame(message: dict[str, Any], blob: bytes = b"") -> bytes:
    text = json.dumps(message).encode()
    return HEADER.pack(len(text), len(blob)) + text + blob


def write(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def read(descriptor: int, size: int) -> bytes:
    parts = []
    while size > 0:
        parts.append(os.read(descriptor, min(size, 1 << 20)))
        if not parts[-1]:
            raise EOFError
        size -= len(parts[-1])
    return b"".join(parts)


def receive(descriptor: int) -> tuple[bytes, bytes]:
    """A message's text, and the whole of its frame."""
    header = read(descriptor, HEADER.size)
    text_size, blob_size = HEADER.unpack(header)
    rest = read(descriptor, min(text_size + blob_size, MOST_BYTES))
    return rest[:text_size], header + rest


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
        self.links: dict[str, str] = {}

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

    def end_fork(self) -> int:
        if self.fork is None:
            return 0
        fork, self.fork = self.fork, None
        with contextlib.suppress(OSError):
            os.killpg(fork.process, signal.SIGKILL)
        os.kill(fork.process, signal.SIGKILL)
        os.close(fork.requests)
        os.close(fork.answers)
        return os.waitstatus_to_exitcode(os.waitpid(fork.process, 0)[1])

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
            self.furnish(None)
