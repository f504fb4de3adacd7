"""Checks on one request. A version 1 server refuses by them, and the grader marks by them."""

from collections.abc import Iterator
from typing import Any

from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.engine.check import CheckResult, check
from practicum.scenario.graph import Expect


def prompt_checks(prompt: str, request: ChatRequest) -> Iterator[CheckResult]:
    last = request.messages[-1] if request.messages else None
    role, content = (last.role, last.content) if last else (None, None)
    yield check(
        "prompt.final-role",
        "The request ends with a user message",
        role == "user",
        "user",
        role,
        hint="Append the prompt last, with the role 'user'.",
    )
    yield check(
        "prompt.preserved",
        "The prompt is sent exactly as it was given",
        content == prompt,
        prompt,
        content,
        misconception="alters-prompt",
    )


def request_checks(expect: Expect, request: ChatRequest) -> Iterator[CheckResult]:
    yield from _system_checks(expect, request)
    yield from _message_checks(expect, request)
    if wanted := expect.response_format:
        sent = request.response_format and request.response_format.type
        yield check(
            "request.response-format",
            "The request asks for JSON output",
            sent in (("json_object", "json_schema") if wanted == "json" else (wanted,)),
            "json_object or json_schema" if wanted == "json" else wanted,
            sent,
            misconception="no-output-format",
        )
    names = sorted({tool.name for tool in request.tools})
    for name in expect.tools:
        label = f"The request offers the tool {name}"
        yield check(f"tool.{name}", label, name in names, name, names, misconception="omits-tools")
    if expect.stream is not None:
        yield check(
            "request.streaming",
            "The reply is streamed" if expect.stream else "The reply is not streamed",
            request.stream == expect.stream,
            expect.stream,
            request.stream,
            hint="" if expect.stream else "Leave `stream` out of this request.",
            misconception="does-not-stream" if expect.stream else None,
        )


def _system_checks(expect: Expect, request: ChatRequest) -> Iterator[CheckResult]:
    count = sum(message.role == "system" for message in request.messages)
    if expect.system:
        yield check(
            "system.present",
            "The request has a system message",
            count,
            "at least one system message",
            count,
            misconception="drops-system-prompt",
        )
    system = request.system if expect.system_phrases else ""
    for number, phrase in enumerate(expect.system_phrases, 1):
        yield check(
            f"system.contains-{number}",
            f"The system message holds {phrase!r}",
            normalise(phrase) in normalise(system),
            phrase,
            system,
            hint="Send the whole of your instructions as the system message." if count else "",
            misconception=None if count else "drops-system-prompt",
        )


def _message_checks(expect: Expect, request: ChatRequest) -> Iterator[CheckResult]:
    roles = {message.role for message in request.messages}
    forgetful = "forgets-replies" if len(request.messages) - ("system" in roles) > 1 else None
    cause = None if "assistant" in roles else forgetful or "forgets-history"
    hint = "" if cause else "Send every earlier message again, unchanged and in order."
    if expect.minimum_messages is not None:
        yield check(
            "messages.minimum",
            f"The request has at least {expect.minimum_messages} messages",
            len(request.messages) >= expect.minimum_messages,
            expect.minimum_messages,
            len(request.messages),
            hint=hint,
            misconception=cause,
        )
    if expect.sequence:
        sent = [{"role": message.role, "content": message.content} for message in request.messages]
        wanted = [{"role": turn.role, "content": turn.content} for turn in expect.sequence]
        remaining = iter(sent)
        needs_replies = any(turn.role == "assistant" for turn in expect.sequence)
        yield check(
            "messages.sequence",
            "Earlier messages are sent again, in order",
            all(turn in remaining for turn in wanted),
            wanted,
            sent,
            hint=hint or ("" if needs_replies else "Compare the two lists, message by message."),
            misconception=cause if needs_replies else None,
        )


def difference(failed: CheckResult, expect: Expect) -> dict[str, Any]:
    """One entry of a 422 reply, with the keys that both replaced simulators gave."""
    entry = {
        "path": failed.id,
        "expected": failed.expected,
        "observed": failed.actual,
        "message": f"Not true: {failed.label[0].lower()}{failed.label[1:]}.",
    }
    if failed.id == "prompt.preserved":
        entry["normalized_match"] = normalise(failed.expected) == normalise(failed.actual or "")
    elif failed.id.startswith("system.contains-"):
        entry["expected_contains"] = failed.expected
    elif failed.id == "messages.minimum":
        entry["expected_minimum"] = failed.expected
    elif failed.id.startswith("tool."):
        entry["expected_names"] = sorted(expect.tools)
        entry["observed_names"] = failed.actual
        entry["missing_names"] = sorted(set(expect.tools) - set(failed.actual))
    return entry
