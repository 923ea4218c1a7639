"""A product's price is picked. Then it changes, goes from the page, or gives way to a sale.

    python -m benchmarks.accuracy.prices CORPUS [--failures]

The answer is the value that an alert would use: the block is followed, and then read.
"""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.accuracy.arguments import corpus_arguments
from benchmarks.accuracy.shops import Product, products_in
from benchmarks.accuracy.values import Result, table
from pagequilt.engine.content import read_content
from pagequilt.engine.following import Found, follow, learn, sample_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.values import Known, find_value, read_values

_WHOLE = re.compile(r"\d+(?:[ .,\xa0]\d{3})*")
_MARK = "data-picked"
_HOLDERS = ("td", "dd", "li")  # these keep their place, and only what is in them changes

# What stands in place of the price. `old` is its element, and `start` and `end` are its tags.
_GONE = {"the price is removed": "", "it gives way to “Sold out”": "<p class=status>Sold out</p>"}
_SALE = "<del>{old}</del> <span class=offer-now>{new}</span>"
_REDUCED = {
    "it falls": "{start}{new}{end}",
    "a sale: struck, then the new price": _SALE,
    "a sale: the new price, then struck": (
        "<b class=offer-now>{new}</b> <span style=text-decoration:line-through>{old}</span>"
    ),
    "a sale: both in its element": "{start}<s>{text}</s> <ins>{new}</ins>{end}",
    "a sale: “Was” and “Now”, no strike": "<span>Was</span> {old} <b>Now {new}</b>",
}


def _value(page: Page, node: LexborNode, last: Known | None = None) -> Known | None:
    return find_value(read_values(page, node, read_content(page, node)), last)


def _page_of(product: Product, *, twice: bool) -> tuple[Page, LexborNode]:
    """The page and its price. With `twice`, a bar at its end repeats the name and the price."""
    page = Page(product.page.read_text("utf-8"), product.url)
    node = page.select(product.price)
    if twice and page.dom.body:
        node.attrs[_MARK] = ""
        name = escape(next((each.text() for each in page.dom.css("h1")), ""))
        copy = node.inner_html if node.tag in _HOLDERS else (node.html or "").replace(_MARK, "x")
        bar = f"<div class=bar><b>{name}</b><div>{copy}</div><button>Add to cart</button></div>"
        before, _, after = (page.dom.html or "").rpartition("</body>")
        page = Page(before + bar + after, product.url)
        node = page.select(f"[{_MARK}]")
        del node.attrs[_MARK]
    return page, node


def _with(product: Product, markup: str, *, twice: bool, **parts: str) -> Page:
    """The product's page with other markup in place of its price. No copy of that changes."""
    page, node = _page_of(product, twice=twice)
    if node.tag in _HOLDERS:
        node.inner_html = markup.format(old=node.inner_html, start="", end="", **parts)
    else:
        old = node.html or ""
        start, end = old[: old.index(">") + 1], f"</{node.tag}>"
        body = LexborHTMLParser(
            "<body>" + markup.format(old=old, start=start, end=end, **parts)
        ).body
        for each in [*body.iter(include_text=True)] if body else ():
            node.insert_before(each)
        node.decompose()
    return Page(page.dom.html or "", product.url)


def _followed(page: Page, node: LexborNode, later: Page) -> tuple[float | None, str]:
    (answer,) = follow(later, [learn(None, sample_of(page, node))], learning=False)
    known = _value(later, answer.node, _value(page, node)) if isinstance(answer, Found) else None
    return known.value.number if known else None, answer.reason


def outcomes_of(product: Product, *, twice: bool) -> Iterator[Result]:
    page, node = _page_of(product, twice=twice)
    edited = partial(_with, product, twice=twice)
    if (last := _value(page, node)) is None:
        return
    text, price = last.value.text, last.value.number
    whole = _WHOLE.search(text)
    assert whole and price
    units = int(re.sub(r"\D", "", whole[0]))
    new, lower = text.replace(whole[0], str(units * 7 // 10), 1), price - units + units * 7 // 10
    parts = {"text": escape(text), "new": escape(new)}

    def result(row: str, answer: tuple[float | None, str], *expected: object) -> Result:
        where = f"{product.page.parent.name}/{product.page.stem}: {answer[1]}"
        return Result(f"twice: {row}" if twice else row, where, answer[0], [*expected])

    for row, markup in _GONE.items():
        yield result(row, _followed(page, node, edited(markup)), None)
    if not units:
        return
    for row, markup in _REDUCED.items():
        yield result(row, _followed(page, node, edited(markup, **parts)), round(lower, 3))
    sale = edited(_SALE, **parts)
    yield result("the sale ends", _followed(sale, sale.select(".offer-now"), page), price)


def measure(corpus: Path) -> list[Result]:
    cases = ((each, twice) for twice in (False, True) for each in products_in(corpus / "values"))
    return [each for product, twice in cases for each in outcomes_of(product, twice=twice)]


def main() -> None:
    arguments = corpus_arguments("Measure the following of prices.")
    results = measure(arguments.corpus)
    for result in results:
        if arguments.failures and result.verdict != "right":
            print(result.row, result.verdict, result.found, result.expected, result.where)
    print(table(results))


if __name__ == "__main__":
    main()
