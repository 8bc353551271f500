"""Messages on a pipe: two sizes, a JSON text, and raw bytes."""

import json
import os
import struct
from typing import Any

HEADER = struct.Struct("<II")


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


def receive(descriptor: int) -> Any:
    """covlab's messages have no raw bytes."""
    return json.loads(read(descriptor, HEADER.unpack(read(descriptor, HEADER.size))[0]))
