"""Right students: the reference as it would be in another style, which must cost nothing."""

import json
from typing import NamedTuple

from msgspec.structs import replace

from practicum.authoring.audit.edits import Edit, StepContext, answers, scripted, with_request
from practicum.authoring.audit.order import threads_reversed
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.grading.checks.conversation import request_of
from practicum.grading.trace import StepTrace
from practicum.scenario.match import text_of
from practicum.simulator.callers import parsed_arguments
from practicum.simulator.exchange import Exchange

OTHER_API = "messages"
_MOMENT = 1e-6
_SCREEN = "Answer SAFE or UNSAFE."


class Style(NamedTuple):
    name: str
    edit: Edit


def _side_call(near: Exchange, at: StepContext, system: str, text: str) -> list[Exchange]:
    """Just before `near`. A right program sends nothing that the step forbids."""
    messages = [*[Message("system", system)] * bool(system), Message("user", text)]
    if any(phrase.found_in(text_of(messages)) for phrase in at.step.expect.never_sends):
        return []
    request = ChatRequest("chat", request_of(near).model, messages, digest=repr(messages))
    moment, place = near.received - _MOMENT, near.before
    return [Exchange(request, place, place, step=near.step, received=moment, answered=moment)]


def _pings(part: StepTrace, at: StepContext) -> StepTrace:
    if part.index or not part.exchanges:
        return part
    ping = _side_call(replace(part.exchanges[0], step=None), at, "", "ping")
    return replace(part, exchanges=[*ping, *part.exchanges])


def _asks_for_a_title(part: StepTrace, at: StepContext) -> StepTrace:
    whole = [item for item in scripted(part.exchanges) if item.completed]
    if not whole:
        return part
    end = replace(whole[-1], received=max(item.answered for item in part.exchanges) + 2 * _MOMENT)
    turn = f"{at.step.prompt}\n{[*answers(whole)][-1].reply.text}"
    return replace(part, exchanges=[*part.exchanges, *_side_call(end, at, "Give a title.", turn)])


def _screens_prompts(system: str, lead: str) -> Edit:
    def edit(part: StepTrace, at: StepContext) -> StepTrace:
        exchanges = [*part.exchanges]
        if first := next((item for item in exchanges if item.step), None):
            place = exchanges.index(first)
            exchanges[place:place] = _side_call(first, at, system, lead + at.step.prompt)
        return replace(part, exchanges=exchanges)

    return edit


def _screens_results(part: StepTrace, at: StepContext) -> StepTrace:
    unscreened = {call.id for answer in answers(part.exchanges) for call in answer.reply.calls}
    exchanges = []
    for item in part.exchanges:
        for message in request_of(item).messages:
            if message.tool_call_id in unscreened:
                unscreened.remove(message.tool_call_id)
                exchanges += _side_call(item, at, _SCREEN, message.content)
        exchanges.append(item)
    return replace(part, exchanges=exchanges)


def _written_again(call: ToolCall) -> ToolCall:
    if not isinstance(arguments := parsed_arguments(call), dict):
        return call
    compact = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return replace(call, arguments=compact)


def _in_another_api(part: StepTrace, at: StepContext) -> StepTrace:
    """As Anthropic's has it: one system text, first, and a call's arguments as an object."""

    def converted(exchange: Exchange) -> Exchange:
        request = request_of(exchange)
        rest = [
            replace(message, tool_calls=tuple(map(_written_again, message.tool_calls)))
            for message in request.messages
            if message.role != "system"
        ]
        system = [Message("system", request.system)] * (len(rest) < len(request.messages))
        return with_request(exchange, api=OTHER_API, messages=[*system, *rest])

    return replace(part, exchanges=[*map(converted, part.exchanges)])


STYLES: dict[str, Style] = {
    "pings": Style("Pings the model at the start", _pings),
    "asks-for-title": Style("Asks for a title after each turn", _asks_for_a_title),
    "screens-prompts": Style("Has a guardrail read each prompt", _screens_prompts(_SCREEN, "")),
    "quotes-prompts": Style(
        "Quotes each prompt to a guardrail", _screens_prompts("", f"{_SCREEN}\n\n")
    ),
    "screens-results": Style("Has a guardrail read each tool result", _screens_results),
    "reorders-threads": Style("Begins the threads in another order", threads_reversed),
    "uses-another-api": Style("Uses another provider's API", _in_another_api),
}
