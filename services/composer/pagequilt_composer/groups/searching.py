"""Jobs for a worker process: finding a group's fields on a page."""

from dataclasses import dataclass, field

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.content import read_content
from pagequilt.engine.fields import find_like, learn_field
from pagequilt.engine.following import Follows, Signature
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product
from pagequilt.engine.shortening import shorten
from pagequilt.engine.values import find_value, read_values
from pagequilt.records.groups import Find

MAX_NAME = 120  # characters
MAX_CELL_TEXT = 200


@dataclass(frozen=True)
class Searched:
    name: str
    finds: dict[str, Find] = field(default_factory=dict)  # by column


def search_page(packed: PackedPage, signatures: dict[str, str]) -> Searched:
    page = packed.parse()
    nodes = {id: find_like(page, _decoded(each)) for id, each in signatures.items()}
    finds = {id: _find(page, node) for id, node in nodes.items() if node is not None}
    return Searched(_subject_of(page), finds)


def learn_example(packed: PackedPage, selector: str, follows: Follows | None) -> Signature:
    return learn_field(packed.parse([selector]), selector, follows)


def texts_of_fields(pages: list[PackedPage], signatures: list[str]) -> list[tuple[str | None, ...]]:
    """For each page, what each field says there. None if it is not there."""
    sought = [_decoded(each) for each in signatures]

    def text_of(page: Page, signature: Signature) -> str | None:
        node = find_like(page, signature)
        return None if node is None else cell_text(read_content(page, node).text)

    return [tuple(text_of(page, each) for each in sought) for page in map(PackedPage.parse, pages)]


def cell_text(text: str) -> str:
    return shorten(" ".join(text[: 4 * MAX_CELL_TEXT].split()), MAX_CELL_TEXT)


def _decoded(signature: str) -> Signature:
    return msgspec.json.decode(signature, type=Signature)


def _find(page: Page, node: LexborNode) -> Find:
    content = read_content(page, node)
    known = find_value(read_values(page, node, content))
    value = known.value if known else None
    return Find(selector=page.selector_of(node), text=cell_text(content.text), value=value)


def _subject_of(page: Page) -> str:
    """Its product, else the heading that its title agrees with, else any, else the title."""
    if (product := find_product(page)) and product.name:
        return shorten(product.name, MAX_NAME)
    front = front_of(page)
    headings = sorted(front.headings, key=lambda each: (front.ends_title(each[1]), not each[2]))
    own = [text for _, text, _ in headings if not front.ends_title(text)]
    return shorten(next(iter([*own, *front.titles, front.title])), MAX_NAME)
