import click


@click.command("live", context_settings={"ignore_unknown_options": True})
@click.option("--harness", metavar="FILE", help="Instead of project/project_harness.py.")
@click.option("--python", metavar="PATH", help="The interpreter or environment for the harness.")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def command(harness: str | None, python: str | None, options: tuple[str, ...]) -> None:
    """Chat with a live model through your harness, and watch what it does.

    OPTIONS are --model-url, --model, --instructions, --searxng-url, --timeout and --api-key-env.
    With --lab LAB, the harness also gets that lab's data and tools.
    """
    from functools import partial

    from practicum.cli.chatting import chat_in_terminal
    from practicum.conversation.live import live_chat
    from practicum.harness.live import build_local_harness_parser
    from practicum.submission.assessment import TestOptions
    from practicum.workspace.paths import Workspace

    flags = build_local_harness_parser(prog="practicum live").parse_args(options)
    chosen = TestOptions(harness=harness, python=python)
    raise SystemExit(chat_in_terminal(partial(live_chat, Workspace.find(), chosen, flags)))
