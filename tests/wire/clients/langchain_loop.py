import sys

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Mild in {city}"


if sys.argv[1] == "messages":
    model = ChatAnthropic(model="m")
else:
    model = ChatOpenAI(model="m", use_responses_api=sys.argv[1] == "responses")
pieces = create_agent(model, [weather]).stream({"messages": "Weather?"}, stream_mode="messages")
print("".join(piece.text for piece, source in pieces if source["langgraph_node"] == "model"))
