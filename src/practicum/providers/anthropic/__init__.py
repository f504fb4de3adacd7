"""Anthropic: Messages, token counts and models."""
