"""The User Simulator in a terminal, shared by `run` and `sim run`."""

import asyncio
import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from practicum.chat.reply import ApiError
from practicum.chat.text import chunk_words
from practicum.client.guided import GuidedSession, describe_event
from practicum.client.simulator import Choice, Event, SimulatorClient
from practicum.server.host import Host
from practicum.server.user_service import UserService
from practicum.support.errors import PracticumError
from practicum.support.sockets import listen, url_of
from practicum.support.terminal import printable

_QUIT = ("q", "quit", "exit")
#: How long a harness has to hear that the conversation is complete.
_LINGER_SECONDS = 3.0


def converse(
    model_url: str,
    *,
    port: int,
    harness: bool,
    no_animation: bool,
    show_details: bool,
    verbose: bool,
    host: str = "127.0.0.1",
    no_activity: bool = False,
) -> None:
    with _until_interrupted(), ExitStack() as running:
        session = GuidedSession(running.enter_context(SimulatorClient(model_url)))
        listener = listen(host, port)
        user_url, inbox = url_of(listener), _Inbox(session)
        running.enter_context(Host({listener: UserService(session.id, session.client.url, inbox)}))
        click.secho(f"User Simulator: {session.info.scenario_id}", bold=True)
        if harness or verbose:
            click.echo(f"  Session:         {session.id}\n  Model Simulator: {session.client.url}")
            click.echo(f"  User Simulator:  {user_url}")
            click.echo(f"  Prompts:         {user_url}/sim/v1/sessions/{session.id}/user-input")
        if not session.choices():
            fix = "Give a transition an `option`, or a step a `user` line."
            raise PracticumError("This scenario has no menu to choose from.", fix)
        while (choices := session.choices()) and (choice := _ask(choices)):
            prompt = session.select(choice)
            click.echo(f"\n{click.style('You:', fg='cyan', bold=True)} {printable(prompt)}")
            if harness:
                click.secho("Waiting for your harness to send this prompt...", dim=True)
                _show_activity(session.watch_harness(), not no_activity)
                _show_reply(_typed_out(session.last_reply(), not no_animation), False)
            else:
                _show_reply(session.say_alone(prompt), no_animation)
                _show_activity(session.new_events(), show_details)
        click.echo("\nThe conversation is complete." if not choices else "\nGoodbye.")
        inbox.closed = True
        if harness and inbox.was_read:
            inbox.told.wait(_LINGER_SECONDS)


@contextmanager
def _until_interrupted() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo("\nGoodbye.")


class _Inbox:
    """Passes the session's `user-input` on to a harness, and in the end says that it is over."""

    def __init__(self, session: GuidedSession) -> None:
        self.session = session
        self.closed = self.was_read = False
        self.told = threading.Event()

    async def __call__(self) -> dict[str, Any] | None:
        self.was_read = True
        if self.closed:
            asyncio.get_running_loop().call_later(0.05, self.told.set)
            return None
        fetch = self.session.client.document
        try:
            return dict(
                json.loads(await asyncio.to_thread(fetch, "GET", self.session.id, "/user-input"))
            )
        except PracticumError as error:
            raise ApiError(502, "model_simulator_unavailable", error.message) from None


def _ask(choices: list[Choice]) -> Choice | None:
    click.echo()
    for number, choice in enumerate(choices, 1):
        click.echo(f"  {click.style(str(number), bold=True)}. {printable(choice.label)}")
    known = {choice.id.casefold(): choice for choice in choices}
    known |= {str(number): choice for number, choice in enumerate(choices, 1)}
    while True:
        click.echo(f"Choose 1-{len(choices)}, or q to quit: ", nl=False)
        line = sys.stdin.readline()
        typed = line.strip().casefold()
        if typed in known:
            return known[typed]
        if not line or typed in _QUIT:
            return None
        click.echo("That is not on the menu.")


def _typed_out(text: str, animate: bool) -> Iterable[str]:
    for words in chunk_words(text, 2):
        yield words
        if animate and sys.stdout.isatty():
            time.sleep(0.02)


def _show_reply(pieces: Iterable[str], at_once: bool) -> None:
    click.secho("Model: ", fg="green", bold=True, nl=False)
    for piece in ["".join(pieces)] if at_once else pieces:
        click.echo(printable(piece), nl=False)
    click.echo()


def _show_activity(events: Iterable[Event], shown: bool) -> None:
    for event in events:
        if shown and (line := describe_event(event)):
            click.secho(f"  [model] {printable(line)}", dim=True)
