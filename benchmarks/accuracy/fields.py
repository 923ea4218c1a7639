"""How often `extract` gives the right value, with no pick and on sibling pages.

    python -m benchmarks.accuracy.fields CORPUS [--failures]

CORPUS holds the folders `values` and `tracking`. Nothing is fitted, so there are no folds.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pagequilt.engine.fields import Field, extract_like, extract_product, learn_fields
from pagequilt.engine.html.page import Page, decode

MAX_LABEL = 30  # characters that a right text may have besides the labelled value

Case = dict[str, Any]


class Result(NamedTuple):
    row: str
    verdict: str  # right, wrong or missed
    where: str
    found: object
    expected: object


def cases_in(folder: Path, kind: str) -> list[Case]:
    lines = (folder / "cases.jsonl").read_text("utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case["kind"] == kind]


@lru_cache(8)  # a shop's pages are each other's siblings
def _page(path: Path, url: str = "") -> Page:
    return Page(decode(path.read_bytes()), url)


def verdict_of(name: str, field: Field, expected: list[str]) -> str:
    if (field.value if name == "price" else field.text) is None:
        return "missed" if expected else "right"
    if name == "price":
        return "right" if field.value in map(float, expected) else "wrong"
    rest = whole = " ".join((field.text or "").casefold().split())
    for value in sorted(expected, key=len, reverse=True):
        rest = rest.replace(" ".join(value.casefold().split()), "", 1)
    return "right" if rest != whole and len(rest) <= MAX_LABEL else "wrong"


def with_no_pick(folder: Path) -> Iterator[Result]:
    for case in cases_in(folder, "auto"):
        fields = extract_product(_page(folder / case["page"], case["url"]))
        price, stock, where = fields["price"], fields["in_stock"], case["page"]
        verdict = verdict_of("price", price, case["price"])
        yield Result("no pick: price", verdict, where, price.value, case["price"])
        verdict = "right" if stock.value == case["in_stock"] else "wrong"
        verdict = "missed" if stock.value is None else verdict
        yield Result("no pick: stock", verdict, where, stock.text, case["in_stock"])


def on_siblings(folder: Path) -> Iterator[Result]:
    for case in cases_in(folder, "like"):
        signatures = learn_fields(_page(folder / case["example"]), case["fields"])
        row = "siblings: shops' prices" if "price" in signatures else "siblings: books' fields"
        for other in case["others"]:
            fields = extract_like(_page(folder / other["page"]), signatures)
            for name, expected in other["expect"].items():
                verdict, where = verdict_of(name, fields[name], expected), other["page"]
                yield Result(row, verdict, f"{case['id']} {where}", fields[name].value, expected)


def on_other_pages(folder: Path) -> Iterator[Result]:
    """The first page of each site's history. None is a product's, though some list prices."""
    for site in sorted(each for each in (folder / "pages").iterdir() if each.is_dir()):
        price = extract_product(_page(min(site.glob("*.html"))))["price"]
        verdict = verdict_of("price", price, [])
        yield Result("no pick: no price on other pages", verdict, site.name, price.text, None)


def price_f1(results: list[Result]) -> float:
    """As in Zyte's benchmark: a wrong price costs both precision and recall."""
    prices = [each for each in results if each.row == "no pick: price"]
    hits = sum(each.verdict == "right" and bool(each.expected) for each in prices)
    wrong = sum(each.verdict == "wrong" for each in prices)
    return 2 * hits / (hits + wrong + sum(bool(each.expected) for each in prices))


def measure(corpus: Path) -> list[Result]:
    return [
        *with_no_pick(corpus / "values"),
        *on_other_pages(corpus / "tracking"),
        *on_other_pages(corpus / "tracking-small"),
        *on_siblings(corpus / "values"),
    ]


def table(results: list[Result]) -> str:
    lines = ["| task | answers | right | wrong | none given |", "| --- | --- | --- | --- | --- |"]
    for row in dict.fromkeys(result.row for result in results):
        counts = Counter(result.verdict for result in results if result.row == row)
        shares = (f"{counts[each] / counts.total():.1%}" for each in ("right", "wrong", "missed"))
        lines.append(f"| {row} | {counts.total()} | {' | '.join(shares)} |")
    return "\n".join([*lines, "", f"Price F1 with no pick: {price_f1(results):.3f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the extraction of fields.")
    parser.add_argument("corpus", type=Path, help="holds `values` and both `tracking` folders")
    parser.add_argument("--failures", action="store_true", help="list what is not right")
    arguments = parser.parse_args()
    results = measure(arguments.corpus)
    for result in results:
        if arguments.failures and result.verdict != "right":
            print(*result)
    print(table(results))


if __name__ == "__main__":
    main()
