"""How often `extract` gives the right value, with no pick and on sibling pages.

    python -m benchmarks.accuracy.fields CORPUS [--failures]

CORPUS holds `values`, and may hold both `tracking` folders. Nothing is fitted.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from benchmarks.accuracy.arguments import corpus_arguments
from benchmarks.rows import markdown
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
        if case["in_stock"] is not None:
            yield Result("no pick: stock", verdict, where, stock.text, case["in_stock"])
    for case in cases_in(folder, "other"):
        price = extract_product(_page(folder / case["page"], case["url"]))["price"]
        row, verdict = "no pick: no price on a shop's other pages", verdict_of("price", price, [])
        yield Result(row, verdict, case["page"], price.value, None)


def _without_data(html: str) -> str:
    return re.sub(r"itemprop|itemtype|ld\+json|\bproperty=", "x", html)


def _without_names(html: str) -> str:
    """No structured data and no styles, and classes and ids that say nothing."""

    def hashed(found: re.Match[str]) -> str:
        return f'{found[1]}="{" ".join(f"c{crc32(each.encode())}" for each in found[2].split())}"'

    unstyled = re.sub(r"(?is)<style.*?</style>", "", _without_data(html))
    return re.sub(r'\b(class|id)="([^"]*)"', hashed, unstyled)


def with_less_evidence(folder: Path) -> Iterator[Result]:
    """Other shops may lack what these have."""
    edits = {"structured data": _without_data, "data, styles and class names": _without_names}
    for case in cases_in(folder, "auto"):
        html = decode((folder / case["page"]).read_bytes())
        for lacking, edit in edits.items():
            price = extract_product(Page(edit(html), case["url"]))["price"]
            row, verdict = (
                f"no pick: price, without {lacking}",
                verdict_of("price", price, case["price"]),
            )
            yield Result(row, verdict, case["page"], price.value, case["price"])


def on_siblings(folder: Path) -> Iterator[Result]:
    for case in cases_in(folder, "like"):
        signatures = learn_fields(_page(folder / case["example"]), case["fields"])
        row = "siblings: shops' prices" if "price" in signatures else "siblings: books' fields"
        for other in case["others"]:
            fields = extract_like(_page(folder / other["page"]), signatures)
            for name, expected in other["expect"].items():
                verdict, where = verdict_of(name, fields[name], expected), other["page"]
                kind = row if expected or name != "price" else "siblings: pages with no price"
                yield Result(kind, verdict, f"{case['id']} {where}", fields[name].value, expected)


def on_other_pages(folder: Path) -> Iterator[Result]:
    """The first page of each site's history. None is a product's, though some list prices."""
    for site in sorted(each for each in folder.glob("pages/*") if each.is_dir()):
        price = extract_product(_page(min(site.glob("*.html"))))["price"]
        verdict = verdict_of("price", price, [])
        yield Result("no pick: no price on other pages", verdict, site.name, price.text, None)


def price_f1(prices: list[Result]) -> float:
    """As in Zyte's benchmark: a wrong price costs both precision and recall."""
    hits = sum(each.verdict == "right" and bool(each.expected) for each in prices)
    wrong = sum(each.verdict == "wrong" for each in prices)
    return 2 * hits / (hits + wrong + sum(bool(each.expected) for each in prices))


def measure(corpus: Path) -> list[Result]:
    return [
        *with_no_pick(corpus / "values"),
        *with_less_evidence(corpus / "values"),
        *on_other_pages(corpus / "tracking"),
        *on_other_pages(corpus / "tracking-small"),
        *on_siblings(corpus / "values"),
    ]


def table(results: list[Result]) -> str:
    rows = []
    for name in dict.fromkeys(result.row for result in results):
        ours = [result for result in results if result.row == name]
        counts = Counter(result.verdict for result in ours)
        shares = (f"{counts[each] / len(ours):.1%}" for each in ("right", "wrong", "missed"))
        f1 = f"{price_f1(ours):.3f}" if name.startswith("no pick: price") else ""
        rows.append([name, str(len(ours)), *shares, f1])
    return markdown(("task", "answers", "right", "wrong", "none given", "F1"), rows)


def main() -> None:
    arguments = corpus_arguments("Measure the extraction of fields.")
    results = measure(arguments.corpus)
    for result in results:
        if arguments.failures and result.verdict != "right":
            print(*result)
    print(table(results))


if __name__ == "__main__":
    main()
