"""Reading a page's HTML without a browser: its text, links and what it says of itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from selectolax.lexbor import LexborNode

from pagequilt.blobs.crawls import Image
from pagequilt.engine.html.images import choose_image
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.scripted_links import scripted_target
from pagequilt.web.canonical import ROUTES, without_anchor
from pagequilt.web.rendered import Link
from pagequilt.web.urls import MAX_URL_LENGTH, is_web_url, resolve

MAX_LABEL = 300  # characters kept of a link's text or a heading
MAX_META = 2000

_BREAK = "\x01"  # between blocks; white space would not survive being collapsed
_BREAK_BYTES = _BREAK.encode()
_OTHER_SPACES = [each for each in map(chr, range(0x3001)) if each.isspace() and each != " "]
_SPACES = re.compile("  +")
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "center", "details", "div", "dl", "fieldset"}
    | {"figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "main", "nav"}
    | {"ol", "p", "pre", "section", "select", "summary", "table", "ul", "dialog", "menu"}
    | {"figcaption", "legend"}
)
# These start a line and need no break after them: the next one, or their parent's end, gives it.
_LINE_STARTS = frozenset({"br", "hr", "li", "dt", "dd", "tr", "option", "caption"})
_CELLS = frozenset({"td", "th", "button"})
_NOT_TEXT = ("script", "style", "iframe", "title", "desc", "noembed", "noframes")
_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


def label(text: str, limit: int = MAX_LABEL) -> str:
    return " ".join(text.split())[:limit]


@lru_cache(maxsize=8192)
def _web_url(base: str, reference: str) -> str | None:
    url = resolve(base, reference)
    return url if url and is_web_url(url) and len(url) <= MAX_URL_LENGTH else None


def distinct_links(links: Iterable[Link]) -> list[Link]:
    """One link for each URL: a visible one if there is any, and one that may be followed."""
    found: dict[str, Link] = {}
    for link in links:
        first = found.get(link.url)
        if first is None or _standing(link) > _standing(first):
            found[link.url] = link
    return list(found.values())


def _standing(link: Link) -> tuple[bool, bool]:
    return link.visible, "nofollow" not in link.rel


class Markup:
    """One parse of a page. `texts` takes the document apart, so ask for it last."""

    def __init__(self, page: Page) -> None:
        self._dom = page.dom
        by_id: dict[int, list[LexborNode]] = defaultdict(list)
        for node in self._dom.root.traverse() if self._dom.root else ():
            by_id[node.tag_id].append(node)
        self._tagged = {
            nodes[0].tag or "": nodes for nodes in by_id.values() if nodes[0].is_element_node
        }
        self.tags = {tag: len(nodes) for tag, nodes in self._tagged.items()}
        self.base = page.base_url
        # Most references resolve alike on all pages of a folder, which lets them share a cache.
        self._folder = resolve(self.base, "./") or self.base
        self._hidden_roots: list[LexborNode] = []
        self._hidden: set[int] = set()
        for node in page.visibility.hidden_parts():
            if node.mem_id not in self._hidden:
                self._hidden_roots.append(node)
                self._hidden.update([inner.mem_id for inner in node.traverse(include_text=True)])

    def all(self, *tags: str) -> list[LexborNode]:
        return [*chain.from_iterable(self._tagged.get(tag, ()) for tag in tags)]

    def web_url(self, reference: str) -> str | None:
        reference = reference.strip()
        own = reference[:1] in ("", "?", "#") or reference.endswith(":")
        return _web_url(self.base if own else self._folder, reference)

    def title(self) -> str:
        titles = (node for node in self.all("title") if node.parent and node.parent.tag != "svg")
        return next((label(node.text(), MAX_META) for node in titles), "")

    def language(self) -> str:
        return next((label(node.attrs.get("lang") or "") for node in self.all("html")), "")

    def meta(self, *names: str) -> list[str]:
        return [
            label(node.attrs.get("content") or "", MAX_META)
            for node in self.all("meta")
            if (node.attrs.get("name") or "").strip().lower() in names
        ]

    def canonical(self) -> str:
        for node in self.all("link"):
            if "canonical" in (node.attrs.get("rel") or "").lower().split():
                return self.web_url(node.attrs.get("href") or "") or ""
        return ""

    def h1(self) -> list[str]:
        return [_name_of(node) for node in self.all("h1") if node.mem_id not in self._hidden]

    def has_scripts(self) -> bool:
        types = ((node.attrs.get("type") or "").strip().lower() for node in self.all("script"))
        return any(kind in _SCRIPT_TYPES for kind in types)

    def has_plugins(self) -> bool:
        return bool(self.all("object", "embed", "applet"))

    def images(self) -> list[Image]:
        images: dict[str, Image] = {}
        for node in self.all("img"):
            attributes = node.attributes
            choice = choose_image(node)
            if url := choice and self.web_url(choice.reference.partition("#")[0]):
                alt = label(attributes["alt"] or "") if "alt" in attributes else None
                if url not in images or alt is None:
                    images[url] = Image(url, alt)
        return list(images.values())

    def anchor_names(self) -> Iterator[str]:
        yield from (node.id or "" for node in self._dom.css("[id]"))
        yield from (node.attrs.get("name") or "" for node in self._dom.css("a[name]"))

    def inline_styles(self) -> list[str]:
        return [node.attrs.get("style") or "" for node in self._dom.css("[style*='url(' i]")]

    def onward(self) -> list[tuple[str, str]]:
        """The frames and the refresh, which a browser would load by itself: URL and kind."""
        found = [(node.attrs.get("src"), "frame") for node in self.all("iframe", "frame")]
        for node in self.all("meta"):
            if (node.attrs.get("http-equiv") or "").lower() == "refresh":
                target = _REFRESH.match(node.attrs.get("content") or "")
                found.append((target[1] if target else None, "refresh"))
        return [(url, via) for source, via in found if (url := source and self.web_url(source))]

    def links(self) -> list[Link]:
        links = [*self._anchors(self.all("a", "area"), shown=True)]
        for node in self._dom.css("[onclick]"):
            if code := node.attrs.get("onclick"):
                links += self._scripted(node, code)
        for fragment in self._templates():
            links += self._anchors(fragment.css("a[href]"), shown=False)
        return distinct_links(links)

    def texts(self) -> tuple[str, str]:
        """What is shown and what the markup hides, with a line for each block."""
        for tag, nodes in self._tagged.items():
            if tag in _BLOCKS:
                for node in nodes:
                    node.insert_before(_BREAK_BYTES)
                    node.insert_after(_BREAK_BYTES)
            elif tag in _LINE_STARTS or tag in _CELLS:
                gap = b" " if tag in _CELLS else _BREAK_BYTES
                for node in nodes:
                    node.insert_before(gap)
        templates = self._templates()
        for fragment in templates:
            fragment.strip_tags(["script", "style"])
        hidden = [fragment.text(separator=" ") for fragment in templates]
        for node in self.all(*_NOT_TEXT):
            node.decompose(recursive=False)
        for node in self._hidden_roots:
            hidden.append(node.text())
            node.decompose(recursive=False)
        body = self._dom.body
        return _lines(body.text() if body else ""), _lines(_BREAK.join(hidden))

    def _templates(self) -> list[LexborNode]:
        return [part for node in self.all("template") for part in node.template_fragments()]

    def _anchors(self, nodes: Iterable[LexborNode], *, shown: bool) -> Iterator[Link]:
        settled = {""}  # an anchor within the page is no link
        for node in nodes:
            href = node.attrs.get("href") or ""
            page, _, anchor = href.partition("#")
            if anchor.startswith(ROUTES):
                page = without_anchor(href)
            if page in settled:
                continue
            if url := self.web_url(page):
                visible = shown and node.mem_id not in self._hidden
                rel = (node.attrs.get("rel") or "").lower()
                yield Link(url, _name_of(node), visible, False, rel)
                if visible and "nofollow" not in rel:
                    settled.add(page)
            elif href.lower().startswith("javascript:"):
                yield from self._scripted(node, href)

    def _scripted(self, node: LexborNode, code: str) -> Iterator[Link]:
        target = scripted_target(code)
        if url := target and self.web_url(target):
            yield Link(without_anchor(url), _name_of(node), node.mem_id not in self._hidden, True)


def _name_of(node: LexborNode) -> str:
    if text := label(node.text()):
        return text
    named = node.css_first("[aria-label], [alt], [title]")
    names = named.attributes if named else {}
    return label(names.get("aria-label") or names.get("alt") or names.get("title") or "")


def _lines(text: str) -> str:
    # Splitting it into words would be simpler, and take a third longer.
    text = _BREAK.join(filter(None, map(str.strip, text.split(_BREAK))))
    for space in _OTHER_SPACES:
        if space in text:
            text = text.replace(space, " ")
    return _SPACES.sub(" ", text).replace(_BREAK, "\n")
