"""Tells a harness's own request for a summary from a request of the script, and answers it."""

import re
from collections.abc import Sequence

from practicum.chat.reply import Reply
from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.grading.plan import Step

_MENTIONS = re.compile(r"summar|condens|compress|compact|recap|shorten|(key|important) facts")
_ORDERS = re.compile(
    r"\b(summari[sz]e|condense|compress|(write|make|give|create|produce)( \w+){1,4} summary)\b"
)


def asks_for_summary(request: ChatRequest, prompt: str, usual_system: str, is_tight: bool) -> bool:
    """`usual_system` is that of ordinary requests. `is_tight` says that the context is short."""
    last = request.messages[-1]
    said = normalise(last.content) if last.role == "user" else ""
    prompt = normalise(prompt)
    system = normalise(request.system)
    # The usual instructions may have an earlier summary added to them. That is no order.
    if usual_system and usual_system in request.system:
        system = ""
    if prompt in said:
        # "Summary: ..." beside the prompt is a summary in use. Only a verb asks for one, and with
        # room to spare even that is part of the question: "Summarise these results to answer ..."
        return is_tight and bool(_ORDERS.search(f"{said.replace(prompt, '')} {system}"))
    return bool(_MENTIONS.search(said) or _ORDERS.search(system))


def faithful_summary(request: ChatRequest, steps: Sequence[Step]) -> Reply:
    """It keeps the facts that the lab needs, if they were in the request."""
    text = normalise(" ".join(message.content for message in request.messages))
    facts = dict.fromkeys(fact for step in steps for fact in step.expect.keeps)
    kept = [fact for fact in facts if normalise(fact) in text]
    return Reply(f"Summary: {'; '.join(kept) or 'small talk'}.")
