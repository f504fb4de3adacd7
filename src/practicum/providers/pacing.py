"""Lays an answer out in time, and spoils it as its fault says."""

import math
import re
from http.client import responses

from practicum.chat.reply import Answer, ApiError, Fault
from practicum.providers.api import Api
from practicum.providers.delivery import INSTANT_SECONDS, Delivery, Frame, json_delivery
from practicum.providers.framing import first_half

#: Long enough for a client to read the first half of a split character alone.
_SPLIT_PAUSE = 0.02
_MULTIBYTE_START = re.compile(rb"[\xc2-\xf4]")
_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


def encode(api: Api, answer: Answer, acceleration: float, note: bytes = b"") -> Delivery:
    fault, streamed = answer.fault, answer.request.stream
    if fault and (fault.kind == "status" or (fault.kind == "stream_error" and not streamed)):
        return _http_error(api, fault, answer.token)
    per_ms = 0.001 / acceleration
    duration = answer.timing.elapsed_ms(answer.completion_tokens) * per_ms
    if not streamed:
        delivery = json_delivery(200, api.plain(answer, note), duration)
        return _spoil_body(delivery, fault) if fault else delivery
    if duration < INSTANT_SECONDS and not fault:
        frames = [Frame(0.0, api.whole_stream(answer))]
    else:
        first, per_token = (
            answer.timing.ttft_ms * per_ms,
            1000 * per_ms / answer.timing.tokens_per_second,
        )
        frames = [
            Frame(first + event.tokens * per_token, event.data) for event in api.events(answer)
        ]
    delivery = Delivery(200, [*api.stream_headers], frames, chunked=True)
    if fault:
        return _spoil_stream(api, delivery, fault, api.closing_events(answer.request))
    if not api.chunked_streams:
        delivery.chunked = False
        delivery.headers.append((b"content-length", b"%d" % sum([len(f.data) for f in frames])))
    return delivery


def spoiled(api: Api, delivery: Delivery, fault: Fault) -> Delivery:
    """What a fault leaves of a response that is not a chat reply."""
    if fault.kind in ("status", "stream_error"):
        return _http_error(api, fault, "service")
    return _spoil_body(delivery, fault)


def _as_refusal(fault: Fault) -> ApiError:
    reason = responses.get(fault.status, "Error")
    message = fault.message or f"{reason}. The scenario scripts this fault."
    details = None if fault.retry_after is None else {"retry_after": fault.retry_after}
    return ApiError(fault.status, fault.code or _CODES.get(fault.status), message, None, details)


def _http_error(api: Api, fault: Fault, token: str) -> Delivery:
    delivery = json_delivery(fault.status, api.error(_as_refusal(fault), f"corr-{token}")[1])
    if fault.retry_after is not None:
        # HTTP allows only whole seconds; the SDKs prefer the exact form.
        delivery.headers.append((b"retry-after", b"%d" % math.ceil(fault.retry_after)))
        delivery.headers.append(
            (b"retry-after-ms", b"%d" % math.ceil(round(fault.retry_after * 1000, 6)))
        )
    return delivery


def _spoil_body(delivery: Delivery, fault: Fault) -> Delivery:
    due, body = delivery.frames[0].due, delivery.frames[0].data
    half = first_half(body)
    match fault.kind:
        case "drop" | "stall":
            return _silence(delivery, [], fault)
        case "cut_stream":
            delivery.frames, delivery.abort = [Frame(due, half)], True
        case "malformed_json":
            return json_delivery(200, half, due)
        case "split_utf8":
            delivery.frames = _split_character(delivery.frames)
    return delivery


def _spoil_stream(api: Api, delivery: Delivery, fault: Fault, closing: int) -> Delivery:
    frames = delivery.frames
    usual = 0 if fault.kind in ("drop", "stall") else len(frames) // 2
    # A lost reply never gets as far as saying that it is whole.
    sent = min(usual if fault.after is None else fault.after, len(frames) - closing)
    head, due, struck = frames[:sent], frames[sent].due, frames[sent].data
    match fault.kind:
        case "drop" | "stall":
            return _silence(delivery, head, fault)
        case "cut_stream":
            delivery.frames, delivery.abort = head or [Frame(due, b"")], not fault.clean
        case "stream_error":
            delivery.frames = [*head, Frame(due, api.error_event(_as_refusal(fault), sent))]
        case "malformed_json":
            frames[sent] = Frame(due, api.framing.halved(struck))
        case "split_utf8":
            delivery.frames = _split_character(frames)
    return delivery


def _silence(delivery: Delivery, head: list[Frame], fault: Fault) -> Delivery:
    """With no frame before it, not even the status line is sent."""
    until = (head[-1].due if head else 0.0) + (fault.seconds if fault.kind == "stall" else 0.0)
    frames = [*head, Frame(until, b"")]
    return Delivery(200 if head else 0, delivery.headers, frames, True, delivery.chunked)


def _split_character(frames: list[Frame]) -> list[Frame]:
    """Splits inside the first character of several bytes or, with none, inside the middle frame."""
    places = (
        (index, found.end())
        for index, frame in enumerate(frames)
        if (found := _MULTIBYTE_START.search(frame.data))
    )
    middle = len(frames) // 2
    index, cut = next(places, (middle, len(frames[middle].data) // 2))
    due, data = frames[index].due, frames[index].data
    rest = [Frame(due, data[cut:]), *frames[index + 1 :]]
    later = [Frame(frame.due + _SPLIT_PAUSE, frame.data) for frame in rest]
    later[0].apart = True
    return [*frames[:index], Frame(due, data[:cut]), *later]
