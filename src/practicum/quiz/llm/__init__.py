"""Asking an OpenAI-compatible endpoint for validated JSON."""
