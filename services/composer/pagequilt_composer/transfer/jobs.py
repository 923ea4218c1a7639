"""A job for a worker process: finding a document's components on a page."""

from contextlib import suppress

import msgspec

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.following import Found, Signature, follow, select_block
from pagequilt.engine.html.page import Page


def selectors_now(packed: PackedPage, picks: list[tuple[str, str | None]]) -> list[str]:
    page = packed.parse()
    return [_selector_now(page, *pick) for pick in picks]


def _selector_now(page: Page, selector: str, signature: str | None) -> str:
    """Empty if the block is not there."""
    with suppress(Exception):  # it came from a file; the segmenter says what is wrong with it
        if signature is None:
            return page.selector_of(select_block(page, selector))
        (answer,) = follow(page, [msgspec.json.decode(signature, type=Signature)], learning=False)
        if isinstance(answer, Found):
            return page.selector_of(answer.node)
    return ""
