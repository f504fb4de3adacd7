"""What a client asks of a model."""

from typing import Any, Literal

from msgspec import Struct


class ToolCall(Struct, frozen=True, gc=False):
    id: str
    name: str
    arguments: str


class Message(Struct, frozen=True, gc=False):
    """A tool result is always a message of its own, and `developer` is read as `system`."""

    role: str
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    #: The SHA-256 of each image, sound or file, or of its address.
    attachments: tuple[str, ...] = ()


class Tool(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: Any = None
    #: It takes any text, where a function takes JSON. OpenAI calls it a custom tool.
    free_text: bool = False


class OutputFormat(Struct, frozen=True):
    type: str
    schema: Any = None


class ChatRequest(Struct, gc=False):
    #: The format that it came in, such as "chat", "responses" or "messages".
    api: str
    model: str
    messages: list[Message]
    stream: bool = False
    tools: tuple[Tool, ...] = ()
    tool_choice: Literal["auto", "none", "required"] = "auto"
    forced_tool: str | None = None
    parallel_tool_calls: bool = True
    response_format: OutputFormat | None = None
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()
    n: int = 1
    include_usage: bool = False
    reasoning: bool = True
    previous_response_id: str | None = None
    store: bool = False
    #: Tokens that `tools` and the output format add to the prompt, by field name.
    field_tokens: tuple[tuple[str, int], ...] = ()
    #: SHA-256 of the body's canonical JSON.
    digest: str = ""
    #: The body as it was sent, for fields that have no attribute here.
    body: dict[str, Any] = {}
    #: The client asks for its oldest turns to be dropped rather than be refused.
    truncate: bool = False
    #: What else a real model would be given, and the simulator does not read: a stored prompt,
    #: cached content, a suffix, or the names of tools that the service runs.
    other_input: tuple[Any, ...] = ()
    #: The names are in lower case. Only `Simulator` fills them in.
    headers: dict[str, str] = {}

    @property
    def system(self) -> str:
        return "\n".join(message.content for message in self.messages if message.role == "system")
