"""Tracebacks as a student needs them: their own lines, with paths from the workspace root."""

import builtins
import os
import re
import traceback
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from practicum.harness.values import describe_values

_SHOWN_FRAMES = 12
_GROUP: Any = getattr(builtins, "BaseExceptionGroup", ())  # from Python 3.11


def is_students(filename: str, root: str) -> bool:
    installed = "site-packages" in filename or filename.startswith(os.path.dirname(__file__))
    return filename.startswith(root + os.sep) and not installed


def describe_error(error: BaseException, root: str) -> str:
    described = traceback.TracebackException.from_exception(error)
    link: Any = described
    # Of a chain of exceptions, only those that passed through the student's code are kept.
    while link is not None:
        link.stack[:] = _own(link.stack, root)
        for name in ("__cause__", "__context__"):
            if (earlier := getattr(link, name)) and not _own(earlier.stack, root):
                setattr(link, name, None)
        link = link.__cause__ or link.__context__
    return _from_root("".join(described.format()), root) + _values(error, root)


def _values(error: BaseException, root: str) -> str:
    """At the last of the student's own lines."""
    with suppress(Exception):
        for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
            if is_students(frame.f_code.co_filename, root):
                return describe_values(frame, line)
    return ""


def missing_module(error: BaseException) -> str:
    """The module that could not be imported, even if a library then raised an error of its own."""
    chain = [error]
    for link in chain:
        if isinstance(link, ModuleNotFoundError) and link.name:
            return str(link.name)[:200]
        # An exception group, which an async library raises, has several.
        inner = link.exceptions if isinstance(link, _GROUP) else ()
        earlier = (link.__cause__ or link.__context__, *inner)
        chain += [item for item in earlier if item is not None and len(chain) < 100]
    return ""


def describe_stall(thread_frame: Any, coroutine: Any, root: str) -> str:
    """Where a harness is now. One that waits in `await` is found through its coroutine."""
    frames = _own(traceback.extract_stack(thread_frame), root)
    while not frames or getattr(coroutine, "cr_running", True) is False:
        if (frame := getattr(coroutine, "cr_frame", None)) is None:
            break
        frames += _own(traceback.extract_stack(frame, 1), root)
        coroutine = coroutine.cr_await
    return _from_root("".join(traceback.format_list(frames)), root)


def is_importing(frame: Any) -> bool:
    """Whether the thread that is at this frame is running the top level of an imported file."""
    return any(
        caller.f_code.co_name == "<module>"
        and caller.f_globals.get("__name__") != "__main__"
        and caller.f_globals.get("__file__") == caller.f_code.co_filename
        for caller, _ in traceback.walk_stack(frame)
    )


def _from_root(text: str, root: str) -> str:
    """With / on Windows too, as in the rest of the feedback."""
    relative = text.replace(root + os.sep, "")
    return re.sub(r'File "[^"\n]*"', lambda found: found[0].replace(os.sep, "/"), relative)


def _own(frames: Iterable[traceback.FrameSummary], root: str) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if is_students(frame.filename, root)][-_SHOWN_FRAMES:]
