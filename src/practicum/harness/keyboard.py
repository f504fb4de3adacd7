"""What `input()` and `breakpoint()` do under test, where usually nobody types."""

import builtins
import os
import re
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

from practicum.harness.context import HarnessContext, HarnessContextError

#: The modules through which Python's debugger reads its commands.
_DEBUGGER = ("cmd", "pdb")


class NoKeyboard(RuntimeError):
    pass


class NoDebugger(BaseException):
    """Not an Exception, so that a harness's own `except` cannot hide it."""


def take_over_input(context: HarnessContext, answers_questions: bool, at_terminal: bool) -> None:
    typed = builtins.input

    def under_test(prompt: object = "") -> str:
        if sys._getframe(1).f_globals.get("__name__") in _DEBUGGER:
            return typed(prompt) if at_terminal else _no_debugger()
        if answers_questions:
            return _answer(context, prompt)
        raise NoKeyboard("Nobody types under test. Use context.get_user_prompt(), not input().")

    builtins.input = under_test
    if not at_terminal:
        sys.breakpointhook = _no_debugger


def prompts_as_input(configuration: dict[str, Any]) -> int:
    """A pipe for a command to read, which gets each prompt once a person has typed it."""
    context, (source, sink) = HarnessContext(configuration), os.pipe()

    def feed() -> None:
        with suppress(OSError, HarnessContextError), open(sink, "wb", buffering=0) as lines:
            while prompt := context.get_user_prompt():
                lines.write(f"{prompt['content']}\n".encode())

    threading.Thread(target=feed, daemon=True).start()
    return source


def _answer(context: HarnessContext, prompt: object) -> str:
    """In full if the question spells it out, as "(yes/no)" does, and otherwise one letter."""
    answer = "yes" if context.confirm(str(prompt)) else "no"
    answer = answer if re.search(r"\byes\b", str(prompt), re.IGNORECASE) else answer[0]
    print(f"{prompt}{answer}")
    return answer


def _no_debugger(*arguments: object, **options: object) -> NoReturn:
    raise NoDebugger(
        "Your code came to a breakpoint. To stop there, add --debug to `practicum test`. "
        "Remove the breakpoint before you hand in."
    )
