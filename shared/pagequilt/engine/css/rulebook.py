"""The rules of a page's stylesheets, each with its rank in the cascade.

Nothing here depends on the page, so the pages of a site share one rulebook.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from pagequilt.engine.css.bundle import Applied
from pagequilt.engine.css.compiling import CompiledSheet, StyleRule, decode_rules, layer_of
from pagequilt.engine.css.effects import Effect
from pagequilt.engine.css.media import holds
from pagequilt.engine.css.selectors import specificity

Ranked = tuple[tuple[int, ...], Effect]  # a declaration after its rank

_ONLY_WORDS = re.compile(r"[.#]?[a-z][\w-]*+(?:[.#][a-z][\w-]*+)*", re.ASCII)
_SCOPE = re.compile(r"@scope \((.*)\) to ")


@dataclass(frozen=True)
class _Sheet:
    compiled: CompiledSheet = field(compare=False)
    identity: int  # of `compiled`, which is too large to compare
    layer: str
    prefix: str  # confines the selectors of a shadow root's sheet
    is_sure: bool  # False if it may not apply, and so can only undo


class Rulebook:
    def __init__(self, sheets: tuple[_Sheet, ...], *, of_placings: bool = False) -> None:
        self._sheets = sheets
        self._indexes = [
            each.compiled.placing_rules() if of_placings else each.compiled.rules for each in sheets
        ]
        self.trigger_words = frozenset(word for each in sheets for word in each.compiled.triggers)
        self.revealing = [selector for each in sheets for selector in each.compiled.revealing]
        self._filed: dict[str, list[tuple[int, StyleRule]]] = {}
        self._ranked: dict[tuple[int, int, str], list[Ranked]] = {}

    @cached_property
    def placings(self) -> "Rulebook":
        """The same sheets' rules that place and size boxes."""
        return Rulebook(self._sheets, of_placings=True)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those under which any rule is filed."""
        return frozenset().union(*self._indexes)

    def triggers(self, word: str) -> list[str]:
        """The selectors under this word that hide or strike out."""
        return [
            sheet.prefix + selector
            for sheet in self._sheets
            for selector in sheet.compiled.triggers.get(word, ())
        ]

    def filed_under(self, word: str) -> list[tuple[int, StyleRule]]:
        """Each rule with the place of its sheet."""
        if word not in self._filed:
            self._filed[word] = [
                (place, rule)
                for place, index in enumerate(self._indexes)
                if word in index
                for rule in decode_rules(index[word])
            ]
        return self._filed[word]

    def selector_of(self, place: int, rule: StyleRule) -> str | None:
        """None if every element that has the rule's words matches it."""
        selector = self._sheets[place].prefix + rule.selector
        return None if _ONLY_WORDS.fullmatch(selector) else selector

    def ranked(self, place: int, rule: StyleRule) -> list[Ranked]:
        if (key := (place, rule.order, rule.selector)) not in self._ranked:
            sheet, ranks = self._sheets[place], self._layer_ranks
            layer = ranks.get(_joined(sheet.layer, rule.layer), len(ranks))
            weight = (*specificity(rule.selector), place, rule.order)
            self._ranked[key] = [
                ((each.important, 0, -layer if each.important else layer, *weight, order), each)
                for order, each in enumerate(rule.effects)
                if sheet.is_sure or not each.is_on
            ]
        return self._ranked[key]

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


_shared_rulebook = lru_cache(maxsize=4)(Rulebook)  # a crawl meets a few kinds of page at a time


def rulebook_of(sheets: Sequence[Applied]) -> Rulebook:
    return _shared_rulebook(tuple(_that_apply(sheets)))


def _that_apply(sheets: Sequence[Applied]) -> Iterator[_Sheet]:
    for sheet, _, compiled in sheets:
        if compiled and (verdict := holds(sheet.conditions)) is not False:
            scope = next(filter(None, map(_SCOPE.match, sheet.conditions)), None)
            if scope:
                verdict = holds(tuple(c for c in sheet.conditions if not _SCOPE.match(c)))
            prefix = f"{scope[1]} " if scope else ""
            yield _Sheet(compiled, id(compiled), layer_of(sheet.conditions), prefix, bool(verdict))


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}".strip(".")


def _outer_layers(layer: str) -> list[str]:
    """`a.b` gives `a` and `a.b`."""
    parts = layer.split(".") if layer else []
    return [".".join(parts[: count + 1]) for count in range(len(parts))]
