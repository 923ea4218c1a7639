"""What a visitor sees of a page: which elements are shown, and which are struck out.

This is the only place that decides it. A page that came from the browser carries the answer in
its attributes. Any other is judged by its markup and its stylesheets, in a desktop window.
"""

from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagequilt.engine.css.bundle import Applied
from pagequilt.engine.css.cascade import Attributes, Cascade
from pagequilt.engine.css.effects import INDENT, OPACITY, STRIKE, VISIBILITY

STRUCK_ATTRIBUTE = "data-struck"  # the browser's mark, beside `hidden`
# What these hold is never shown as text.
NEVER_SHOWN = frozenset(
    {"annotation", "annotation-xml", "datalist", "defs", "desc", "head", "metadata", "noembed"}
    | {"noframes", "noscript", "rp", "script", "style", "template", "title"}
)
_STRIKING_TAGS = frozenset({"del", "s", "strike"})
# Scripts fade lazy pictures in, and a transparent checkbox lies under the one that is drawn.
_SHOWN_THOUGH_FAINT = frozenset({"img", "input"})
_MAY_HIDE = "[hidden], [style], [popover], dialog, details, noscript, datalist"

# An element's own state, and what it takes from its ancestors.
_HIDES, _STRIKES, _FOLDS, _FOLDED, _UNSEEN, _STRUCK, _INDENTED = 1, 2, 4, 8, 16, 32, 64


class Visibility:
    """Works each element out when it is first asked about."""

    def __init__(self, dom: LexborHTMLParser, sheets: Sequence[Applied] | None) -> None:
        """`sheets` is None for a page that the browser has judged."""
        self._dom = dom
        self._cascade = None if sheets is None else Cascade(dom, sheets)
        self._states: dict[int, int] = {}
        self._invisible: dict[int, LexborNode] = {}  # beside a part that is made visible again

    def is_shown(self, node: LexborNode) -> bool:
        """Whether a visitor sees this element or text without pressing anything."""
        if node.is_element_node:
            return not self._state(node) & _UNSEEN
        return node.parent is not None and not self._state(node.parent) & (_UNSEEN | _FOLDS)

    def is_struck(self, node: LexborNode) -> bool:
        element = node if node.is_element_node else node.parent
        return element is not None and bool(self._state(element) & _STRUCK)

    def hides(self, element: LexborNode) -> bool:
        """Whether it would be hidden even if all around it were shown."""
        return bool(self._state(element) & _HIDES)

    def hides_only_words(self, element: LexborNode) -> bool:
        """Whether they are pushed out of a box that stays, to show a logo or stars instead."""
        return bool(self._state(element) & _INDENTED)

    def strikes(self, element: LexborNode) -> bool:
        """Whether a strike begins at this element."""
        return bool(self._state(element) & _STRIKES)

    def folds(self, element: LexborNode) -> bool:
        """Whether it is a closed <details>, which shows its summary alone."""
        return bool(self._state(element) & _FOLDS)

    def is_folded(self, element: LexborNode) -> bool:
        """Whether its parent is a closed <details> that keeps it from view."""
        return bool(self._state(element) & _FOLDED)

    def hidden_parts(self) -> Iterator[LexborNode]:
        """Every hidden element or text, some inside others. Quicker than asking about each."""
        affected = self._cascade.affected() if self._cascade else []
        for node in (*self._dom.css(_MAY_HIDE), *affected):
            state = self._judge(node, 0)  # what is around it does not matter here
            if state & _HIDES:
                yield node
            elif state & _FOLDS:
                yield from (part for part in node.iter(include_text=True) if part.tag != "summary")
        yield from list(self._invisible.values())

    def styled(self, scope: LexborNode) -> list[LexborNode]:
        """Every element in `scope` that a stylesheet may hide or strike out, among others."""
        self._state(scope)
        return [*(self._cascade.affected() if self._cascade else ()), *self._invisible.values()]

    def _state(self, element: LexborNode) -> int:
        states = self._states
        if (state := states.get(element.mem_id)) is not None:
            return state
        parent = element.parent
        if parent is not None and (state := states.get(parent.mem_id)) is not None:
            state = states[element.mem_id] = self._judge(element, state)
            return state
        unknown, state = [element], 0
        while (parent := unknown[-1].parent) is not None:
            if (known := states.get(parent.mem_id)) is not None or not parent.is_element_node:
                state = known or 0
                break
            unknown.append(parent)
        for node in reversed(unknown):
            state = states[node.mem_id] = self._judge(node, state)
        return state

    def _judge(self, node: LexborNode, outer: int) -> int:
        tag, attributes = node.tag or "", node.attributes
        effects = self._cascade.effects_on(node, tag, attributes) if self._cascade else ()
        state = outer & (_UNSEEN | _STRUCK)
        if outer & _FOLDS and tag != "summary":
            state |= _FOLDED | _UNSEEN
        if tag == "details" and "open" not in attributes:
            state |= _FOLDS
        is_struck = tag in _STRIKING_TAGS or STRIKE in effects or STRUCK_ATTRIBUTE in attributes
        if is_struck and not outer & _STRUCK:
            state |= _STRIKES | _STRUCK
        if (
            _markup_hides(tag, attributes)
            or (effects and self._style_hides(node, tag, {*effects} - {STRIKE}))
            or (self._invisible and node.mem_id in self._invisible)
        ):
            state |= _HIDES | _UNSEEN
            if effects == {INDENT} and not _markup_hides(tag, attributes):
                state |= _INDENTED
        return state

    def _style_hides(self, node: LexborNode, tag: str, effects: set[str]) -> bool:
        if tag in _SHOWN_THOUGH_FAINT:
            effects -= {OPACITY, VISIBILITY}
        is_leaf = next(node.iter(), None) is None  # most are, and need no search inside
        if not effects or self._is_cloak(node, tag, is_leaf):
            return False
        return effects != {VISIBILITY} or is_leaf or not self._lets_parts_show(node)

    def _is_cloak(self, node: LexborNode, tag: str, is_leaf: bool) -> bool:
        """Some pages hide all that they have until a script has run."""
        if tag in ("html", "body"):
            return True
        body = self._dom.body
        if body is None or not (tag in ("h1", "main") if is_leaf else node.css_first("h1, main")):
            return False
        return 2 * _text_length(node) > _text_length(body)

    def _lets_parts_show(self, invisible: LexborNode) -> bool:
        """Unlike `display`, `visibility` can be undone further in. Notes what stays hidden."""
        assert self._cascade
        shown = {
            node.mem_id: node
            for node in self._cascade.revealed_in(invisible)
            if self._cascade.winners(node).get(VISIBILITY) is False
        }
        holders: dict[int, LexborNode] = {}
        for node in shown.values():
            while node.mem_id != invisible.mem_id and node.parent is not None:
                node = holders[node.parent.mem_id] = node.parent
        for id in holders.keys() - shown.keys():
            for child in holders[id].iter():
                if child.is_element_node and not (child.mem_id in holders or child.mem_id in shown):
                    self._invisible[child.mem_id] = child
        return bool(shown)


def _markup_hides(tag: str, attributes: Attributes) -> bool:
    if tag in NEVER_SHOWN or (tag == "dialog" and "open" not in attributes):
        return True
    return ("hidden" in attributes or "popover" in attributes) and tag not in ("html", "body")


def _text_length(node: LexborNode) -> int:
    unread = node.css("script, style")
    return len(node.text(strip=True)) - sum(len(each.text(strip=True)) for each in unread)
