"""The token count of a Chat Completions request, message by message. Every dialect has it."""

from practicum.chat.tokens import FORMULA, message_tokens
from practicum.providers.body import Body
from practicum.providers.delivery import reply_json
from practicum.providers.legacy.chat import decode_for_counting
from practicum.providers.provider import BACKEND, Served, ServedModel


def count_chat(body: Body, model: ServedModel) -> Served:
    request = decode_for_counting(body)
    counts = message_tokens(request.messages, model.context.counts_calls)
    breakdown: list[dict[str, object]] = [
        {"message_index": index, "role": message.role, "estimated_tokens": counts[index]}
        for index, message in enumerate(request.messages)
    ]
    breakdown += [{"field": name, "estimated_tokens": size} for name, size in request.field_tokens]
    report = {
        "object": "input_tokens",
        "input_tokens": model.count(request),
        "accounting_mode": "approximate",
        "formula": FORMULA,
        "breakdown": breakdown,
    }
    return Served(reply_json(BACKEND | report))
