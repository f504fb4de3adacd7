"""What a recording keeps of a request: enough to know it again, and no private text but the prompt.

A digest of the request as it was sent finds an identical one. The other parts leave out what
changes from run to run, and tell how two requests differ.
"""

import hashlib
import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.schema_sample import properties_of
from practicum.chat.text import canonical_json
from practicum.support.redaction import redact_text

#: Written in place of a digest, it accepts any request.
ANY = "any"
PARTS = {
    "system": "the system text",
    "tools": "the tools that are offered",
    "format": "the output format, forced tool or number of choices",
    "files": "the images or files",
    "other": "the stored prompt, cached content, suffix or tools that the service runs",
    "history": "the earlier messages",
    "results": "the tool results",
    "body": "the input or its settings",
}
_ANSWERED_BY_A_MODEL = re.compile(r"(embed|moderations|count_?tokens|input_tokens)\w*$", re.I)
_SHOWN_INPUT = 200

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_DATE = (
    rf"{_WEEKDAY}(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|{_DAY} {_MONTH},? \d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}})"
)
_AFTER_TIME = r"(?: ?[ap]m\b)?(?:z|[+-]\d\d:?\d\d)?"
_SECONDS = r":\d\d(?:[.,]\d{1,9})?"
_TIME = rf"\d\d?:\d\d(?:{_SECONDS})?{_AFTER_TIME}"
_STAMP = (
    rf"{_DATE}(?:t|,? (?:at )?){_TIME}|\d\d:\d\d{_SECONDS}{_AFTER_TIME}"
    rf"|{_WEEKDAY}{_MONTH} {_DAY} {_TIME}(?: [a-z]{{3,4}})? \d{{4}}"
    r"|1[789]\d{8}(?:\.\d{1,9}|\d{9}|\d{6}|\d{3})?"
)
_CLOCK = rf"(?:{_DATE}|{_TIME})"
#: In a prompt, a date or a time alone is the user's meaning, unless it is said to be the present.
_PRESENT = rf"(?:today|today's date|now|current (?:date|time))(?: is|:|,| is:)? {_CLOCK}"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
#: What changes from run to run besides a stamp, by role.
_ALSO = {"tool": rf"{_PRESENT}|{_UUID}|^{_CLOCK}$", "system": rf"{_CLOCK}|{_UUID}"}


class Fingerprint(msgspec.Struct, frozen=True):
    #: The last message, if it is the user's, or the start of what is embedded.
    prompt: str
    model: str
    #: By the names in PARTS. One that the request does not have is left out.
    parts: dict[str, str]
    exact: str
    #: The path of a request that is known by its whole body.
    route: str = ""

    def differences(self, sent: "Fingerprint") -> list[str]:
        """The names of the parts in which a request is not this recorded one."""
        own, theirs = self.parts, sent.parts
        return [name for name in PARTS if own.get(name) not in (theirs.get(name), ANY)]


def digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value)).hexdigest()[:12]


@lru_cache(maxsize=1024)  # a history is sent again with each request
def steady(text: str, role: str = "user") -> str:
    """The text without its timestamps, keys and spacing."""
    changing = rf"(?i)(?<![a-z0-9])(?:{_STAMP}|{_ALSO.get(role, _PRESENT)})(?!\d)"
    return re.sub(changing, "<now>", " ".join(redact_text(text, sparingly=True).split()))


@lru_cache(maxsize=1024)
def said(text: str) -> str:
    """The digest by which a reply is known when it comes back in a history."""
    return digest(" ".join(text.split()))


def called(call: ToolCall) -> str:
    """The digest by which a call is known, whatever id a framework gives it."""
    return digest((call.name, _parsed(call.arguments)))


