"""What the processes of a sandbox are using, as its first process sees it."""

import os
import sys
from contextlib import suppress

assert sys.platform == "linux"

_BLOCK_BYTES = 512


def other_processes() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]


def threads(pid: str) -> int:
    return _figure(pid, "status", b"Threads:")


def resident_bytes(pid: str) -> int:
    return 1024 * _figure(pid, "status", b"VmRSS:")


def exceeds_memory(pids: list[str], limit: int) -> bool:
    limit -= _memory_file_bytes(pids) + _segment_bytes()
    # The second measure is slow, but counts a page that forks share only once.
    return all(sum(map(measure, pids)) > limit for measure in (resident_bytes, _fair_share))


def _fair_share(pid: str) -> int:
    return 1024 * _figure(pid, "smaps_rollup", b"Pss:") or resident_bytes(pid)


def _memory_file_bytes(pids: list[str]) -> int:
    """Files from `memfd_create` lie in no folder, and in no process's own memory."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):  # it has just ended
            for name in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    if os.readlink(path := f"/proc/{pid}/fd/{name}").startswith("/memfd:"):
                        facts = os.stat(path)
                        sizes[facts.st_ino] = _BLOCK_BYTES * facts.st_blocks
    return sum(sizes.values())


def _segment_bytes() -> int:
    """System V's shared memory lasts even when no process has it."""
    with suppress(FileNotFoundError), open("/proc/sysvipc/shm") as table:
        column = next(table).split().index("rss")
        return sum(int(row.split()[column]) for row in table)
    return 0


def _figure(pid: str, file: str, label: bytes) -> int:
    try:
        with open(f"/proc/{pid}/{file}", "rb") as source:
            return int(source.read().partition(b"\n" + label)[2].split(None, 1)[0])
    except (OSError, IndexError):  # it has just ended
        return 0
