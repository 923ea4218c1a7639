"""Writing elements of a page as safe HTML, and noting what they refer to."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape

from selectolax.lexbor import LexborNode

from pagequilt.engine.clipping import allowed
from pagequilt.engine.clipping.markup import (
    FOLDED_MARK,
    HIDDEN_MARK,
    INDENTED_MARK,
    STRUCK_MARK,
    assets_in_css,
)
from pagequilt.engine.clipping.vocabulary import names_in
from pagequilt.engine.css.declarations import asset_url, clean_style
from pagequilt.engine.html import images
from pagequilt.engine.html.drawings import PIXELS_ATTRIBUTE, size_of_drawing
from pagequilt.engine.html.images import Attributes
from pagequilt.engine.html.marks import MARKS
from pagequilt.engine.html.plain_rows import attributes_in, plain_rows
from pagequilt.engine.html.visibility import NEVER_SHOWN, Visibility
from pagequilt.web.urls import resolve

NEW_TAB = ' target="_blank" rel="noopener noreferrer"'
WIDE_IMAGE = 200  # pixels; narrower ones are icons and spacers, whose size must not give

_SPECIAL_TAGS = frozenset({"a", "img", "input", "video", "image", "use", "textpath"})
_TEMPLATE_TAGS = frozenset({"lineargradient", "radialgradient", "pattern"})
_NEEDS_ESCAPING = re.compile(r"""[&<>"']""").search
_LOCAL_URL = re.compile(r"url\('#([^']+)'\)")
_NAMING_STYLE = re.compile(r"font|var\(|animation", re.I)
_PIXELS = re.compile(r"data:image/(?:png|webp);base64,[A-Za-z0-9+/=]+")
_FRACTION = re.compile(r"\.\d+")
# What the parser writes otherwise than we do, in a plain row.
_TO_REWRITE = re.compile(r"""<(td|a) [^>]*>|["']|&nbsp;""")
_URL_VALUE = re.compile(r"[/(]")


