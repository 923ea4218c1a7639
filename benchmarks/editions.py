"""Real pages, with blocks whose text differs in each edition."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.accuracy.corpus import histories_in, read_page
from pagequilt.engine.content import read_content
from pagequilt.engine.html.page import Page, decode

_SLOT = "EDITIONSLOT"
_SHOPS = 20
_LARGEST = 700_000  # bytes; larger pages keep the peer busy for minutes
_LONGEST_NAME = 20  # characters


@dataclass(frozen=True)
class EditedPage:
    name: str
    template: str
    selectors: list[str]
    sheets: Mapping[str, bytes] = field(default_factory=dict)  # by path
    content_type: str = "text/html; charset=utf-8"
    peer_selectors: list[str] | None = None  # if they are not ours; "" is the whole page

    def edition(self, number: int, outside: int = 0) -> bytes:
        """`outside` is the edition of a line at the foot of the page."""
        page = self.template.replace(_SLOT, news_of(number))
        return page.replace("</body>", f"<p>Visitor {outside}</p></body>").encode()


def news_of(edition: int) -> str:
    return f"bulletin{edition}x"


def edited_pages(folder: Path, blocks: int) -> list[EditedPage]:
    """A page of each site of a tracking corpus that has so many labelled blocks with text."""
    pages: dict[str, EditedPage] = {}
    for history in histories_in(folder):
        labelled = [block.selector for block in history.blocks]
        if edited := _edited(history.name, read_page(history.training[-1]), labelled, blocks):
            pages.setdefault(history.name, edited)
    return list(pages.values())


def shop_pages(folder: Path) -> list[EditedPage]:
    """A page of each of the first shops in the `values` corpus, with its price as the block."""
    pages: dict[str, EditedPage] = {}
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        shop, price = case.get("id", "").partition("/")[0], case.get("fields", {}).get("price")
        if price and shop not in pages and len(pages) < _SHOPS:
            body = (folder / case["example"]).read_bytes()
            if len(body) < _LARGEST and (edited := _edited(shop, Page(decode(body)), [price], 1)):
                pages[shop] = edited
    return list(pages.values())


def _edited(name: str, page: Page, labelled: list[str], blocks: int) -> EditedPage | None:
    selectors: list[str] = []
    for selector in labelled:
        if len(selectors) < blocks and add_slot(page, selector):
            selectors.append(page.selector_of(page.select(selector)))
    html = page.dom.html or ""
    # Badly nested markup may parse otherwise once it has been written out.
    found = [node for each in selectors for node in Page(html).select_all(each)]
    is_whole = len(found) == blocks and all(_SLOT in node.text() for node in found)
    return EditedPage(name, html, selectors) if is_whole else None


def _fitness(text: str) -> tuple[bool, int]:
    """A short text without a figure may be the block's name, and another name is another block."""
    return len(text) > _LONGEST_NAME or any(map(str.isdecimal, text)), len(text)


def add_slot(page: Page, selector: str) -> bool:
    """After the block's longest text that the page does not hide."""
    outline = page.outline
    block = outline.index_of(page.select(selector))
    shown = read_content(page, outline.nodes[block]).text
    inside = range(outline.text_starts[block], outline.text_ends[block])
    runs = [run for run in inside if outline.texts[run] in shown]
    if not runs:
        return False
    longest = max(runs, key=lambda run: _fitness(outline.texts[run]))
    owner = outline.nodes[outline.text_owners[longest]]
    texts = (child for child in owner.iter(include_text=True) if child.is_text_node)
    max(texts, key=lambda text: len(text.text_content or "")).insert_after(f" {_SLOT} ")
    return True