def fingerprint(
    request: ChatRequest, calls: Container[str] = (), edited: Mapping[str, str] | None = None
) -> Fingerprint:
    """`calls` are those that the model has made in the recording, as `called` gives them.

    `edited` gives, for each reply that was changed in the file, what had been `said`.
    """

    def words(message: Message) -> str:
        if message.role != "assistant" or not message.content.strip():
            return message.content.strip()
        return (edited or {}).get(now := said(message.content), now)

    turns = [item for item in _own_turns(request, calls) if item.role != "system"]
    prompt = turns.pop().content if turns and turns[-1].role == "user" else ""
    names = dict(_call_names(turns))
    wanted = request.response_format
    shape = wanted and wanted.type != "text" and (wanted.type, [*properties_of(wanted.schema)])
    forced = request.forced_tool or request.tool_choice == "required"
    parts = {
        "system": steady(request.system, "system"),
        "tools": sorted(
            (tool.name, steady(tool.description, "system"), sorted(properties_of(tool.parameters)))
            for tool in request.tools
        ),
        "format": [*filter(None, (shape, forced, request.n - 1))],
        "files": [file for item in request.messages for file in item.attachments],
        "other": request.other_input,
        "history": [
            (item.role, words(item) if item.role == "assistant" else steady(item.content))
            for item in turns
            if item.role != "tool"
        ],
        # Tools that run at the same time may finish in any order.
        "results": sorted(
            (names.get(item.tool_call_id or "", ""), steady(item.content, "tool"))
            for item in turns
            if item.role == "tool"
        ),
    }
    if request.tools and request.tool_choice == "none":
        parts["tools"] = "none"
    digests = {name: digest(value) for name, value in parts.items() if value}
    whole = [
        (item.role, words(item), [_parsed(call.arguments) for call in item.tool_calls])
        for item in request.messages
    ]
    settings = {name: value for name, value in request.body.items() if type(value) in (int, float)}
    exact = digest((request.model, digests, whole, settings))
    return Fingerprint(prompt, request.model, digests, exact)


def needs_a_model(path: str) -> bool:
    """Whether only the real service can answer this route, though it is not a chat."""
    return bool(_ANSWERED_BY_A_MODEL.search(path))


def form_of(request: ChatRequest) -> str:
    """A response that was kept as it was sent suits only a request of the same form."""
    return request.api + " stream" * request.stream


def body_fingerprint(path: str, body: dict[str, Any]) -> Fingerprint:
    """For a request that is not a chat, or that the simulator cannot read as one."""
    sent = canonical_json(body).decode()
    names = ("input", "prompt", "content", "requests") if "embed" in path.lower() else ()
    inputs = next(filter(None, map(body.get, names)), "")
    shown = inputs if isinstance(inputs, str) else canonical_json(inputs).decode()
    parts = {"body": digest(steady(sent))}
    model = str(body.get("model") or "")
    return Fingerprint(steady(shown)[:_SHOWN_INPUT], model, parts, digest((path, sent)), path)


def _call_names(turns: list[Message]) -> Iterator[tuple[str, str]]:
    """By id. Calls to one tool in one reply are numbered, so that swapped results show."""
    for item in turns:
        seen: dict[str, int] = {}
        for call in item.tool_calls:
            seen[call.name] = count = seen.get(call.name, 0) + 1
            yield call.id, call.name if count == 1 else f"{call.name} {count}"


def _own_turns(request: ChatRequest, calls: Container[str]) -> Iterator[Message]:
    """Leaves out a framework's own rounds: calls that the model never made, and could not make."""
    offered = {tool.name for tool in request.tools}
    added: set[str | None] = set()
    for item in request.messages:
        is_models = any(call.name in offered or called(call) in calls for call in item.tool_calls)
        if offered and item.tool_calls and not is_models:
            added = {call.id for call in item.tool_calls}
        elif item.role != "tool":
            added = set()
            yield item
        elif item.tool_call_id not in added:
            yield item


def _parsed(arguments: str) -> Any:
    try:
        return msgspec.json.decode(arguments)
    except (ValueError, RecursionError):
        return arguments
