"""Talking to a running server: the simulator, or a live model."""
