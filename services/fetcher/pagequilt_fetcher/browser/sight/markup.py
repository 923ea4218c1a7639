"""A rendered page as one HTML document, with `hidden` on what a visitor cannot see."""

import re
from functools import lru_cache

from msgspec import Struct

from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.visibility import STRUCK_ATTRIBUTE
from pagequilt_fetcher.browser.sight import nesting
from pagequilt_fetcher.browser.sight.inline_styles import inline_style_of
from pagequilt_fetcher.browser.sight.reading import HANDLER_ATTRIBUTE
from pagequilt_fetcher.browser.sight.sight import SEEN, UNSEEN, Sight
from pagequilt_fetcher.browser.sight.snapshot import TEXT, Document

CSS_ATTRIBUTE = "data-pagequilt-css"  # where the page's watcher leaves rules that scripts made
NODE_ATTRIBUTE = "data-pagequilt-node"  # the number that the browser knows an element by

_DROPPED = frozenset({"noscript", "template", "noembed", "noframes"})
_DROPPED_WHEN_SCOPED = frozenset({"head", "style", "link", "meta", "base", "script"})
_ONLY_TEXT = frozenset({"script", "style", "title", "textarea"})
_NEVER_MARKED = nesting.IN_HEAD | {"html", "head", "body", "br", "wbr", "source", "track", "param"}
_NEVER_MARKED |= {"map", "area", "col", "colgroup", "option", "optgroup"}
_CELLS = ("td", "th")  # a hidden cell would shift the rest of its row
_URLS = frozenset({"href", "src", "poster", "action", "cite", "background", "data-src"})
_URL_LISTS = frozenset({"srcset", "data-srcset"})
_LEFT_OUT = frozenset(
    {"hidden", "nonce", "srcdoc", NODE_ATTRIBUTE, CSS_ATTRIBUTE, HANDLER_ATTRIBUTE}
)
# A click or a script changes what is chosen, but not the attribute, which styles and readers go by.
_CHOSEN = {"input": "checked", "option": "selected"}
_STALE_META = ("content-type", "refresh", "content-security-policy")
_ATTRIBUTE_NAME = re.compile(r"""[^\s"'<>/=\0]+""")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(,+(?=\s|$)|\s[^,]*|$)")
_RENAMED_CSS = "<style>{}</style>".format(
    "".join(
        f"[data-tag={tag}]{{display:{display}}}"
        for tag, display in {
            "table": "table",
            "thead": "table-header-group",
            "tbody": "table-row-group",
            "tr": "table-row",
            "td": "table-cell",
            "th": "table-cell",
        }.items()
    )
)

_name_for = lru_cache(maxsize=4096)(nesting.name_for)
_opened_by = lru_cache(maxsize=4096)(nesting.opened_by)


class _Open(Struct):
    """An element whose end tag is still to be written."""

    end: int  # the first node after it
    name: str
    around: int  # as in `nesting`
    at: int  # where its start tag is in the output
    paragraph: "_Open | None" = None  # the <p> that a block here would close
    is_hidden: bool = False
    styled_ancestor: int | None = None  # the nearest node that was given an inline style
    is_scoped: bool = False  # in a frame or a shadow host


def write_html(sight: Sight, *, with_nodes: bool = False) -> str:
    writer = _Writer(with_nodes)
    writer.write(sight, _Open(0, "", 0, 0))
    return "".join(writer.out)


def node_of(outline: Outline, index: int) -> int:
    """In a page that was written `with_nodes`; in any other, 0."""
    given = outline.attributes[index].get(NODE_ATTRIBUTE) or ""
    return int(given) if given.isdecimal() else 0


