"""One of a worker's output pipes. However much is printed, little of it is kept."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress

from practicum.harness.marks import IMPORTING, LENGTH, READY, RUNNING, mark
from practicum.runner.clock import wait_awake
from practicum.support.files import MIB

ENDING_CHARACTERS = 4000
#: Of more than twice this, `take` gives the start and the end.
_KEPT_BYTES = MIB // 2
_CATCH_UP_SECONDS = 5.0
_END_SECONDS = 1.0


class Output:
    def __init__(self) -> None:
        source, self.sink = os.pipe()
        #: What the worker's marks have said so far.
        self.ready, self.importing = False, True
        #: Is given all that is printed, as it comes.
        self.echo: Callable[[bytes], None] = lambda data: None
        self._cut = mark(os.urandom(7).hex())
        self._marks = re.compile(b"(%b)" % b"|".join([READY, IMPORTING, RUNNING, self._cut]))
        self._pending, self._last = _Excerpt(), b""
        self._taken: list[_Excerpt] = []
        self._can_cut = True
        self._taking = threading.Lock()
        self._was_cut, self._ended = threading.Event(), threading.Event()
        threading.Thread(target=self._read, args=[source], daemon=True).start()

    def take(self) -> str:
        """All that was written before now, and since the last call."""
        with self._taking:
            # A pipe keeps its order on every system, so our own mark shows when we have caught up.
            if self._can_cut:
                self._was_cut.clear()
                self._can_cut = wait_awake(self._write_cut, _CATCH_UP_SECONDS) and wait_awake(
                    self._was_cut.wait, _CATCH_UP_SECONDS
                )
            if not self._can_cut:
                self._cut_here()
            taken, self._taken = self._taken, []
            return "".join(excerpt.text() for excerpt in taken)

    def close(self) -> str:
        """Once the worker has ended. Returns the last of all that it wrote."""
        with self._taking:
            self._can_cut = False
            os.close(self.sink)
            wait_awake(self._ended.wait, _END_SECONDS)
        return _text(self._last)[-ENDING_CHARACTERS:]

    def _write_cut(self, patience: float) -> bool:
        with suppress(BlockingIOError):  # the program made the pipe non-blocking, and filled it
            return bool(os.write(self.sink, self._cut))
        return self._ended.wait(patience)

    def _cut_here(self) -> None:
        excerpt, self._pending = self._pending, _Excerpt()
        self._taken.append(excerpt)

    def _read(self, source: int) -> None:
        held = b""
        while data := os.read(source, 1 << 16):
            *pieces, rest = self._marks.split(held + data)
            for text, found in zip(pieces[::2], pieces[1::2], strict=True):
                self._keep(text)
                self._note(found)
            start = rest.rfind(b"\0", 1 - LENGTH)  # a mark may have come in two parts
            rest, held = (rest, b"") if start < 0 else (rest[:start], rest[start:])
            self._keep(rest)
        self._keep(held)
        os.close(source)
        self._ended.set()

    def _keep(self, data: bytes) -> None:
        self.echo(data)
        self._pending.add(data)
        self._last = (self._last + data)[-4 * ENDING_CHARACTERS :]

    def _note(self, found: bytes) -> None:
        if found == self._cut:
            self._cut_here()
            self._was_cut.set()
        elif found == READY:
            self.ready = True
        else:
            self.importing = found == IMPORTING


class _Excerpt:
    def __init__(self) -> None:
        self._data = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._data += data
        if len(self._data) > 4 * _KEPT_BYTES:
            self._dropped += len(self._data) - 2 * _KEPT_BYTES
            del self._data[_KEPT_BYTES:-_KEPT_BYTES]

    def text(self) -> str:
        data = bytes(self._data)
        if not (dropped := self._dropped + max(0, len(data) - 2 * _KEPT_BYTES)):
            return _text(data)
        gap = f"\n[... {dropped:,} bytes left out ...]\n"
        return _text(data[:_KEPT_BYTES]) + gap + _text(data[-_KEPT_BYTES:])


def _text(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")
