"""How a request's own settings change the scripted reply, as they would a real model's."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec.structs import replace

from practicum.chat.reply import ApiError, Fault, Reply
from practicum.chat.request import ChatRequest, Tool, ToolCall
from practicum.chat.schema_sample import UnusableSchema, filled_with, misfits, properties_of, sample
from practicum.chat.text import count_tokens, first_tokens
from practicum.chat.tokens import completion_tokens
from practicum.scenario.graph import Scenario
from practicum.simulator.cursors import Choice, Cursors

_WITHOUT_TOOLS = "I cannot use a tool for this, so this is as far as I can go."
#: In smolagents, every reply is a call, and this tool is the only way to answer in words.
_FINAL_ANSWER = "final_answer"


class Fitted(NamedTuple):
    reply: Reply
    #: The scripted reply is still to come.
    put_off: bool = False
    made_up: bool = False


def fitted(
    scenario: Scenario, cursors: Cursors, choice: Choice, request: ChatRequest, seed: str
) -> Fitted:
    reply, wanted = choice.transition.reply, request.response_format
    wants_json = wanted is not None and wanted.type != "text"
    if wanted and wants_json and choice.transition.fills_schema:
        with _blaming("response_format"):
            reply = replace(reply, text=_as_json(sample(wanted.schema, seed)))
    is_free, high = _any_form_will_do(cursors, choice), cursors.side_calls.leans_high
    has_no_tools = not (request.tools or scenario.policy.calls_without_tools)
    put_off = bool(reply.calls) and has_no_tools and request.tool_choice != "none"
    if reply.calls and (request.tool_choice == "none" or has_no_tools):
        reply = replace(reply, text=reply.text or _WITHOUT_TOOLS, calls=(), finish="stop")
        is_free = True
    if request.tool_choice == "required" and request.tools and not reply.refusal:
        tools = [tool for tool in request.tools if request.forced_tool in (None, tool.name)]
        calls = tuple(call for call in reply.calls if request.forced_tool in (None, call.name))
        if not calls:
            # A framework's own tool for the final answer is one that the lab never names.
            unnamed = [tool for tool in tools if tool.name not in scenario.tool_names]
            has_called = request.messages[-1].role == "tool" if request.messages else False
            may_end = not reply.calls and (is_free or (has_called and len(tools) > 1))
            endings = unnamed * may_end
            if not (endings or reply.calls or cursors.graded):
                endings = [tool for tool in tools if tool.name == _FINAL_ANSWER]
            with _blaming("tools"):
                return _forced(reply, tools or [*request.tools], endings, seed, high)
        reply = replace(reply, calls=calls)
    if wanted and wants_json and is_free and not (reply.calls or reply.refusal or _is_data(reply)):
        with _blaming("response_format"):
            value = wanted.schema and filled_with(wanted.schema, reply.text, high=high)
        return Fitted(replace(reply, text=_as_json(value or {"text": reply.text})), put_off, True)
    calls = reply.calls if request.parallel_tool_calls else reply.calls[:1]
    return Fitted(replace(reply, calls=calls), put_off)


def _any_form_will_do(cursors: Cursors, choice: Choice) -> bool:
    """Words may be put into the form that is asked for, unless their form is the lesson."""
    if choice.is_side_call:
        return True
    step, thread = choice.step, choice.thread
    if step is None or thread is None or step is not cursors.step:
        return False
    last = thread.script[-1]
    is_in_its_place = choice.transition is last.otherwise and not _is_data(last.reply)
    is_closing = choice.transition.reply is last.reply or is_in_its_place
    is_closing = is_closing and last.reply.finish == "stop"
    return is_closing and not (step.expect.response_format or thread.expect.response_format)


def _forced(reply: Reply, tools: list[Tool], endings: list[Tool], seed: str, high: bool) -> Fitted:
    """Frameworks get their result by forcing a call, so a scripted value becomes its arguments."""

    def call(tool: Tool, arguments: str) -> Reply:
        calls = (ToolCall("", tool.name, arguments),)
        return replace(reply, text="", calls=calls, finish="tool_calls")

    if reply.text.lstrip().startswith("{"):
        value = _json_object(reply.text)  # None if it is scripted to be broken
        nearest = tools[0] if value is None else min(tools, key=lambda t: _distance(t, value))
        in_words = [t for t in tools if t.name == _FINAL_ANSWER and _takes_only_text(t)]
        if not in_words or (value is not None and not _distance(nearest, value)):
            return Fitted(call(nearest, reply.text))
        endings = in_words  # no tool takes it as arguments, so it is the answer's text
    if endings:
        tool = max(reversed(endings), key=lambda t: (t.name == _FINAL_ANSWER, _takes_only_text(t)))
        arguments = filled_with(tool.parameters or {"type": "object"}, reply.text, high=high)
        return Fitted(call(tool, _as_json(arguments)), made_up=not _takes_only_text(tool))
    arguments = sample(tools[0].parameters or {"type": "object"}, seed)
    return Fitted(call(tools[0], _as_json(arguments)), put_off=True)


def _distance(tool: Tool, value: dict[str, Any]) -> int:
    unknown = value.keys() - properties_of(tool.parameters).keys()
    return len(misfits(tool.parameters, value)) + len(unknown)


def _takes_only_text(tool: Tool) -> bool:
    names = [*properties_of(tool.parameters)]
    return len(names) == 1 and not misfits(tool.parameters, {names[0]: ""})


def _is_data(reply: Reply) -> bool:
    return reply.text.lstrip().startswith(("{", "[", "```"))


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text) if text.lstrip().startswith("{") else None
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@contextmanager
def _blaming(param: str) -> Iterator[None]:
    try:
        yield
    except UnusableSchema as error:
        message = f"Invalid schema in '{param}': {error}."
        raise ApiError(400, "invalid_value", message, param) from None


def name_calls(reply: Reply, seed: str, make_id: Callable[[str], str]) -> Reply:
    def named(position: int, call: ToolCall) -> ToolCall:
        token = hashlib.sha256(f"{seed}|{position}".encode()).hexdigest()
        return call if call.id else replace(call, id=make_id(token))

    if not reply.calls:
        return reply
    return replace(reply, calls=tuple(named(*pair) for pair in enumerate(reply.calls)))


def limited(
    reply: Reply, request: ChatRequest, room: int | None, fault: Fault | None
) -> tuple[Reply, int]:
    """The reply as far as it gets, and its tokens. `room` is what is left of the context."""
    if fault and fault.kind == "broken_arguments":
        reply = _break_arguments(reply)
    if request.stop:
        reply = _cut_at_stop(reply, request.stop)
    tokens, limit = completion_tokens(reply), request.max_tokens
    if room is not None and (limit is None or room < limit):
        limit = room
    if limit is not None and tokens > limit:
        return _cut_to_length(reply, limit), limit
    return reply, tokens


def _break_arguments(reply: Reply) -> Reply:
    calls = tuple(
        replace(call, arguments=call.arguments[: max(1, len(call.arguments) * 2 // 3)])
        for call in reply.calls
    )
    return replace(reply, calls=calls)


def _cut_at_stop(reply: Reply, stops: tuple[str, ...]) -> Reply:
    hits = [(reply.text.index(stop), stop) for stop in stops if stop and stop in reply.text]
    if not hits:
        return reply
    # Generation halts at the sequence that is completed first.
    position, stop = min(hits, key=lambda hit: (hit[0] + len(hit[1]), hit[0]))
    return replace(reply, text=reply.text[:position], calls=(), finish="stop", stop_sequence=stop)


def _cut_to_length(reply: Reply, limit: int) -> Reply:
    """Spends the tokens in the order of generation: reasoning, text, refusal, then calls."""
    left = limit

    def take(text: str) -> str:
        nonlocal left
        kept = first_tokens(text, left)
        left -= count_tokens(text)
        return kept

    reasoning, text, refusal = take(reply.reasoning), take(reply.text), take(reply.refusal)
    calls = tuple(replace(call, arguments=take(call.arguments)) for call in reply.calls if left > 0)
    return Reply(text, calls, "length", reasoning, refusal)
