"""Which files of project/ a lab that asks for source is given."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from practicum.submission.members import MAX_ARCHIVE_BYTES, Member, read_member, too_large
from practicum.submission.readiness import TEST_AGAIN
from practicum.support.errors import PracticumError
from practicum.support.files import is_link
from practicum.support.litter import any_name_of
from practicum.workspace.inputs import ENV_FILES, project_files
from practicum.workspace.paths import Workspace

#: Reasons to leave a file out, each with the names of files or folders that it applies to.
_WITHHELD = {
    "may hold secrets": f"{' '.join(ENV_FILES)} secrets.json secrets.y*ml secrets.toml "
    "credentials credentials.json client_secret*.json service?account*.json",
    "a key file": "*.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519*",
    "hidden": ".*",
    "an archive, which cannot be checked for keys": "*.zip *.tar *.tgz *.tar.* *.7z *.rar",
    "its name is not allowed on every system": '*[\\:<>"|?*\x01-\x1f]*',
}
_WITHHELD_NAMES = {reason: any_name_of(names.split(" ")) for reason, names in _WITHHELD.items()}
VIRTUAL_ENVIRONMENT = "a virtual environment"
KEY_FILE = _WITHHELD_NAMES["a key file"]


class LeftOut(NamedTuple):
    path: str
    reason: str


class Source(NamedTuple):
    taken: list[Member]
    left_out: list[LeftOut]


def collect_source(workspace: Workspace, tested: dict[str, str]) -> Source:
    """Only files that the run hashed are allowed, and only with the very bytes that it hashed."""
    source, size = Source([], []), 0

    def note_folder(folder: Path) -> None:
        if (folder / "pyvenv.cfg").exists() or folder.name in (".venv", "venv"):
            source.left_out.append(LeftOut(workspace.relative(folder), VIRTUAL_ENVIRONMENT))
        elif not folder.name.startswith((".", "__")):
            source.left_out.append(LeftOut(workspace.relative(folder), "generated or installed"))

    for path in project_files(workspace.project, note_folder):
        name = workspace.relative(path)
        if reason := _why_withheld(path, name):
            source.left_out.append(LeftOut(name, reason))
            continue
        member = read_member(workspace, name, path, TEST_AGAIN)
        if hashlib.sha256(member.data).hexdigest() != tested.get(name):
            raise PracticumError(f"{name} changed after the test run.", TEST_AGAIN)
        source.taken.append(member)
        if (size := size + len(member.data)) > MAX_ARCHIVE_BYTES:
            raise too_large(source.taken, MAX_ARCHIVE_BYTES, "The files in project/")
    source.left_out.sort()
    return source


def _why_withheld(path: Path, name: str) -> str | None:
    if is_link(path):
        return "a link"
    if not path.is_file():
        return "not a plain file"
    for reason, names in _WITHHELD_NAMES.items():
        if any(map(names.match, name.split("/"))):
            return reason
    return None
