"""What a model answers, how fast, and how the answer may go wrong."""

from typing import Any, Literal

from msgspec import Struct

from practicum.chat.request import ChatRequest, Message, ToolCall

#: The simulated clock starts at this Unix time.
EPOCH = 1_700_000_000

Finish = Literal["stop", "length", "tool_calls", "content_filter"]
FaultKind = Literal[
    "status",
    "stall",
    "drop",
    "cut_stream",
    "stream_error",
    "malformed_json",
    "broken_arguments",
    "split_utf8",
]


class Reply(Struct, frozen=True, cache_hash=True):
    """Hashable, so that a scripted reply is counted and encoded only once."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    #: Each format has its own word for a `Finish`, and sends any other reason as it is.
    finish: str = "stop"
    reasoning: str = ""
    refusal: str = ""
    stop_sequence: str | None = None

    def as_message(self) -> Message:
        return Message("assistant", self.text or self.refusal, self.calls)


class Usage(Struct, frozen=True):
    """Token counts to report in place of the simulated ones."""

    input_tokens: int | None = None
    output_tokens: int | None = None


class Timing(Struct, frozen=True, cache_hash=True):
    ttft_ms: int
    tokens_per_second: float
    chunk_words: int

    def elapsed_ms(self, tokens: int) -> float:
        return self.ttft_ms + 1000 * tokens / self.tokens_per_second


class Fault(Struct, frozen=True):
    kind: FaultKind
    status: int = 500
    message: str = ""
    code: str | None = None
    #: Real seconds, like `seconds`: a client's own clock is never accelerated.
    retry_after: float | None = None
    seconds: float = 0.0
    #: Stream events sent before the fault strikes. By default about half.
    after: int | None = None
    #: A cut stream ends as valid HTTP, so only its missing finish reason gives it away.
    clean: bool = False

    @property
    def loses_reply(self) -> bool:
        return self.kind not in ("split_utf8", "broken_arguments")

    @property
    def worth_retrying(self) -> bool:
        return self.kind != "status" or self.status in (408, 409, 429) or self.status >= 500


class Answer(Struct, gc=False):
    """A reply to one request, with all that a wire format needs to write it."""

    request: ChatRequest
    reply: Reply
    #: 24 hex digits from which the reply's ids are made.
    token: str
    created: int
    prompt_tokens: int
    completion_tokens: int
    timing: Timing
    fault: Fault | None = None


class ApiError(Exception):
    """A request that gets an HTTP error. Each wire format words it in its own envelope."""

    def __init__(
        self,
        status: int,
        code: str | None,
        message: str,
        param: str | None = None,
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(status, code, message, param, details)
        self.status = status
        self.code = code
        self.message = message
        self.param = param
        self.details = details

    def __str__(self) -> str:
        return self.message
