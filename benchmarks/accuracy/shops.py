"""A product's price is picked. Then the address serves another product, or the product moves."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.accuracy.corpus import same_content
from pagequilt.engine.following import Found, Sample, follow, learn, sample_of
from pagequilt.engine.following.learning import looks_of
from pagequilt.engine.html.page import Page

_MARK = "data-picked"


@dataclass(frozen=True)
class Product:
    url: str
    page: Path
    price: str  # a selector
    others: list[Path]  # of the same shop


def products_in(folder: Path) -> list[Product]:
    lines = (folder / "cases.jsonl").read_text("utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    urls = {case["page"]: case["url"] for case in cases if case["kind"] == "auto"}
    return [
        Product(
            urls[case["example"]],
            folder / case["example"],
            case["fields"]["price"],
            [folder / other["page"] for other in case["others"]],
        )
        for case in cases
        if case["kind"] == "like" and "price" in case["fields"]
    ]


def _moved(product: Product) -> Page:
    """At another path, which it names wherever it named the old, and under a new banner."""
    page = Page(product.page.read_text("utf-8"))
    page.select(product.price).attrs[_MARK] = ""
    old = urlsplit(product.url).path
    new = f"/moved/{old[::-1].replace('/', '-')}"
    html = (page.dom.html or "").replace(old, new)
    start = html.index(">", html.index("<body")) + 1
    banner = "<div>Free delivery this week</div>"
    return Page(html[:start] + banner + html[start:], product.url.replace(old, new))


def _outcomes(product: Product, sample: Callable[..., Sample]) -> Iterator[tuple[str, bool]]:
    page = Page(product.page.read_text("utf-8"), product.url)
    signatures = [learn(None, sample(page, page.select(product.price)))]
    for other in product.others:
        (answer,) = follow(Page(other.read_text("utf-8"), product.url), signatures, learning=False)
        yield "swapped", isinstance(answer, Found)
    moved = _moved(product)
    (answer,) = follow(moved, signatures, learning=False)
    price = moved.select(f"[{_MARK}]")
    yield "moved", isinstance(answer, Found) and same_content(moved, answer.node, price)


def table(folder: Path) -> str:
    """In Markdown. No page of these shops is fitted to."""
    products = products_in(folder)
    rows = ["| signature | another product is shown | the moved product is followed |"]
    rows.append("| --- | --- | --- |")
    for name, sample in (("today's", sample_of), ("without a name", looks_of)):
        outcomes = [each for product in products for each in _outcomes(product, sample)]
        groups = ([found for each, found in outcomes if each == k] for k in ("swapped", "moved"))
        rows.append(f"| {name} | {' | '.join(f'{sum(each)}/{len(each)}' for each in groups)} |")
    return "\n".join(rows)
