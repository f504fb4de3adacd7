"""What asking a model has cost."""

from dataclasses import astuple, dataclass
from operator import sub


@dataclass
class Usage:
    """`calls` counts requests sent, retries included; `cached` counts answers read from disk."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def since(self, earlier: "Usage") -> "Usage":
        return Usage(*map(sub, astuple(self), astuple(earlier)))
