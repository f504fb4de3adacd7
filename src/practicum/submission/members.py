"""The files that go into a ZIP, read once and held within the limits."""

from pathlib import Path
from typing import NamedTuple

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, read_bytes
from practicum.workspace.paths import Workspace

MAX_MEMBER_BYTES = 5 * MIB
MAX_ARCHIVE_BYTES = 20 * MIB


class Member(NamedTuple):
    name: str
    #: Its path in the workspace, or a note if packaging made it.
    source: str
    data: bytes


def read_member(
    workspace: Workspace, name: str, path: Path, if_missing: str, if_too_large: str = "Shorten it."
) -> Member:
    source = workspace.relative(workspace.checked(path))
    if not path.is_file():
        raise PracticumError(f"{source} is missing.", if_missing)
    return Member(name, source, read_bytes(path, MAX_MEMBER_BYTES, if_too_large))


def check_total(members: list[Member], limit: int, what: str) -> None:
    if sum(len(member.data) for member in members) > limit:
        raise too_large(members, limit, what)


def too_large(members: list[Member], limit: int, what: str) -> PracticumError:
    largest = sorted(members, key=lambda member: -len(member.data))[:3]
    sizes = ", ".join(f"{item.source} ({len(item.data) / MIB:.1f} MiB)" for item in largest)
    return PracticumError(
        f"{what} come to more than the limit of {limit // MIB} MiB. The largest: {sizes}.",
        "Shrink them, or move out what is not needed.",
    )
