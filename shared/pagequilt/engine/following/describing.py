"""What is followed, a thing or a place, in words."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.signature import Follows, Signature
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.page import Page


@dataclass(frozen=True)
class Description:
    follows: Follows
    words: str  # such as "the price of Dune" or "the first row"


def describe(page: Page, node: LexborNode, follows: Follows | None = None) -> Description:
    """What picking this element would follow. Without `follows`, that is inferred."""
    spot = spots_of(page).at(page.outline.index_of(node))
    run = spot.owner if len(spot.runs) == 1 else spot.title
    if follows == "place" or run is None:
        return Description(follows or "place", "the block in this place")
    return Description("thing", f"the block of {page.outline.texts[run][:60]}")


def description_of(signature: Signature) -> Description:
    return Description(signature.latest.follows or "thing", signature.latest.words or "the block")
