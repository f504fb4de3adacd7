"""Checks on the request that follows a reply with tool calls."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from practicum.chat.request import Message, ToolCall
from practicum.chat.text import normalise
from practicum.grading.checks.conversation import Round, answer_of, request_of
from practicum.grading.checks.history import History
from practicum.grading.checks.result import CheckResult, check, first_failure, fold
from practicum.scenario.graph import Transition
from practicum.scenario.phrases import Phrase
from practicum.simulator.callers import asking_of, parsed_arguments, takes_over

Phrases = tuple[Phrase, ...]


def tool_checks(
    number: int, script: tuple[Transition, ...], turn: Round, history: History | None
) -> list[CheckResult]:
    """`number` is the reply's place in its thread."""
    asked, following = turn
    scripted, due = script[number - 1], script[number] if number < len(script) else None
    sent = answer_of(asked).reply.calls if asked else ()
    # With parallel calls switched off, the model made only the first.
    calls = sent or scripted.reply.calls
    messages = request_of(following).messages if following and sent else []
    added = _added(request_of(asked).messages, messages) if asked and messages else []
    if _are_written_out(calls, added) or _is_filtered_hand_off(scripted, due, turn, added):
        added = messages = _as_messages(calls, added)
        history = None  # one text holds all the results
    results = [item for item in added if item.role == "tool"]
    kept = _call_check(number, calls, messages, asked is not None and request_of(asked).stream)
    checks, identified = [kept], []
    for position, pair in enumerate(zip(calls, _phrases(scripted, calls), strict=True), 1):
        own = [*_result_checks(f"tool-result.{number}.{position}", *pair, calls, results, history)]
        identified.append(own[0])
        checks += own
    if misplaced := first_failure(identified):
        fold([kept] if results else checks, misplaced)
    elif kept.misconception == "loses-argument-fragments":
        fold(checks, kept)
    return checks


def _added(earlier: list[Message], messages: list[Message]) -> list[Message]:
    """A result that is sent as text, without an id, may be the same as an earlier one."""
    left, added = Counter(earlier), []
    for item in messages:
        left[item] -= 1
        if left[item] < 0:
            added.append(item)
    return added


def _are_written_out(calls: tuple[ToolCall, ...], added: list[Message]) -> bool:
    """Some frameworks tell the model of its calls and their results in plain text."""
    if any(item.tool_calls or item.role == "tool" for item in added):
        return False
    text = " ".join(item.content for item in added)
    has_results = any(item.role == "user" for item in added)
    return has_results and all(call.name in text or call.id in text for call in calls)


def _is_filtered_hand_off(
    scripted: Transition, due: Transition | None, turn: Round, added: list[Message]
) -> bool:
    """Another agent goes on, and need not be told of a call that had no result to check."""
    asked, following = turn
    if not (asked and following and asked.caller and following.caller) or any(scripted.results):
        return False
    is_other = asked.caller.agent != following.caller.agent
    has_calls = any(item.tool_calls or item.role == "tool" for item in added)
    request, before = request_of(following), asking_of(request_of(asked))
    return is_other and not has_calls and takes_over(request, before, scripted.reply, due)


def _as_messages(calls: tuple[ToolCall, ...], added: list[Message]) -> list[Message]:
    text = "\n".join(item.content for item in added if item.role == "user")
    results = (Message("tool", text, tool_call_id=call.id) for call in calls)
    return [Message("assistant", "", calls), *results]


def _phrases(scripted: Transition, calls: tuple[ToolCall, ...]) -> list[Phrases]:
    """`tool_choice` can leave out some of the scripted calls."""
    pairs = zip(scripted.reply.calls, scripted.results, strict=True)
    wanted = {(call.name, call.arguments): phrases for call, phrases in pairs}
    if len(calls) == len(scripted.results):
        return list(scripted.results)
    return [wanted.get((call.name, call.arguments), ()) for call in calls]


def _described(call: ToolCall) -> dict[str, Any]:
    return {"id": call.id, "name": call.name, "arguments": parsed_arguments(call)}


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
        kind="tool_calls",
        hint=hint,
        misconception=misconception,
    )


def _result_checks(
    prefix: str,
    call: ToolCall,
    phrases: Phrases,
    calls: tuple[ToolCall, ...],
    results: list[Message],
    history: History | None,
) -> Iterator[CheckResult]:
    def fits(result: Message) -> bool:
        return all(phrase.stated_in(normalise(result.content)) for phrase in phrases)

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
        kind="tool_results",
        misconception="wrong-call-id" if has_spare else if_missing,
    )
    yield identified
    if not phrases:
        return
    # A right value under a wrong id has already cost its own check.
    candidates = own or (results if has_spare else [])
    right = [result.content for result in candidates if fits(result)]
    is_for_any_call = right and history and history.is_reused(right[0], call, phrases)
    valued = check(
        f"{prefix}.value",
        f"The result of {call.name}({call.arguments}) is right",
        right and not is_for_any_call,
        f"a result that holds {' and '.join(map(str, phrases))}",
        candidates[0].content if candidates else "no result",
        kind="tool_results",
        message="The same result was sent for other arguments." * bool(is_for_any_call),
        misconception="wrong-call-id" if _is_swapped(own, results, fits) else "hard-codes-result",
    )
    if not candidates:
        fold([valued], identified)
    yield valued


def _is_swapped(
    own: list[Message], results: list[Message], fits: Callable[[Message], bool]
) -> bool:
    """The right value was sent, under another call's id, and the results are not all alike."""
    return bool(own) and any(map(fits, results)) and len({item.content for item in results}) > 1
