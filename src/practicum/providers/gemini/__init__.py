"""Google's Gemini API: generating content, embeddings, token counts and models."""
