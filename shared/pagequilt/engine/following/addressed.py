"""Following a value of JSON, a feed, XML or CSV, whose keys leave nothing to be guessed."""

from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Found, Missing
from pagequilt.engine.following.signature import Follows, Gist, Sample, Signature
from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.formats.addresses import Address, Lost, in_words, is_a_place
from pagequilt.engine.html.page import Page


def addressed_sample(
    page: Page, node: LexborNode, follows: Follows | None, *, confirmed: bool = False
) -> Sample | None:
    """None if the element has no address, and so must be known by its looks."""
    by_place = None if follows is None else follows == "place"
    address = page.address_of(node, by_place=by_place) if isinstance(page, ConvertedPage) else None
    if address is None:
        return None
    return Sample(
        tag=node.tag or "",
        own_marks=[],
        clues={},
        measures={},
        elsewhere=b"",
        page_marks=[],
        route=[],
        witnesses=[],
        gist=Gist(0, 0),
        page=0,
        confirmed=confirmed,
        follows="place" if by_place or is_a_place(address) else "thing",
        words=in_words(address) or "the whole document",
        address=address,
    )


def at_address(page: Page, address: Address) -> Found | Missing:
    if not isinstance(page, ConvertedPage):
        return Missing(0.0, "the source is now an HTML page")
    node = page.node_at(address)
    if isinstance(node, Lost):
        return Missing(0.0, node.reason)
    return Found(node, 1.0, "same place" if is_a_place(address) else "same name")


def addresses_of(signatures: Iterable[Signature]) -> list[Address]:
    """What a page of data must hold for these to be found in it."""
    return [each.latest.address for each in signatures if each.latest.address is not None]
