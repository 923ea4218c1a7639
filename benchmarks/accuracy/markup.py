"""A small editable element tree, whose elements keep their identity when the page is written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import count

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.page import Page

_VOID = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta"})
_KEY = "data-key"
_keys = count()


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Element | str] = field(default_factory=list)
    parent: Element | None = field(default=None, repr=False)
    key: int = field(default_factory=_keys.__next__)  # the same in every version of a page
    volatile: bool = False  # its own text, link or picture changes from day to day
    choices: tuple[str, ...] = ()  # what its text changes between, if not freely

    def __post_init__(self) -> None:
        self.adopt(self.children)

    def adopt(self, children: list[Element | str]) -> None:
        for child in self.elements:
            if child.parent is self:
                child.parent = None
        self.children = children
        for child in self.elements:
            child.parent = self

    @property
    def elements(self) -> list[Element]:
        return [child for child in self.children if isinstance(child, Element)]

    @property
    def look(self) -> tuple[str, list[str]]:
        return self.tag, self.attributes.get("class", "").split()[:1]

    def walk(self) -> Iterator[Element]:
        waiting = [self]
        while waiting:
            element = waiting.pop()
            yield element
            waiting += reversed(element.elements)

    def ancestors(self) -> Iterator[Element]:
        element = self
        while element.parent is not None:
            element = element.parent
            yield element

    def texts(self) -> list[str]:
        return [
            text
            for child in self.children
            for text in (child.texts() if isinstance(child, Element) else [child])
        ]

    def twins(self) -> list[Element]:
        """Itself and the siblings that look like it."""
        look = self.look
        return [each for each in self.parent.elements if each.look == look] if self.parent else []

    def replace_with(self, *others: Element | str) -> None:
        """Put others in its place, among which it may be itself."""
        if (parent := self.parent) is not None:
            at = parent.children.index(self)
            parent.adopt([*parent.children[:at], *others, *parent.children[at + 1 :]])

    def copy(self, *, same_keys: bool = True) -> Element:
        children = [c if isinstance(c, str) else c.copy(same_keys=same_keys) for c in self.children]
        key = self.key if same_keys else next(_keys)
        return Element(
            self.tag, dict(self.attributes), children, None, key, self.volatile, self.choices
        )

    def html(self, keyed: frozenset[int] = frozenset()) -> str:
        attributes = self.attributes | ({_KEY: str(self.key)} if self.key in keyed else {})
        start = "".join([self.tag, *(f' {n}="{escape(v)}"' for n, v in attributes.items())])
        if self.tag in _VOID:
            return f"<{start}>"
        inner = (escape(c) if isinstance(c, str) else c.html(keyed) for c in self.children)
        return f"<{start}>{' '.join(inner)}</{self.tag}>"


def element(tag: str, *children: Element | str | None, **attributes: str | None) -> Element:
    """`element("p", "Hello", class_="lead")`. Whatever is None is left out."""
    named = {n.rstrip("_").replace("_", "-"): value for n, value in attributes.items() if value}
    return Element(tag, named, [child for child in children if child is not None])


def elements_of(page: Page) -> list[Element]:
    """An editable copy of a page, numbered as its outline is."""
    outline = page.outline
    made = [
        Element(tag, {name: value or "" for name, value in attributes.items()})
        for tag, attributes in zip(outline.tags, outline.attributes, strict=True)
    ]
    # An element comes before the run at which it starts.
    pieces: list[tuple[int, int, int, Element | str]] = [
        *((outline.text_starts[i], 0, outline.parents[i], made[i]) for i in range(1, len(made))),
        *((run, 1, outline.text_owners[run], text) for run, text in enumerate(outline.texts)),
    ]
    for _, _, parent, piece in sorted(pieces, key=lambda piece: piece[:2]):
        made[parent].children.append(piece)
        if isinstance(piece, Element):
            piece.parent = made[parent]
    return made


def publish(root: Element, keys: frozenset[int]) -> tuple[Page, dict[int, LexborNode]]:
    """The page as a site would serve it, and where the elements with these keys are in it."""
    page = Page("<!doctype html>" + root.html(keys))
    found = {int(node.attrs[_KEY] or 0): node for node in page.dom.css(f"[{_KEY}]")}
    for node in page.dom.css(f"[{_KEY}]"):
        del node.attrs[_KEY]
    return page, found
