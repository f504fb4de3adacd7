"""Under `lab audit`, the wait before a retry is told to the grader instead of being waited out."""

import sys
import time
from collections.abc import Callable
from typing import Any


def skip_waits(may_skip: Callable[[float], bool]) -> None:
    """Any other sleep, such as one for a server to start, is as long as it says."""
    sleep = time.sleep

    def left_of(seconds: float) -> float:
        return 0 if 0 < seconds < float("inf") and may_skip(float(seconds)) else seconds

    time.sleep = lambda seconds: sleep(left_of(seconds))  # type: ignore[arg-type]
    # It is slow to import, and a harness that uses it has most likely done so at its top.
    if asyncio := sys.modules.get("asyncio"):
        pause = asyncio.sleep

        async def shortened(delay: float, result: Any = None) -> Any:
            return await pause(left_of(delay), result)

        vars(asyncio)["sleep"] = shortened
