"""A page's visible text, hidden text and links, frames included."""

from pagequilt.engine.html.scripted_links import scripted_target
from pagequilt.web.rendered import Link
from pagequilt.web.urls import is_web_url
from pagequilt_fetcher.browser.sight.sight import BLANK, SEEN, UNREAD, UNSEEN, Sight
from pagequilt_fetcher.browser.sight.snapshot import TEXT

HANDLER_ATTRIBUTE = "data-pagequilt-click"  # where the page's watcher leaves a listener's source
_ADDRESS_ATTRIBUTES = ("data-href", "data-url", "data-link")
_CLICK_ATTRIBUTES = frozenset({"onclick", HANDLER_ATTRIBUTE, *_ADDRESS_ATTRIBUTES})
_BREAK = "\0"  # between blocks; the pages' own line ends are only spaces
_APART = frozenset({"br", "option", "td", "th"})
_MAX_LINK_TEXT = 500  # characters


class Reading:
    def __init__(self, sight: Sight) -> None:
        self.links: list[Link] = []
        self._seen: list[str] = []
        self._unseen: list[str] = []
        strings = sight.document.strings
        self._click_names = {n for n, text in enumerate(strings) if text in _CLICK_ATTRIBUTES}
        self._read(sight)
        self.text = _lines(self._seen)
        self.hidden_text = _lines(self._unseen)

    def _read(self, sight: Sight) -> None:
        document, states, styles = sight.document, sight.states, sight.scene.styles
        tags, ends, strings = document.tags, document.ends, document.strings
        seen, unseen = self._seen, self._unseen
        block_ends = {0}
        skip_to = 0
        for node, tag in enumerate(tags):
            if node < skip_to:
                continue
            if node in block_ends:
                seen.append(_BREAK)
                unseen.append(_BREAK)
            style = styles[node]
            if tag == TEXT:
                text = strings[document.values[node]]
                if states[node] != UNSEEN:
                    seen.append(text)
                if states[node] != SEEN:
                    # The snapshot has no spaces between things that have no boxes.
                    unseen.append(text if style else f" {text} ")
                continue
            if (style and not style.is_inline and tag[0] != ":") or tag in _APART:
                seen.append(_BREAK)
                unseen.append(_BREAK)
                block_ends.add(ends[node])
            elif states[node] == SEEN and tag in ("button", "select", "textarea"):
                seen.append(" ")
            if tag in ("a", "area") or not self._click_names.isdisjoint(document.attributes[node]):
                self._add_link(sight, node)
            if node in sight.frames:
                self._read(sight.frames[node])
                block_ends.add(ends[node])
                skip_to = ends[node]
            elif tag in UNREAD:
                skip_to = ends[node]

    def _add_link(self, sight: Sight, node: int) -> None:
        document = sight.document
        attributes = document.attributes_of(node)
        is_anchor = document.tags[node] in ("a", "area")
        href = attributes.get("href", attributes.get("xlink:href")) if is_anchor else None
        for reference, scripted in ((href, False), (_scripted(sight, node, attributes), True)):
            url = None if reference is None else document.absolute(reference)
            if url and is_web_url(url):
                text = _label(sight, node, attributes)
                rel = attributes.get("rel", "")
                self.links.append(Link(url, text, _can_be_clicked(sight, node), scripted, rel))


def _lines(pieces: list[str]) -> str:
    lines = (" ".join(block.split()) for block in "".join(pieces).split(_BREAK) if block)
    return "\n".join(filter(None, lines))


def _scripted(sight: Sight, node: int, attributes: dict[str, str]) -> str | None:
    href = attributes.get("href", "")
    is_script = href.lstrip()[:11].lower() == "javascript:"
    if not is_script and _CLICK_ATTRIBUTES.isdisjoint(attributes):
        return None
    code = (attributes.get("onclick"), attributes.get(HANDLER_ATTRIBUTE), is_script and href)
    if target := scripted_target(";".join(each for each in code if each)):
        return target
    # These attributes also hold addresses that are no links, such as what to load into the element,
    # so it must be clickable.
    if "data-href" in attributes or node in sight.document.clickable:
        return next(filter(None, map(attributes.get, _ADDRESS_ATTRIBUTES)), None)
    return None


def _label(sight: Sight, link: int, attributes: dict[str, str]) -> str:
    document, states = sight.document, sight.states
    inside = range(link + 1, document.ends[link])
    for left_out in (UNSEEN, None):
        pieces = [
            document.text(node) if document.tags[node] == TEXT else _gap(sight, node)
            for node in inside
            if states[node] != left_out and document.tags[document.parents[node]] not in UNREAD
        ]
        if text := " ".join("".join(pieces).split()):
            return text[:_MAX_LINK_TEXT]
    names = [document.attributes_of(node).get("alt") for node in (link, *inside)]
    names += [attributes.get("aria-label"), attributes.get("title")]
    return " ".join(next(filter(None, names), "").split())[:_MAX_LINK_TEXT]


def _gap(sight: Sight, node: int) -> str:
    style = sight.scene.styles[node]
    return " " if (style and not style.is_inline) or sight.document.tags[node] == "br" else ""


def _can_be_clicked(sight: Sight, link: int) -> bool:
    if sight.document.tags[link] == "area":
        return _is_map_shown(sight, link)
    if sight.states[link] == BLANK:  # an empty link laid over something, or a drawn shape
        return sight.has_visible_box(link)
    return sight.states[link] == SEEN


def _is_map_shown(sight: Sight, area: int) -> bool:
    document = sight.document
    owner = area
    while owner > 0 and document.tags[owner] != "map":
        owner = document.parents[owner]
    attributes = document.attributes_of(owner)
    return f"#{attributes.get('name') or attributes.get('id')}" in sight.shown_maps
