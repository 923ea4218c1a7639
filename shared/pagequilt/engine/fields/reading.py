"""From an element to a field."""

import re

from selectolax.lexbor import LexborNode

from pagequilt.engine.content import read_content
from pagequilt.engine.content.model import Content
from pagequilt.engine.fields.model import Field
from pagequilt.engine.following.names.wording import has_price, is_figure
from pagequilt.engine.following.siblings.markup import opening_of
from pagequilt.engine.following.siblings.model import Kind
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import Product
from pagequilt.engine.products.facts import reading_of
from pagequilt.engine.values import Figure, Reading, find_value, read_values
from pagequilt.engine.values.stock import stock_of
from pagequilt.web.urls import resolve

PRODUCT_FIELDS = ("name", "price", "in_stock")
MAX_TEXT = 32_000  # characters, which is what a spreadsheet's cell holds
_SIGN = 10  # characters beside an amount that may be its currency
_CODE = re.compile(r"0\d+|\d{10,}")  # a postcode or an ISBN, which is not counted with


def read_field(page: Page, node: LexborNode, kind: Kind) -> Field:
    content = read_content(page, node)
    text = content.text[:MAX_TEXT]
    if kind == "price":
        return _price(page, node, content)
    if not text:
        return _without_text(page, node, content)
    value: bool | float | str | None = text
    if kind == "stock":
        stock = stock_of(content)
        value = stock.in_stock if stock else None
    elif kind == "figure" and is_figure(said := text.rpartition(":")[2].strip()):
        known = None if _CODE.fullmatch(said) else find_value(read_values(page, node, content))
        value = known.value.number if known else text
    return Field(page.selector_of(node), text, value)


def _price(page: Page, node: LexborNode, content: Content) -> Field:
    reading = read_values(page, node, content)
    known = find_value(reading)
    price = known.value if known and known.value.kind == "price" else _lone(page, node, reading)
    # A shop's template prints 0 where there is no price.
    if price is None or not price.number:
        return Field()
    return Field(page.selector_of(node), price.text, price.number, price.currency)


def _lone(page: Page, node: LexborNode, reading: Reading) -> Figure | None:
    """An amount that was picked without its currency, or that is not the one to pay."""
    if len(figures := reading.figures or ()) != 1 or figures[0].unit == "%":
        return None
    (figure,) = figures
    if figure.currency:
        return figure
    if not is_figure(opening_of(node, 40)):
        return None
    around = opening_of(node.parent, 80) if node.parent else ""
    if node.parent and has_price(around) and len(around) <= len(figure.text) + _SIGN:
        signed = [each for each in reading_of(page, node.parent).figures or () if each.currency]
        return signed[0] if len(signed) == 1 else figure
    return figure


def _without_text(page: Page, node: LexborNode, content: Content) -> Field:
    """A picture's value is its address, and a `<meta>`'s its content."""
    named = node.attributes
    pictures = (image for line in content.lines for image in line.images)
    link = resolve(page.base_url, href) or href if (href := named.get("href")) else None
    value = named.get("content") or next(pictures, None) or link
    return Field(page.selector_of(node), "", value[:MAX_TEXT]) if value else Field()


def product_fields(page: Page, product: Product | None) -> dict[str, Field]:
    if product is None:
        return dict.fromkeys(PRODUCT_FIELDS, Field())
    heading = page.selector_of(product.heading) if product.heading else None
    name = Field(heading, product.name, product.name) if product.name else Field()
    price, stock = Field(), Field(value=product.in_stock)
    if shown := product.price:
        value = shown.value
        price = Field(page.selector_of(shown.node), value.text, value.number, value.currency)
    elif len(product.declared.prices) == 1:
        price = Field(value=product.declared.prices[0], currency=product.declared.currency)
    if stated := product.stock:
        stock = Field(page.selector_of(stated.node), stated.value.text, product.in_stock)
    return {"name": name, "price": price, "in_stock": stock}
