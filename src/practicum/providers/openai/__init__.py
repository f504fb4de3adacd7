"""OpenAI: Chat Completions, Responses, embeddings and models."""
