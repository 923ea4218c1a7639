"""A stylesheet reduced to the rules that decide what is shown, indexed for a quick lookup.

This is the dear part of reading a sheet. Its result depends on the sheet's text alone, so it is
made once and stored.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import zstandard

from pagequilt.engine.css.effects import VISIBILITY, Effect, declared_in
from pagequilt.engine.css.media import holds
from pagequilt.engine.css.rules import (
    Rule,
    import_statements,
    layers_before_imports,
    split_rules,
    unnested,
)
from pagequilt.engine.css.selectors import is_combinator, split_selectors, word_of

ANY = "*"  # the key of a rule that needs no word

_PSEUDO_ELEMENT = re.compile(r"::|:(?:before|after|first-line|first-letter)$", re.I)
# States that no element is in on a page that has just been opened.
_UNTOUCHED = re.compile(
    r"(?<!\\):(?:hover|active|focus(?:-within|-visible)?|target|visited|popover-open|modal"
    r"|fullscreen)(?![\w-])",
    re.I,
)


class StyleRule(msgspec.Struct, frozen=True, array_like=True, gc=False):
    selector: str
    needs: tuple[str, ...]  # classes and ids that the element or its ancestors must have
    own: tuple[str, ...]  # words that the element itself must have
    layer: str  # dotted; empty outside all layers
    order: int
    effects: tuple[Effect, ...]


class CompiledSheet(msgspec.Struct, frozen=True):
    """Rules are filed under the rarest word that they need, and stay encoded until looked up."""

    imports: list[str]
    layers: list[str]  # in the order in which they are first named
    triggers: dict[str, list[str]]  # the selectors of rules that hide or strike out
    rules: dict[str, msgspec.Raw]  # those rules, and all that may undo them
    revealing: list[str]  # selectors that may show an element inside an invisible one
    preamble: str = ""  # statements that take effect before its imports
    # Filed like `rules`. Few checks need them, so the whole index stays compressed.
    placing: bytes = b""

    def placing_rules(self) -> dict[str, msgspec.Raw]:
        return _decode_index(zstandard.decompress(self.placing)) if self.placing else {}


decode_rules = msgspec.msgpack.Decoder(list[StyleRule]).decode
_decode_index = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode


def compile_sheet(css: str) -> CompiledSheet:
    written = split_rules(css)
    rules, placing = map(_filed, _style_rules(written))
    triggers, revealing = defaultdict(list), []
    for key, rule in ((key, rule) for key, filed in rules.items() for rule in filed):
        if any(effect.is_on for effect in rule.effects):
            triggers[key].append(rule.selector)
        if any(effect.property == VISIBILITY and not effect.is_on for effect in rule.effects):
            revealing.append(rule.selector)
    return CompiledSheet(
        imports=import_statements(written),
        layers=list(dict.fromkeys(_layers_named(written))),
        triggers=dict(triggers),
        rules=_encoded(rules),
        revealing=revealing,
        preamble=layers_before_imports(written),
        placing=zstandard.compress(msgspec.msgpack.encode(_encoded(placing))) if placing else b"",
    )


def _filed(rules: list[StyleRule]) -> dict[str, list[StyleRule]]:
    counts = Counter(word for rule in rules for word in rule.needs)
    filed = defaultdict(list)
    for rule in rules:
        key = min(rule.needs, key=counts.__getitem__, default="") or next(iter(rule.own), ANY)
        filed[key].append(rule)
    return filed


def _encoded(filed: dict[str, list[StyleRule]]) -> dict[str, msgspec.Raw]:
    return {key: msgspec.Raw(msgspec.msgpack.encode(each)) for key, each in filed.items()}


def layer_of(conditions: Sequence[str]) -> str:
    names = (each[6:].strip() or "?" for each in conditions if each[:6].lower() == "@layer")
    return ".".join(names)


def _layers_named(rules: Sequence[Rule]) -> Iterator[str]:
    for rule in rules:
        if rule.body is None and rule.prelude[:6].lower() == "@layer":
            for name in rule.prelude[6:].split(","):
                yield layer_of((*rule.conditions, f"@layer {name}"))


def _style_rules(written: Sequence[Rule]) -> tuple[list[StyleRule], list[StyleRule]]:
    """Those with effects, and those with placings."""
    found: tuple[list[StyleRule], list[StyleRule]] = [], []
    order = 0
    for conditions, prelude, body in unnested(written):
        declared = [*declared_in.__wrapped__(body)]
        if not any(declared) or (verdict := holds(conditions)) is False:
            continue
        if verdict is None:  # text wrongly left out would be a missed change
            declared = [tuple(each for each in some if not each.is_on) for some in declared]
        order += 1
        layer = layer_of(conditions) if conditions else ""
        for selector, tokens in split_selectors(prelude) if any(declared) else ():
            if ":" in selector:
                if any(_PSEUDO_ELEMENT.match(t) or _UNTOUCHED.match(t) for t in tokens):
                    continue
                selector = _UNTOUCHED.sub(":not(*)", selector)
            words = _words_in(tokens)
            for rules, effects in zip(found, declared, strict=True):
                if effects:
                    rules.append(StyleRule(selector, *words, layer, order, effects))
    return found


def _words_in(tokens: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A rule's `needs` and `own`. What a sibling must have is in neither."""
    needs: list[str] = []
    compound: list[str] = []
    for token in tokens:
        if is_combinator(token):
            needs += () if "+" in token or "~" in token else compound
            compound = []
        elif word := word_of(token):
            compound.append(word)
    # An attribute is rarer than a tag, and follows it.
    return tuple(w for w in (*compound, *needs) if w[0] in ".#"), tuple(reversed(compound))
