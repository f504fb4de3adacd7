"""The catalogue of student misconceptions."""

from functools import cache
from pathlib import Path

import msgspec
import yaml


class Misconception(msgspec.Struct, frozen=True):
    name: str
    hint: str
    #: The line that makes a version 2 lab catch it.
    catch: str
    #: The same for version 1, where that format can.
    catch_v1: str | None = None


@cache
def catalogue() -> dict[str, Misconception]:
    entries = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return msgspec.convert(entries, dict[str, Misconception])
