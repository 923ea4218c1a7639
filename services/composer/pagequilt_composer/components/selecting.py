"""Jobs for a worker process, which alone may parse a page or a selector."""

from pydantic import BaseModel, Field

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.content import read_content
from pagequilt.engine.following import select_block
from pagequilt.engine.formats import DataPage, pointer_in
from pagequilt.engine.html.page import SelectorError
from pagequilt.engine.ignoring import MOST_PARTS, Part, choose_parts
from pagequilt.engine.segmentation import title_of
from pagequilt.engine.shortening import shorten

_TEXT_LENGTH = 240


class TriedBlock(BaseModel):
    selector: str
    title: str = ""
    text: str = Field(default="", description="Its first words.")
    problem: str | None = Field(default=None, description="Why the selector names no one element.")


def name_element(packed: PackedPage, selector: str) -> str:
    """The product's own selector for the one element that `selector` names."""
    page = packed.parse([selector])
    if pointer_in(selector) and not isinstance(page, DataPage):
        raise SelectorError("A pointer picks in JSON, a feed, XML or CSV. Give a selector here.")
    return page.selector_of(select_block(page, selector))


def name_parts(
    packed: PackedPage, block: str, selectors: list[str], known: dict[str, Part]
) -> list[Part]:
    """A part that is `known` under its selector stays as it is, with what was learnt of it."""
    page = packed.parse([block])
    node = select_block(page, block)
    parts = []
    for selector in selectors:
        part = known.get(selector)
        # A lost part is kept too, unless its selector matches again: then it is chosen anew.
        is_kept = part and (part.count or not page.select_all(selector))
        parts += [part] if part and is_kept else choose_parts(page, node, selector)
    if len(parts) > MOST_PARTS:
        raise SelectorError(f"These are {len(parts)} parts; a block may ignore {MOST_PARTS}.")
    return parts


def try_blocks(packed: PackedPage, selectors: list[str]) -> list[TriedBlock]:
    page, blocks = packed.parse(selectors), []
    for selector in selectors:
        try:
            node = select_block(page, selector)
        except SelectorError as error:
            blocks.append(TriedBlock(selector=selector, problem=str(error)))
        else:
            text = shorten(" · ".join(read_content(page, node).text.splitlines()), _TEXT_LENGTH)
            blocks.append(TriedBlock(selector=selector, title=title_of(page, node), text=text))
    return blocks
