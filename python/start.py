"""The first thing that the worker's Python runs. It takes the worker's modules from standard input."""

import sys

# With `-c` the current folder comes first, where a file of the user's could stand in for a standard module.
sys.path = [folder for folder in sys.path if folder]

import json  # noqa: E402
import os  # noqa: E402
import types  # noqa: E402

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("it is Python %d.%d, and covlab needs 3.10 or later" % sys.version_info[:2])  # noqa: UP031
size, text = int(sys.argv[1]), b""
while len(text) < size:
    text += os.read(0, size - len(text)) or sys.exit("covlab went away")
modules, settings = json.loads(text)
sys.modules["covlab_worker"] = types.ModuleType("covlab_worker")
for name, source in modules:
    module = sys.modules["covlab_worker." + name] = types.ModuleType("covlab_worker." + name)
    module.__package__ = "covlab_worker"
    setattr(sys.modules["covlab_worker"], name, module)
    exec(compile(source, name, "exec"), vars(module))
module.Server(*settings).serve()
