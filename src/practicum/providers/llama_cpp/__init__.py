"""The llama.cpp server: its dialect of Chat Completions, and its own routes."""
