"""The system calls that cut a process off. Python 3.10 has them only through the C library."""

import ctypes
import fcntl
import os
import socket
import struct
import sys

assert sys.platform == "linux"

MOUNTS, IPC, USERS, PROCESSES, NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
_NO_SETUID_OR_DEVICES = 2 | 4
_NO_PROGRAMS = 8
_BIND_WITH_ALL_BELOW = 0x1000 | 0x4000
_SET_INTERFACE_FLAGS, _INTERFACE_UP = 0x8914, 1
_SET_DUMPABLE = 4
_CAPABILITIES_VERSION = 0x20080522
#: The C library has no function for it.
_KEYCTL = {"x86_64": 250, "aarch64": 219}
_JOIN_SESSION_KEYRING = 1
_libc = ctypes.CDLL(None, use_errno=True)


def unshare(kinds: int) -> None:
    _check(_libc.unshare(kinds))


def join(pid: int, *kinds: str) -> None:
    for kind in kinds:
        with open(f"/proc/{pid}/ns/{kind}", "rb") as namespace:
            _check(_libc.setns(namespace.fileno(), 0))


def start_loopback() -> None:
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _INTERFACE_UP))


def mount_memory(folder: str, size: int) -> None:
    _mount("tmpfs", folder, "tmpfs", _NO_SETUID_OR_DEVICES, f"mode=0755,size={size}")


def mount_proc() -> None:
    _mount("proc", "/proc", "proc", _NO_SETUID_OR_DEVICES | _NO_PROGRAMS)


def bind(source: str, place: str) -> None:
    _mount(source, place, "", _BIND_WITH_ALL_BELOW)


def drop_capabilities() -> None:
    _check(_libc.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))


def leave_keyring() -> None:
    """A login's keys are inherited, and no namespace hides them. The kernel may have none."""
    if number := _KEYCTL.get(os.uname().machine):
        _libc.syscall(number, _JOIN_SESSION_KEYRING, None)


def allow_tracing(allowed: bool) -> None:
    """Whether other processes of the same user can read and rewrite this one."""
    _libc.prctl(_SET_DUMPABLE, int(allowed), 0, 0, 0)


def write_setting(path: str, value: str) -> None:
    with open(path, "w") as setting:
        setting.write(value)


def _mount(source: str, place: str, kind: str, flags: int, options: str = "") -> None:
    names = map(os.fsencode, (source, place, kind))
    _check(_libc.mount(*names, ctypes.c_ulong(flags), options.encode()))


def _check(result: int) -> None:
    if result:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
