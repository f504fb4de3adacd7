"""A chat in the terminal: the conversation on the left, and what the harness does on the right."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, assert_never

import click

from practicum.conversation.chat import Chat
from practicum.conversation.events import (
    Activity,
    Ended,
    Event,
    Printed,
    PromptWanted,
    Question,
    Tell,
)
from practicum.harness.live import QUIT_WORDS, is_yes
from practicum.runner.clock import TICK_SECONDS
from practicum.support.terminal import printable

_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"fg": "cyan"},
    "plain": {},
    "quiet": {"dim": True},
    "problem": {"fg": "yellow"},
}
#: From this width on, the activity has the right half to itself.
_WIDE = 100


def chat_in_terminal(open_chat: Callable[[Tell], Chat]) -> int:
    """Returns the exit code."""
    events: SimpleQueue[Event] = SimpleQueue()
    chat, view = open_chat(events.put), _View()
    click.secho(printable(f"{chat.model.introduction} Type q to quit."), bold=True)
    with chat:
        while True:
            with suppress(Empty):  # on Windows, Ctrl+C cannot end a wait
                view.show(event := events.get(timeout=TICK_SECONDS))
                if isinstance(event, Ended):
                    return 1 if event.problem and not view.was_interrupted else 0


class _View:
    def __init__(self) -> None:
        self.was_interrupted = False
        self._is_mid_line = False
        self._offered: Sequence[str] = ()

    def show(self, event: Event) -> None:
        if self._is_mid_line and not isinstance(event, Printed):
            click.echo()
        self._is_mid_line = isinstance(event, Printed) and not event.text.endswith("\n")
        match event:
            case Printed(text):
                click.echo(text, nl=False)  # the person's own program, in their own terminal
            case Activity():
                self._show_activity(event)
            case PromptWanted():
                self._ask_prompt(event)
            case Question(text, answer):
                approved = is_yes(self._read(f"{printable(text).rstrip()} [y/N] ") or "")
                if not answer.done():
                    answer.set_result(approved)
            case Ended(problem):
                if problem and not self.was_interrupted:
                    click.secho(printable(problem), fg="red", err=True)
            case _:
                assert_never(event)

    def _show_activity(self, activity: Activity) -> None:
        columns = max(40, shutil.get_terminal_size().columns)
        margin = min(columns // 2 - 4, 70) if columns >= _WIDE else 4
        for text, tone in activity.lines:
            indent = "" if tone == "heading" else "  "
            width = columns - margin - 3
            for line in textwrap.wrap(indent + printable(text), width, subsequent_indent="    "):
                rule = click.style("|", dim=True)
                click.echo(f"{' ' * margin}{rule} {click.style(line, **_STYLES[tone])}")

    def _ask_prompt(self, wanted: PromptWanted) -> None:
        if wanted.offers != self._offered:
            self._list_offers(wanted.offers)
        if wanted.next is not None:
            offer = textwrap.shorten(printable(wanted.offers[wanted.next]), 70, placeholder="...")
            click.secho(f"\nEnter sends {wanted.next + 1}: {offer}", dim=True)
        prompt: str | None = ""
        while prompt == "":
            typed = self._read("You: ")
            if typed is None or typed.lower() in QUIT_WORDS:
                prompt = None
            elif typed == "?" and wanted.offers:
                self._list_offers(wanted.offers)
            elif (prompt := wanted.meant_by(typed)) != typed:
                click.secho(printable(f"You: {prompt}"), bold=True)
        if not wanted.answer.done():
            wanted.answer.set_result(prompt)

    def _list_offers(self, offers: Sequence[str]) -> None:
        self._offered = offers
        if offers:
            click.echo("Type a message, or the number of one of the lab's prompts. ? lists them.")
        for number, offer in enumerate(offers, 1):
            click.echo(f"{number:>3}  {textwrap.shorten(printable(offer), 200, placeholder='...')}")

    def _read(self, label: str) -> str | None:
        try:
            typed = input(label)
        except (EOFError, KeyboardInterrupt) as ending:
            self.was_interrupted |= isinstance(ending, KeyboardInterrupt)
            click.echo()
            return None
        if not sys.stdin.isatty():
            click.echo(printable(typed))
        return typed.strip()
