"""The replaced simulators had OpenAI's routes, and checked less."""

from practicum.providers.legacy.chat import LegacyChat
from practicum.providers.openai.routes import OpenAI


class Legacy(OpenAI):
    api = LegacyChat()
    owner = "cit-ai-model-simulator"
    refuses_unpaired_calls = checks_tool_rounds = False
