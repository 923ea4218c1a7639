"""The product that a page sells: its name, its price and its stock, found with no pick.

What a visitor sees comes first. Structured data is often stale, so it only backs what is shown,
or speaks where the page shows nothing.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.products.declared import Declared, declared_in
from pagequilt.engine.products.facts import Fact
from pagequilt.engine.products.prices import find_price
from pagequilt.engine.products.scene import Scene
from pagequilt.engine.products.stock import find_stock

__all__ = ["Declared", "Fact", "Product", "find_product"]


@dataclass(frozen=True)
class Product:
    name: str
    heading: LexborNode | None  # where a visitor reads the name
    price: Fact | None  # as it is shown
    stock: Fact | None  # a statement, or a button that says "Sold out"
    in_stock: bool | None  # also by its button, or as declared
    declared: Declared  # its price is left out if the page shows one, or might


_found: WeakKeyDictionary[Page, Product | None] = WeakKeyDictionary()


def find_product(page: Page) -> Product | None:
    """None for a page that is not about one thing for sale, such as a list of products."""
    if page not in _found:
        _found[page] = _find(page)
    return _found[page]


def _find(page: Page) -> Product | None:
    front = front_of(page)
    scene = Scene(page, front)
    if scene.heading is None and not front.is_product:
        return None
    declared = declared_in(scene)
    price, is_doubtful = find_price(scene, declared)
    stock, in_stock = find_stock(scene, declared, price)
    if not (front.is_product or price or (stock and not in_stock)):
        return None
    heading = None if scene.heading is None else page.outline.nodes[scene.heading]
    if price or is_doubtful or (stock and not in_stock):
        declared = declared._replace(prices=())
    return Product(scene.name, heading, price, stock, in_stock, declared)
