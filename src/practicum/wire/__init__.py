"""Each provider's format, read into and written from the `chat` vocabulary. No I/O."""