class Writer:
    def __init__(self, base_url: str, visibility: Visibility) -> None:
        self._visibility = visibility
        self._base_url = base_url
        self._written: dict[tuple[str, str | None], str] = {}
        self.words = {"[href", "[src"}
        self.assets: dict[str, None] = {}  # in order of appearance
        self.drawings: dict[str, None] = {}  # ids that SVG elements refer to

    def subtree(
        self, root: LexborNode, mark: str = "", mark_of: Callable[[LexborNode], str] | None = None
    ) -> str:
        """The element and all in it. A mark is written among an element's attributes."""
        # Whoever picks a closed <details> wants to see what is in it.
        mark += " open" if self._visibility.folds(root) else ""
        tag, opening = self.opening(root, mark + STRUCK_MARK * self._visibility.is_struck(root))
        if not tag:
            return opening
        parts = [opening]
        write = parts.append

        def children_of(node: LexborNode, tag: str) -> Iterator[LexborNode]:
            children = node.iter(include_text=True)
            if tag == "tbody" and not mark_of and (rows := plain_rows(node, self._visibility)):
                return self._past_plain_rows(children, rows, write)
            return children

        # A stack in place of recursion: unclosed tags nest real pages thousands deep.
        stack = [(tag, children_of(root, tag), False)]
        while stack:
            _, children, is_folded = stack[-1]
            for child in children:
                if (text := child.text_content) is not None:
                    text = escape(text) if _NEEDS_ESCAPING(text) else text
                    write(
                        f"<span{FOLDED_MARK}>{text}</span>" if is_folded and text.strip() else text
                    )
                elif child.is_element_node:
                    mark = self._visibility_mark(child, is_folded)
                    tag, opening = self.opening(child, mark + mark_of(child) if mark_of else mark)
                    write(opening)
                    if tag:
                        folds = tag == "details" and self._visibility.folds(child)
                        stack.append((tag, children_of(child, tag), folds))
                        break
            else:
                write(f"</{stack.pop()[0]}>")
        return "".join(parts)

    def _past_plain_rows(
        self, children: Iterator[LexborNode], rows: dict[int, str], write: Callable[[str], None]
    ) -> Iterator[LexborNode]:
        """Writes the plain rows itself, and gives each other child when its turn has come."""
        self.words |= {"tr", "td"}
        for child in children:
            if html := rows.get(child.mem_id):
                attributes = child.attributes
                if '"' in html or "'" in html or "&" in html:
                    html = _TO_REWRITE.sub(self._rewritten, html)
                own = "" if MARKS.issuperset(attributes) else self.attributes(attributes)
                write(f"<tr{own}>{html}</tr>")
            else:
                yield child

    def _rewritten(self, found: re.Match[str]) -> str:
        if not (tag := found[1]):
            return escape(unescape(found[0]))
        self.words.add(tag)
        attributes = attributes_in(found[0])
        return f"<{tag}{self.attributes(attributes)}{self._reference(tag, attributes)}>"

    def is_hidden(self, element: LexborNode) -> bool:
        return self._visibility.hides(element)

    def _visibility_mark(self, element: LexborNode, is_in_folded: bool) -> str:
        """So that whatever shows the clip without the site's sheets need not decide again."""
        if self._visibility.hides(element):
            mark = INDENTED_MARK if self._visibility.hides_only_words(element) else HIDDEN_MARK
            return "" if element.tag in NEVER_SHOWN else mark
        if is_in_folded and self._visibility.is_folded(element):
            return FOLDED_MARK
        return STRUCK_MARK if self._visibility.strikes(element) else ""

    def opening(self, node: LexborNode, mark: str = "") -> tuple[str, str]:
        """The tag to close after the element's content, if it has any, and what to write first."""
        tag = node.tag or ""
        if tag not in allowed.TAGS:
            if tag == "canvas" and (picture := self._canvas(node.attributes, mark)):
                return "", picture
            tag = tag.lower()
            if tag in allowed.DROPPED_TAGS:
                return "", self._in_place_of(node, tag, mark)
            tag = safe_tag(tag)
        attributes = node.attributes
        self.words.add(tag)
        if tag == "svg":
            mark += _scalable(attributes)
        elif tag in _SPECIAL_TAGS or tag in _TEMPLATE_TAGS:
            particular = self._particular(node, tag, attributes)
            if particular is None:
                return "", gap(mark)
            mark += particular
        opening = f"<{tag}{self.attributes(attributes) if attributes else ''}{mark}>"
        if tag in allowed.VOID_TAGS:
            return "", opening
        # The parser drops a newline that comes first in these.
        return tag, f"{opening}\n" if tag in ("pre", "textarea") else opening

    def attributes(self, attributes: Attributes) -> str:
        if not attributes.keys().isdisjoint(images.LAZY_BACKGROUNDS):
            attributes = self._with_background(attributes)
        text = ""
        for pair in attributes.items():
            if (written := self._written.get(pair)) is None:
                written = self._written[pair] = self._attribute(pair[0].lower(), pair[1] or "")
            text += written
        return text

    def _attribute(self, name: str, value: str) -> str:
        if name == "class":
            # The name that the usual loader gives an image once it has loaded it.
            classes = ["lazyloaded" if each == "lazyload" else each for each in value.split()]
            self.words.update([f".{each}".lower() for each in classes])
            value = " ".join(classes)
        elif name == "id":
            self.words.add(f"#{value}".lower())
        elif name == "style":
            return self._css_attribute(name, clean_style(value, self._base_url))
        elif name in allowed.PAINT_ATTRIBUTES:
            paint = clean_style(f"fill:{value}", self._base_url)
            return self._css_attribute(name, paint.removeprefix("fill:"))
        elif name in ("face", "font-family"):
            self.words |= names_in(value)
        elif name not in allowed.PLAIN_ATTRIBUTES:
            if not allowed.STATE_ATTRIBUTE.fullmatch(name):
                return ""
            if name[0] == "d" and (
                len(value) > allowed.MAX_DATA_LENGTH or _URL_VALUE.search(value)
            ):
                value = ""
        self.words.add(f"[{name}")
        return f' {name}="{escape(value) if _NEEDS_ESCAPING(value) else value}"'

    def _css_attribute(self, name: str, css: str) -> str:
        if not css:
            return ""
        if "url(" in css:
            self.assets.update(dict.fromkeys(assets_in_css(css)))
            self.drawings.update(dict.fromkeys(_LOCAL_URL.findall(css)))
        if _NAMING_STYLE.search(css):
            self.words |= names_in(css)
        self.words.add(f"[{name}")
        written = escape(css, quote=False).replace('"', "&quot;")
        return f' {name}="{written}"'

    def _with_background(self, attributes: Attributes) -> Attributes:
        for name in images.LAZY_BACKGROUNDS:
            reference = (attributes.get(name) or "").strip()
            if reference.startswith("url("):
                reference = reference[4:].strip("'\") ")
            if "." in reference and (url := asset_url(self._base_url, reference)):
                style = f"{attributes.get('style') or ''};background-image:url('{url}')"
                return {**attributes, "style": style}
        return attributes

    def _particular(self, node: LexborNode, tag: str, attributes: Attributes) -> str | None:
        """The attributes that name a URL, or None if the element is to be left out."""
        if tag == "img":
            return self._image(node, attributes)
        if tag == "input":
            # A browser would fill a password field with the reader's password for this server.
            if (kind := (attributes.get("type") or "").lower()) in ("hidden", "password"):
                return None
            # Tabs that work by CSS alone are a group of radio buttons, and sheets tell a form's
            # buttons apart by name. A field's name would invite the reader's browser to fill it.
            if kind in ("radio", "submit", "button"):
                self.words.add("[name")
                return f' name="{escape(attributes.get("name") or "")}"'
            return ""
        if tag == "video":
            return self._asset("poster", attributes.get("poster") or "")
        return self._reference(tag, attributes)

    def _reference(self, tag: str, attributes: Attributes) -> str:
        name = "href" if "href" in attributes else "xlink:href"
        if name not in attributes:
            return ""
        reference = (attributes[name] or "").strip()
        if tag == "a":
            return self._link(reference) or " data-pq-inert"  # still styled as a link
        if reference.startswith("#"):
            self.drawings[reference[1:]] = None
            return f' xlink:href="{escape(reference)}"'
        if tag == "image" or (tag == "use" and not reference.lower().startswith("data:")):
            return self._asset("xlink:href", reference)
        return ""

    def _canvas(self, attributes: Attributes, mark: str) -> str:
        """As a picture, since a canvas shows nothing where scripts are forbidden."""
        size, pixels = size_of_drawing(attributes), attributes.get(PIXELS_ATTRIBUTE) or ""
        if not (size and _PIXELS.fullmatch(pixels)):
            return ""
        self.words.add("img")
        shown_as: Attributes = {
            **attributes,
            "width": str(size[0]),
            "height": str(size[1]),
            "alt": attributes.get("aria-label"),
        }
        return f'<img{self.attributes(shown_as)}{mark}{_drawing_mark(size)} src="{pixels}">'

    def _link(self, reference: str) -> str:
        url = resolve(self._base_url, reference)
        if not url or not url.startswith(allowed.LINK_SCHEMES):
            return ""
        return f' href="{escape(url) if _NEEDS_ESCAPING(url) else url}"{NEW_TAB}'

    def _asset(self, name: str, reference: str, descriptor: str = "") -> str:
        url = asset_url(self._base_url, reference)
        if not url:
            return ""
        if url.startswith("http"):
            self.assets[url.partition("#")[0]] = None
        return f' {name}="{escape(url)}{descriptor}"'

    def _image(self, node: LexborNode, attributes: Attributes) -> str | None:
        choice = images.choose_image(node)
        if choice is None or (images.is_tracking_pixel(attributes) and not choice.is_lazy):
            return "" if attributes.get("alt") else None
        if choice.reference.startswith("data:") and _fallback_image(next_element(node)):
            return None
        text = self._asset("src", choice.reference)
        if choice.descriptor and text.startswith(' src="http'):
            text += self._asset("srcset", choice.reference, f" {choice.descriptor}")
            text += f' sizes="{escape(choice.sizes)}"' if choice.sizes else ""
        if choice.is_lazy:
            text += " data-pq-lazy"
        if (images.pixels_in(attributes.get("width")) or 0) >= WIDE_IMAGE:
            text += " data-pq-wide"
        return f'{text} loading="lazy"'

    def _in_place_of(self, node: LexborNode, tag: str, mark: str) -> str:
        if tag == "noscript" and (image := _fallback_image(node)) and not _has_real_image(node):
            return self.opening(image, mark)[1]
        attributes = node.attributes
        # A player cannot run here, but it can be reached.
        is_player = tag == "iframe" and "allowfullscreen" in attributes
        address = is_player and (attributes.get("data-src") or attributes.get("src"))
        if address and (link := self._link(address)):
            self.words.add("a")
            return f"<a{link}{mark}>{escape(attributes.get('title') or 'Embedded player')}</a>"
        return "" if tag == "head" else gap(mark)


