"""How often a block's value is the price or the figure that was meant.

    python -m benchmarks.accuracy.values CORPUS [--failures]

CORPUS holds the folders `values` and `tracking-small`.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from benchmarks.accuracy.corpus import histories_in
from pagequilt.engine.content import read_content
from pagequilt.engine.html.page import Page, decode
from pagequilt.engine.values import Known, Reading, find_value, read_values
from pagequilt.engine.values.reading import LONGEST_BOX

# A cell that a plain rule can read, so that its answer owes nothing to the code under test.
_PLAIN_CELL = re.compile(r"R?(-?\d+(?:,\d{3})*(?:\.\d\d?)?|\d+,\d\d) ?(?:€|%|°C|元/.)?")


class Result(NamedTuple):
    row: str
    where: str
    found: object
    expected: list[object]

    @property
    def verdict(self) -> str:
        return "right" if self.found in self.expected else "none" if self.found is None else "wrong"


def _read(page: Page, node: LexborNode) -> tuple[str, Reading]:
    content = read_content(page, node)
    return content.text, read_values(page, node, content)


def _number(known: Known | None) -> float | None:
    return known.value.number if known else None


def in_shops(folder: Path) -> Iterator[Result]:
    """Each picked price, and each wider block around it that shows more text."""
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    labels = {case["page"]: case for case in cases if case["kind"] == "auto"}
    for case in cases:
        if case["kind"] != "like" or "price" not in case["fields"]:
            continue
        label = labels[case["example"]]
        page = Page(decode((folder / case["example"]).read_bytes()), label["url"])
        node, last, stock = page.select(case["fields"]["price"]), None, None
        while node is not None and node.is_element_node:
            text, reading = _read(page, node)
            if len(text) > LONGEST_BOX:
                break
            if text != last:
                row = "picked prices" if last is None else "wider blocks around them"
                prices = [float(price) for price in label["price"]]
                where = f"{case['id']} {text[:300]!r}"
                yield Result(row, where, _number(find_value(reading)), prices)
            last, stock, node = text, reading.stock, node.parent
        where = f"{case['id']} {stock and stock.text!r}"
        yield Result("stock, in the widest", where, stock and stock.in_stock, [label["in_stock"]])


def in_histories(folder: Path) -> Iterator[Result]:
    """Each plain cell, from check to check."""
    for history in histories_in(folder):
        known: dict[str, Known | None] = {}
        for path in history.later:
            page = Page(decode(path.read_bytes()))
            for block in history.blocks:
                if path not in block.checks or not (selector := block.checks[path].selector):
                    continue
                text, reading = _read(page, page.select(selector))
                found = find_value(reading, known.get(block.name))
                known[block.name] = found or known.get(block.name)
                if plain := _PLAIN_CELL.fullmatch(text):
                    expected = float(re.sub(r",(?=\d{3})", "", plain[1]).replace(",", "."))
                    where = f"{block.name} {path.name} {text!r}"
                    yield Result("cells, check by check", where, _number(found), [expected])


def table(results: list[Result]) -> str:
    lines = ["| Blocks | Count | Right | Wrong | No value |", "|---|---|---|---|---|"]
    for row in dict.fromkeys(result.row for result in results):
        counts = Counter(result.verdict for result in results if result.row == row)
        cells = [counts.total(), counts["right"], counts["wrong"], counts["none"]]
        lines.append(f"| {row} | {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the reading of values.")
    parser.add_argument("corpus", type=Path, help="holds `values` and `tracking-small`")
    parser.add_argument("--failures", action="store_true", help="list what is not right")
    arguments = parser.parse_args()
    results = [
        *in_shops(arguments.corpus / "values"),
        *in_histories(arguments.corpus / "tracking-small"),
    ]
    for result in results:
        if arguments.failures and result.verdict != "right":
            print(result.verdict, result.found, result.expected, result.where)
    print(table(results))


if __name__ == "__main__":
    main()
