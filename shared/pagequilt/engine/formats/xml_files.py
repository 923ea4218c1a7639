"""XML, as a feed or as data. The parser never fetches anything."""

import re
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from pagequilt.engine.formats.data import Data, Document, Ordered
from pagequilt.engine.formats.feeds import local_name, read_xml_feed
from pagequilt.errors import InputError

_ROOT = re.compile(r"<[^!?]")
_EXTERNAL_ENTITY = re.compile(r"<!ENTITY\s+(?:%\s+)?\S+\s+(?:SYSTEM|PUBLIC)\b")
_SLIPS = re.compile(
    r"(?s)<!\[CDATA\[.*?\]\]>|(?P<ampersand>&)(?!#\d+;|#x[\da-fA-F]+;)(?P<name>\w{1,32};)?"
)
_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]")


def read_xml(text: str) -> Document:
    root = parse_xml(text.lstrip())
    return read_xml_feed(root) or Document(_data_of(root))


def parse_xml(text: str) -> Element:
    start = _ROOT.search(text)
    if _EXTERNAL_ENTITY.search(text, 0, start.start() if start else len(text)):
        raise InputError(
            "The XML declares an external entity, which names another file or address. "
            "pagequilt does not read such XML."
        )
    try:
        try:
            return fromstring(text)
        except ParseError:
            return fromstring(_SLIPS.sub(_mended, _CONTROLS.sub("", text)))
    except ParseError as error:
        line, column = error.position
        cause = ErrorString(error.code).replace("no element found", "it is cut short")
        raise InputError(
            f"The XML is broken at line {line}, column {column + 1}: {cause}."
        ) from None


def _mended(slip: re.Match[str]) -> str:
    """Feeds made from templates have bare ampersands and HTML's entities."""
    if not slip["ampersand"]:
        return slip[0]
    if characters := html5.get(slip["name"] or ""):
        return "".join(f"&#{ord(each)};" for each in characters)
    return f"&amp;{slip['name'] or ''}"


def _data_of(element: Element) -> Data:
    """An element with only text is a string. Others are in arrays, so a second changes no path."""
    data = Ordered({f"@{local_name(name)}": value for name, value in element.items()})
    is_mixed = any((text or "").strip() for text in (element.text, *(e.tail for e in element)))
    if is_mixed or not len(element):
        text = "".join(element.itertext()).strip()
        if not data:
            return text
        if text:
            data["text"] = text
        return data
    children: dict[str, list[Data]] = {}
    for child in element:
        children.setdefault(local_name(child.tag), []).append(_data_of(child))
    for name, values in children.items():
        data[name] = values[0] if len(values) == 1 and isinstance(values[0], str) else values
    return data
