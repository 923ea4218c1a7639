"""The product that a page sells: its name, its price and its stock, found with no pick."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.content import read_content
from pagequilt.engine.content.model import Line
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.following.names.naming import name_of
from pagequilt.engine.following.names.subject import Front, front_of
from pagequilt.engine.following.names.wording import Likeness, likeness
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.values import Value, find_value, read_values
from pagequilt.engine.values.stock import stock_in

_RUNS_BEFORE, _RUNS_AFTER = 15, 150  # of shown text, around the name, in which the rest is sought
_NEAR = 60  # runs; a price further off must be the declared one
_MOST_PRICES = 12  # that are read; later ones are of other products
_PRICE_LENGTH = 70  # characters of a price with the former price and a few words
_CURRENCY = re.compile(CURRENCY)
_DIGIT = re.compile(r"\d")
_OTHER_PRICE = re.compile(r"old|was\b|rrp|strike|cross|saving|shipping|deliver|month|financ|unit")
_PRICE_MARK = "[itemprop=price][content], meta[property$='price:amount']"
_CONTROLS = frozenset({"a", "button", "option", "label", "nav", "footer"})


@dataclass(frozen=True)
class Fact:
    node: LexborNode
    value: Value


@dataclass(frozen=True)
class Product:
    name: str
    heading: LexborNode | None  # where a visitor reads the name
    price: Fact | None
    stock: Fact | None


def find_product(page: Page) -> Product | None:
    """None for a page that is not about one thing for sale, such as a list of products."""
    outline, front = page.outline, front_of(page)
    name, heading = _name_of(page, front)
    if heading is None and not front.is_product:
        return None
    runs = _runs_around(outline, heading)
    price = max(_prices(page, front, runs), key=lambda each: each[0], default=(0, None))[1]
    if not front.is_product and not (price and _is_of_the_page(page, price.node)):
        return None
    if price:
        runs = _runs_around(outline, outline.index_of(price.node))
    node = None if heading is None else outline.nodes[heading]
    return Product(name, node, price, next(_stocks(page, runs), None))


def _name_of(page: Page, front: Front) -> tuple[str, int | None]:
    outline = page.outline
    for node, text, agrees in front.headings:
        if agrees and not front.ends_title(text):
            return text, outline.index_of(node)
    for title in front.titles[:3] if front.is_product else ():
        for text, owner in zip(outline.texts, outline.text_owners, strict=True):
            is_near = abs(len(text) - len(title)) < 4 and not _is_in_control(outline, owner)
            if is_near and likeness(title, text) >= Likeness.SAME and outline.is_shown(owner):
                return text, owner
    for node, text, _ in front.headings[:1]:
        return text, outline.index_of(node)
    return next(iter(front.titles), ""), None


def _runs_around(outline: Outline, index: int | None) -> list[tuple[int, int]]:
    """Each shown run with its distance, the nearest first. What counts is mostly read later."""
    start, end = outline.text_starts[index or outline.body], outline.text_ends[outline.body]

    def shown(runs: range, most: int) -> Iterator[int]:
        return islice((run for run in runs if outline.is_shown(outline.text_owners[run])), most)

    before = shown(range(start - 1, outline.text_starts[outline.body] - 1, -1), _RUNS_BEFORE)
    after = shown(range(start, end), _RUNS_AFTER)
    return sorted([*enumerate(after), *((20 + 4 * n, run) for n, run in enumerate(before))])


def _prices(page: Page, front: Front, runs: list[tuple[int, int]]) -> Iterator[tuple[float, Fact]]:
    """The prices near the name, each with how likely it is the product's."""
    outline, declared = page.outline, _declared_prices(page, front)
    boxes: dict[int, int] = {}
    for distance, run in runs:
        if (box := _price_box(outline, run)) is not None:
            boxes.setdefault(box, distance)
    for box, distance in islice(boxes.items(), _MOST_PRICES):
        value = _value_of(page, box)
        if not (value and value.kind == "price" and value.number):
            continue
        wider = _widened(page, box, value)
        if (wider is None or distance > _NEAR) and value.number not in declared:
            continue
        names = " ".join(_names_of(outline, each) for each in (box, outline.parents[box]))
        score = 3 * (value.number in declared) + ("price" in names) - distance / 20
        score -= 2 * bool(_OTHER_PRICE.search(names)) + 2 * _is_in_control(outline, box)
        yield score, Fact(outline.nodes[wider or box], value)


def _price_box(outline: Outline, run: int) -> int | None:
    """The smallest element around a run that has a number and a currency."""
    owner = outline.text_owners[run]
    if _DIGIT.search(outline.texts[run]):
        for each in (owner, *islice(outline.ancestors(owner), 3)):
            if outline.text_length(each) > _PRICE_LENGTH:
                break
            if _CURRENCY.search(outline.text_of(each)):
                return each
    return None


def _widened(page: Page, box: int, value: Value) -> int | None:
    """With the words and the former price beside it. None if they say that it is not the price."""
    outline = page.outline
    for outer in islice(outline.ancestors(box), 3):
        if outline.text_length(outer) > _PRICE_LENGTH or outline.tags[outer] in ("body", "main"):
            break
        if outline.text_length(outer) > outline.text_length(box):
            around = _value_of(page, outer)
            if around and around.number != value.number:
                return None
            has_more = around is None or around.in_stock is not None or outline.count("h1", outer)
            return box if has_more else outer
    return box


def _value_of(page: Page, index: int) -> Value | None:
    node = page.outline.nodes[index]
    if page.visibility.is_struck(node):
        return None
    known = find_value(read_values(page, node, read_content(page, node)))
    return known.value if known else None


def _declared_prices(page: Page, front: Front) -> set[float]:
    """What the page tells search engines. It may be stale, so it only backs a shown price."""
    offers = front.product.get("offers")
    said = [
        offer.get("price") or offer.get("lowPrice")
        for offer in (offers if isinstance(offers, list) else [offers])
        if isinstance(offer, dict)
    ]
    if not any(said) and (mark := page.dom.css_first(_PRICE_MARK)):
        said = [mark.attributes.get("content")]
    numbers = (str(each).replace(",", ".") for each in said)
    return {float(each) for each in numbers if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", each)}


def _is_of_the_page(page: Page, price: LexborNode) -> bool:
    name = name_of(page, spots_of(page).at(page.outline.index_of(price)))
    return name.is_of_product and not any(
        each.binds and each.role == "item" for each in name.labels
    )


def _stocks(page: Page, runs: list[tuple[int, int]]) -> Iterator[Fact]:
    """Plain statements, the nearest to the price first."""
    outline = page.outline
    for _, run in runs[: _RUNS_AFTER // 3]:
        owner = outline.text_owners[run]
        if stock_in([Line(outline.texts[run])]) and not _is_in_control(outline, owner):
            value = _value_of(page, owner)
            if value and value.kind == "stock":
                yield Fact(outline.nodes[owner], value)


def _is_in_control(outline: Outline, index: int) -> bool:
    around = (index, *islice(outline.ancestors(index), 4))
    return any(outline.tags[each] in _CONTROLS for each in around)


def _names_of(outline: Outline, index: int) -> str:
    attributes = outline.attributes[index]
    return " ".join(attributes.get(name) or "" for name in ("id", "class", "itemprop")).lower()
