"""One request in, one turn out."""

import hashlib
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.reply import EPOCH, Answer, ApiError, Fault, Reply
from practicum.chat.request import ChatRequest, Message
from practicum.chat.tokens import Context, completion_tokens, fit
from practicum.engine import shaping
from practicum.engine.choice import choose, settle
from practicum.engine.expectations import difference, prompt_checks, request_checks
from practicum.scenario.graph import Scenario, Transition

FIRST_SESSION = "sim-00000001"
_NOTHING = Message("user", "")


class Position(Struct, frozen=True, gc=False):
    """All that a conversation's next reply depends on, besides the request."""

    state: str
    seed: int
    #: Session id, attempt number and run boundary, which reply ids are made from.
    identity: str = f"{FIRST_SESSION}|1|1"
    #: The transition that the next request takes, whatever its text.
    pending: Transition | None = None
    requests: int = 0
    clock_ms: float = 0.0
    #: Replies with tool calls so far, so that no two get the same ids.
    call_rounds: int = 0


class Turn(Struct, gc=False):
    transition: Transition
    answer: Answer
    before: Position
    after: Position
    dropped_messages: int = 0
    #: The fault came from a seeded rate, so the script has not moved on.
    by_chance: bool = False


def advance(
    scenario: Scenario,
    position: Position,
    request: ChatRequest,
    *,
    harness_connected: bool = True,
    draw: int = 0,
    call_id: Callable[[str], str] = lambda token: f"call_{token[:24]}",
) -> Turn:
    """`draw` numbers the request for seeded faults. Raises ApiError, which changes nothing."""
    context = scenario.context
    if request.truncate:
        context = replace(context, policy="shift")
    prompt_tokens, dropped = fit(request, context)
    transition = _transition(scenario, position, request, harness_connected)
    if transition.context_limit:
        fit(request, Context(transition.context_limit))
    # Without a harness nobody would retry, so chance is left out of it.
    by_rate = scenario.random_faults and harness_connected
    chance = _random_fault(scenario, position.seed, draw) if by_rate else None
    stays = chance is not None and chance.loses_reply
    fault = chance if stays else transition.fault or chance
    reply, put_off = transition.reply, False
    if reply.calls or transition.fills_schema or request.tool_choice != "auto":
        reply, put_off = _fitted_reply(scenario, transition, position, request, call_id)
    limit = request.max_tokens
    if scenario.dialect == "llama.cpp" and context.policy == "reject":
        room = context.limit - prompt_tokens  # it stops writing when the window is full
        limit = room if limit is None else min(limit, room)
    reply, tokens = _limited(reply, request.stop, limit, fault)

    timing = transition.timing or scenario.timing
    index = position.requests + 1
    key = (
        f"{scenario.digest}|{position.identity}|{index}|{position.seed}|{position.state}|"
        f"{transition.id}|{request.digest}"
    )
    token = hashlib.sha256(key.encode()).hexdigest()[:24]
    created = EPOCH + int(position.clock_ms // 1000)
    answer = Answer(request, reply, token, created, prompt_tokens, tokens, timing, fault)
    onward = transition.held_in if put_off else transition.next_state
    after = Position(
        position.state if stays else onward or position.state,
        position.seed,
        position.identity,
        position.pending if stays else None,
        index,
        position.clock_ms + timing.elapsed_ms(tokens),
        position.call_rounds + bool(reply.calls),
    )
    return Turn(transition, answer, position, after, dropped, stays)


def _transition(
    scenario: Scenario, position: Position, request: ChatRequest, harness_connected: bool
) -> Transition:
    last = request.messages[-1] if request.messages else _NOTHING
    chosen = position.pending or choose(scenario, position.state, last)
    if chosen is None:
        message = f"The scenario has no reply to this message in the state '{position.state}'."
        raise ApiError(409, "scenario_no_match", message)
    if position.pending and scenario.format_version == 1:
        _refuse_mismatch(chosen, position.state, request, harness_connected)
    return settle(chosen, last, harness_connected)


def _refuse_mismatch(
    transition: Transition, state: str, request: ChatRequest, harness_connected: bool
) -> None:
    assert transition.option is not None
    checks = list(prompt_checks(transition.option.prompt, request))
    if harness_connected:
        checks += request_checks(transition.expect, request)
    if failed := [difference(item, transition.expect) for item in checks if not item.passed]:
        message = "The request is not what the selected option needs: " + ", ".join(
            entry["path"] for entry in failed
        )
        details = {"option_id": transition.option.id, "state": state, "differences": failed}
        raise ApiError(422, "prompt_package_mismatch", message + ".", "messages", details)


def _random_fault(scenario: Scenario, seed: int, draw: int) -> Fault | None:
    roll = int.from_bytes(hashlib.sha256(f"{seed}|{draw}".encode()).digest()[:6]) / 2**48
    for rate, fault in scenario.random_faults:
        if (roll := roll - rate) < 0:
            return fault
    return None


def _fitted_reply(
    scenario: Scenario,
    transition: Transition,
    position: Position,
    request: ChatRequest,
    call_id: Callable[[str], str],
) -> tuple[Reply, bool]:
    reply = transition.reply
    seed = f"{position.seed}|{scenario.id}|{transition.id}|{position.call_rounds}"
    if transition.fills_schema:
        reply = shaping.fill_schema(reply, request, seed)
    reply, put_off = shaping.obey_tool_choice(reply, request, seed)
    return shaping.name_calls(reply, seed, call_id), put_off


def _limited(
    reply: Reply, stops: tuple[str, ...], limit: int | None, fault: Fault | None
) -> tuple[Reply, int]:
    if fault and fault.kind == "broken_arguments":
        reply = shaping.break_arguments(reply)
    if stops:
        reply = shaping.cut_at_stop(reply, stops)
    tokens = completion_tokens(reply)
    if limit is not None and tokens > limit:
        return shaping.cut_to_length(reply, limit), limit
    return reply, tokens
