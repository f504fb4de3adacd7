"""Each provider's routes and format, read into and written from the `chat` vocabulary. No I/O."""
