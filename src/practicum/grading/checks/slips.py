"""Beginners' slips, told from what was sent. They explain, and never change a mark.

Their words are fixed, and hold nothing of the student's, so they cannot show a hidden step.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from practicum.grading.checks.result import CheckResult
from practicum.simulator.exchange import Exchange
from practicum.simulator.threads import AGAIN
from practicum.workspace.paths import INSTRUCTIONS


class Slip(NamedTuple):
    #: It follows the words "Your program".
    name: str
    hint: str

    def explain(self, failure: CheckResult) -> None:
        failure.slip, failure.hint, failure.misconception = self.name, self.hint, None

    @property
    def remark(self) -> str:
        return f"Your program {self.name}. {self.hint}"


_AS_IT_IS = "The prompt is already a message. Append it as it is: `history.append(prompt)`."
_A_MESSAGE = 'A message looks like `{"role": "assistant", "content": text}`.'
_UNTIL_NONE = "`get_user_prompt()` returns None after the last prompt: end your loop then."
ASKS_TWICE = Slip(
    "sends the same request twice",
    "Each call to the model is a new request, with a new reply. Unless you mean to ask again, "
    "keep the reply in a variable, and use that to print it and to store it.",
)
SENDS_PATH = Slip(
    "sends the path of its instructions, and not their text",
    "Read the file: `Path(context.instructions_path).read_text(encoding='utf-8')`.",
)
SENDS_REPR = Slip("turns a whole message into text, braces and all", _AS_IT_IS)
SENDS_OBJECT = Slip(
    "sends a Python object's description, such as <function ...>, in place of a value",
    "Call a function with brackets, `await` an async one, and take `.result()` of a future.",
)
SENDS_LETTERS = Slip(
    "sends one letter at a time",
    "A loop over text gives its letters. If the text is JSON, parse it first, and loop over the "
    "list in it.",
)
RESULT_AS_USER = Slip(
    "sends a tool's result as the user's message",
    'Send it as `{"role": "tool", "tool_call_id": call["id"], "content": text}`.',
)
_OBJECT_AS_TEXT = re.compile(r"<[\w. <>]{1,200} at 0x[0-9a-fA-F]{6}")
#: By the names that `harness/slips.py` gives them.
IN_A_CRASH = {
    "dict-with-dot": Slip(
        "reads a dict with a dot", 'Use brackets, as in `reply["content"]`, not `reply.content`.'
    ),
    "object-with-brackets": Slip(
        "reads an object with brackets",
        'An SDK\'s replies are not dicts. Write `reply.content`, not `reply["content"]`.',
    ),
    "none": Slip(
        "uses a value that is None",
        f"A function without `return` gives None, and so does `append`. {_UNTIL_NONE}",
    ),
    "not-called": Slip(
        "sends a function, and not its result",
        "To call a function, add brackets, as in `context.get_user_prompt()`. In `tools`, send "
        "each function's description instead.",
    ),
    "no-calls": Slip(
        "expects tool calls in every reply",
        'A reply in words has none. Look first, with `reply.get("tool_calls")`.',
    ),
    "not-awaited": Slip(
        "uses an async function's result without waiting for it", "Write `await` before the call."
    ),
    "text-with-key": Slip(
        "looks up a key in text, as if it were a dict",
        "If the text is JSON, turn it into a dict first, with `json.loads(text)`. A loop over a "
        "dict gives only its keys.",
    ),
    "list-with-key": Slip(
        "looks up a key in a list, as if it were a dict",
        'Take one item first, as in `choices[0]["message"]`, or loop over the list.',
    ),
    "bytes": Slip(
        "uses bytes as if they were text",
        'What a server sends is bytes. Turn them into text first, with `.decode("utf-8")`.',
    ),
    "parses-done": Slip(
        "reads the stream's last line, [DONE], as JSON", "Stop reading when the data is [DONE]."
    ),
    "parses-event": Slip(
        "reads a stream's lines as JSON, with `data:` still in front",
        "Read a stream line by line. Take `data:` off the start of each, and parse the rest.",
    ),
    "parses-nothing": Slip(
        "reads empty text as JSON",
        "A stream has empty lines between its events: skip them. A response can be read once.",
    ),
    "parses-repr": Slip(
        "reads a dict that was made into text with `str()` as JSON",
        "JSON has double quotes. Write it with `json.dumps(value)`.",
    ),
    "parses-words": Slip(
        "reads text that is not all JSON as JSON",
        "A model may put words around its JSON, or stop early. Cut out the part from the first { "
        "to the last }. Catch the ValueError, and ask again.",
    ),
    "context-outside": Slip(
        "uses `context` outside a function",
        "Practicum calls `run_harness(context)` for you. Use `context` inside it, and pass it to "
        "the other functions that need it.",
    ),
    "colab": Slip(
        "imports google.colab, which exists only in Colab",
        'The tests need no Drive and no key. Put those lines under `if __name__ == "__main__":`, '
        "and they will run only in Colab.",
    ),
    "not-json": Slip(
        "sends an object that JSON cannot hold",
        "Turn it into text with `str()`, or an SDK's message into a dict with `model_dump()`.",
    ),
}
UNPARSED = Slip(
    "never parses the call's arguments",
    'They come as JSON text, not as a dict. Use `json.loads(call["function"]["arguments"])`, '
    "and then give your function the values in it.",
)

PASSED_WHOLE = Slip(
    "gives a tool all its arguments as one dict",
    "If the function has a parameter for each argument, write two stars: `function(**arguments)`.",
)


def advice_on(failure: CheckResult) -> str:
    return Slip(failure.slip, failure.hint).remark if failure.slip else failure.hint


def in_refusal(exchange: Exchange) -> Slip | None:
    """From the part of the body that the refusal names."""
    field, _, rest = ((exchange.rejection and exchange.rejection.param) or "").partition("[")
    with suppress(ValueError, RecursionError):  # it was too long to keep whole
        value = json.loads(exchange.part_at_fault)
        if field == "messages":
            return _in_message(value) if rest else _in_history(value)
        if field == "tools" and isinstance(value, str):
            hint = "Put the list itself in the body. Only the whole body goes through json.dumps."
            return Slip("sends its tools as text", hint)
        if field == "tools" and isinstance(value, dict) and "name" in value and rest:
            hint = 'Send each tool as `{"type": "function", "function": {"name": ..., ...}}`.'
            return Slip("sends a tool's description without its wrapper", hint)
    return None


def _in_history(value: object) -> Slip | None:
    if value is None:
        hint = "`append` changes the list and returns None. Write `history.append(message)` alone."
        return Slip("keeps what append returns, which is None", hint)
    if isinstance(value, dict | str):
        return Slip("sends one message, and not a list", "Put it in a list: `[prompt]`.")
    return None


def _in_message(value: Any) -> Slip | None:
    match value:
        case None:
            hint = f"{_UNTIL_NONE} A function without `return` gives None too."
            return Slip("puts None in the history", hint)
        case "role" | "content":
            hint = "`+=` and `extend` add a dict's keys. Use `history.append(message)`."
            return Slip("adds a message's keys to the history", hint)
        case str():
            hint = f"{_A_MESSAGE} The prompt is one already, so append all of it."
            return Slip("puts a bare string in the history", hint)
        case list():
            hint = "`append` adds one message. For several, use `history.extend(messages)`."
            return Slip("puts a list inside the history", hint)
    return _in_fields(value)


def _in_fields(value: Any) -> Slip | None:
    match value:
        case {"role": "tool", "content": None}:
            hint = "A function without `return` gives None. Return the result from your function."
            return Slip("sends None as a tool result", hint)
        case {"role": "tool", "content": content} if not isinstance(content, str):
            kind = "a number" if isinstance(content, int | float) else "a value that is not text"
            hint = "A result must be text. Send `str(result)`, or `json.dumps(result)`."
            return Slip(f"sends {kind} as a tool result", hint)
        case {"role": "tool"} if "tool_call_id" not in value:
            hint = 'Add `"tool_call_id": call["id"]` to the message that holds the result.'
            return Slip("does not say which call a result answers", hint)
        case {"role": "user", "content": {"role": _}}:
            return Slip("wraps the prompt in a second message", _AS_IT_IS)
        case {"content": {"role": _}}:
            hint = "The reply is already a message. Append it as it is: `history.append(reply)`."
            return Slip("wraps the reply in a second message", hint)
        case {"content": [str(), *_]}:
            hint = 'Content is one text. Use `read()`, not `readlines()`, or `"".join(pieces)`.'
            return Slip("sends a list of strings as a message's content", hint)
        case {"choices": _} | {"message": _} if "role" not in value:
            hint = 'Keep only the message in it: `response["choices"][0]["message"]`.'
            return Slip("stores more of the response than its message", hint)
        case {"role": role} if role not in ("system", "developer", "user", "assistant", "tool"):
            hint = "The roles are 'system', 'user', 'assistant' and 'tool', in small letters."
            return Slip("makes up a role", hint)
        case {"role": "assistant"} if len(value) == 1:
            return None  # a stream's empty chunk, which the catalogue explains
        case dict() if not {"role", "content"} <= value.keys() and "tool_calls" not in value:
            return Slip("leaves out or misspells a message's key", _A_MESSAGE)
    return None


def in_requests(exchanges: list[Exchange]) -> Iterator[Slip]:
    """Those that a model lets pass, and so may cost no marks."""
    requests = [item.request for item in exchanges if item.request and item.request.messages]
    if any(map(_is_asked_again, exchanges, exchanges[1:])):
        yield ASKS_TWICE
    if any(_is_instructions_path(request.messages[0].content) for request in requests):
        yield SENDS_PATH
    if any(_is_message_as_text(request.messages[-1].content) for request in requests):
        yield SENDS_REPR
    if any(map(_is_result_as_user, exchanges, exchanges[1:])):
        yield RESULT_AS_USER
    last_texts = [request.messages[-1].content for request in requests]
    if any(map(_OBJECT_AS_TEXT.search, last_texts)):
        yield SENDS_OBJECT
    if sum(len(text) == 1 for text in last_texts) > 2:
        yield SENDS_LETTERS


def _is_asked_again(first: Exchange, second: Exchange) -> bool:
    """A retry does not count, nor does asking again for a reply that could not be used."""
    answer, again = first.answer, second.request
    if not (answer and again and first.thread and not answer.fault):
        return False
    was_whole = second.reply_id.endswith(AGAIN) or bool(answer.reply.calls)
    return was_whole and answer.request.digest == again.digest


def _is_result_as_user(first: Exchange, second: Exchange) -> bool:
    if not (first.answer and second.request and len(second.request.messages) > 1):
        return False
    asked, told = second.request.messages[-2:]
    return bool(first.answer.reply.calls and asked.tool_calls) and told.role == "user"


def _is_message_as_text(text: str) -> bool:
    return text.startswith(("{'role': ", "{'content': ")) and "'role': 'user'" in text


def _is_instructions_path(text: str) -> bool:
    return "\n" not in text and text.replace("\\", "/").endswith(f"/{INSTRUCTIONS}")


def explain_failures(slips: list[Slip], checks: list[CheckResult]) -> list[str]:
    """Each slip is given to the failure that it caused. Returns remarks on those that had none."""
    roots = [item for item in checks if not (item.passed or item.caused_by)]
    caused = {
        SENDS_PATH: [item for item in roots if item.kind == "system"],
        RESULT_AS_USER: [item for item in roots if item.kind == "tool_results"],
        SENDS_REPR: [item for item in roots if item.kind == "prompt"],
    }
    for slip in slips:
        for failure in caused.get(slip, ()):
            slip.explain(failure)
    return [slip.remark for slip in slips if not caused.get(slip)]
