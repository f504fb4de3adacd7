"""Time limits that do not depend on the machine: only time that a program could use is counted."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

#: Every wait is made of short ones: Windows cannot interrupt a wait, and a long one would run out
#: while the grader is suspended.
TICK_SECONDS = 0.1
#: The most that starting and importing may take.
IMPORT_SECONDS = 60.0
#: A tick that comes this late shows that the grader was suspended.
_PAUSE_SECONDS = 1.0
#: This share of each tick always counts, so a program that starves itself is still stopped.
_LEAST_SHARE = 0.05
_TICKS_BETWEEN_LISTINGS = 5


def wait_awake(wait: Callable[[float], object], seconds: float) -> bool:
    """Whether `wait` came true within that time, not counting any for which we were suspended."""
    return any(wait(TICK_SECONDS) for _ in range(round(seconds / TICK_SECONDS)))


class Clock:
    """While a program waits for a processor or for the grader, only its CPU time counts."""

    def __init__(self, processes: Callable[[], list[psutil.Process]]) -> None:
        #: How often the grader was suspended.
        self.pauses = 0
        self._list_processes = processes
        self._processes: list[psutil.Process] = []
        self._cpu_seconds: dict[psutil.Process, float] = {}
        self._ticks = 0
        self._last, self._own_cpu = time.monotonic(), time.process_time()
        self._idle = 0.0

    def look_for_pause(self) -> float:
        """Returns the seconds since the last look."""
        now, own_cpu = time.monotonic(), time.process_time()
        elapsed = now - self._last
        # A program can keep the grader busy, but cannot make it stand still.
        self.pauses += elapsed - (own_cpu - self._own_cpu) > _PAUSE_SECONDS
        self._last, self._own_cpu = now, own_cpu
        return elapsed

    def tick(self) -> float:
        """The seconds to count since the last tick."""
        elapsed = min(self.look_for_pause(), 2 * TICK_SECONDS)
        if self._ticks % _TICKS_BETWEEN_LISTINGS == 0:
            with suppress(psutil.Error):
                self._processes = self._list_processes()
        self._ticks += 1
        used = self._cpu_used()
        return min(elapsed, max(used, _LEAST_SHARE * elapsed)) if self._is_held_up() else elapsed

    def _cpu_used(self) -> float:
        before, self._cpu_seconds = self._cpu_seconds, {}
        for process in self._processes:
            with suppress(psutil.Error):
                self._cpu_seconds[process] = sum(process.cpu_times()[:4])
        return sum(total - before.get(process, 0) for process, total in self._cpu_seconds.items())

    def _is_held_up(self) -> bool:
        if sys.platform == "linux":
            return _any_runnable([os.getpid(), *(process.pid for process in self._processes)])
        # Other systems do not say which threads wait for a processor, only whether one is free.
        before, self._idle = self._idle, psutil.cpu_times().idle
        return self._idle - before < TICK_SECONDS / 4


def _any_runnable(pids: Iterable[int]) -> bool:
    """Whether a thread, other than this one, wants a processor or waits for the disk."""
    this = str(threading.get_native_id())
    for pid in pids:
        with suppress(OSError):
            for thread in Path(f"/proc/{pid}/task").iterdir():
                state = (thread / "stat").read_bytes().rpartition(b") ")[2][:1]
                if state in (b"R", b"D") and thread.name != this:
                    return True
    return False
