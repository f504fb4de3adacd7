from practicum.harness import *  # noqa: F403
from practicum.harness import __all__ as __all__
