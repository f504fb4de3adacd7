import sys

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI, ChatOpenAI

MODELS = {
    "chat": lambda: ChatOpenAI(model="m"),
    "responses": lambda: ChatOpenAI(model="m", use_responses_api=True),
    "messages": lambda: ChatAnthropic(model="m"),
    "azure": lambda: AzureChatOpenAI(azure_deployment="m"),
    "gemini": lambda: ChatGoogleGenerativeAI(model="m"),
    "ollama": lambda: ChatOllama(model="m"),
}


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Mild in {city}"


model = MODELS[sys.argv[1]]()
pieces = create_agent(model, [weather]).stream({"messages": "Weather?"}, stream_mode="messages")
print("".join(piece.text for piece, source in pieces if source["langgraph_node"] == "model"))
