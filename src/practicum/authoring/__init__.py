"""Writing labs and scenarios."""
