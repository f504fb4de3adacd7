"""The ZIP that students are given: a lab's file, its handout and its starter."""

import io
import re
import stat
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec

from practicum.scenario import DATA, PLAIN_DATA, PROVIDED
from practicum.scenario.common import NAME
from practicum.scenario.graph import Scenario
from practicum.scenario.load import parse_scenario
from practicum.support.archives import open_zip
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, decode_text
from practicum.support.litter import is_litter
from practicum.workspace.inputs import MAX_FILES
from practicum.workspace.paths import GUIDE_LAB

FORMAT_VERSION = 1
MANIFEST = "bundle.json"
LAB_FILES = ("lab.yaml", "lab.json")
HANDOUTS = ("handout.md", "handout.pdf", "handout.html")
STARTER = "starter/"
#: They hold the files that the lab itself names.
LAB_FOLDERS = (DATA, PLAIN_DATA, PROVIDED)
MAX_BYTES = 100 * MIB
_ASK_AGAIN = "Ask your instructor for the file that `practicum lab release` made."
# What some system would not take as the plain name of one file.
_UNSAFE_PART = re.compile(
    r'|.{121,}|.*[\x00-\x1f\\:*?"<>|].*|.*[. ]|\.git|(con|prn|aux|nul|com\d|lpt\d)(\..*)?',
    re.IGNORECASE | re.DOTALL,
)


class Manifest(msgspec.Struct):
    format_version: int
    lab_id: str = ""


class Member(NamedTuple):
    content: bytes
    executable: bool = False


class Bundle(NamedTuple):
    lab_id: str
    files: dict[str, Member]

    def lab(self, label: str = "the bundle") -> Scenario:
        """It can name no file outside the bundle."""
        [name] = (name for name in LAB_FILES if name in self.files)
        named = {path: member.content for path, member in self.files.items() if is_named(path)}
        text = decode_text(self.files[name].content, name)
        return parse_scenario(text, f"{label}/{name}", None, named)

    def zipped(self) -> bytes:
        """The same bytes for the same files, whenever it is made."""
        manifest = Member(msgspec.json.encode(Manifest(FORMAT_VERSION, self.lab_id)))
        with ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, member in {MANIFEST: manifest, **self.files}.items():
                entry = ZipInfo(name)
                entry.create_system = 3  # Unix, whose modes the next line gives
                entry.external_attr = (stat.S_IFREG | (0o755 if member.executable else 0o644)) << 16
                archive.writestr(entry, member.content, ZIP_DEFLATED)
        return buffer.getvalue()


def is_named(name: str) -> bool:
    """Whether this member is one of the files that the lab names."""
    return name.startswith(tuple(f"{folder}/" for folder in LAB_FOLDERS))


def check_lab_name(name: str) -> None:
    if name.lower() == GUIDE_LAB:
        raise PracticumError(f"{GUIDE_LAB} is the tour in every workspace.", "Use another name.")
    if not re.fullmatch(NAME, name) or len(name) > 64 or _UNSAFE_PART.fullmatch(name):
        fix = "Use up to 64 letters, digits, '.', '_' and '-', such as lab03 or week-2."
        raise PracticumError(f"{name[:80]!r} cannot be a lab's name.", fix)


def check_names(names: list[str], label: str, fix: str) -> None:
    """Refuses a name that is not a bundle's, or that could land elsewhere on any system."""
    folded = [name.casefold() for name in names]
    folders = {str(folder) for name in folded for folder in PurePosixPath(name).parents}
    seen: set[str] = set()
    for name, key in zip(names, folded, strict=True):
        belongs = name in (*LAB_FILES, *HANDOUTS) or name.startswith(STARTER) or is_named(name)
        if not belongs or any(map(_UNSAFE_PART.fullmatch, name.split("/"))):
            raise PracticumError(f"{label} holds {name[:200]!r}, which a bundle may not.", fix)
        if key in seen or key in folders:
            raise PracticumError(f"{label} uses the name {name!r} twice.", fix)
        seen.add(key)


def read_bundle(path: Path) -> Bundle:
    """Everything in it is checked before it is returned, so that nothing is half added."""
    with open_zip(path, max_members=MAX_FILES + 100, max_bytes=MAX_BYTES) as archive:
        entries = [item for item in archive.infolist() if not _is_clutter(item)]
        manifests = [item for item in entries if PurePosixPath(item.filename).name == MANIFEST]
        if not manifests:
            raise PracticumError(f"{path} is not a lab's bundle.", _ASK_AGAIN)
        top = min(manifests, key=lambda item: len(item.filename))
        lab_id = _read_manifest(archive.read(top), path)
        entries.remove(top)
        # Unzipping a bundle and zipping it again puts all of it in a folder.
        names = [item.filename.removeprefix(top.filename[: -len(MANIFEST)]) for item in entries]
        check_names(names, str(path), _ASK_AGAIN)
        if any(stat.S_ISLNK(item.external_attr >> 16) for item in entries):
            raise PracticumError(f"{path} holds a link, which a bundle may not.", _ASK_AGAIN)
        files = {
            name: Member(archive.read(item), bool(item.external_attr >> 16 & stat.S_IXUSR))
            for name, item in zip(names, entries, strict=True)
        }
    labs = [name for name in LAB_FILES if name in files]
    if len(labs) != 1:
        raise PracticumError(f"{path} does not hold exactly one lab.", _ASK_AGAIN)
    (bundle := Bundle(lab_id, files)).lab(str(path))
    return bundle


def _is_clutter(entry: ZipInfo) -> bool:
    return entry.filename.endswith("/") or is_litter(PurePosixPath(entry.filename).name)


def _read_manifest(content: bytes, path: Path) -> str:
    try:
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise PracticumError(f"{MANIFEST} in {path} is damaged: {error}.", _ASK_AGAIN) from None
    if manifest.format_version != FORMAT_VERSION:
        message = f"{path} has format {manifest.format_version}, and this reads {FORMAT_VERSION}."
        raise PracticumError(message, "Install the newest Practicum.")
    check_lab_name(manifest.lab_id)
    return manifest.lab_id
