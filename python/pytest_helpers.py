"""Tests exported by covlab. Keep this file beside the program."""

import asyncio
import inspect
import io  # noqa: F401
import runpy
from pathlib import Path  # noqa: F401

import pytest  # noqa: F401


def script(path):
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise


def call(module, name, arguments):
    """Calls a function or method by its dotted name, with every argument named."""
    first, *rest = name.partition("@")[0].split(".")
    owner = function = module[first]
    for part in (part for part in rest if part not in ("__init__", "__new__")):
        owner, function = function, getattr(function, part)
    function = getattr(function, "fget", function)
    bound = inspect.signature(function).bind_partial()
    if "self" in bound.signature.parameters and "self" not in arguments:
        arguments = {"self": owner(), **arguments}
    bound.arguments.update(arguments)
    result = function(*bound.args, **bound.kwargs)
    if inspect.iscoroutine(result):
        return asyncio.run(result)
    return list(result) if inspect.isgenerator(result) else result
