"""What a view of a chat is told, from any thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from practicum.reports.activity import Line


class Printed(NamedTuple):
    """A piece of the program's output."""

    text: str


class Activity(NamedTuple):
    lines: list[Line]


class PromptWanted(NamedTuple):
    """The view gives `answer` the next prompt, or None to end the chat."""

    offers: Sequence[str]
    #: The place among them of the one that comes next, if any does.
    next: int | None
    answer: "Future[str | None]"

    def meant_by(self, typed: str) -> str:
        """A number stands for that offer, and nothing at all for the next one."""
        numbered = {str(number): offer for number, offer in enumerate(self.offers, 1)}
        usual = "" if self.next is None else self.offers[self.next]
        return numbered.get(typed.strip(), typed.strip() or usual)


class Question(NamedTuple):
    """From `context.confirm`."""

    text: str
    answer: "Future[bool]"


class Ended(NamedTuple):
    #: Empty if the program came to a proper end.
    problem: str = ""


Event = Printed | Activity | PromptWanted | Question | Ended
Tell = Callable[[Event], None]
