"""RSS, Atom and JSON Feed, each read into the names of JSON Feed."""

from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from html import escape
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser

from pagequilt.engine.formats.data import Data, Document, Entry, Ordered
from pagequilt.engine.shortening import shorten
from pagequilt.web.urls import resolve

LONGEST_SUMMARY = 1000  # characters
_MOST_READ = 20 * LONGEST_SUMMARY  # of a summary's HTML
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MEDIA = "{http://search.yahoo.com/mrss/}"
_ATOM = "{http://www.w3.org/2005/Atom}"
_APART = "p, div, br, li, tr, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, dt, dd, figcaption"


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def read_json_feed(data: Data) -> Document | None:
    is_feed = isinstance(data, dict) and "jsonfeed.org/version/" in str(data.get("version"))
    if not is_feed or not isinstance(data.get("items"), list):
        return None
    entries = [_json_entry(each if isinstance(each, dict) else {}) for each in data["items"]]
    return Document(data | {"items": entries}, _string(data, "title"), is_feed=True)


def read_xml_feed(root: Element) -> Document | None:
    kind = local_name(root.tag)
    channel = root if kind == "feed" else root.find("{*}channel")
    if channel is None or kind not in ("rss", "feed", "RDF"):
        return None
    elements = (root if kind == "RDF" else channel).iterfind(
        "{*}entry" if kind == "feed" else "{*}item"
    )
    title = _title_of(_first(_children_of(channel), "title"))
    entries = [_xml_entry(each, root.get(_BASE, "")) for each in elements]
    return Document(Ordered(title=title, items=entries), title, is_feed=True)


def _json_entry(item: dict[str, Data]) -> Entry:
    text = _string(item, "summary", "content_text")
    entry = _entry(
        id=_string(item, "id"),
        title=_string(item, "title"),
        url=_string(item, "url", "external_url"),
        date=_string(item, "date_published", "date_modified"),
        html=escape(text) or _string(item, "content_html"),
        image=_string(item, "image", "banner_image"),
    )
    return Entry(item | entry)


def _xml_entry(element: Element, base: str) -> Entry:
    children = _children_of(element)
    guid = _first(children, "guid", "id")
    id = _text_of(guid)
    links = [each for each in children.get("link", ()) if each.get("rel") in (None, "alternate")]
    url = next(filter(None, (each.get("href") or _text_of(each) for each in links)), "")
    if (
        not url
        and id.startswith("http")
        and guid is not None
        and guid.get("isPermaLink") != "false"
    ):
        url = id
    base = element.get(_BASE, base)
    summary = _first(children, "description", "summary", "encoded", "content")
    return _entry(
        id=id,
        title=_title_of(_first(children, "title")),
        url=(url and base and resolve(base, url)) or url,
        date=_text_of(_first(children, "pubDate", "published", "date", "updated")),
        html=_html_of(element.find(f".//{_MEDIA}description") if summary is None else summary),
        image=next(iter(_pictures_in(element)), ""),
    )


def _entry(*, id: str, title: str, url: str, date: str, html: str, image: str) -> Entry:
    """Only the text of the summary is kept, so none of its markup ever reaches a page."""
    summary = shorten(_plain(html), LONGEST_SUMMARY)
    if not date[:4].isdecimal():
        with suppress(ValueError, OverflowError):
            date = parsedate_to_datetime(date).isoformat()
    id = id or url or f"{date} {title or summary}"
    return Entry(id=id, title=title, url=url, date_published=date, summary=summary, image=image)


def _children_of(element: Element) -> dict[str, list[Element]]:
    """By their names, without those that describe an attached picture or film."""
    children: dict[str, list[Element]] = {}
    for child in element:
        if not child.tag.startswith(_MEDIA):
            children.setdefault(local_name(child.tag), []).append(child)
    return children


def _first(children: dict[str, list[Element]], *names: str) -> Element | None:
    found = (each for name in names for each in children.get(name, ()))
    return next((each for each in found if len(each) or (each.text or "").strip()), None)


def _pictures_in(entry: Element) -> Iterable[str]:
    for each in entry.iter():
        is_picture = each.get("medium") == "image" or each.get("type", "").startswith("image/")
        if (is_picture or each.tag == f"{_MEDIA}thumbnail") and (
            url := each.get("url") or each.get("href")
        ):
            yield url


def _text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _title_of(element: Element | None) -> str:
    """RSS does not say whether a title is HTML. Entities and closing tags give that away."""
    text = _text_of(element)
    is_html = element is not None and (
        element.get("type") == "html"
        or (not element.tag.startswith(_ATOM) and ("</" in text or ("&" in text and ";" in text)))
    )
    return _plain(text) if is_html else text


def _html_of(element: Element | None) -> str:
    if element is None:
        return ""
    if len(element):  # XHTML
        return escape(" ".join(element.itertext()))
    is_text = element.tag.startswith(_ATOM) and element.get("type", "text") == "text"
    return escape(element.text or "") if is_text else element.text or ""


def _plain(html: str) -> str:
    if "<" in html or "&" in html:
        dom = LexborHTMLParser(html[:_MOST_READ])
        dom.strip_tags(["script", "style", "noscript"])
        for block in dom.css(_APART):
            block.insert_before(" ")
            block.insert_after(" ")
        html = dom.body.text() if dom.body else ""
    return " ".join(html.split())


def _string(data: dict[str, Data], *keys: str) -> str:
    return next(
        (str(data[key]) for key in keys if isinstance(data.get(key), str) and data[key]), ""
    )
