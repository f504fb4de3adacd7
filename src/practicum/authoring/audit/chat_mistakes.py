"""Mistakes in talking to the model: history, streams, output formats and tool calls."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from practicum.authoring.audit.edits import (
    Mistake,
    StepContext,
    answers,
    each_request,
    in_each_message,
    in_each_reply,
    in_history,
    keeps_going,
    never,
    scripted,
    stops_after,
    with_request,
    with_settings,
    without,
)
from practicum.chat.request import Message
from practicum.chat.text import parts_of
from practicum.grading.checks.conversation import answer_of, request_of
from practicum.grading.files import parse_jsonl
from practicum.grading.trace import StepTrace, Trace
from practicum.simulator.exchange import Exchange
from practicum.simulator.threads import AGAIN


def _is_spoken(message: Message) -> bool:
    return message.role != "tool" and not message.tool_calls


def _reversed(earlier: list[Message]) -> list[Message]:
    backwards = (message for message in reversed(earlier) if _is_spoken(message))
    return [next(backwards) if _is_spoken(message) else message for message in earlier]


def _labelled(reply: Message) -> list[Message]:
    return [replace(reply, content=f"AI: {reply.content}")]


def _lower_case_prompt(exchange: Exchange, at: StepContext) -> Exchange:
    if any(thread.id == exchange.thread and thread.when for thread in at.step.threads):
        return exchange  # such a thread need not hold the prompt at all
    prompt = at.step.prompt
    lowered = [
        replace(item, content=item.content.replace(prompt, prompt.lower()))
        if item.role == "user"
        else item
        for item in request_of(exchange).messages
    ]
    return with_request(exchange, messages=lowered)


def _last_pieces(exchanges: list[Exchange], kind: str) -> dict[str, str]:
    """For each text or argument list that was streamed in several pieces, its last piece."""
    return {
        part.text: part.pieces[-1].text
        for answer in answers(exchanges)
        if answer.request.stream and not answer.fault
        for part in parts_of(answer.reply, answer.timing.chunk_words)
        if part.kind == kind and len(part.pieces) > 1
    }


def _streams_text(part: StepTrace, at: StepContext) -> bool:
    return bool(_last_pieces(scripted(part.exchanges), "text"))


def _last_chunks(part: StepTrace, at: StepContext) -> StepTrace:
    last = _last_pieces(part.whole.exchanges, "text")
    return in_each_reply(lambda m: [replace(m, content=last.get(m.content, m.content))])(part, at)


def _last_fragments(part: StepTrace, at: StepContext) -> StepTrace:
    last = _last_pieces(part.whole.exchanges, "call")
    made = (call for answer in answers(part.whole.exchanges) for call in answer.reply.calls)
    cut = {call.id: last[call.arguments] for call in made if call.arguments in last}

    def garbled(message: Message) -> Message:
        calls = (replace(c, arguments=cut.get(c.id, c.arguments)) for c in message.tool_calls)
        return replace(message, tool_calls=tuple(calls))

    return in_each_message(garbled)(part, at)


def _one_call_id(message: Message) -> Message:
    return replace(message, tool_call_id="call_1") if message.role == "tool" else message


def _first_results_only(part: StepTrace, at: StepContext) -> StepTrace:
    replies = (answer.reply for answer in answers(part.whole.exchanges))
    skipped = {call.id for reply in replies for call in reply.calls[1:]}
    return without(lambda message: message.tool_call_id in skipped)(part, at)


def _results(exchanges: list[Exchange]) -> dict[str | None, str]:
    messages = (message for item in scripted(exchanges) for message in request_of(item).messages)
    return {item.tool_call_id: item.content for item in messages if item.role == "tool"}


def _call_ids(trace: Trace) -> dict[tuple[str, int], str]:
    """By the reply that made each and their order, which are the same on every seed."""
    made = defaultdict[str, list[str]](list)
    for item in (item for item in trace.exchanges if item.completed):
        made[item.reply_id] += [call.id for call in answer_of(item).reply.calls]
    return {(reply, n): call_id for reply, ids in made.items() for n, call_id in enumerate(ids)}


def practice_results(part: StepTrace, at: StepContext) -> StepTrace:
    """Sends the results that were right on the lab's own seed."""
    if not _results(part.exchanges):
        return part
    read = [item for item in at.practice.exchanges if item.request]
    results, practised = _results(read), _call_ids(at.practice)
    learnt: dict[str | None, str] = {
        call_id: results[practised[place]]
        for place, call_id in _call_ids(part.whole).items()
        if place in practised and practised[place] in results
    }
    recited = in_each_message(lambda m: replace(m, content=learnt.get(m.tool_call_id, m.content)))
    return recited(part, at)


