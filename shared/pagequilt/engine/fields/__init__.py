"""Fields: a product's facts with no pick, and picked ones on sibling pages and in lists."""

from collections.abc import Mapping

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.content import read_content
from pagequilt.engine.fields.model import Field
from pagequilt.engine.following import Signature, learn, sample_of
from pagequilt.engine.following.names.places import place_of, spot_in
from pagequilt.engine.following.siblings import find_like
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product
from pagequilt.engine.values import find_value, read_values

__all__ = ["Field", "extract_each", "extract_like", "extract_product", "find_like", "learn_fields"]


def learn_fields(page: Page, selectors: Mapping[str, str]) -> dict[str, Signature]:
    """A signature for each named selector. Raises `SelectorError` unless it has one element."""
    return {
        name: learn(None, sample_of(page, page.select(selector), confirmed=True))
        for name, selector in selectors.items()
    }


def extract_like(page: Page, signatures: Mapping[str, Signature]) -> dict[str, Field]:
    """The fields that were picked on a page like this one."""
    return {name: _field(page, find_like(page, each)) for name, each in signatures.items()}


def extract_each(page: Page, signatures: Mapping[str, Signature]) -> list[dict[str, Field]]:
    """A row for each item of the list in which the fields were picked."""
    spots, rows = spots_of(page), list[dict[str, Field]]()
    for name, signature in signatures.items():
        node = find_like(page, signature)
        if node and (found := place_of(spots.at(page.outline.index_of(node)))):
            whole, ordinal = spots.at(found[0]), 0
            while spot := spot_in(whole, replace(found[1], ordinal=ordinal)):
                if ordinal == len(rows):
                    rows.append(dict.fromkeys(signatures, Field()))
                rows[ordinal][name] = _field(page, page.outline.nodes[spot.top])
                ordinal += 1
    return rows


def extract_product(page: Page) -> dict[str, Field]:
    """`name`, `price` and `in_stock`, with no pick."""
    product = find_product(page)
    return {
        "name": _field(page, product.heading if product else None),
        "price": _field(page, product.price.node if product and product.price else None),
        "in_stock": _field(page, product.stock.node if product and product.stock else None),
    }


def _field(page: Page, node: LexborNode | None) -> Field:
    if node is None:
        return Field()
    content, selector = read_content(page, node), page.selector_of(node)
    if not (known := find_value(read_values(page, node, content))):
        return Field(selector, content.text, content.text)
    value = known.value.in_stock if known.value.kind == "stock" else known.value.number
    return Field(selector, content.text, value, known.value.currency)
