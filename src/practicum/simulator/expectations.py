"""Compares one request with what is expected of it. A 422 reply and the grader both use this."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.scenario.common import CheckKind
from practicum.scenario.expect import Expect
from practicum.scenario.graph import Transition
from practicum.scenario.match import RequestText


class Comparison(NamedTuple):
    id: str
    kind: CheckKind
    label: str
    holds: bool
    expected: Any
    actual: Any
    #: Further keys for its entry in a 422 reply, which the replaced simulators gave.
    extra: dict[str, Any] | None = None


def compare_prompt(prompt: str, request: ChatRequest) -> tuple[Comparison, Comparison]:
    """The last message's role, and its text."""
    last = request.messages[-1] if request.messages else None
    role, content = (last.role, last.content) if last else (None, None)
    ends = "The request ends with a user message"
    exact = "The prompt is sent exactly as it was given"
    close = {"normalized_match": normalise(prompt) == normalise(content or "")}
    return (
        Comparison("prompt.final-role", "prompt", ends, role == "user", "user", role),
        Comparison("prompt.preserved", "prompt", exact, content == prompt, prompt, content, close),
    )


def compare_request(expect: Expect, request: ChatRequest) -> Iterator[Comparison]:
    text = RequestText(request)
    yield from _system(expect, text)
    yield from _messages(expect, request)
    if wanted := expect.response_format:
        sent = request.response_format and request.response_format.type
        yield Comparison(
            "request.response-format",
            "response_format",
            "The request asks for JSON output",
            sent in (("json_object", "json_schema") if wanted == "json" else (wanted,)),
            "json_object or json_schema" if wanted == "json" else wanted,
            sent,
        )
    names = sorted({tool.name for tool in request.tools})
    for name in expect.tools:
        extra = {
            "expected_names": sorted(expect.tools),
            "observed_names": names,
            "missing_names": sorted(set(expect.tools) - set(names)),
        }
        label = f"The request offers the tool {name}"
        yield Comparison(f"tool.{name}", "tools", label, name in names, name, names, extra)
    if expect.stream is not None:
        label = "The reply is streamed" if expect.stream else "The reply is not streamed"
        holds = request.stream == expect.stream
        yield Comparison("request.streaming", "stream", label, holds, expect.stream, request.stream)
    if expect.request is not None:
        unmet = "; ".join(map(str, expect.request.unmet(text)))
        label, actual = "The request is as the lab asks", f"not true: {unmet}" if unmet else "true"
        yield Comparison(
            "request.matches", "request", label, not unmet, str(expect.request), actual
        )


def _system(expect: Expect, text: RequestText) -> Iterator[Comparison]:
    if expect.system:
        count = sum(message.role == "system" for message in text.request.messages)
        label, wanted = "The request has a system message", "at least one system message"
        yield Comparison("system.present", "system", label, count > 0, wanted, count)
    for number, phrase in enumerate(expect.system_phrases, 1):
        yield Comparison(
            f"system.contains-{number}",
            "system",
            f"The system message holds {phrase.quoted}",
            phrase.found_in(text.system),
            str(phrase),
            text.request.system,
            {"expected_contains": str(phrase)},
        )


def _messages(expect: Expect, request: ChatRequest) -> Iterator[Comparison]:
    if (least := expect.minimum_messages) is not None:
        label, count = f"The request has at least {least} messages", len(request.messages)
        extra = {"expected_minimum": least}
        yield Comparison(
            "messages.minimum", "min_messages", label, count >= least, least, count, extra
        )
    if expect.sequence:
        sent = [{"role": message.role, "content": message.content} for message in request.messages]
        wanted = [{"role": turn.role, "content": turn.content} for turn in expect.sequence]
        remaining = iter(sent)
        in_order = all(turn in remaining for turn in wanted)
        label = "Earlier messages are sent again, in order"
        yield Comparison("messages.sequence", "messages", label, in_order, wanted, sent)


def refuse_mismatch(entry: Transition, state: str, request: ChatRequest, is_harness: bool) -> None:
    """Raises the 422 of a scenario whose prompts wait for the right request."""
    assert entry.option is not None
    compared = [*compare_prompt(entry.option.prompt, request)]
    if is_harness:
        compared += compare_request(entry.expect, request)
    differences = [
        {
            "path": item.id,
            "expected": item.expected,
            "observed": item.actual,
            "message": f"Not true: {item.label[0].lower()}{item.label[1:]}.",
            **(item.extra or {}),
        }
        for item in compared
        if not item.holds
    ]
    if differences:
        paths = ", ".join(item["path"] for item in differences)
        message = f"The request is not what the selected option needs: {paths}."
        details = {"option_id": entry.option.id, "state": state, "differences": differences}
        raise ApiError(422, "prompt_package_mismatch", message, "messages", details)
