"""Quiz review and simulated students. The names in `api.py` load on first use."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from practicum.quiz.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # `from practicum.quiz import items` asks here first, and must not load the whole API.
        if name.isidentifier() and not find_spec(f"{__name__}.{name}"):
            api = import_module(f"{__name__}.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
