"""Long-lived workers, on this machine or on a Dask cluster, that each load the lab once."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, TypeVar

import psutil

from practicum.classroom.jobs import Marked, MarkingJob, Setup
from practicum.classroom.results import Marking
from practicum.support.errors import PracticumError, needs_extra

if TYPE_CHECKING:
    from practicum.classroom.marker import Marker

Ticket = TypeVar("Ticket")

_LEAVING_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_LOOK_SECONDS = 0.5
_JOBS_WORTH_A_WORKER = 40
_loading, _marking = threading.Lock(), threading.Lock()
_called_off = threading.Event()


class Pool:
    """`jobs` worker processes on this machine."""

    _executor: Executor

    def __init__(self, setup: Setup, jobs: int) -> None:
        self._setup, self._jobs = setup, jobs
        # A cluster's workers outlive a run, and must not keep what they learnt in the last one.
        self._run = os.urandom(8).hex()
        self._finished, self._at_once = 0, min(jobs, os.cpu_count() or 1)
        self._start()

    def fingerprint(self) -> str:
        """Raises PracticumError if the workers cannot grade."""
        try:
            return self._executor.submit(_fingerprint, self._setup, self._run).result()
        except (PracticumError, OSError):
            raise
        except Exception as error:
            fix = "Every worker needs this version of Practicum."
            raise PracticumError(f"A worker could not start grading: {error!r}.", fix) from error

    def mark_all(
        self, jobs: Iterator[tuple[Ticket, MarkingJob]]
    ) -> Iterator[tuple[Ticket, Marked]]:
        """Takes from `jobs` only as fast as they are done, so that few are in memory."""
        running: dict[Future[Marked], tuple[Ticket, MarkingJob]] = {}
        self._looked = time.monotonic(), psutil.cpu_times().idle
        while True:
            while len(running) < self._room() and (entry := next(jobs, None)):
                running[self._submit(entry[1])] = entry
            if not running:
                return
            done = wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done
            if any(map(_failure, done)):
                done = self._with_all_settled(running)
            self._finished += len(done)
            lost = []
            for future in done:
                entry = running.pop(future)
                if _failure(future):
                    lost.append(entry)
                else:
                    yield entry[0], future.result()
            yield from ((ticket, self._alone(job)) for ticket, job in lost)

    def close(self) -> None:
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        theirs, self._lifeline = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(self._jobs, context, _become_worker, (theirs,))  # type: ignore[arg-type, unused-ignore]

    def _width(self) -> int:
        return self._jobs

    def _room(self) -> int:
        """How many jobs to hand out. One more than there are workers starts another worker.

        Each imports the class's libraries, so it pays only in a large class, or if cores are idle.
        """
        then, idle_then = self._looked
        if (now := time.monotonic()) - then > _LOOK_SECONDS:
            self._looked = now, psutil.cpu_times().idle
            self._at_once += int((self._looked[1] - idle_then) / (now - then) + 0.25)
        return min(2 * self._jobs, self._at_once + self._finished // _JOBS_WORTH_A_WORKER)

    def _submit(self, job: MarkingJob) -> Future[Marked]:
        try:
            return self._executor.submit(_mark_here, self._setup, self._run, job)
        except RuntimeError:  # a worker has died, which takes the whole pool with it
            self.close()
            self._start()
            return self._executor.submit(_mark_here, self._setup, self._run, job)

    def _with_all_settled(self, running: dict[Future[Marked], Any]) -> set[Future[Marked]]:
        while wait(running, _LOOK_SECONDS).not_done:
            self._width()
        return set(running)

    def _alone(self, job: MarkingJob) -> Marked:
        """A job that was lost with a worker is tried once more, where it can harm no other."""
        future = self._submit(job)
        self._with_all_settled({future: job})
        if error := _failure(future):
            told = isinstance(error, PracticumError)
            reason = str(error) if told else f"Its worker failed twice ({type(error).__name__})."
            return Marked(Marking(standing="error", reason=reason))
        return future.result()


class ClusterPool(Pool):
    def __init__(self, setup: Setup, address: str) -> None:
        self._address = address
        self._threads, self._counted, self._last_seen = 1, 0.0, time.monotonic()
        super().__init__(setup, 0)

    def close(self) -> None:
        self._client.close()

    def _start(self) -> None:
        with needs_extra("cluster"):
            import distributed

        # It logs tracebacks for a lost scheduler, which _width says in a sentence.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        connect: Callable[..., Any] = distributed.Client
        try:
            self._client = connect(self._address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            fix = "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
            raise PracticumError(f"No Dask scheduler answers at {self._address}.", fix) from error
        self._executor = self._client.get_executor(pure=False)
        while not self._client.nthreads():
            self._width()
            time.sleep(_LOOK_SECONDS)

    def _room(self) -> int:
        return 2 * self._width()

    def _submit(self, job: MarkingJob) -> Future[Marked]:
        return self._executor.submit(_mark, self._setup, self._run, job)

    def _width(self) -> int:
        """Also ends the run once the cluster has gone, rather than wait for ever."""
        if (now := time.monotonic()) - self._counted > _LOOK_SECONDS:
            fix = "Start it, and run this command again: finished work is kept."
            if self._client.status != "running":
                raise PracticumError(f"The scheduler at {self._address} has gone.", fix)
            self._counted = now
            if threads := sum(self._client.nthreads().values()):
                self._threads, self._last_seen = threads, now
            elif now - self._last_seen > _WORKER_WAIT_SECONDS:
                raise PracticumError(f"No Dask worker is connected to {self._address}.", fix)
        return self._threads


def _failure(future: Future[Marked]) -> BaseException | None:
    """Dask cancels its futures when it loses the scheduler, and exception() would then raise."""
    return CancelledError() if future.cancelled() else future.exception()


def _become_worker(lifeline: Connection) -> None:
    """When the command ends, in whatever way, each worker ends what it runs and leaves."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        multiprocessing.connection.wait([lifeline])
        _called_off.set()
        if command := multiprocessing.parent_process():
            command.join(_LEAVING_SECONDS)  # if it is alive, it dismisses this worker itself
        _marking.acquire(timeout=_LEAVING_SECONDS)
        _load.cache_clear()  # which removes its temporary files
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _checkpoint() -> None:
    if _called_off.is_set():
        raise PracticumError("Grading was interrupted.")


@lru_cache(maxsize=4)
def _load(setup: Setup, run: str) -> "Marker":
    from practicum.classroom.marker import Marker

    return Marker(setup, _checkpoint)


def _fingerprint(setup: Setup, run: str) -> str:
    with _loading:
        return _load(setup, run).fingerprint


def _mark(setup: Setup, run: str, job: MarkingJob) -> Marked:
    with _loading:
        marker = _load(setup, run)
    return marker.mark(job)


def _mark_here(setup: Setup, run: str, job: MarkingJob) -> Marked:
    with _marking:
        _checkpoint()
        return _mark(setup, run, job)
