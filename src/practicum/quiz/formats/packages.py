"""XML question files, alone or in an exported ZIP."""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.moodle_xml import read_moodle_xml
from practicum.quiz.formats.pictures import pictures_in
from practicum.quiz.formats.qti1 import read_qti1
from practicum.quiz.formats.qti2 import read_qti2
from practicum.quiz.formats.xml_tree import parse_xml, refuse_too_many_tags
from practicum.support.archives import Archive, open_zip
from practicum.support.errors import InvalidFile, PracticumError
from practicum.support.files import MIB, read_bytes

MAX_XML_BYTES = 100 * MIB
_READERS = {"quiz": read_moodle_xml, "questestinterop": read_qti1, "assessmentItem": read_qti2}
_EXPORT = "Export the quiz as Moodle XML, or as a QTI 1.2 or 2.x ZIP."


def read_xml(path: Path, found: Collector) -> None:
    data = read_bytes(path, MAX_XML_BYTES)
    refuse_too_many_tags([data], found.file)
    root = parse_xml(data, found.file)
    if root.tag not in _READERS:
        raise PracticumError(f"{found.file} holds <{root.tag}>, not questions.", _EXPORT)
    _READERS[root.tag](root, found)


def read_package(path: Path, found: Collector) -> None:
    with open_zip(path) as archive:
        found.find_picture = pictures_in(archive)
        _read_members(_parse_members(archive, path, found), path, found)


def _read_members(roots: dict[str, Element], path: Path, found: Collector) -> None:
    # Canvas keeps a quiz's settings beside it, in a folder that bears the quiz's identifier.
    shuffling = {
        PurePosixPath(name).parent.name
        for name, root in roots.items()
        if root.findtext("shuffle_answers", "").strip() == "true"
    }
    listed = {name: at for at, name in enumerate(_listed_order(roots))}
    names = [name for name, root in roots.items() if root.tag in _READERS]
    # A Canvas course export holds each quiz twice, and only this copy has every kind of question.
    full = {PurePosixPath(name).name.split(".")[0] for name in names if name.endswith(".xml.qti")}
    for name in sorted(names, key=lambda name: listed.get(PurePosixPath(name).name, len(listed))):
        if PurePosixPath(name).parent.name not in full:
            member = PurePosixPath(name)
            found.file = f"{path}/{name}"
            found.shuffles = bool({member.parent.name, member.name.split(".")[0]} & shuffling)
            _READERS[roots[name].tag](roots[name], found)


def _parse_members(archive: Archive, path: Path, found: Collector) -> dict[str, Element]:
    members = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith((".xml", ".qti"))
        and not PurePosixPath(member.filename).name.startswith("._")
    ]
    if sum(member.file_size for member in members) > MAX_XML_BYTES:
        message = f"{path} expands to more than the limit of {MAX_XML_BYTES // MIB} MiB of XML."
        raise PracticumError(message, "Export fewer quizzes at a time.")
    documents = {member.filename: archive.read(member) for member in members}
    refuse_too_many_tags(documents.values(), str(path))
    roots = {}
    for name, data in documents.items():
        found.file = f"{path}/{name}"
        try:
            roots[name] = parse_xml(data, found.file)
        except InvalidFile as error:
            found.report(*error.problems[0][1:])
    return roots


def _listed_order(roots: dict[str, Element]) -> list[str]:
    """File names in the order of the test if there is one, or else of the manifest."""
    for tag in ("assessmentItemRef", "resource"):
        links = [link.get("href", "") for root in roots.values() for link in root.iter(tag)]
        if links:
            return [PurePosixPath(unquote(link)).name for link in links]
    return []
