"""What a test's process gives up before any code of the user's runs.

On Linux the kernel enforces it. The audit hook is there to give a clear message, and elsewhere it is all there is.
"""

import ctypes
import os
import resource
import sys
from typing import Any

MEMORY = 2 << 30
FILE_SIZE = 64 << 20
CAPABILITIES_VERSION = 0x20080522
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
CHANGES = {
    "os.remove",
    "os.rmdir",
    "os.mkdir",
    "os.rename",
    "os.truncate",
    "os.link",
    "os.chmod",
    "os.chown",
    "os.utime",
}
PROCESSES = {
    "os.system",
    "os.fork",
    "os.forkpty",
    "os.exec",
    "os.posix_spawn",
    "os.spawn",
    "subprocess.Popen",
    "os.kill",
}
NETWORK = {"socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
LIBC = ctypes.CDLL(None, use_errno=True)


class Filter(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def confine(scratch: str, allowed: list[str] | None, system_calls: bytes) -> None:
    """`allowed` is `None` for a submission, to which no option gives more."""
    memory = resource.RLIMIT_AS if allowed is None and sys.platform == "linux" else resource.RLIMIT_DATA
    for limit, most in [(memory, MEMORY), (resource.RLIMIT_FSIZE, FILE_SIZE), (resource.RLIMIT_CORE, 0)]:
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)
    if sys.platform == "linux":
        set_death_signal, set_no_new_privileges, set_seccomp, filter_mode, kill = 1, 38, 22, 2, 9
        LIBC.prctl(set_death_signal, kill, 0, 0, 0)
        LIBC.prctl(set_no_new_privileges, 1, 0, 0, 0)
        # Platforms grade as root, who could otherwise raise the limits again.
        if allowed is None and LIBC.capset((ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()):
            raise OSError(ctypes.get_errno(), "this kernel refuses to drop capabilities")
        if LIBC.prctl(set_seccomp, filter_mode, ctypes.byref(Filter(len(system_calls) // 8, system_calls)), 0, 0):
            raise OSError(ctypes.get_errno(), "this kernel refuses a seccomp filter")

    def refuse(what: str, permission: str) -> None:
        if allowed is None:
            raise PermissionError(f"a submission may not {what}")
        if permission not in allowed:
            raise PermissionError(f"covlab does not let a test {what}; --allow {permission} does")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & WRITES or event in CHANGES:
            paths = arguments[: 2 if event in ("os.rename", "os.link") else 1]
            for path in (os.path.realpath(os.fsdecode(it)) for it in paths if not isinstance(it, int)):
                if not path.startswith(scratch + os.sep) and path != os.devnull:
                    refuse(f"change {path}", "write")
        elif event in PROCESSES:
            refuse("start or signal processes", "processes")
        elif event in NETWORK or event == "socket.__new__" and arguments[1] != 1 and arguments[1] >= 0:
            refuse("use the network", "network")

    sys.addaudithook(audit)
