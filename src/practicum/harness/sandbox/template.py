"""Imports libraries once for a whole class, and forks a new sandbox for each submission.

It runs in a sandbox itself, and never reads or runs anything of a student's. Each fork gets its
own users, processes, network, IPC and writable folders before it reads its orders.
"""

import os
import signal
import socket
import sys
from collections.abc import Iterator, Sequence

assert sys.platform == "linux"

from practicum.harness.fork_server import preload_for_forks, reap  # noqa: E402  (only on Linux)
from practicum.harness.sandbox import WRITABLE  # noqa: E402
from practicum.harness.sandbox import namespaces as system  # noqa: E402


def serve_sandboxes(channel: socket.socket, libraries: Sequence[str]) -> socket.socket:
    """Returns only as the first process of a new sandbox, with its channel to the grader."""
    before = _shared_with_forks()
    preload_for_forks(libraries)
    if _shared_with_forks() != before or not _can_isolate():
        os._exit(1)
    socket.send_fds(channel, [b"!"], [channel.fileno()])
    while passed := socket.recv_fds(channel, 1, 4)[1]:
        if os.fork() == 0:
            channel.close()
            return _become_sandbox(*passed)
        for descriptor in passed:
            os.close(descriptor)
        reap(os.WNOHANG)
    reap(0)  # they would end with this process
    os._exit(0)


def _shared_with_forks() -> object:
    """If importing changes these, one student could write where the next one reads."""
    with open("/proc/self/maps") as maps:
        shared_memory = [line for line in maps if " rw-s " in line]
    return os.listdir("/proc/self/fd"), shared_memory, [list(_layout(top)) for top in WRITABLE]


def _can_isolate() -> bool:
    """Some systems allow no namespace inside another."""
    if (trial := os.fork()) == 0:
        _new_namespaces()
        if first := os.fork():
            os._exit(bool(os.waitpid(first, 0)[1]))
        _furnish()
        os._exit(0)
    return os.waitpid(trial, 0)[1] == 0


def _become_sandbox(channel: int, orders: int, errors: int, lifeline: int) -> socket.socket:
    for descriptor, number in ((orders, 0), (errors, 2)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    _new_namespaces()
    if first := os.fork():
        os.close(channel)
        # When the grader lets go, the sandbox ends. This process's own end then tells it so.
        os.read(lifeline, 1)
        os.kill(first, signal.SIGKILL)
        os.waitpid(first, 0)
        os._exit(0)
    os.close(lifeline)
    _furnish()
    return socket.socket(fileno=channel)


def _new_namespaces() -> None:
    user, group = os.getuid(), os.getgid()
    system.unshare(system.USERS | system.MOUNTS | system.PROCESSES | system.NETWORK | system.IPC)
    system.write_setting("/proc/self/setgroups", "deny")
    system.write_setting("/proc/self/uid_map", f"{user} {user} 1")
    system.write_setting("/proc/self/gid_map", f"{group} {group} 1")


def _furnish() -> None:
    os.setsid()
    system.mount_proc()
    for folder in WRITABLE:
        _renew(folder)
    system.start_loopback()
    system.write_setting("/proc/sys/user/max_user_namespaces", "0")
    system.drop_capabilities()


def _renew(folder: str) -> None:
    """Covers it with an empty one, but for what was shown inside, such as an interpreter."""
    layout, space = list(_layout(folder)), os.statvfs(folder)
    old = os.open(folder, os.O_PATH)
    system.mount_memory(folder, space.f_blocks * space.f_frsize)
    for path, is_mounted in layout:
        source = f"/proc/self/fd/{old}/{os.path.relpath(path, folder)}"
        if os.path.islink(source):
            os.symlink(os.readlink(source), path)
        elif os.path.isdir(source):
            os.mkdir(path)
        else:
            os.mknod(path)
        if is_mounted:
            system.bind(source, path)
    os.close(old)


def _layout(folder: str) -> Iterator[tuple[str, bool]]:
    """Each path in it, and whether something is mounted there."""
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        is_mounted = os.lstat(path).st_dev != os.lstat(folder).st_dev
        yield path, is_mounted
        if os.path.isdir(path) and not (is_mounted or os.path.islink(path)):
            yield from _layout(path)
