"""Errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class PracticumError(Exception):
    """Something the user can fix: `message` says what and where, `fix` says how."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message, fix)
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".rstrip()


class Problem(NamedTuple):
    """One fault at one place in a file that a person wrote."""

    file: str
    line: int | None
    message: str
    fix: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message} {self.fix}".rstrip()


class InvalidFile(PracticumError, ValueError):
    """A file with one or more problems, all reported together."""

    SHOWN = 50

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0)
        lines = [str(problem) for problem in self.problems[: self.SHOWN]]
        if len(self.problems) > self.SHOWN:
            lines.append(f"... and {len(self.problems) - self.SHOWN} more.")
        super().__init__("\n".join(lines))
        self.args = (self.problems,)


class MissingExtra(PracticumError, ImportError):
    """An optional feature whose libraries are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that their absence names the fix."""
    try:
        yield
    except ModuleNotFoundError as error:
        from practicum.support.installing import install_command

        raise MissingExtra(
            f"This needs Practicum's '{extra}' extra ({error.name} is not installed).",
            f"To install it, run: {install_command(extra)}",
        ) from error


def explained(error: PracticumError | OSError) -> PracticumError:
    """The system's complaint about a file, with what to do about it."""
    if isinstance(error, PracticumError):
        return error
    if not error.filename:
        return PracticumError(str(error))
    fix = "Check the path, its permissions and the disk."
    if isinstance(error, PermissionError):  # as Windows also says of a file that is in use
        fix = "If another program has it open, close it there. Otherwise check its permissions."
    return PracticumError(f"{error.filename}: {error.strerror}.", fix)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A suggestion for a misspelt name, or an empty string if nothing is close."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else ""
