"""The first thing that the worker's Python runs. It takes the worker's modules from standard input."""

import sys

# With `-c` the current folder comes first, where a file of the user's could stand in for a standard module.
sys.path = [folder for folder in sys.path if folder]

import importlib.machinery  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("it is Python %d.%d, and covlab needs 3.10 or later" % sys.version_info[:2])  # noqa: UP031
size, text = int(sys.argv[1]), b""
while len(text) < size:
    text += os.read(0, size - len(text)) or sys.exit("covlab went away")
sources, settings = json.loads(text)


class Importer:
    """Compiles each module only once it is needed."""

    def find_spec(self, name, *_):
        return importlib.machinery.ModuleSpec(name, self, is_package="." not in name) if name in sources else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(sources[module.__name__], module.__name__, "exec"), vars(module))


sys.meta_path.insert(0, Importer())
importlib.import_module("covlab_worker.server").Server(*settings).serve()
