"""The seeded item-response model. Importing this loads numpy."""

from practicum.support.errors import needs_extra

with needs_extra("quiz"):
    import numpy  # noqa: F401
