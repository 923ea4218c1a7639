"""What each element's ancestors do to it: where it can show, how faintly, and on what."""

from functools import cached_property
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from pagequilt_fetcher.browser.sight.boxes import (
    EVERYWHERE,
    NOWHERE,
    Area,
    area_of,
    contains,
    cut_by_clip,
    cut_by_path,
    is_speck,
    overlap,
)
from pagequilt_fetcher.browser.sight.snapshot import TEXT, Document
from pagequilt_fetcher.browser.sight.style import FAINT, WHITE, Colour, Style

_SCROLLS = ("auto", "scroll")
_CLIPS = ("hidden", "clip")
_STRANDED_PIXELS = 5000
_FILLS_WINDOW_SLACK = 40  # pixels of margin that a box may leave and still be the whole page


class Surroundings(Struct):
    """Areas are all that scrolling can bring into view, so they may be endless."""

    own: Area  # where the element's own box can show
    flow: Area  # where its content can
    absolute: Area  # where descendants positioned so can, as they escape some of the clipping
    fixed: Area
    backdrop: Colour | None  # None if it is no single colour
    opacity: float = 1.0
    scroller: int = 0  # the node whose scrolling moves it; -1 if it is fixed to the window
    is_upright: bool = True
    is_stacked: bool = False  # within a stacking context other than the root's
    is_sunken: bool = False  # behind the page's ordinary content
    has_painted_text: bool = False  # by `background-clip: text`


