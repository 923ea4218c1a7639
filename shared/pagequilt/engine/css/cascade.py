"""Which effects a page's stylesheets have on each of its elements.

Few elements are hidden or struck out, so a rule is tried only once an element with its rarest word
has been met, and the cascade is worked out only for the elements that such a rule matches.
"""

from collections.abc import Collection, Mapping, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pagequilt.engine.css.bundle import Applied
from pagequilt.engine.css.compiling import ANY, StyleRule
from pagequilt.engine.css.effects import PLACEMENT, Effect, declared_in, values_of
from pagequilt.engine.css.placement import is_put_away
from pagequilt.engine.css.rulebook import Ranked, Rulebook, rulebook_of

Attributes = Mapping[str, str | None]

_FEW_WORDS = 25  # searching the HTML for each of these costs as much as listing all that it has


class Cascade:
    def __init__(self, dom: LexborHTMLParser, sheets: Sequence[Applied]) -> None:
        self._dom = dom
        self._book = rulebook_of(sheets)
        self._untried = set(self._book.trigger_words)
        self._kinds: set[tuple[str | None, ...]] = set()  # of the elements met so far
        self._affected: dict[int, LexborNode] = {}
        self._searched: set[str] = set()
        self._matches: dict[str, set[int] | None] = {}
        self._names: dict[int, set[str]] = {}  # an element's classes and id, and its ancestors'
        self._try(ANY)

    def effects_on(self, node: LexborNode, tag: str, attributes: Attributes) -> set[str]:
        """The properties that take effect. First ask about its ancestors, or for `affected`."""
        if untried := self._untried:
            kind = tag, attributes.get("class"), attributes.get("id"), *attributes
            if kind not in self._kinds:
                self._kinds.add(kind)
                for word in untried & _words_of(tag, attributes):
                    self._try(word)
        style = attributes.get("style")
        if node.mem_id not in self._affected and not (
            style and any(each.is_on for each in declared_in(style).effects)
        ):
            return set()
        effects = {name for name, is_on in self.winners(node).items() if is_on}
        if PLACEMENT in effects and ("display" in effects or not self._is_put_away(node, style)):
            effects.remove(PLACEMENT)
        return effects

    def affected(self) -> list[LexborNode]:
        """Every element that a sheet may hide or strike out."""
        names = {word for word in self._untried if word[0] in ".#"}
        for word in sorted((self._untried - names) | self._maybe_on_page(names)):
            self._try(word)
        self._untried.clear()
        return list(self._affected.values())

    def revealed_in(self, node: LexborNode) -> list[LexborNode]:
        """The elements in it that may have a `visibility` of their own."""
        selectors = ("[style*=visib i]", *self._book.revealing)
        return [found for each in selectors for found in _select(node, each) or ()]

    def winners(self, node: LexborNode) -> dict[str, bool]:
        """For each property that is declared on the element, whether it is on."""
        attributes = node.attributes
        words = _words_of(node.tag or "", attributes)
        inline = declared_in(attributes.get("style") or "").effects
        effects = self._cascaded(node, words, self._book, inline)
        return {each.property: each.is_on for each in effects}

    def _is_put_away(self, node: LexborNode, style: str | None) -> bool:
        if node.first_child is None and node.tag != "img":
            return False  # most such boxes are arrows and rules, which hold nothing to hide
        words, inline = _words_of(node.tag or "", node.attributes), declared_in(style or "")
        return is_put_away(
            values_of(self._cascaded(node, words, self._book.placings, inline.placings))
        )

    def _cascaded(
        self, node: LexborNode, own: set[str], book: Rulebook, inline: Sequence[Effect]
    ) -> list[Effect]:
        """What is declared on the element, the strongest last."""
        words = own | self._names_around(node)
        ranked: list[Ranked] = []
        for word in book.words & words:
            for place, rule in book.filed_under(word):
                if own.issuperset(rule.own) and words.issuperset(rule.needs):
                    ranked += self._declared(node, book, place, rule)
        ranked += [((each.important, 1, order), each) for order, each in enumerate(inline)]
        return [each for _, each in sorted(ranked)]

    def _declared(
        self, node: LexborNode, book: Rulebook, place: int, rule: StyleRule
    ) -> list[Ranked]:
        """What a rule declares on an element that has its words."""
        ranked = book.ranked(place, rule)
        if (selector := book.selector_of(place, rule)) is None:
            return ranked
        if (matches := self._matching(selector)) is not None:
            return ranked if node.mem_id in matches else []
        # A selector that is not understood may match, if it at least names this element. So it
        # can undo, but not hide.
        return [each for each in ranked if not each[1].is_on] if rule.own else []

    def _names_around(self, node: LexborNode) -> set[str]:
        unknown, outer = [], node.parent
        while outer is not None and outer.mem_id not in self._names:
            unknown.append(outer)
            outer = outer.parent
        names = set() if outer is None else self._names[outer.mem_id]
        for each in reversed(unknown):
            if attributes := each.attributes:
                names = names.union(_names_in(attributes))
            self._names[each.mem_id] = names
        return names

    def _maybe_on_page(self, names: Collection[str]) -> set[str]:
        if len(names) <= _FEW_WORDS:
            html = self._dom.raw_html
            return {name for name in names if name[1:].encode(errors="replace") in html}
        found = {f"#{node.id}" for node in self._dom.css("[id]")}
        for classes in {node.attrs.get("class") for node in self._dom.css("[class]")}:
            found.update(_names_in({"class": classes}))
        return found.intersection(names)

    def _try(self, word: str) -> None:
        self._untried.discard(word)
        for selector in self._book.triggers(word):
            if selector not in self._searched:  # several rules and sheets may share it
                self._searched.add(selector)
                self._matching(selector, affects=True)

    def _matching(self, selector: str, *, affects: bool = False) -> set[int] | None:
        """None if the selector is not understood."""
        if affects or selector not in self._matches:
            nodes = _select(self._dom, selector)
            found = {node.mem_id: node for node in nodes or ()}
            self._matches[selector] = None if nodes is None else set(found)
            self._affected.update(found if affects else {})
        return self._matches[selector]


def _names_in(attributes: Attributes) -> list[str]:
    names = [f".{name}" for name in (attributes.get("class") or "").split()]
    if id := attributes.get("id"):
        names.append(f"#{id}")
    return names


def _words_of(tag: str, attributes: Attributes) -> set[str]:
    return {ANY, tag.lower(), *_names_in(attributes), *[f"[{name}" for name in attributes]}


def _select(scope: LexborHTMLParser | LexborNode, selector: str) -> list[LexborNode] | None:
    try:
        return scope.css(selector)
    except (SelectolaxError, UnicodeError):
        return None
