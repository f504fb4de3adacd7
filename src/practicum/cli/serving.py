"""What the commands that serve share: the banner, the activity lines and waiting for the end."""

import gc
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from practicum.cli.scenarios import show_warnings
from practicum.scenario.graph import Scenario
from practicum.server.host import Host
from practicum.server.model_service import ModelService
from practicum.simulator.activity import describe_call, describe_exchange
from practicum.simulator.exchange import Exchange, ServiceCall
from practicum.simulator.journal import FolderJournal
from practicum.simulator.simulation import NO_DELAY, Observer, Settings, Simulation
from practicum.support.sockets import listen, url_of
from practicum.support.terminal import printable

#: More than anyone can read, and few enough that printing never holds the server up.
MAX_LINES_PER_SECOND = 100


def serve(
    scenario: Scenario,
    evidence: Path,
    *,
    host: str,
    port: int,
    acceleration: float,
    no_activity: bool,
    verbose: bool,
    announce: Callable[[str], AbstractContextManager[None]] = lambda url: nullcontext(),
    **settings: Any,
) -> None:
    show_warnings(scenario)
    chosen = Settings(min(acceleration, NO_DELAY), **settings)
    listener = listen(host, port, any_host=chosen.any_host)
    url = url_of(listener)
    journal = FolderJournal(evidence)
    simulation = Simulation(scenario, chosen, journal, None if no_activity else _Activity(verbose))
    gc.freeze()  # scanning a large graph again and again would make streams stutter
    banner = (
        f"{click.style('Model Simulator', bold=True)} at {url}\n"
        f"  Scenario:  {printable(scenario.title)} ({scenario.id} {scenario.version})\n"
        f"  Model:     {'any name' if scenario.any_model else printable(scenario.model)}\n"
        f"  Base URL:  {url}/v1\n"
        f"  Evidence:  {evidence}\n"
        f"Tokens and timing are simulated, {_pace(acceleration)}. Ctrl+C stops it."
    )
    until_stopped(banner, announce(url), Host({listener: ModelService(simulation)}))
    journal.flush()


def until_stopped(banner: str, *running: AbstractContextManager[object]) -> None:
    """Returns after Ctrl+C or SIGTERM, with everything in `running` closed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for item in running:
            stack.enter_context(item)
        click.echo(banner)
        while True:
            time.sleep(3600)  # unlike a wait on a lock, Ctrl+C ends this on Windows too
    if sys.stdout.isatty():
        click.echo()  # ends the line that shows ^C


def show_activity(line: str, colour: str | None = None) -> None:
    stamp = click.style(time.strftime("%H:%M:%S"), dim=True)
    with suppress(OSError):  # a closed pipe must not fail the request
        click.echo(f"{stamp} {click.style(printable(line), fg=colour)}")


def _pace(acceleration: float) -> str:
    return "with no delay" if acceleration >= NO_DELAY else f"at {acceleration:g}x speed"


class _Activity(Observer):
    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.second = 0
        self.lines = 0

    def exchanged(self, exchange: Exchange) -> None:
        if (self.verbose or not exchange.internal) and self._has_room(exchange.received):
            line = describe_exchange(exchange, self.verbose)
            show_activity(line, "red" if exchange.rejection else None)

    def called(self, call: ServiceCall) -> None:
        if self._has_room(call.received):
            show_activity(describe_call(call))

    def _has_room(self, moment: float) -> bool:
        if int(moment) != self.second:
            self.second, self.lines = int(moment), 0
        self.lines += 1
        if self.lines == MAX_LINES_PER_SECOND:
            show_activity("(the rest of this second's requests are in the evidence only)")
        return self.lines < MAX_LINES_PER_SECOND
