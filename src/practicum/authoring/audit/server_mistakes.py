"""Mistakes in an MCP server. Each changes the lines that the reference wrote in one case."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from practicum.grading.mcp_server.replies import parsed, read_reply
from practicum.grading.trace import ServerRecord, Trace
from practicum.runner.results import Ending
from practicum.scenario.mcp_server import ServerCase


class PlayedCase(NamedTuple):
    case: ServerCase
    trace: Trace
    #: The same case on the lab's own seed, which is all that a student gets to see.
    practice: Trace

    @property
    def record(self) -> ServerRecord:
        assert self.trace.server is not None
        return self.trace.server

    @property
    def errors(self) -> list[int]:
        """The places of the tool calls that are to fail."""
        calls = enumerate(self.case.calls)
        return [at for at, call in calls if call.error is not None and call.method == "tools/call"]

    def with_lines(self, **changes: list[str]) -> Trace:
        return replace(self.trace, server=replace(self.record, **changes))


class ServerMistake(NamedTuple):
    edit: Callable[[PlayedCase], Trace]
    #: Whether it must cost marks in any lab that calls the server.
    is_taught: bool = False


def _without_keyword(keyword: str) -> Callable[[PlayedCase], Trace]:
    def stripped(value: Any, is_names: bool = False) -> Any:
        """A parameter may have the same name as a keyword."""
        if isinstance(value, list):
            return [*map(stripped, value)]
        if not isinstance(value, dict):
            return value
        return {
            key: stripped(item, key == "properties" and not is_names)
            for key, item in value.items()
            if is_names or key != keyword or (key, item) == ("type", "object")
        }

    def edit(played: PlayedCase) -> Trace:
        pages = [json.dumps(stripped(parsed(page))) for page in played.record.tools]
        return played.with_lines(tools=pages)

    return edit


def _with_errors(*, is_flagged: bool, has_reason: bool) -> Callable[[PlayedCase], Trace]:
    def edit(played: PlayedCase) -> Trace:
        lines = [*played.record.calls]
        for at in played.errors:
            text = read_reply("tools/call", lines[at]).text * has_reason
            result = {"content": [{"type": "text", "text": text}], "isError": is_flagged}
            lines[at] = json.dumps({"jsonrpc": "2.0", "result": result})
        return played.with_lines(calls=lines)

    return edit


def _crashes(played: PlayedCase) -> Trace:
    if not played.errors:
        return played.trace
    answered = played.with_lines(calls=played.record.calls[: played.errors[0]])
    return replace(answered, ending=Ending("failed", "KeyError", "a bad argument"))


def _recites(played: PlayedCase) -> Trace:
    assert played.practice.server is not None
    return played.with_lines(calls=played.practice.server.calls)


SERVER_MISTAKES: dict[str, ServerMistake] = {
    "describes-no-tool": ServerMistake(_without_keyword("description")),
    "declares-no-types": ServerMistake(_without_keyword("type")),
    "requires-no-arguments": ServerMistake(_without_keyword("required")),
    "hides-errors": ServerMistake(_with_errors(is_flagged=False, has_reason=True)),
    "gives-no-reason": ServerMistake(_with_errors(is_flagged=True, has_reason=False)),
    "crashes-on-bad-call": ServerMistake(_crashes),
    "prints-to-stdout": ServerMistake(lambda played: played.with_lines(stray=["Started."])),
    "gives-fixed-results": ServerMistake(_recites, is_taught=True),
}