class Scene:
    """A document with the style and the surroundings of each node."""

    def __init__(self, document: Document, backdrop: Colour | None = WHITE) -> None:
        self.document = document
        layout = document.layout
        encoded = [*map(bytes, layout.styles)]
        distinct = {
            each: Style(values) for each in set(encoded) if (values := document.style_values(each))
        }
        by_place = [*map(distinct.get, encoded), None]
        self.styles = [by_place[place] for place in document.places]
        self._has_fixed = any(
            style.position == "fixed" and style.visible and style.opacity >= FAINT
            for style in distinct.values()
        )
        self._stacking = set(layout.stacking_contexts.index)
        size = layout.bounds[0][2:] if layout.bounds else (0.0, 0.0)
        self.window = area_of((*document.scrolled, *size))
        self.roots = self._roots()
        self._lends_overflow = next((n for n in self.roots if not self.style(n).overflows), 0)
        self.around = self._descend(self._of_window(backdrop))

    def style(self, node: int) -> Style:
        style = self.styles[node]
        assert style
        return style

    def area(self, node: int) -> Area:
        return area_of(self.document.layout.bounds[self.document.places[node]])

    def fills_window(self, area: Area) -> bool:
        return contains(area, self.window, _FILLS_WINDOW_SLACK)

    @cached_property
    def dialogs(self) -> list[int]:
        """Those that are open."""
        return [
            node
            for node, style in enumerate(self.styles)
            if style and style.visible and not style.is_plain and self._is_dialog(node)
        ]

    def _is_dialog(self, node: int) -> bool:
        attributes = self.document.attributes_of(node)
        return (
            self.document.tags[node] == "dialog"
            or attributes.get("role") in ("dialog", "alertdialog")
            or attributes.get("aria-modal") == "true"
            or "popover" in attributes
        )

    def _roots(self) -> list[int]:
        """<html> and <body>, if they have boxes."""
        document = self.document
        html = [node for node in document.children(0) if self.styles[node]]
        inside = document.children(html[0]) if html else ()
        return html + [n for n in inside if self.styles[n] and document.tags[n] == "body"][:1]

    def _of_window(self, backdrop: Colour | None) -> Surroundings:
        if not self.roots or is_speck(self.window):
            return Surroundings(NOWHERE, NOWHERE, NOWHERE, NOWHERE, None)
        left, top, right, bottom = 0.0, 0.0, inf, inf
        if self.style(self.roots[-1]).grows_left:
            right = self.area(self.roots[0])[2]
            left = right - self.document.size[0]
        left = min(left, *(self.area(root)[0] for root in self.roots))  # vertical writing
        if self._lends_overflow:
            style = self.style(self._lends_overflow)
            if style.overflow_x in _CLIPS:
                left, right = self.window[0], self.window[2]
            if style.overflow_y in _CLIPS and not self._may_be_locked():
                bottom = self.window[3]
        # White default text means a dark colour scheme, whose canvas no style reports.
        if self.style(self.roots[0]).ink.looks_like(WHITE):
            backdrop = None
        reach = left, top, right, bottom
        return Surroundings(reach, reach, reach, self.window, backdrop)

    def _may_be_locked(self) -> bool:
        """Whether scrolling may be off only because a dialog is up, or a script does it."""
        return self._has_fixed or bool(self.dialogs)

    def _descend(self, window: Surroundings) -> list[Surroundings]:
        parents, tags = self.document.parents, self.document.tags
        around = [window] * len(parents)
        for node, style in enumerate(self.styles):
            if style is None or style.is_plain or tags[node] == TEXT:
                around[node] = around[parents[node]] if node else window
            else:
                around[node] = self._enter(node, style, around[parents[node]])
        return around

    def _enter(self, node: int, style: Style, outer: Surroundings) -> Surroundings:
        inner = replace(outer)
        is_root = node in self.roots
        position = "relative" if is_root and style.position != "static" else style.position
        inner.own = {"absolute": outer.absolute, "fixed": outer.fixed}.get(position, outer.flow)
        if position == "fixed" and outer.fixed == self.window:
            inner.scroller = -1
        place = self.document.places[node]
        box = self.document.layout.bounds[place]
        if position == "absolute" and not outer.scroller and self._is_stranded(node):
            inner.own = NOWHERE
        if style.clip or style.clip_path:
            cut = cut_by_clip(style.clip, box) if style.clip else EVERYWHERE
            cut = overlap(cut, cut_by_path(style.clip_path, box))
            inner.own = overlap(inner.own, cut)
            inner.absolute, inner.fixed = overlap(outer.absolute, cut), overlap(outer.fixed, cut)
        inner.flow = inner.own
        if not style.overflows and node != self._lends_overflow:
            inner.flow = self._inside(node, style, inner.own)
            if style.overflow_x in _SCROLLS or style.overflow_y in _SCROLLS:
                inner.scroller = node
        if position != "static" or style.holds_fixed:
            inner.absolute = inner.flow
        if style.holds_fixed:
            inner.fixed = inner.flow
        inner.opacity *= style.opacity
        inner.is_upright &= style.fills_its_bounds
        if place in self._stacking and not is_root:
            inner.is_sunken |= style.sinks and not outer.is_stacked
            inner.is_stacked = True
        if style.paints and style.visible:
            inner.has_painted_text |= style.paints_its_text
            is_flat = style.background.alpha == 1 and not style.has_picture
            inner.backdrop = style.background if is_flat and not style.paints_its_text else None
        return inner

    def _is_stranded(self, node: int) -> bool:
        """`left: 9999px` makes a scroll bar, but nobody crosses that much blank page."""
        parent = self.document.parents[node]
        edge = max(self.window[2], self.area(parent)[2] if self.styles[parent] else 0)
        return self.area(node)[0] > edge + _STRANDED_PIXELS

    def _inside(self, node: int, style: Style, own: Area) -> Area:
        """Where the content of a box that clips or scrolls can show."""
        area = self.area(node)
        port = overlap(area, own)
        left, top, right, bottom = own
        if style.overflow_x != "visible":
            left, right = port[0], port[2]
        if style.overflow_y != "visible":
            top, bottom = port[1], port[3]
        if is_speck((left, top, right, bottom)):
            return NOWHERE
        if style.overflow_x in _SCROLLS:
            left, right = (-inf, right) if style.grows_left else (left, inf)
        if style.overflow_y in _SCROLLS:
            top, bottom = (-inf, bottom) if style.grows_up else (top, inf)
        elif self._is_window_sized(area) and self._may_be_locked():
            bottom = inf
        return left, top, right, bottom

    def _is_window_sized(self, area: Area) -> bool:
        return self.fills_window(area) and contains(self.window, area, _FILLS_WINDOW_SLACK)
