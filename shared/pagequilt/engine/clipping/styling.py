"""A clip's two stylesheets: the site's look, and what the reading style keeps of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pagequilt.engine.clipping.backdrops import stretching_marks
from pagequilt.engine.clipping.markup import assets_in_css
from pagequilt.engine.clipping.pruning import Styled, prune
from pagequilt.engine.clipping.vocabulary import characters_of
from pagequilt.engine.css.declarations import Declaration
from pagequilt.engine.css.media import at_desktop, fails_at_desktop
from pagequilt.engine.css.selectors import unescaped
from pagequilt.engine.css.sheets import Sheet

# What a narrow window may change: how parts flow, and how large they are.
_FLOW = (
    *("width", "min-width", "max-width", "flex", "grid", "float", "clear", "order", "column"),
    *("margin", "padding", "gap", "row-gap", "align-", "justify-", "place-", "text-align"),
    *("font-size", "line-height", "white-space", "--"),
    *("height", "min-height", "aspect-ratio", "top", "right", "bottom", "left", "inset"),
)
_SIDE_BY_SIDE = ("flex", "grid", "table")
_PSEUDO_ELEMENT = re.compile(r"::|:(?:before|after|first-line|first-letter)\b", re.I)
_FIXED_SIZE = re.compile(r"[\d.]+(?:px|r?em)")


class Styles(NamedTuple):
    original: str
    reading: str
    fonts: frozenset[str]  # the URLs in `original` that name fonts
    characters: str  # all that those fonts need to hold


def styles_for(sheets: Sequence[Sheet], words: str) -> Styles:
    """`sheets` have their text, and stand in cascade order with their imports among them."""
    pruned = prune(sheets, frozenset(words.split(" ")))
    rules = [each for rule in _as_on_desktop(pruned.rules) for each in _sparing_the_block(rule)]
    layers = "".join(pruned.layers)
    original = layers + _grouped(pruned.definitions) + _written(map(_marking_backdrops, rules))
    faces = "".join(text for _, text in pruned.definitions if text.startswith("@font-face"))
    return Styles(
        original,
        layers + _written(each for rule in rules for each in _for_reading(rule)),
        frozenset(assets_in_css(faces)),
        # Icons are characters that only the stylesheet holds.
        "".join(sorted({*characters_of(words), *unescaped(original)})) if faces else "",
    )


def _as_on_desktop(rules: list[Styled]) -> Iterator[Styled]:
    """Split the rules that depend on the window's width.

    A tile is as narrow as a phone, so it takes the site's narrow flow. All else stays as the user
    saw it when picking: a phone would hide half of it, or put it in a drawer.
    """
    hidden = {
        _subject(selector)
        for rule in rules
        if any(map(_hides, rule.declarations)) and not _is_for_other_screens(rule)
        for selector in rule.selectors
    }
    for rule in rules:
        fixed = tuple(at_desktop(c) if c.startswith("@media") else c for c in rule.conditions)
        if fixed == rule.conditions:
            yield rule
            continue
        is_for_other_screens = _is_for_other_screens(rule)
        if is_for_other_screens and any(map(_rebuilds, rule.declarations)):
            continue
        reveals = is_for_other_screens and not hidden.isdisjoint(map(_subject, rule.selectors))
        paint, layout = [], []
        for each in rule.declarations:
            if each.name.startswith(_FLOW) and not _unfolds(each):
                layout.append(each)
            elif each.name != "display" or _hides(each):
                paint.append(each)
            elif not reveals:
                paint.append(each._replace(value="block") if each.value in _SIDE_BY_SIDE else each)
                layout.append(each)
        if not is_for_other_screens:
            yield Styled(fixed, rule.selectors, tuple(paint))
        selectors = rule.selectors
        if is_for_other_screens and any(each.name == "display" for each in layout):
            selectors = _narrowed(selectors, ':not([data-pq-hidden=""])')
        yield Styled(rule.conditions, selectors, tuple(layout))


def _is_for_other_screens(rule: Styled) -> bool:
    return any(c.startswith("@media") and fails_at_desktop(c) for c in rule.conditions)


def _rebuilds(declaration: Declaration) -> bool:
    """Whether its rule makes something else of an element, such as a drawer or a part of one."""
    name, value = declaration.name, declaration.value.lower()
    return (
        name == "cursor"
        or (name == "position" and value in ("absolute", "fixed"))
        or (name == "height" and value in ("0", "0px"))
        or (name in ("left", "right") and value.startswith("-"))
    )


def _unfolds(declaration: Declaration) -> bool:
    return declaration.name == "height" and declaration.value.lower() == "auto"


def _marking_backdrops(rule: Styled) -> Styled:
    return rule._replace(declarations=(*rule.declarations, *stretching_marks(rule.declarations)))


def _subject(selector: str) -> str:
    return selector.replace(">", " ").rpartition(" ")[2]


def _hides(declaration: Declaration) -> bool:
    return declaration.name == "display" and declaration.value.lower() == "none"


def _sparing_the_block(rule: Styled) -> Iterator[Styled]:
    """No rule may hide the block itself, though it keeps whatever other display it is given."""
    display = [each for each in rule.declarations if each.name == "display"]
    if not display or not _hides(display[-1]):
        yield rule
        return
    yield rule._replace(declarations=tuple(d for d in rule.declarations if d.name != "display"))
    yield Styled(rule.conditions, _narrowed(rule.selectors, ":not([data-pq])"), (display[-1],))


def _narrowed(selectors: Iterable[str], condition: str) -> tuple[str, ...]:
    return tuple(s if _PSEUDO_ELEMENT.search(s) else f"{s}:where({condition})" for s in selectors)


def _for_reading(rule: Styled) -> Iterator[Styled]:
    """What keeps parts from running together, and the size of icons."""
    selectors = tuple(each for each in rule.selectors if not _PSEUDO_ELEMENT.search(each))
    values = {each.name: each.value for each in rule.declarations}
    kept = [
        each
        for each in rule.declarations
        if "var(" not in each.value
        and (
            (each.name in ("display", "flex-direction") and not _hides(each))
            or (each.name in ("list-style", "list-style-type") and "(" not in each.value)
        )
    ]
    if "flex" in values.get("display", ""):
        kept += [Declaration("flex-wrap", "wrap"), Declaration("column-gap", ".8em")]
    elif values.get("display") == "inline-block":
        kept.append(Declaration("margin-inline-end", ".3em"))
    yield Styled(rule.conditions, selectors, tuple(kept))
    sizes = [d for d in rule.declarations if d.name in ("width", "height", "max-height")]
    fixed_sizes = tuple(each for each in sizes if _FIXED_SIZE.fullmatch(each.value))
    yield Styled(rule.conditions, _narrowed(selectors, "svg,img"), fixed_sizes)


def _written(rules: Iterable[Styled]) -> str:
    return _grouped(
        (conditions, f"{','.join(selectors)}{{{';'.join(map(str, declarations))}}}")
        for conditions, selectors, declarations in rules
        if selectors and declarations
    )


def _grouped(rules: Iterable[tuple[tuple[str, ...], str]]) -> str:
    return "".join(
        "".join(f"{condition}{{" for condition in conditions)
        + "\n".join(text for _, text in group)
        + "}" * len(conditions)
        for conditions, group in groupby(rules, key=lambda rule: rule[0])
    )
