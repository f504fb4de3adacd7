import asyncio
import os
import sys

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.google_genai import GoogleGenAI
from llama_index.llms.ollama import Ollama
from llama_index.llms.openai import OpenAI, OpenAIResponses

MODELS = {
    "chat": lambda: OpenAI(model="gpt-4o"),
    "responses": lambda: OpenAIResponses(model="gpt-4o"),
    "gemini": lambda: GoogleGenAI(model="m"),
    "ollama": lambda: Ollama(model="m", base_url=os.environ["OLLAMA_HOST"]),
}


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Mild in {city}"


async def main():
    print(await FunctionAgent(tools=[weather], llm=MODELS[sys.argv[1]]()).run("Weather?"))


asyncio.run(main())
