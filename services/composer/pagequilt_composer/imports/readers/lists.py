"""A list of addresses, and a feed reader's OPML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pagequilt.engine.formats.xml_files import parse_xml
from pagequilt.errors import InputError
from pagequilt_composer.imports.watches import Watch, WatchFile
from pagequilt_composer.sources.address_lists import addresses_in

_MOST_FOLDERS = 50  # one inside another


def read_list(text: str) -> WatchFile:
    if re.search(r"(?i)<opml[\s>]", text[:2000]):
        return read_opml(text)
    addresses = addresses_in(text)
    if not any(each.url for each in addresses):
        first = f" Line {addresses[0].line}: {addresses[0].problem}" if addresses else ""
        raise InputError(f"There is no web address to follow in this.{first}")
    return WatchFile(
        [
            Watch("", each.url, each.title)
            if each.url
            else Watch("", each.text, f"Line {each.line}", refusal=each.problem or "")
            for each in addresses
        ]
    )


def read_opml(text: str) -> WatchFile:
    if not text.lstrip().startswith("<"):
        raise InputError("This is not OPML. Export your subscriptions from the feed reader.")
    root = parse_xml(text.lstrip())
    body = root.find("{*}body")
    if root.tag.rpartition("}")[2].lower() != "opml" or body is None:
        raise InputError("This is XML, but not OPML. To follow one feed, add its address.")
    feeds: dict[str, Watch] = {}
    for watch in _outlines(body, folder="", depth=0):
        first = feeds.setdefault(watch.url, watch)  # a feed is listed once in each of its folders
        first.tags = list(dict.fromkeys(first.tags + watch.tags))
    return WatchFile(list(feeds.values()))


def _outlines(parent: Element, folder: str, depth: int) -> Iterator[Watch]:
    if depth > _MOST_FOLDERS:
        raise InputError(f"The OPML has folders nested more than {_MOST_FOLDERS} deep.")
    for outline in parent.iterfind("{*}outline"):
        given = {name.lower(): value.strip() for name, value in outline.items()}
        title = given.get("title") or given.get("text", "")
        feed = re.sub(r"(?i)^feed:(?=http)|^feed(?=://)", _web_scheme, given.get("xmlurl", ""))
        if url := feed or given.get("url") or given.get("htmlurl"):
            watch = Watch("", url, title, {"render": "never"} if feed else {})
            categories = (each.split("/")[-1] for each in given.get("category", "").split(","))
            watch.tags = [folder] if folder else [each for each in categories if each.strip()]
            if given.get("type") == "include":
                watch.refusal = "This names another OPML file. Download that, and import it."
            if given.get("iscomment") == "true":
                watch.settings["paused"] = True
            yield watch
        elif not len(outline) and given.get("type"):
            yield Watch("", title, title, refusal="This entry has no address.")
        yield from _outlines(outline, folder if url else title, depth + 1)


def _web_scheme(found: re.Match[str]) -> str:
    return "" if found[0].endswith(":") else "http"
