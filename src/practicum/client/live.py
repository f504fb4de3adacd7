"""Free chat with a real model behind an OpenAI-style server, such as llama-server or Ollama."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from practicum.client.model import ModelClient
from practicum.harness.live import api_base, choose_model, is_local, server_root
from practicum.support.errors import PracticumError

_DISCOVERY_SECONDS = 5.0
#: A model on a laptop may take minutes to read a long conversation before its first word.
_REPLY_SECONDS = 600.0
_KEY_ADVICE = "It wants a key. Use your harness: `practicum live --api-key-env NAME`."


class LiveChat:
    """Cancel the task that reads a reply, and the request is dropped at once."""

    def __init__(self, address: str, model: str) -> None:
        self.url = server_root(address)
        self.model = model
        #: Whole exchanges only: one that failed or was cancelled is not sent again.
        self.history: list[dict[str, str]] = []
        self.finish_reason: str | None = None
        self._address = address

    async def say(self, prompt: str) -> AsyncIterator[str]:
        messages = [*self.history, {"role": "user", "content": prompt}]
        pieces: list[str] = []
        self.finish_reason = None
        async with _client(self._address, _REPLY_SECONDS) as client:
            async for piece in client.stream({"model": self.model, "messages": messages}):
                self.finish_reason = self.finish_reason or piece.finish_reason
                if text := piece.text or piece.refusal:
                    pieces.append(text)
                    yield text
        if self.finish_reason is None:
            raise PracticumError("The reply broke off before its end.", "Send your message again.")
        self.history = [*messages, {"role": "assistant", "content": "".join(pieces)}]


async def connect(address: str, model: str = "") -> LiveChat:
    """Asks that one address for its models, and only if it is on this computer."""
    try:
        url = api_base(address if "://" in address else f"http://{address.strip()}")
    except ValueError as error:
        raise PracticumError(f"'{address}' is not a model's address.", str(error)) from None
    if not is_local(url):
        if not model:
            message = "Models are looked up only on this computer."
            raise PracticumError(message, "For a server elsewhere, type the model's name too.")
        return LiveChat(url, model)
    async with _client(url, _DISCOVERY_SECONDS) as client:
        names = await client.models()
    try:
        return LiveChat(url, choose_model(names, model))
    except ValueError as error:
        raise PracticumError(str(error)) from None


def _client(address: str, seconds: float) -> aclosing[ModelClient]:
    return aclosing(ModelClient(api_base(address), timeout=seconds, key_advice=_KEY_ADVICE))
