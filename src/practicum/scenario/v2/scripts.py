"""Turns a list of replies into a chain of transitions, with a state between each two."""

import json
from functools import partial

import msgspec
from msgspec.structs import replace

from practicum.chat.reply import Fault, Reply, Timing, Usage
from practicum.chat.request import ChatRequest, ToolCall
from practicum.chat.schema_sample import sample
from practicum.scenario import graph
from practicum.scenario.findings import Findings
from practicum.scenario.from_python import Function, plain_data
from practicum.scenario.match import ALWAYS
from practicum.scenario.v2 import spec
from practicum.scenario.v2.conditions import expect_of, match_of, phrases_of
from practicum.scenario.v2.lint import check_replies
from practicum.scenario.v2.variables import as_json
from practicum.support.errors import PracticumError, Problem
from practicum.support.shapes import check_shape
from practicum.support.yaml_document import node_of

#: What a fault spoils when no scripted reply follows it.
_UNFINISHED = Reply("This reply was on its way when the scripted fault struck it.")
_NOT_YET = "That is not what I was waiting for. Please ask again."
_PART_OF_A_SCRIPT = {"repeat", "when", "otherwise", "expect", "function"}
_COMPUTED = ("reply", "results", "fault", "timing", "usage", "fills_schema")


def timing_of(written: spec.Timing, default: Timing) -> Timing:
    return Timing(
        default.ttft_ms if written.ttft_ms is None else written.ttft_ms,
        written.tokens_per_second or default.tokens_per_second,
        written.chunk_words or default.chunk_words,
    )


def fault_of(written: int | str | spec.Fault) -> Fault:
    if isinstance(written, int):
        written = spec.Fault(status=written)
    elif isinstance(written, str):
        written = replace(spec.Fault(), kind=written)
    return Fault(
        written.kind,
        written.status or 500,
        written.message,
        written.code,
        written.retry_after,
        written.seconds,
        written.after,
        written.clean,
    )


def state_name(name: str, position: int) -> str:
    """Where the conversation waits for reply number `position` of a script, counted from 0."""
    return f"{name}#{position + 1}"


def chain(
    name: str, replies: spec.Replies, end: str | None, timing: Timing, seed: int | str
) -> list[graph.Transition]:
    """Raises UnusableSchema for a `schema` reply that no value can be drawn from."""
    written = replies if isinstance(replies, list) else [replies]
    items = [spec.Reply(text=item) if isinstance(item, str) else item for item in written]
    drafts: list[graph.Transition] = []
    # Backwards, since a fault written on its own spoils the reply that follows it.
    for position, item in reversed(list(enumerate(items))):
        draft = _draft(item, timing, f"{seed}|{name}|{position}")
        if draft.fault and draft.reply == Reply() and not draft.fills_schema:
            is_known = drafts and not drafts[-1].computed
            following = drafts[-1] if is_known else replace(draft, reply=_UNFINISHED)
            if draft.fault.kind == "split_utf8" and drafts:
                drafts[-1] = replace(drafts[-1], fault=draft.fault)
                continue
            draft = replace(draft, reply=following.reply, results=following.results)
        drafts += [draft] * (1 if item.repeat == "forever" else item.repeat)
    drafts.reverse()
    return [
        _link(draft, name, position, end if position == len(drafts) - 1 else "")
        for position, draft in enumerate(drafts)
    ]


def _link(draft: graph.Transition, name: str, position: int, end: str | None) -> graph.Transition:
    here = state_name(name, position)
    onward = state_name(name, position + 1) if end == "" else end
    own_id = here if position else name
    otherwise = draft.otherwise
    return replace(
        draft,
        id=own_id,
        held_in=here,
        next_state=here if draft.repeats_forever else onward,
        otherwise=otherwise and replace(otherwise, id=f"{own_id}:otherwise", next_state=here),
    )


def _draft(item: spec.Reply, timing: Timing, seed: str) -> graph.Transition:
    wanted = [*([item] if item.call else []), *item.calls]
    calls = tuple(
        ToolCall(call.call_id, call.call or "", _json_text(call.arguments)) for call in wanted
    )
    text = item.text
    if item.json is not None:
        text = json.dumps(item.json, ensure_ascii=False)
    elif isinstance(item.schema, dict):
        text = json.dumps(sample(item.schema, seed), ensure_ascii=False)
    finish = item.finish or ("tool_calls" if calls else "stop")
    not_yet = graph.Transition("", ALWAYS, Reply(item.otherwise or _NOT_YET), None)
    return graph.Transition(
        "",
        ALWAYS,
        Reply(text, calls, finish, item.reasoning, item.refusal),
        None,
        expect=expect_of(item.expect),
        guard=match_of(item.when) if item.when else None,
        otherwise=not_yet if item.when else None,
        fault=None if item.fault is None else fault_of(item.fault),
        timing=timing_of(item.timing, timing) if item.timing else None,
        results=tuple(phrases_of(call.result_contains) for call in wanted),
        fills_schema=item.schema == "request",
        repeats_forever=item.repeat == "forever",
        usage=Usage(item.usage.input_tokens, item.usage.output_tokens) if item.usage else None,
        computed=partial(_computed, item.function, timing, seed) if item.function else None,
    )


def _computed(
    function: Function, timing: Timing, seed: str, place: graph.Transition, request: ChatRequest
) -> graph.Transition:
    def read(value: object) -> graph.Transition:
        problems: list[Problem] = []
        is_one = isinstance(value, str) or not isinstance(value, list | tuple | int | float | None)
        if not is_one or callable(value):
            message = f"It returned {type(value).__name__}, which is not a reply."
            raise PracticumError(message, 'Return text, or a mapping such as {"json": ...}.')
        written = plain_data({"reply": value}, function.on_error)["reply"]
        node = node_of({"text": written} if isinstance(written, str) else written, 0)
        data = check_shape(node, spec.Reply, "its reply", problems, as_json)
        found = Findings(node, "its reply", problems)
        check_replies(found, (), data)
        for key in _PART_OF_A_SCRIPT & data.keys():
            found.error((), f"A function cannot return `{key}`.", "Write it in the script.")
        if any("result_contains" in call for call in (data, *filter(None, data.get("calls", ())))):
            fix = "Assert on the result in the function of the next reply."
            found.error((), "A function cannot return `result_contains`.", fix)
        found.raise_errors()
        [made] = chain("", msgspec.convert(data, spec.Reply, strict=False), None, timing, seed)
        made = replace(made, fault=made.fault or place.fault)
        return replace(place, **{name: getattr(made, name) for name in _COMPUTED})

    made: graph.Transition = function.run(request, read)
    return made


def _json_text(arguments: spec.FreeMapping | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
