"""Which effects a page's stylesheets have on each of its elements.

Few elements are hidden or struck out, so a rule is tried only once an element with its rarest word
has been met, and the cascade is worked out only for the elements that such a rule matches.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pagequilt.engine.css.bundle import Applied
from pagequilt.engine.css.compiling import (
    ANY,
    CompiledSheet,
    StyleRule,
    decode_rules,
    layer_of,
)
from pagequilt.engine.css.effects import effects_of
from pagequilt.engine.css.media import holds
from pagequilt.engine.css.selectors import specificity

Attributes = Mapping[str, str | None]

_SCOPE = re.compile(r"@scope \((.*)\) to ")


class _Sheet(NamedTuple):
    compiled: CompiledSheet
    layer: str
    prefix: str  # confines the selectors of a shadow root's sheet
    is_sure: bool  # False if it may not apply, and so can only undo


class Cascade:
    def __init__(self, dom: LexborHTMLParser, sheets: Sequence[Applied]) -> None:
        self._dom = dom
        self._sheets = list(_that_apply(sheets))
        self._untried = {key for each in self._sheets for key in each.compiled.triggers}
        self._kinds: set[tuple[str | None, ...]] = set()  # of the elements met so far
        self._affected: dict[int, LexborNode] = {}
        self._matches: dict[str, set[int] | None] = {}
        self._rules: dict[str, list[tuple[int, StyleRule]]] = {}
        self._try(ANY)

    def effects_on(self, node: LexborNode, tag: str, attributes: Attributes) -> set[str]:
        """The properties that take effect. Its ancestors must have been asked about before."""
        if untried := self._untried:
            kind = tag, attributes.get("class"), attributes.get("id"), *attributes
            if kind not in self._kinds:
                self._kinds.add(kind)
                for word in untried & _words_of(tag, attributes):
                    self._try(word)
        style = attributes.get("style")
        if node.mem_id in self._affected or (style and any(e.is_on for e in effects_of(style))):
            return {name for name, is_on in self.winners(node).items() if is_on}
        return set()

    def affected(self) -> list[LexborNode]:
        """Every element that a sheet may hide or strike out."""
        html = self._dom.raw_html
        for word in list(self._untried):
            if word[0] not in ".#" or word[1:].encode(errors="replace") in html:
                self._try(word)
        self._untried.clear()
        return list(self._affected.values())

    def revealed_in(self, node: LexborNode) -> list[LexborNode]:
        """The elements in it that may have a `visibility` of their own."""
        selectors = (each for sheet in self._sheets for each in sheet.compiled.revealing)
        return [n for each in ("[style*=visib i]", *selectors) for n in _select(node, each) or ()]

    def winners(self, node: LexborNode) -> dict[str, bool]:
        """For each property that is declared on the element, whether it is on."""
        own = _words_of(node.tag or "", node.attributes) | {ANY}
        words, outer = set(own), node.parent
        while outer is not None and outer.is_element_node:
            words |= _words_of("", outer.attributes)
            outer = outer.parent
        ranked: list[tuple[tuple[int, ...], str, bool]] = []
        for word in words:
            for place, rule in self._filed_under(word):
                if own.issuperset(rule.own) and words.issuperset(rule.needs):
                    ranked += self._ranked(node, place, rule)
        for order, effect in enumerate(effects_of(node.attributes.get("style") or "")):
            ranked.append(((effect.important, 1, order), effect.property, effect.is_on))
        return {name: is_on for _, name, is_on in sorted(ranked)}

    def _ranked(
        self, node: LexborNode, place: int, rule: StyleRule
    ) -> Iterator[tuple[tuple[int, ...], str, bool]]:
        sheet = self._sheets[place]
        matches = self._matching(sheet.prefix + rule.selector)
        # A selector that is not understood may match, if it at least names this element.
        if not (rule.own if matches is None else node.mem_id in matches):
            return
        layer = self._layer_ranks.get(_joined(sheet.layer, rule.layer), len(self._layer_ranks))
        weight = (*specificity(rule.selector), place, rule.order)
        for order, (name, is_on, important) in enumerate(rule.effects):
            # A rule that may or may not match can undo, but not hide.
            if not is_on or (sheet.is_sure and matches is not None):
                yield (important, 0, -layer if important else layer, *weight, order), name, is_on

    def _try(self, word: str) -> None:
        self._untried.discard(word)
        for sheet in self._sheets:
            for selector in sheet.compiled.triggers.get(word, ()):
                self._matching(sheet.prefix + selector, affects=True)

    def _matching(self, selector: str, *, affects: bool = False) -> set[int] | None:
        """None if the selector is not understood."""
        if affects or selector not in self._matches:
            nodes = _select(self._dom, selector)
            found = {node.mem_id: node for node in nodes or ()}
            self._matches[selector] = None if nodes is None else set(found)
            self._affected.update(found if affects else {})
        return self._matches[selector]

    def _filed_under(self, word: str) -> list[tuple[int, StyleRule]]:
        if word not in self._rules:
            self._rules[word] = [
                (place, rule)
                for place, sheet in enumerate(self._sheets)
                if word in sheet.compiled.rules
                for rule in decode_rules(sheet.compiled.rules[word])
            ]
        return self._rules[word]

    @cached_property
    def _layer_ranks(self) -> dict[str, int]:
        """Later layers beat earlier ones, and a layer's own rules those of the layers in it."""
        first: dict[str, int] = {}
        for sheet in self._sheets:
            for name in ("", *sheet.compiled.layers):
                for layer in _outer_layers(_joined(sheet.layer, name)):
                    first.setdefault(layer, len(first))
        ordered = sorted(
            first, key=lambda n: [*map(first.__getitem__, _outer_layers(n)), len(first)]
        )
        return {layer: rank for rank, layer in enumerate(ordered)}


def _that_apply(sheets: Sequence[Applied]) -> Iterator[_Sheet]:
    for sheet, _, compiled in sheets:
        if compiled and (verdict := holds(sheet.conditions)) is not False:
            scope = next(filter(None, map(_SCOPE.match, sheet.conditions)), None)
            if scope:
                verdict = holds(tuple(c for c in sheet.conditions if not _SCOPE.match(c)))
            prefix = f"{scope[1]} " if scope else ""
            yield _Sheet(compiled, layer_of(sheet.conditions), prefix, bool(verdict))


def _words_of(tag: str, attributes: Attributes) -> set[str]:
    words = {f".{name}" for name in (attributes.get("class") or "").split()}
    if id := attributes.get("id"):
        words.add(f"#{id}")
    if tag:
        words.update([tag.lower(), *[f"[{name}" for name in attributes]])
    return words


def _select(scope: LexborHTMLParser | LexborNode, selector: str) -> list[LexborNode] | None:
    try:
        return scope.css(selector)
    except (SelectolaxError, UnicodeError):
        return None


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}".strip(".")


def _outer_layers(layer: str) -> list[str]:
    """`a.b` gives `a` and `a.b`."""
    parts = layer.split(".") if layer else []
    return [".".join(parts[: count + 1]) for count in range(len(parts))]
