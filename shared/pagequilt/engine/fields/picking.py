"""Learning a pick so that it can be found on other pages too."""

from collections.abc import Mapping

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.fields.reading import read_field
from pagequilt.engine.following import Follows, Sample, Signature, learn, sample_of, select_block
from pagequilt.engine.following.siblings.markup import opening_of
from pagequilt.engine.following.siblings.model import Fact, Template
from pagequilt.engine.following.siblings.tracing import MAX_FACT, template_of
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product
from pagequilt.engine.values.stock import is_stock_line


def learn_fields(page: Page, selectors: Mapping[str, str]) -> dict[str, Signature]:
    """A signature for each named selector, which must match one element or one in each item."""
    return {name: learn_field(page, selector) for name, selector in selectors.items()}


def learn_field(page: Page, selector: str, follows: Follows | None = None) -> Signature:
    node = _first_of_a_list(page, page.select_all(selector)) or select_block(page, selector)
    sample = field_sample(page, node, confirmed=True, follows=follows)
    # A value of JSON or CSV is known by its address, which does not say what the other rows are.
    return learn(None, replace(sample, template=sample.template or template_of(page, node)))


def _first_of_a_list(page: Page, nodes: list[LexborNode]) -> LexborNode | None:
    if len(nodes) < 2:
        return None
    template = template_of(page, nodes[0])
    looks = [each.tag for each in template.levels]
    if template.item is None or looks != [each.tag for each in template_of(page, nodes[1]).levels]:
        return None
    return nodes[0]


def field_sample(
    page: Page, node: LexborNode, *, confirmed: bool = False, follows: Follows | None = None
) -> Sample:
    """`sample_of`, which also notes whether the pick is a product's own name, price or stock."""
    sample = sample_of(page, node, confirmed=confirmed, follows=follows)
    if sample.bare and sample.template:
        stock = replace(sample.template, kind="stock")
        return replace(sample, template=replace(stock, fact=_fact_of(page, node, stock)))
    if (template := sample.template) is None or len(text := opening_of(node, MAX_FACT)) > MAX_FACT:
        return sample
    if template.kind != "price" and node.tag not in HEADINGS and is_stock_line(text):
        template = replace(template, kind="stock")
    if template.kind != "text" or node.tag in HEADINGS:
        fact = _fact_of(page, node, template)
        kind = "price" if fact == "price" else "text" if fact == "name" else template.kind
        template = replace(template, fact=fact, kind=kind)
    return replace(sample, template=template)


def _fact_of(page: Page, node: LexborNode, template: Template) -> Fact | None:
    if (product := find_product(page)) is None:
        return None
    outline, index = page.outline, page.outline.index_of(node)

    def overlaps(other: LexborNode) -> bool:
        return outline.holds(index, at := outline.index_of(other)) or outline.holds(at, index)

    if template.kind == "stock":
        return "in_stock" if product.stock and overlaps(product.stock.node) else None
    price = product.price if template.kind != "text" and not template.is_struck else None
    if price and read_field(page, node, "price").value == price.value.number:
        return "price" if template.item is None or overlaps(price.node) else None
    is_the_name = product.heading and overlaps(product.heading) and template.kind != "price"
    return "name" if is_the_name else None
