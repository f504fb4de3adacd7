"""The `practicum lab` commands, one to a file."""
