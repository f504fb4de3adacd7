"""The environment variables from which SDKs and frameworks find a model server."""

from __future__ import annotations

SIMULATED_KEY = "simulated-key"
_AZURE_VERSION = "2025-04-01-preview"


def live_environment(url: str, key: str, base_url: str) -> dict[str, str]:
    """For a real server. Its key is given only under names whose clients also read its address."""
    return {
        "OPENAI_BASE_URL": base_url,
        "OPENAI_API_BASE": base_url,  # LlamaIndex
        "OPENAI_API_KEY": key,
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_BASE": url,  # LiteLLM
        "ANTHROPIC_API_URL": url,  # LangChain
        "ANTHROPIC_API_KEY": key,
        "OLLAMA_HOST": url,
        "OLLAMA_API_BASE": url,  # LiteLLM
        "OLLAMA_BASE_URL": base_url,  # pydantic-ai
        # The Agents SDK would upload every conversation to OpenAI, with this key.
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
    }


def client_environment(url: str, key: str) -> dict[str, str]:
    """For the simulator, which speaks every provider's format."""
    return live_environment(url, key, f"{url}/v1") | {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GOOGLE_VERTEX_BASE_URL": url,
        "GEMINI_API_BASE": f"{url}/v1beta",  # LiteLLM
        "GEMINI_API_KEY": key,
        "GOOGLE_API_KEY": key,
        "AZURE_OPENAI_ENDPOINT": url,
        "AZURE_OPENAI_API_KEY": key,
        "OPENAI_API_VERSION": _AZURE_VERSION,
        "AZURE_API_BASE": url,  # LiteLLM, as are the next two
        "AZURE_API_KEY": key,
        "AZURE_API_VERSION": _AZURE_VERSION,
        # With Azure's variables set, `openai.chat.completions.create` would refuse to choose.
        "OPENAI_API_TYPE": "openai",
        # LiteLLM would download its price list each time that it is imported.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
