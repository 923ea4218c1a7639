"""Boxes that lie over or under something without being around it in the tree."""

from functools import cached_property
from typing import NamedTuple

from pagequilt_fetcher.browser.sight.boxes import (
    EVERYWHERE,
    Area,
    Bands,
    contains,
    is_speck,
    overlap,
)
from pagequilt_fetcher.browser.sight.snapshot import TEXT
from pagequilt_fetcher.browser.sight.style import FAINT, Colour
from pagequilt_fetcher.browser.sight.surroundings import Scene

PICTURES = frozenset({"img", "svg", "video", "canvas", "iframe", "frame", "object", "embed"})
# Subtracted from the paint order of a box with a negative z-index, which Chromium lists after its
# parent though it is painted behind.
_SUNKEN = 10**9
_GLYPH_SLACK = 3  # pixels by which a line's box may stick out while its letters do not


class _Cover(NamedTuple):
    area: Area
    order: int
    node: int


class Layers:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._document = scene.document
        self._covers: Bands[_Cover] = Bands()
        self._dismissible: dict[int, bool] = {}
        self.top_order = -_SUNKEN  # nothing painted this late or later is covered
        for node in self._painted:
            if area := self._covered_by(node):
                cover = _Cover(area, self.order(node), node)
                self._covers.add(area, cover)
                self.top_order = max(self.top_order, cover.order)

    def order(self, node: int) -> int:
        order = self._document.layout.paint_orders[self._document.places[node]]
        return order - _SUNKEN if self._scene.around[node].is_sunken else order

    def is_covered(self, node: int, area: Area) -> bool:
        """Whether an opaque box hides this area of the node, however the visitor scrolls."""
        order, around = self.order(node), self._scene.around
        for cover in self._covers.near(area):
            if cover.order > order and contains(cover.area, area, _GLYPH_SLACK):
                scroller = around[node].scroller
                moves_along = around[self._document.parents[cover.node]].scroller == scroller
                hides_all = cover.area == EVERYWHERE or (
                    scroller > 0 and contains(cover.area, self._scene.area(scroller))
                )
                if (moves_along or hides_all) and not self._is_dismissible(cover.node):
                    return True
        return False

    def sets_off(self, node: int, area: Area, ink: Colour) -> bool:
        """Whether a picture or another colour lies under text that is its parent's colour."""
        ends = self._document.ends
        for other in self._backgrounds.near(area):
            style = self._scene.style(other)
            is_ancestor = other < node < ends[other]
            if not is_ancestor and not is_speck(overlap(area, self._scene.area(other))):
                is_picture = style.has_picture or self._document.tags[other] in PICTURES
                if is_picture or not style.background.looks_like(ink):
                    return True
        return False

    @cached_property
    def _painted(self) -> list[int]:
        scene, tags = self._scene, self._document.tags
        return [
            node
            for node, style in enumerate(scene.styles)
            if style
            and (style.paints or tags[node] in PICTURES)
            and tags[node] != TEXT
            and style.visible
            and scene.around[node].opacity >= FAINT
            and node not in scene.roots
        ]

    @cached_property
    def _backgrounds(self) -> Bands[int]:
        backgrounds: Bands[int] = Bands()
        for node in self._painted:
            backgrounds.add(self._scene.area(node), node)
        return backgrounds

    def _covered_by(self, node: int) -> Area | None:
        scene = self._scene
        style, around = scene.style(node), scene.around[node]
        is_opaque = style.background.alpha * around.opacity == 1 and not style.paints_its_text
        if not is_opaque or not around.is_upright or style.position == "sticky":
            return None
        # The bounds of a wrapped inline box take in its neighbours.
        if style.is_inline and style.position in ("static", "relative"):
            return None
        area = overlap(scene.area(node), around.own)
        if is_speck(area):
            return None
        if around.scroller == -1:
            if contains(area, scene.window, 1):
                return EVERYWHERE
            if self._document.size[1] > scene.window[3] - scene.window[1]:
                return None  # the page scrolls out from under it
        return area

    def _is_dismissible(self, cover: int) -> bool:
        if cover not in self._dismissible:
            scene, document = self._scene, self._document
            end = document.ends[cover]
            is_backdrop = scene.around[cover].scroller == -1 or scene.fills_window(
                scene.area(cover)
            )
            self._dismissible[cover] = any(
                is_backdrop or dialog <= cover < document.ends[dialog] or cover < dialog < end
                for dialog in scene.dialogs
            ) or any(self._may_dismiss(node, is_backdrop) for node in range(cover, end))
        return self._dismissible[cover]

    def _may_dismiss(self, node: int, in_overlay: bool) -> bool:
        """Whether pressing this may close a cover. On an overlay, even a plain link may."""
        tag = self._document.tags[node]
        if tag == "a" and not in_overlay:
            return self._document.attributes_of(node).get("href", "#") == "#"
        return tag in ("button", "iframe") or node in self._document.clickable
