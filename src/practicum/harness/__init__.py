"""The student's side. It runs in the student's interpreter: standard library only, Python 3.10."""

from practicum.harness.context import HarnessContext, HarnessContextError
from practicum.harness.live import (
    DEFAULT_LOCAL_MODEL_URL,
    DEFAULT_MODEL_URL,
    DEFAULT_SEARXNG_URL,
    LOCAL_INSTRUCTIONS_NAME,
    SIM_INSTRUCTIONS_NAME,
    LocalHarnessContext,
    build_local_harness_parser,
    run_live_harness,
    run_local_harness,
)

__all__ = [
    "DEFAULT_LOCAL_MODEL_URL",
    "DEFAULT_MODEL_URL",
    "DEFAULT_SEARXNG_URL",
    "LOCAL_INSTRUCTIONS_NAME",
    "SIM_INSTRUCTIONS_NAME",
    "HarnessContext",
    "HarnessContextError",
    "LocalHarnessContext",
    "build_local_harness_parser",
    "run_live_harness",
    "run_local_harness",
]