def _sends_results(part: StepTrace, at: StepContext) -> bool:
    made = {call.id for answer in answers(part.exchanges) for call in answer.reply.calls}
    return not made.isdisjoint(_results(part.exchanges))


def _has_calls(exchange: Exchange) -> bool:
    return bool(exchange.answer and exchange.answer.reply.calls and not exchange.lost_to)


def _runs_no_calls(part: StepTrace, at: StepContext) -> StepTrace:
    stopped = stops_after(_has_calls)(part, at)
    others = [call for call in part.calls if call.service not in ("tool", "question")]
    return part if stopped == part else replace(stopped, calls=others)


def _takes_first_words(part: StepTrace, at: StepContext) -> StepTrace:
    """The script's last words end a thread, so a request after any others was to ask again."""
    last = {thread.script[-1].id + again for thread in at.step.threads for again in ("", AGAIN)}

    def is_unusable(exchange: Exchange) -> bool:
        answer, is_closing = exchange.answer, exchange.caller and exchange.reply_id in last
        return answer is not None and not (answer.reply.calls or answer.fault or is_closing)

    return stops_after(is_unusable)(part, at)


def _saves_every_reply(part: StepTrace, at: StepContext) -> StepTrace:
    """To each file that holds one of the model's JSON replies, it adds those that were unfit."""
    files = {**part.whole.files}
    for path in {rule.path for rule in at.step.expect.artifacts if rule.format == "jsonl"}:
        saving = {s.id for s in at.step.path() for rule in s.expect.artifacts if rule.path == path}
        records = parse_jsonl(files[path].fresh)
        replies = _json_replies(item for item in part.whole.exchanges if item.step in saving)
        unfit = [one for one in replies if not any(one.items() <= r.items() for r in records)]
        if len(unfit) < len(replies) and any(one in unfit for one in _json_replies(part.exchanges)):
            lines = "".join(f"\n{json.dumps(one)}" for one in unfit).encode()
            files[path] = replace(files[path], after=(files[path].after or b"") + lines)
    is_same = files == part.whole.files
    return part if is_same else replace(part, whole=replace(part.whole, files=files))


def _json_replies(exchanges: Iterable[Exchange]) -> list[dict[str, Any]]:
    found = []
    for answer in answers(item for item in scripted(exchanges) if item.completed):
        with suppress(ValueError):
            found.append(json.loads(answer.reply.text))
    return [value for value in found if isinstance(value, dict)]


CHAT_MISTAKES: dict[str, Mistake] = {
    "alters-prompt": Mistake(each_request(_lower_case_prompt)),
    "drops-system-prompt": Mistake(without(lambda message: message.role == "system")),
    "forgets-history": Mistake(in_history(lambda earlier: [])),
    "forgets-replies": Mistake(in_each_reply(lambda reply: [])),
    "mislabels-replies": Mistake(in_each_reply(lambda reply: [replace(reply, role="user")])),
    "alters-replies": Mistake(in_each_reply(_labelled)),
    "reorders-history": Mistake(in_history(_reversed)),
    "duplicates-messages": Mistake(in_each_reply(lambda reply: [reply, reply])),
    "does-not-stream": Mistake(with_settings(stream=False)),
    "keeps-last-chunk": Mistake(_last_chunks, _streams_text),
    "no-output-format": Mistake(with_settings(response_format=None)),
    "trusts-bad-output": Mistake(_takes_first_words),
    "saves-too-much": Mistake(_saves_every_reply, is_taught=never),
    "omits-tools": Mistake(with_settings(tools=())),
    "ignores-tool-calls": Mistake(_runs_no_calls),
    "drops-call-message": Mistake(without(lambda message: message.tool_calls)),
    "loses-argument-fragments": Mistake(_last_fragments),
    "wrong-call-id": Mistake(in_each_message(_one_call_id)),
    "first-call-only": Mistake(_first_results_only),
    "hard-codes-result": Mistake(practice_results, _sends_results),
    "endless-tool-loop": Mistake(keeps_going(_has_calls)),
}
