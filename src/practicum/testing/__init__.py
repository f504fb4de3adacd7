"""The simulator inside a test: its script, what it saw, and whether that was as expected."""
