"""Users' XML as a tree with line numbers and no namespaces. Entities are refused."""

import math
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from practicum.support.errors import InvalidFile, PracticumError, Problem, needs_extra

MAX_DEPTH = 100
MAX_TAGS = 3_000_000
_LINE = " line"  # no attribute can have this name
_EXPORT_AGAIN = "Export it again."


def refuse_too_many_tags(documents: Iterable[bytes], name: str) -> None:
    if sum(document.count(b"<") for document in documents) > MAX_TAGS:
        message = f"{name} holds more than the limit of {MAX_TAGS:,} XML tags."
        raise PracticumError(message, "Export fewer questions at a time.")


def parse_xml(data: bytes, name: str) -> Element:
    with needs_extra("quiz"):
        from defusedxml import DefusedXmlException
        from defusedxml.ElementTree import DefusedXMLParser

    builder = _Builder(name)
    parser = DefusedXMLParser(target=builder)
    builder.expat = parser.parser
    try:
        # QTI files turn up with this space missing from their declaration.
        parser.feed(data[:40].replace(b'"encoding=', b'" encoding=') + data[40:])
        root: Element = parser.close()
    except InvalidFile:
        raise
    except DefusedXmlException as error:
        message = "The file declares XML entities, which are refused as unsafe."
        raise builder.failure(message, "Remove its <!ENTITY> lines, or export it again.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise builder.failure(f"This is not well-formed XML ({error}).", _EXPORT_AGAIN) from error
    return root


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def attributes_of(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items() if name != _LINE}


def number_in(text: str | None) -> float:
    try:
        number = float((text or "").replace(",", "."))
    except ValueError:
        return 0
    return number if math.isfinite(number) else 0


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class _Builder(TreeBuilder):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.expat: Any = None
        self._name = name
        self._depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self.failure(f"The XML is nested more than {MAX_DEPTH} deep.", _EXPORT_AGAIN)
        attrs[_LINE] = str(self.expat.CurrentLineNumber)
        return super().start(_local(tag), attrs)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(_local(tag))

    def failure(self, message: str, fix: str) -> InvalidFile:
        return InvalidFile([Problem(self._name, self.expat.CurrentLineNumber, message, fix)])