class _Writer:
    def __init__(self, with_nodes: bool) -> None:
        self._with_nodes = with_nodes
        self.out: list[str] = []
        self._head_at = 0
        self._known: dict[tuple[str, tuple[int, ...]], str] = {}

    def write(self, sight: Sight, outer: _Open) -> None:
        document, states, out = sight.document, sight.states, self.out
        tags, strings, values = document.tags, document.strings, document.values
        top = _Open(len(tags), outer.name, outer.around, outer.at, outer.paragraph)
        top.is_hidden, top.is_scoped = outer.is_hidden, outer.is_scoped
        stack = [top]
        skip_to = 1
        for node, tag in enumerate(tags):
            if node < skip_to:
                continue
            while node >= top.end:
                out.append(f"</{stack.pop().name}>")
                top = stack[-1]
            if tag == TEXT:
                text = _escaped(strings[values[node]])
                if states[node] == UNSEEN and not top.is_hidden:
                    text = _hidden_text(text, top)
                out.append(text)
            elif tag[0] in "#:":
                if tag == "#doctype" and not top.is_scoped:
                    out.append(_doctype(document))
            elif (opened := self._start(sight, node, top)) is None:
                skip_to = document.ends[node]
            elif opened is not top:
                stack.append(top := opened)
        out.extend(f"</{each.name}>" for each in reversed(stack[1:]))

    def _start(self, sight: Sight, node: int, parent: _Open) -> _Open | None:
        """Write a start tag, and return the element that it opens.

        Returns None if nothing inside is left to write, and `parent` if the element is left out but
        its content is kept.
        """
        document, out = sight.document, self.out
        tag = document.tags[node]
        if _is_dropped(document, node, parent):
            return None
        name = self._name(sight, node, parent)
        if not name:
            return parent
        is_html = not parent.around & nesting.DRAWING
        paragraph = parent.paragraph
        if paragraph and is_html and name in nesting.CLOSES_P:
            if paragraph.name == "p":
                paragraph.name = "div"
                out[paragraph.at] = '<div data-tag="p"' + out[paragraph.at][2:]
            paragraph = None
        marked = sight.states[node] != SEEN and _is_marked(sight, node, parent)
        opened = _Open(
            document.ends[node],
            name,
            _opened_by(name, parent.around),
            len(out),
            None if name == "button" else paragraph,
            marked or parent.is_hidden,
            parent.styled_ancestor,
            parent.is_scoped or node in document.shadow_hosts,
        )
        if name == "p":
            opened.paragraph = opened
        attributes = self._attributes(sight, node, parent, opened)
        if (style := sight.scene.styles[node]) and style.is_struck:
            attributes += f" {STRUCK_ATTRIBUTE}"
        if self._with_nodes:
            attributes += f' {NODE_ATTRIBUTE}="{document.node_ids[node]}"'
        out.append(f"<{name}{attributes}{' hidden' if marked else ''}>")
        if node in sight.frames:
            opened.is_scoped = True
            self.write(sight.frames[node], opened)
        elif is_html and name in nesting.VOID:
            return None
        elif is_html and name in _ONLY_TEXT:
            out.append(_only_text(document, node))
        elif tag not in ("iframe", "frame"):
            self._after_start(document, node, name)
            return opened
        out.append(f"</{name}>")
        return None

    def _name(self, sight: Sight, node: int, parent: _Open) -> str:
        tag = sight.document.tags[node]
        if not parent.name and tag == "html":
            return tag
        if parent.name == "html" and tag in ("head", "body", "frameset"):
            return "head" if tag == "head" else "body"
        name = _name_for("iframe" if node in sight.frames else tag, parent.name, parent.around)
        if name == "table" and not nesting.is_sound_table(sight.document, node):
            name = "div"
        if name == "div" and self._head_at and (tag == "table" or tag in nesting.TABLE_PARTS):
            self.out[self._head_at] = _RENAMED_CSS
        return name

    def _after_start(self, document: Document, node: int, name: str) -> None:
        if name == "head":
            self.out.append('<meta charset="utf-8">')
            self._head_at = len(self.out)
            self.out.append("")
        elif name == "body":
            if css := document.attributes_of(document.parents[node]).get(CSS_ATTRIBUTE):
                # Adopted sheets override all others, so they go last in the head.
                self.out.insert(self._end_of_head(), f"<style>{_raw_css(css)}</style>")
        elif name == "pre" and document.ends[node] > node + 1:
            # Parsers drop the first newline of a <pre>.
            self.out.append("\n" * document.text(node + 1).startswith("\n"))

    def _end_of_head(self) -> int:
        return self.out.index("</head>") if self._head_at else len(self.out)

    def _attributes(self, sight: Sight, node: int, parent: _Open, opened: _Open) -> str:
        document = sight.document
        tag = document.tags[node]
        if tag == opened.name and not opened.is_scoped and tag not in _CHOSEN:
            key = tag, document.attributes[node]
            if (known := self._known.get(key)) is None:
                known = self._known[key] = _written(document, tag, document.attributes_of(node))
            return known
        attributes = document.attributes_of(node)
        if tag in _CHOSEN and node in document.chosen:
            attributes.setdefault(_CHOSEN[tag], "")
        elif tag in _CHOSEN:
            attributes.pop(_CHOSEN[tag], None)
        if node in sight.frames or tag in ("iframe", "frame"):
            inner = document.frames.get(node)
            attributes = {name: attributes[name] for name in ("id", "class") if name in attributes}
            attributes["data-frame"] = inner.url if inner and inner.url[:4] == "http" else ""
        elif tag != opened.name:
            attributes["data-tag"] = tag
        if opened.is_scoped:
            attributes.pop("style", None)
            in_drawing = bool(parent.around & nesting.DRAWING)
            style = inline_style_of(document, node, parent.styled_ancestor, in_drawing=in_drawing)
            if style and not opened.is_hidden:
                attributes["style"], opened.styled_ancestor = style, node
        return _written(document, tag, attributes)


