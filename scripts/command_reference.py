"""Writes docs/commands.md from the program's own help. A test notices when it is stale."""

from pathlib import Path

import click

from practicum.cli import HELP_SETTINGS, practicum

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

`cit-course` is a second name for `practicum`, and `cit-simulator` for `practicum sim`.

The exit code is 0 for success, 1 when tests, an audit or a check did not pass, 2 for an error and
130 after Ctrl+C. `practicum sim` exits with 1 for an error, and with 2 only for wrong usage.

This page is made by `python scripts/command_reference.py`.
"""


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=96, **HELP_SETTINGS)
    yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from sections(command.get_command(context, inner), inner, context)


def reference():
    return INTRODUCTION + "".join(sections(practicum, "practicum"))


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
