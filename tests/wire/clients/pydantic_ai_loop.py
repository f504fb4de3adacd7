import asyncio
import sys

from pydantic_ai import Agent

PROVIDERS = {"chat": "openai-chat", "responses": "openai-responses", "messages": "anthropic"}
PROVIDERS |= {"azure": "azure", "gemini": "google"}


def weather(city: str) -> str:
    return f"Mild in {city}"


async def main():
    async with Agent(f"{PROVIDERS[sys.argv[1]]}:m", tools=[weather]).run_stream("Weather?") as run:
        print(await run.get_output())


asyncio.run(main())
