"""What a page tells search engines of its product: JSON-LD, microdata and Open Graph."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.subject import Front
from pagequilt.engine.locales import Locale
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.values.numbers import parse_number

_MOST_OFFERS = 100
_PROPERTIES = (
    "[itemprop=price], [itemprop=lowPrice], [itemprop=priceCurrency], [itemprop=availability]"
)
_AMOUNT = re.compile(r"\d+(?:[ .,]\d+)*")
_PLAIN_AMOUNT = re.compile(r"[0-9]{1,12}(?:\.[0-9]+)?")  # as schema.org asks
_CODE = re.compile(r"[A-Z]{3}")
_IN_STOCK = re.compile(r"instock|limitedavailability|onlineonly|instoreonly|availablefororder")
_SOLD_OUT = re.compile(r"outofstock|soldout|discontinued|preorder|backorder|presale|^oos$")


class Declared(NamedTuple):
    prices: tuple[float, ...]  # one for each offer or variant, without repeats
    currency: str | None
    in_stock: bool | None


Said = tuple[str, object]  # a property of an offer, and its value


def declared_in(scene: Scene) -> Declared:
    front = scene.front
    sources = [[*_linked(front.product)], [*_marked(scene)], [*_in_graph(front)]]
    prices = [[*filter(None, map(_amount, _all(each, "price", "lowPrice")))] for each in sources]
    codes = (str(code).strip().upper() for each in sources for code in _all(each, "priceCurrency"))
    stocks = ({*map(_in_stock, _all(each, "availability"))} - {None} for each in sources)
    stock = next(filter(None, stocks), None)
    return Declared(
        tuple(dict.fromkeys(price for each in prices for price in each)),
        next(filter(_CODE.fullmatch, codes), None),
        any(stock) if stock else None,
    )


def _all(source: list[Said], *names: str) -> list[object]:
    return [value for name, value in source if name in names]


def _linked(entry: Any, depth: int = 0) -> Iterator[Said]:
    for each in entry[:_MOST_OFFERS] if isinstance(entry, list) else [entry]:
        # A price with a type is a former one, such as a ListPrice or a StrikethroughPrice.
        if not isinstance(each, dict) or "Sale" not in str(each.get("priceType", "Sale")):
            continue
        yield from each.items()
        for key in ("offers", "hasVariant", "priceSpecification") if depth < 4 else ():
            yield from _linked(each.get(key), depth + 1)


def _marked(scene: Scene) -> Iterator[Said]:
    page, scope = scene.page, scene.front.marked_product
    for node in (scope or page.dom).css(_PROPERTIES)[:_MOST_OFFERS]:
        owner = _product_around(node)
        is_its_own = (owner and owner.mem_id) == (scope and scope.mem_id)
        if is_its_own and not scene.is_elsewhere(page.outline.index_of(node)):
            named = node.attributes
            yield named["itemprop"] or "", named.get("content") or named.get("href") or node.text()


def _product_around(node: LexborNode) -> LexborNode | None:
    while (parent := node.parent) and parent.is_element_node:
        if (parent.attributes.get("itemtype") or "").endswith("/Product"):
            return parent
        node = parent
    return None


def _in_graph(front: Front) -> Iterator[Said]:
    for name, value in front.graph.items():
        if name.endswith((":price:amount", ":sale_price:amount")):
            yield "price", value
        elif name.endswith(":price:currency"):
            yield "priceCurrency", value
        elif name.endswith(":availability"):
            yield "availability", value


def _amount(said: object) -> float | None:
    if not isinstance(said, str | int | float) or not (found := _AMOUNT.search(str(said)[:40])):
        return None
    if _PLAIN_AMOUNT.fullmatch(found[0]):
        return float(found[0])
    number = parse_number(found[0], "", None, Locale())
    return number.amount if number else None


def _in_stock(said: object) -> bool | None:
    word = re.sub("[^a-z]", "", str(said)[:200].rpartition("/")[2].lower())
    return False if _SOLD_OUT.search(word) else True if _IN_STOCK.search(word) else None