def _is_dropped(document: Document, node: int, parent: _Open) -> bool:
    tag = document.tags[node]
    if tag in _DROPPED or (parent.is_scoped and tag in _DROPPED_WHEN_SCOPED):
        return True
    if parent.name in nesting.TABLE_FRAME:
        return tag not in nesting.TABLE_PARTS
    if tag == "meta":
        attributes = document.attributes_of(node)
        return "charset" in attributes or attributes.get("http-equiv", "").lower() in _STALE_META
    if parent.around & nesting.SELECT:
        return tag in _ONLY_TEXT
    return parent.name == "head" and tag not in nesting.IN_HEAD


def _is_marked(sight: Sight, node: int, parent: _Open) -> bool:
    """Whether an element in which nothing is seen gets the `hidden` attribute."""
    document = sight.document
    tag = document.tags[node]
    if parent.is_hidden or tag in _NEVER_MARKED:
        return False
    has_box = document.places[node] >= 0
    if sight.states[node] == UNSEEN:
        return not (has_box and tag in _CELLS)
    if parent.around & nesting.DRAWING or (has_box and tag in _CELLS):
        return False
    return sight.is_out_of_sight(node)


def _hidden_text(text: str, parent: _Open) -> str:
    if parent.around & nesting.SELECT:
        return text
    name = "tspan" if parent.around & nesting.DRAWING else "span"
    return f"<{name} hidden>{text}</{name}>"


def _only_text(document: Document, node: int) -> str:
    tag = document.tags[node]
    children = (child for child in document.children(node) if document.tags[child] == TEXT)
    text = "".join(map(document.text, children))
    attributes = document.attributes_of(node)
    if tag == "style":
        return _raw_css(attributes.get(CSS_ATTRIBUTE, text))
    if tag == "script":  # code has done its work, and often differs from visit to visit
        is_data = attributes.get("type", "").lower() == "application/ld+json"
        return text.replace("<", "\\u003c") if is_data else ""
    return "\n" * (tag == "textarea" and text.startswith("\n")) + _escaped(text)


def _written(document: Document, tag: str, attributes: dict[str, str]) -> str:
    written = []
    for name, value in attributes.items():
        if name in _LEFT_OUT or not _ATTRIBUTE_NAME.fullmatch(name):
            continue
        if name in _URLS and value and (value[0] != "#" or tag in ("a", "area")):
            value = document.base_url if tag == "base" else document.absolute(value) or value
        elif name in _URL_LISTS:
            value = _CANDIDATE.sub(lambda c: (document.absolute(c[1]) or c[1]) + c[2], value)
        written.append(f' {name}="{_escaped(value).replace(chr(34), "&quot;")}"')
    return "".join(written)


def _doctype(document: Document) -> str:
    """It decides whether the page is laid out in quirks mode."""
    public, system = (re.sub(r'[">]', "", each) for each in document.doctype_ids)
    ids = f' PUBLIC "{public}"' + (f' "{system}"' if system else "") if public else ""
    return f"<!DOCTYPE html{ids}>"


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _raw_css(css: str) -> str:
    return re.sub(r"(?i)</(style)", r"<\\/\1", css)
