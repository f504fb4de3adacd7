"""What a lab asks of a student's MCP server."""

from typing import Any, Literal

from msgspec import Struct

from practicum.scenario.phrases import Phrase

Method = Literal["tools/call", "resources/read", "prompts/get"]


class WantedTool(Struct, frozen=True):
    name: str
    #: None asks for nothing, and no phrases for any description at all.
    description: tuple[Phrase, ...] | None
    #: As much of a JSON Schema as the lab cares about.
    parameters: dict[str, Any]


class ServerCall(Struct, frozen=True):
    method: Method
    #: A tool's or a prompt's name, or a resource's address.
    name: str
    arguments: dict[str, Any]
    #: None if it is to succeed. Otherwise, what its error must say.
    error: tuple[Phrase, ...] | None
    contains: tuple[Phrase, ...]
    never_contains: tuple[Phrase, ...]
    result: Any

    @property
    def params(self) -> dict[str, Any]:
        if self.method == "resources/read":
            return {"uri": self.name}
        if self.method == "prompts/get":  # whose arguments are always text
            texts = {name: str(value) for name, value in self.arguments.items()}
            return {"name": self.name, "arguments": texts}
        return {"name": self.name, "arguments": self.arguments}


class ServerCase(Struct, frozen=True):
    """It is played on a server of its own."""

    id: str
    title: str
    points: float
    hidden: bool
    hint: str
    tools: tuple[WantedTool, ...]
    calls: tuple[ServerCall, ...]
    required: bool
    only_messages: bool


class ServerTests(Struct, frozen=True):
    #: Its file in project/. With a command, that only says what to look for in an upload.
    entry: str
    command: tuple[str, ...]
    cases: tuple[ServerCase, ...]
    #: The lab has no steps, so the server is all that the student writes.
    is_whole_program: bool
