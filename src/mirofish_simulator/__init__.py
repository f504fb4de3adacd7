"""The names of mirofish-simulator, handed on from Practicum."""
