"""Whether a page's product can be bought."""

from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.wording import has_price
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.products.declared import Declared
from pagequilt.engine.products.facts import Fact, value_in
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.values.stock import is_stock_line

_RUNS = 70  # after the price, or the name, in which a statement is the product's
_CLOSE_RUNS = 30  # the same, where the page also declares its stock
_ADJOINING_RUNS = 8  # and where nothing else says that the page sells anything
_LONGEST = 120  # characters
_LONGEST_LINE = 24  # that is no part of a sentence
_PARTS = HEADINGS | {"p", "div", "form", "button", "ul", "table"}


def find_stock(
    scene: Scene, declared: Declared, price: Fact | None
) -> tuple[Fact | None, bool | None]:
    """The statement if there is one, and the answer."""
    states = [not _is_disabled(scene, each) for each in scene.buttons[:2]]
    can_buy = any(states) if states else None
    reach = _RUNS if declared.in_stock is None else _CLOSE_RUNS
    reach = reach if price or scene.front.is_product or scene.buttons else _ADJOINING_RUNS
    if fact := _statement(scene, price, reach, can_buy):
        stated = fact.value.in_stock
        # Themes hold a "Sold out" badge ready, which a sheet that is not at hand would hide.
        is_outvoted = not stated and can_buy and declared.in_stock
        return (None, None) if is_outvoted else (fact, stated)
    if can_buy is None or declared.in_stock is None:
        return None, can_buy or declared.in_stock
    # A button may be disabled only until a size is chosen.
    return None, declared.in_stock if declared.in_stock or not can_buy else None


def _statement(scene: Scene, price: Fact | None, reach: int, can_buy: bool | None) -> Fact | None:
    outline = scene.outline
    centre = outline.index_of(price.node) if price else scene.heading
    if centre is None:
        return None
    for distance, run in sorted(scene.around(outline.text_starts[centre], reach)):
        if distance > reach:
            break
        owner, text = outline.text_owners[run], outline.texts[run]
        if len(text) > _LONGEST or not is_stock_line(text):
            continue
        is_the_name = scene.heading is not None and outline.holds(scene.heading, owner)
        # A size or a colour may be sold out, and "Notify me" may stand beside "Add to cart".
        is_a_choice = scene.is_in(owner, "option", "label") or (
            can_buy and scene.is_in(owner, "a", "button")
        )
        if not (is_the_name or is_a_choice or scene.is_elsewhere(owner)):
            value = value_in(scene.page, line) if (line := _line_at(scene, run)) else None
            if line and value and value.kind == "stock":
                return Fact(line, value)
    return None


def _line_at(scene: Scene, run: int) -> LexborNode | None:
    """Its element, or else the bare text, if that shares an element with the rest of the offer."""
    outline, owner = scene.outline, scene.outline.text_owners[run]
    node, text = outline.nodes[owner], outline.texts[run]
    is_alone = outline.text_ends[owner] - outline.text_starts[owner] == 1
    is_crowded = outline.text_length(owner) > _LONGEST or has_price(outline.text_of(owner))
    has_parts = any(outline.tags[each] in _PARTS for each in outline.children(owner))
    if is_alone or not (is_crowded or has_parts):
        return node
    bare = (e for e in node.iter(include_text=True) if e.text_content == outline.raw_texts[run])
    return next(bare, None) if len(text) <= _LONGEST_LINE else None


def _is_disabled(scene: Scene, button: int) -> bool:
    outline = scene.outline
    return any(
        "disabled" in (named := outline.attributes[each])
        or named.get("aria-disabled") == "true"
        or "disabled" in (named.get("class") or "").split()
        for each in (button, *islice(outline.ancestors(button), 2))
    )
