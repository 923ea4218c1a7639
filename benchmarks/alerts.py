"""False alerts and missed changes on real blocks, and what reading and comparing one costs.

    python -m benchmarks.alerts TRACKING_CORPUS

Each labelled block is edited in ways whose right answer is known.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from selectolax.lexbor import LexborNode

from benchmarks.accuracy.corpus import histories_in
from pagequilt.engine.content import Content, compare, read_content
from pagequilt.engine.html.page import Page

URL = "https://site.test/"
# An edit changes a block in place, and says whether it found anything to change.
Edit = Callable[[LexborNode, Content, random.Random], bool]


def rename_classes(block: LexborNode, _: Content, chance: random.Random) -> bool:
    suffix = f"{chance.getrandbits(24):x}"
    for node in (nodes := block.css("[class]")):
        node.attrs["class"] = f"{node.attrs['class']} c{suffix}"
        node.attrs["data-render"] = suffix
    return bool(nodes)


def track_links(block: LexborNode, _: Content, chance: random.Random) -> bool:
    for node in (nodes := block.css("a[href*='/']")):
        url, mark, fragment = (node.attrs["href"] or "").strip().partition("#")
        noise = f"utm_campaign={chance.random()}&sid={chance.getrandbits(96):x}"
        node.attrs["href"] = f"{url}{'&' if '?' in url else '?'}{noise}{mark}{fragment}"
    return bool(nodes)


def change_markup(block: LexborNode, *_: object) -> bool:
    html = re.sub(r"<(/?)(?:section|article|ul|ol)\b", r"<\1div", block.inner_html or "")
    block.inner_html = re.sub(r"<(/?)(?:b|i|em|strong)\b(?!-)", r"<\1span", html)
    return True


def strip_spaces(block: LexborNode, *_: object) -> bool:
    block.inner_html = re.sub(r">\s*\n\s*<", "><", block.inner_html or "")
    return True


def _is_a_time(node: LexborNode, text: str) -> bool:
    """An edit to an age, or to a <time> whose datetime stays, has no one right answer."""
    is_in_time = node.parent is not None and node.parent.tag == "time"
    return is_in_time or bool(re.search(r"\b(?:vor \d|ago\b)", text))


def _change_text(pattern: str, new: Callable[[str], str]) -> Edit:
    def edit(block: LexborNode, shown: Content, chance: random.Random) -> bool:
        texts = [node for node in block.traverse(include_text=True) if node.is_text_node]
        said = [" ".join((node.text_content or "").split()) for node in texts]
        fitting = [
            (node, text)
            for node, text in zip(texts, said, strict=True)
            if re.search(pattern, text) and sum(text in each for each in said) == 1
            if text in shown.text and not _is_a_time(node, text)
        ]
        if fitting:
            node, text = chance.choice(fitting)
            old = chance.choice(list(re.finditer(pattern, text)))
            node.replace_with(f" {text[: old.start()]}{new(old[0])}{text[old.end() :]} ")
        return bool(fitting)

    return edit


def change_link(block: LexborNode, shown: Content, chance: random.Random) -> bool:
    links = {link for line in shown.lines for link in line.links}
    nodes = [node for node in block.css("a[href]") if node.attrs["href"] in links]
    if nodes:
        old = chance.choice(nodes).attrs["href"]
        for node in nodes:
            node.attrs["href"] = "/elsewhere" if node.attrs["href"] == old else node.attrs["href"]
    return bool(nodes)


NOISE: dict[str, Edit] = {
    "new class names": rename_classes,
    "tracking parameters": track_links,
    "other tags": change_markup,
    "minified": strip_spaces,
}
CHANGES: dict[str, Edit] = {
    "one digit": _change_text(r"\d", lambda digit: str((int(digit) + 1) % 10)),
    "one word": _change_text(r"[^\W\d]{3,}", lambda word: f"un{word}"),
    "one link": change_link,
}


def blocks_in(folder: Path) -> Iterator[list[tuple[str, str]]]:
    """Each block's versions, as a page and a selector."""
    for history in histories_in(folder):
        for block in history.blocks:
            later = [(path, check.selector) for path, check in block.checks.items()]
            versions = [(history.training[-1], block.selector), *later]
            yield [(path.read_text("utf-8"), selector) for path, selector in versions if selector]


def measure_corpus(folder: Path) -> None:
    chance = random.Random(1)
    tried: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    costs = []
    for versions in blocks_in(folder):
        previous = None
        for html, selector in versions:
            page = Page(html, URL)
            block = page.select(selector)
            started = time.process_time()
            content = read_content(page, block)
            if previous and compare(previous, content):
                costs.append(time.process_time() - started)
            previous = content
            for name, edit in (NOISE | CHANGES).items():
                edited = Page(html, URL)
                if edit(block := edited.select(selector), content, chance):
                    tried[name] += 1
                    alerts = compare(content, read_content(edited, block)) is not None
                    wrong[name] += alerts == (name in NOISE)
    for name, count in tried.items():
        print(f"{name}: {wrong[name]} {'false alerts' if name in NOISE else 'missed'} in {count}")
    print(f"read and compare a changed block: {1000 * statistics.median(costs):.2f} ms (median)")


def measure_table(rows: int) -> None:
    def read(changing: int) -> tuple[Content, float]:
        html = "".join(
            f"<tr><td><a href=/{n}>Row {n}</a><td>{n + (n < changing)}.50<td>In stock<td>A<td>B"
            for n in range(rows)
        )
        page = Page(f"<table>{html}</table>", URL)
        started = time.process_time()
        return read_content(page, page.select("table")), time.process_time() - started

    old, seconds = read(0)
    print(f"{rows} rows of 5 cells: read {1000 * seconds:.0f} ms", end="")
    for changing in (1, rows):
        new, _ = read(changing)
        started = time.process_time()
        compare(old, new)
        print(
            f", compare with {changing} changed {1000 * (time.process_time() - started):.0f} ms",
            end="",
        )
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    measure_corpus(parser.parse_args().corpus)
    for size in (1000, 10_000):
        measure_table(size)
