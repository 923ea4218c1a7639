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


def have_fields(pages: list[PackedPage], signatures: list[str]) -> list[bool]:
    """For each page, whether any of the fields is on it."""
    sought = [_decoded(each) for each in signatures]
    return [
        any(find_like(page, each) is not None for each in sought)
        for page in map(PackedPage.parse, pages)
    ]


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
    """The heading that the page's title agrees with, else any, else a part of the title."""
    front = front_of(page)
    headings = sorted(front.headings, key=lambda each: (front.ends_title(each[1]), not each[2]))
    own = [text for _, text, _ in headings if not front.ends_title(text)]
    return shorten(next(iter([*own, *front.titles, front.title])), MAX_NAME)
