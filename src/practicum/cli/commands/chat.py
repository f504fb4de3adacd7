from typing import Any

import click


@click.command("chat")
@click.argument("lab")
@click.option("--harness", metavar="FILE", help="Instead of project/project_harness.py.")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the harness.")
@click.option("--seed", type=click.IntRange(0), help="Draw the lab's variables from this seed.")
def command(lab: str, **options: Any) -> None:
    """Talk to your harness, and watch what it does.

    LAB is a lab's name, such as lab01. Its scripted model answers, and nothing is graded.
    """
    from functools import partial

    from practicum.cli.chatting import chat_in_terminal
    from practicum.conversation.scripted import scripted_chat
    from practicum.submission.assessment import TestOptions
    from practicum.workspace.paths import Workspace

    start = partial(scripted_chat, Workspace.find(), lab, TestOptions(**options), at_terminal=True)
    raise SystemExit(chat_in_terminal(start))
