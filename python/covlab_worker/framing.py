"""Messages on a pipe: two sizes, a JSON text, and raw bytes."""

import json
import os
import struct
from typing import Any

HEADER = struct.Struct("<II")
ENCODE = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def frame(message: dict[str, Any], blob: bytes = b"") -> bytes:
    text = ENCODE(message).encode()
    return HEADER.pack(len(text), len(blob)) + text + blob


def write(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def receive(descriptor: int) -> Any:
    """covlab sends one message at a time, with no raw bytes, so one read mostly gets all of it and never more."""
    data = bytearray()
    while len(data) < HEADER.size or len(data) < HEADER.size + HEADER.unpack_from(data)[0]:
        more = os.read(descriptor, 1 << 16)
        if not more:
            raise EOFError
        data += more
    return json.loads(data[HEADER.size :].decode())
