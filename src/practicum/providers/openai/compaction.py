"""OpenAI's route that shortens a conversation. No model is asked, so nothing is summarised."""

import base64

from practicum.chat.reply import EPOCH
from practicum.chat.text import count_tokens
from practicum.providers.body import Body, digest_of
from practicum.providers.delivery import reply_json
from practicum.providers.openai.responses import Responses
from practicum.providers.openai.responses_output import usage_of
from practicum.providers.openai.stored import as_listed
from practicum.providers.provider import Served, ServedModel


def compact(body: Body, api: Responses, model: ServedModel) -> Served:
    """The user's messages stay, and one sealed item stands for all the rest."""
    request = api.expand(api.decode(body))
    items = api.stored.whole_input(body.fields)
    token = digest_of(items)[-24:]
    kept = [
        as_listed(item, f"{token}{at:04x}")
        for at, item in enumerate(items)
        if item.get("role") == "user" and item.get("type") in (None, "message")
    ]
    sealed = base64.urlsafe_b64encode(token.encode()).decode()
    reply = {
        "id": f"resp_{token}",
        "object": "response.compaction",
        "created_at": EPOCH,
        "output": [
            *kept,
            {"id": f"cmp_{token}", "type": "compaction", "encrypted_content": sealed},
        ],
        "usage": usage_of(model.count(request), count_tokens(sealed), 0),
    }
    return Served(reply_json(reply))
