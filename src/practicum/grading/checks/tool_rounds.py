"""Checks on the request that follows a reply with tool calls."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from practicum.chat.request import Message, ToolCall
from practicum.chat.text import normalise
from practicum.engine.check import CheckResult, check
from practicum.grading.checks import causes
from practicum.grading.checks.traffic import Round
from practicum.scenario.graph import Transition

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_WRITTEN_NUMBER = re.compile(
    r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|(?<![\d.])-?\d+(?:\.\d+)?"
)


def holds(text: str, phrase: str) -> bool:
    """A number counts in any spelling, but not as part of a longer one: 117 is not in 1170."""
    if _NUMBER.fullmatch(phrase):
        wanted = float(phrase)
        spellings = _WRITTEN_NUMBER.findall(text) + _NUMBER.findall(text)
        numbers = (float(found.replace(",", "")) for found in spellings)
        return any(abs(number - wanted) <= 1e-9 * abs(wanted) for number in numbers)
    # json.dumps writes "é" as an escape.
    return any(normalise(form) in normalise(text) for form in (phrase, json.dumps(phrase)[1:-1]))


def tool_checks(
    number: int, scripted: Transition, asked: Round | None, following: Round | None
) -> list[CheckResult]:
    """`number` is the reply's place in its step."""
    sent = asked.answer.reply.calls if asked else ()
    # With parallel calls switched off, the model made only the first.
    calls = sent or scripted.reply.calls
    messages = following.request.messages if following and sent else []
    earlier = set(asked.request.messages) if asked and messages else set()
    results = [item for item in messages if item.role == "tool" and item not in earlier]
    kept = _call_check(number, calls, messages, asked is not None and asked.request.stream)
    checks = [kept]
    owed = zip(calls, _phrases(scripted, calls), strict=True)
    for position, (call, phrases) in enumerate(owed, 1):
        checks += _result_checks(f"tool-result.{number}.{position}", call, phrases, calls, results)
    misplaced = next((item for item in checks if not item.passed and item.id.endswith(".id")), None)
    if misplaced and not results:
        causes.fold(checks, misplaced)
    elif misplaced:
        causes.fold([kept], misplaced)
    elif kept.misconception == "loses-argument-fragments":
        causes.fold(checks, kept)
    return checks


def _phrases(scripted: Transition, calls: tuple[ToolCall, ...]) -> list[tuple[str, ...]]:
    """`tool_choice` can leave out some of the scripted calls."""
    pairs = zip(scripted.reply.calls, scripted.results, strict=True)
    wanted = {(call.name, call.arguments): phrases for call, phrases in pairs}
    if len(calls) == len(scripted.results):
        return list(scripted.results)
    return [wanted.get((call.name, call.arguments), ()) for call in calls]


def _described(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        arguments = call.arguments
    return {"id": call.id, "name": call.name, "arguments": arguments}


def _call_check(
    number: int, calls: tuple[ToolCall, ...], messages: list[Message], streamed: bool
) -> CheckResult:
    ids = {call.id for call in calls}
    echoed = [call for message in messages for call in message.tool_calls if call.id in ids]
    wanted, actual = [*map(_described, calls)], [*map(_described, echoed)]
    garbled = len(echoed) == len(calls) or (streamed and echoed and actual[0] not in wanted)
    if not garbled:
        misconception, hint = "drops-call-message", ""
    elif streamed:
        misconception, hint = "loses-argument-fragments", ""
    else:
        misconception, hint = None, "Send the calls back unchanged."
    return check(
        f"tool-call.{number}.kept",
        "The model's tool calls are sent back with the results",
        all(call in actual for call in wanted),
        wanted,
        actual,
        hint=hint,
        misconception=misconception,
    )


def _result_checks(
    prefix: str,
    call: ToolCall,
    phrases: tuple[str, ...],
    calls: tuple[ToolCall, ...],
    results: list[Message],
) -> Iterator[CheckResult]:
    def fits(result: Message) -> bool:
        return all(holds(result.content, phrase) for phrase in phrases)

    own = [result for result in results if result.tool_call_id == call.id]
    under_ids = {result.tool_call_id for result in results} & {item.id for item in calls}
    sent_ids = dict.fromkeys(result.tool_call_id or "no id" for result in results)
    has_spare = len(results) > len(under_ids)
    if_missing = "first-call-only" if results else "ignores-tool-calls"
    identified = check(
        f"{prefix}.id",
        f"The result of {call.name} is sent under its call's id",
        own,
        f"a result for {call.id}",
        f"results only for {', '.join(sent_ids)}" if results else "no tool result",
        misconception="wrong-call-id" if has_spare else if_missing,
    )
    yield identified
    if not phrases:
        return
    # A right value under a wrong id has already cost its own check.
    candidates = own or (results if has_spare else [])
    valued = check(
        f"{prefix}.value",
        f"The result of {call.name}({call.arguments}) is right",
        any(map(fits, candidates)),
        f"a result that holds {' and '.join(phrases)}",
        candidates[0].content if candidates else "no result",
        misconception="wrong-call-id" if _is_swapped(own, results, fits) else "hard-codes-result",
    )
    if not candidates:
        causes.fold([valued], identified)
    yield valued


def _is_swapped(
    own: list[Message], results: list[Message], fits: Callable[[Message], bool]
) -> bool:
    """The right value was sent, under another call's id, and the results are not all alike."""
    return bool(own) and any(map(fits, results)) and len({item.content for item in results}) > 1
