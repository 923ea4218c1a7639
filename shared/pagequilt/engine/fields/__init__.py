"""Fields: a product's facts with no pick, and picked ones on sibling pages and in lists."""

from pagequilt.engine.fields.likes import extract_like, find_like, kind_of
from pagequilt.engine.fields.lists import are_of_a_list, extract_each, is_in_an_item
from pagequilt.engine.fields.model import Field
from pagequilt.engine.fields.picking import field_sample, learn_field, learn_fields
from pagequilt.engine.fields.reading import PRODUCT_FIELDS, product_fields, read_field
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product

__all__ = [
    "PRODUCT_FIELDS",
    "Field",
    "are_of_a_list",
    "extract_each",
    "extract_like",
    "extract_product",
    "field_sample",
    "find_like",
    "is_in_an_item",
    "kind_of",
    "learn_field",
    "learn_fields",
    "read_field",
]


def extract_product(page: Page) -> dict[str, Field]:
    """`name`, `price` and `in_stock`, with no pick."""
    return product_fields(page, find_product(page))
