"""Which nodes a visitor can see, if they wait, scroll and dismiss dialogs."""

from functools import cached_property

from pagequilt_fetcher.browser.sight.boxes import Area, is_speck, overlap
from pagequilt_fetcher.browser.sight.layers import PICTURES, Layers
from pagequilt_fetcher.browser.sight.snapshot import TEXT, Document
from pagequilt_fetcher.browser.sight.style import FAINT, SMALLEST_FONT, WHITE, Colour, Style
from pagequilt_fetcher.browser.sight.surroundings import Scene

# What a node amounts to. An element that holds both kinds of text is SEEN.
BLANK, SEEN, UNSEEN = 0, 1, 2

WIDGETS = frozenset({"input", "button", "select", "textarea", "progress", "meter", "audio", "hr"})
# Their text is not for reading, so it is neither seen nor hidden.
UNREAD = frozenset(
    {"head", "script", "style", "template", "noscript", "noframes", "noembed", "title", "desc"}
    | {"metadata", "datalist", "iframe", "annotation", "annotation-xml"}
)
_SHOWS_ITSELF = PICTURES | WIDGETS | {"::before", "::after"}
_SPACES = " \t\n\r\f\u00a0\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"


class Sight:
    def __init__(
        self, document: Document, *, backdrop: Colour | None = WHITE, shown: bool = True
    ) -> None:
        self.document = document
        self.scene = Scene(document, backdrop)
        self._shown = shown
        self._layers = Layers(self.scene)
        self._in_svg = {
            node
            for svg, tag in enumerate(document.tags)
            if tag == "svg"
            for node in range(svg, document.ends[svg])
        }
        self.states = self._judge()
        self.frames = {
            node: Sight(
                inner, backdrop=self.scene.around[node].backdrop, shown=self.states[node] == SEEN
            )
            for node, inner in document.frames.items()
        }

    @cached_property
    def shown_maps(self) -> set[str | None]:
        """The `usemap` of each image that can be seen."""
        return {
            self.document.attributes_of(node).get("usemap")
            for node, tag in enumerate(self.document.tags)
            if tag == "img" and self.states[node] == SEEN
        }

    def is_out_of_sight(self, node: int) -> bool:
        """Whether an element is kept from view, rather than just empty."""
        style = self.scene.styles[node]
        if style is None or not style.visible or self.scene.around[node].opacity < FAINT:
            return True
        left, top, right, bottom = self._showing(node, style)
        return right < left or bottom < top or not self._shown

    def has_visible_box(self, node: int) -> bool:
        if self.is_out_of_sight(node):
            return False
        area = self._showing(node, self.scene.style(node))
        return not is_speck(area) and not self._layers.is_covered(node, area)

    def _showing(self, node: int, style: Style) -> Area:
        around = self.scene.around[node]
        return overlap(self.scene.area(node), around.flow if style.is_plain else around.own)

    def _judge(self) -> list[int]:
        document, styles = self.document, self.scene.styles
        tags, parents, values = document.tags, document.parents, document.values
        strings = document.strings
        states = [BLANK] * len(tags)
        for node in range(len(tags) - 1, 0, -1):
            tag, style, state = tags[node], styles[node], states[node]
            if tag == TEXT:
                if not strings[values[node]].strip(_SPACES):
                    continue
                state = SEEN if style and self._is_readable(node, style) else UNSEEN
            elif tag in UNREAD:
                state = SEEN if tag == "iframe" and self.has_visible_box(node) else BLANK
            elif state == SEEN or style is None:
                pass
            elif (tag in _SHOWS_ITSELF or style.has_picture) and self.has_visible_box(node):
                state = SEEN
                if tag in ("select", "textarea"):  # which draw their text themselves
                    states[node : document.ends[node]] = [SEEN] * (document.ends[node] - node)
            elif state == UNSEEN and style.background.alpha and self._is_bar(node, states):
                state = BLANK
            states[node] = state
            if state and states[parents[node]] != SEEN:
                states[parents[node]] = state
        return states

    def _is_bar(self, node: int, states: list[int]) -> bool:
        """A painted box that is seen though its label is not, as a progress bar is."""
        document = self.document
        has_words = any(document.tags[c] == TEXT and states[c] for c in document.children(node))
        return not has_words and self.has_visible_box(node)

    def _is_readable(self, node: int, style: Style) -> bool:
        around, layout = self.scene.around[node], self.document.layout
        if not style.visible or around.opacity < FAINT or not self._shown:
            return False
        place = self.document.places[node]
        left, top, width, height = layout.bounds[place]
        area = left, top, right, bottom = left, top, left + width, top + height
        clip = around.flow
        # The usual case is spelt out: this runs for every text on the page.
        if left < clip[0] or top < clip[1] or right > clip[2] or bottom > clip[3]:
            area = left, top, right, bottom = overlap(area, clip)
        if right - left <= 1 or bottom - top < SMALLEST_FONT:
            return False
        may_be_covered = around.is_sunken or layout.paint_orders[place] < self._layers.top_order
        if may_be_covered and self._layers.is_covered(node, area):
            return False
        if node in self._in_svg:  # which has its own scale and paint
            return True
        if not style.is_legible:
            return False
        if style.is_outlined or around.has_painted_text:
            return True
        if style.ink.alpha * around.opacity < FAINT:
            return False
        if around.backdrop and style.ink.looks_like(around.backdrop):
            return self._layers.sets_off(node, area, style.ink)
        return True