def _scalable(svg: Attributes) -> str:
    """What lets a large SVG shrink with its tile, where it would be cut off."""
    width, height = (images.pixels_in(_whole(svg.get(name))) for name in ("width", "height"))
    stated = (width, height) if width and height and width >= WIDE_IMAGE else None
    if not (size := size_of_drawing(svg) or stated):
        return ""
    has_view = any(name.lower() == "viewbox" for name in svg)
    return _drawing_mark(size) + ("" if has_view else f' viewBox="0 0 {size[0]} {size[1]}"')


def _whole(length: str | None) -> str:
    return _FRACTION.sub("", length or "")


def _drawing_mark(size: tuple[int, int]) -> str:
    return f' data-pq-drawing="{size[0]} {size[1]}"'


def gap(mark: str = "") -> str:
    """Holds the place of a dropped element, for selectors that count siblings."""
    return f"<template{mark}></template>"


def safe_tag(tag: str) -> str:
    if tag in allowed.TAGS or allowed.CUSTOM_TAG.fullmatch(tag):
        return tag
    return "pre" if tag in allowed.PREFORMATTED_TAGS else allowed.RENAMED_TAGS.get(tag, "span")


def next_element(node: LexborNode) -> LexborNode | None:
    sibling = node.next
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.next
    return sibling


def _fallback_image(node: LexborNode | None) -> LexborNode | None:
    """The image that a <noscript> offers to browsers which will not run the page's loader."""
    return node.css_first("img") if node is not None and node.tag == "noscript" else None


def _has_real_image(noscript: LexborNode) -> bool:
    """Whether the element before or after already shows what the <noscript> would."""
    before = noscript.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    for beside in (before, next_element(noscript)):
        if beside is not None and beside.tag in ("img", "picture"):
            image = beside.css_first("img")
            choice = image and images.choose_image(image)
            if choice and not choice.reference.startswith("data:"):
                return True
    return False
