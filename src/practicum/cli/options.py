"""Options that several commands share."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

PORT = click.IntRange(0, 65535)


class PositiveNumber(click.FloatRange):
    def __init__(self, most: float | None = None, *, or_zero: bool = False) -> None:
        super().__init__(0, most, min_open=not or_zero)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("nan is not a number.", param, ctx)
        return number


def _all(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


serving_options = _all(
    click.option("--host", default="127.0.0.1", help="The IP address to listen on."),
    click.option("--port", type=PORT, default=8081, help="0 picks a free port."),
    click.option(
        "--acceleration",
        type=PositiveNumber(),
        default=20.0,
        help="Divides simulated time: 1 is as scripted, inf is no delay.",
    ),
    click.option(
        "--seed", type=click.IntRange(0), help="Draw the scenario's variables from this seed."
    ),
    click.option(
        "--dialect",
        type=click.Choice(["openai", "llama.cpp"]),
        help="Whose replies and errors to imitate, instead of the scenario's own.",
    ),
    click.option(
        "--context-policy",
        type=click.Choice(["reject", "shift"]),
        help="What happens to a request that does not fit, instead of the scenario's own.",
    ),
    click.option("--no-activity", is_flag=True, help="Do not print a line for each request."),
    click.option("--verbose", is_flag=True, help="Add each request's session and settings."),
)

running_options = _all(
    click.option("--port", type=PORT, default=8082, help="The User Simulator's; 0 picks one."),
    click.option("--no-animation", is_flag=True, help="Show each reply all at once."),
    click.option("--show-details", is_flag=True, help="Show each reply's transition and tokens."),
    click.option("--verbose", is_flag=True, help="Show the session and both addresses."),
)

simulator_url = click.option("--base-url", default="http://127.0.0.1:8081", help="The simulator.")
session_id = click.option("--session", required=True, metavar="ID")
scenario_argument = click.argument("path", default="built-in:interaction-demo")
