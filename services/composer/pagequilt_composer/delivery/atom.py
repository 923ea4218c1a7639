"""Writing an Atom document (RFC 4287)."""

from collections.abc import Sequence
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, tostring

from pagequilt.engine.html.nodes import NOT_IN_XML
from pagequilt_composer.delivery.feed_items import Entry

MEDIA_TYPE = "application/atom+xml"


def atom(
    *, id: str, title: str, own_url: str, page_url: str, since: float, entries: Sequence[Entry]
) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, id, title, max((entry.at for entry in entries), default=since), page_url)
    SubElement(feed, "link", rel="self", href=own_url)
    SubElement(SubElement(feed, "author"), "name").text = "pagequilt"
    for entry in entries:
        element = SubElement(feed, "entry")
        _describe(element, entry.id, entry.title, entry.at, entry.link)
        if entry.category:
            SubElement(element, "category", term=entry.category)
        if entry.image:  # offered rather than embedded, so that no reader calls the site unasked
            SubElement(element, "link", rel="enclosure", href=entry.image)
        SubElement(element, "content", type="html").text = entry.html
    text = NOT_IN_XML.sub("", tostring(feed, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}'.encode()


def _describe(element: Element, id: str, title: str, at: float, link: str) -> None:
    SubElement(element, "id").text = id
    SubElement(element, "title").text = title
    SubElement(element, "updated").text = datetime.fromtimestamp(at, UTC).isoformat("T", "seconds")
    SubElement(element, "link", rel="alternate", href=link)
