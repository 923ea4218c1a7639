"""Finding all that a page refers to. This runs in a worker."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from pagequilt.blobs.references import Reference, References, Use, pack_anchors
from pagequilt.engine.html.images import choose_image, sources_in
from pagequilt.web.canonical import without_anchor
from pagequilt.web.urls import resolve
from pagequilt_crawler.markup import MAX_LABEL, Markup

_ATTRIBUTES: tuple[tuple[str, str, Use], ...] = (
    ("a", "href", "link"),
    ("area", "href", "link"),
    ("iframe", "src", "frame"),
    ("frame", "src", "frame"),
    ("img", "src", "image"),
    ("input", "src", "image"),
    ("video", "poster", "image"),
    ("image", "href", "image"),
    ("image", "xlink:href", "image"),
    ("use", "href", "image"),
    ("use", "xlink:href", "image"),
    ("script", "src", "script"),
    *((tag, "src", "media") for tag in ("video", "audio", "source", "track")),
    ("embed", "src", "file"),
    ("object", "data", "file"),
)
# Other relations, such as `preconnect` and `pingback`, name nothing that answers a plain request.
_RELATIONS: dict[str, Use] = {
    "stylesheet": "stylesheet",
    "canonical": "canonical",
    "modulepreload": "script",
    **dict.fromkeys(("icon", "apple-touch-icon", "mask-icon"), "image"),
    **dict.fromkeys(("manifest", "preload", "prefetch", "search"), "file"),
    **dict.fromkeys(("alternate", "next", "prev", "author", "help", "license"), "link"),
}
_PREVIEWS = ("og:image", "twitter:image")
_CSS_URL = re.compile(r"""\burl\(\s*(?:"([^"]*)"|'([^']*)'|([^\s()"']*))\s*\)""", re.I)
_NOT_FETCHED = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.I)  # mailto:, data: and the like


def references_of(markups: Sequence[Markup]) -> References:
    """Of one page, as it was sent and as the browser left it."""
    found: dict[tuple[Use, str], dict[str, None]] = {}
    for markup in markups:
        for use, written in dict.fromkeys(_written(markup)):
            if (written := written.strip()) and not _NOT_FETCHED.match(written):
                address = without_anchor(written)
                anchor = written[len(address) + 1 :].partition(":~:")[0]  # text to scroll to
                if not address and use != "link":
                    continue  # a drawing's reference to its own parts
                url = markup.web_url(address) or resolve(markup.base, address)
                anchors = found.setdefault((use, url or _as_invalid(written)), {})
                if use == "link" and anchor.lower() not in ("", "top", "/", "!"):
                    anchors[anchor] = None
    targets = [Reference(use, url, list(anchors)) for (use, url), anchors in found.items()]
    return References(targets, anchors_of(markups))


def anchors_of(markups: Sequence[Markup]) -> bytes | None:
    if any(via == "refresh" for _, via in markups[-1].onward()):
        return None
    return pack_anchors(name for markup in markups for name in markup.anchor_names())


def _as_invalid(written: str) -> str:
    return f"“{written[:MAX_LABEL]}”"


def _written(markup: Markup) -> Iterator[tuple[Use, str]]:
    for tag, name, use in _ATTRIBUTES:
        yield from ((use, node.attrs.get(name) or "") for node in markup.all(tag))
    for node in markup.all("img", "source"):
        yield from (("image", each) for each in sources_in(node.attrs.get("srcset") or ""))
        if node.tag == "img" and (choice := choose_image(node)):
            yield "image", choice.reference
    for node in markup.all("link"):
        yield from _linked(node)
    for node in markup.all("meta"):
        if (node.attrs.get("property") or node.attrs.get("name")) in _PREVIEWS:
            yield "image", node.attrs.get("content") or ""
    for style in markup.inline_styles():
        yield from (("image", "".join(groups)) for groups in _CSS_URL.findall(style))
    yield from (("link", url) for url, via in markup.onward() if via == "refresh")


def _linked(node: LexborNode) -> Iterator[tuple[Use, str]]:
    relations = (node.attrs.get("rel") or "").lower().split()
    if use := next((use for name, use in _RELATIONS.items() if name in relations), None):
        yield use, node.attrs.get("href") or ""
