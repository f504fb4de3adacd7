"""Really kills a process, at each point in turn where it is about to touch a file."""

import itertools
import os
import signal
import sys
import traceback

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks, to kill the child")
#: What an `open` or a `flush` leaves is seen at the next of these.
_TOUCHES = {"write", "fsync", "replace", "unlink", "rmdir", "mkdir", "utime"}


def killed_runs(action, prepare=lambda: None):
    """Yields after each kill, and ends when `action` gets through."""
    for point in itertools.count():
        prepare()
        if (pid := os.fork()) == 0:
            _die_at(point, action)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if code != -signal.SIGKILL:
            assert code == 0
            return
        yield point


def _die_at(point, action):
    count = itertools.count()

    def watch(frame, event, called):
        is_touch = event == "c_call" and called.__name__ in _TOUCHES
        # Text has a `replace` too.
        if is_touch and not isinstance(called.__self__, str | bytes) and next(count) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.setprofile(watch)
        action()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
