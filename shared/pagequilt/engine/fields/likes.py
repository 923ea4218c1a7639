"""Picked fields on a sibling page."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from pagequilt.engine.fields.model import Field
from pagequilt.engine.fields.reading import product_fields, read_field
from pagequilt.engine.following import Signature, select_block
from pagequilt.engine.following.sales import lower_price_beside
from pagequilt.engine.following.siblings.model import Kind, Template
from pagequilt.engine.following.siblings.seeking import find_counterpart, is_a_products
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product


def find_like(page: Page, signature: Signature) -> LexborNode | None:
    """The same field on a sibling page. None if it lacks one, or is a page of another kind."""
    return _sought(page, signature)[0]


def extract_like(page: Page, signatures: Mapping[str, Signature]) -> dict[str, Field]:
    """The fields that were picked on a page like this one."""
    return {name: _sought(page, signature)[1] for name, signature in signatures.items()}


def kind_of(signature: Signature) -> Kind:
    if template := signature.latest.template:
        return template.kind
    form = signature.names[0].form if signature.names else None
    return "price" if form == "price" else "figure" if form == "figure" else "text"


def _sought(page: Page, signature: Signature) -> tuple[LexborNode | None, Field]:
    latest = signature.latest
    node, template = None if latest.bare else find_counterpart(page, signature), latest.template
    field = read_field(page, node, kind_of(signature)) if node else Field()
    if template and template.fact and _is_in_doubt(page, template, node, field):
        # The shop has a second template, or sets a price otherwise when it is reduced.
        found = product_fields(page, find_product(page))[template.fact]
        if found.value is not None:
            return select_block(page, found.selector) if found.selector else None, found
    return node if field.selector else None, field


def _is_in_doubt(page: Page, template: Template, node: LexborNode | None, field: Field) -> bool:
    if node is None:
        return is_a_products(page, template)
    if template.fact == "price" and isinstance(field.value, float):
        return lower_price_beside(page, node) is not None
    return field.value is None
