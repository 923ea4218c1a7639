"""Jobs for a worker process: what the picker says of an element."""

from pydantic import BaseModel, Field

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.following import Follows, describe, select_block
from pagequilt.engine.ignoring import parts_inside, repeats_of

MOST_ELEMENTS = 500  # that are listed for outlining


class Wordings(BaseModel):
    follows: Follows = Field(description="What is inferred.")
    thing: str = Field(description="Such as `the price of Dune`.")
    place: str = Field(description="Such as `the first row`.")


class Matches(BaseModel):
    selector: str
    count: int
    elements: list[str] = Field(description=f"The selectors of the first {MOST_ELEMENTS}.")


class PartChoice(Matches):
    repeated: Matches | None = Field(description="The same part in every item, if it is in one.")


def wordings_of(packed: PackedPage, selector: str) -> Wordings:
    page = packed.parse([selector])
    node = select_block(page, selector)
    return Wordings(
        follows=describe(page, node).follows,
        thing=describe(page, node, "thing").words,
        place=describe(page, node, "place").words,
    )


def part_choice(packed: PackedPage, selector: str, part: str) -> PartChoice:
    page = packed.parse([selector])
    block = select_block(page, selector)
    nodes = parts_inside(page, block, part)
    steps, alike = repeats_of(block, nodes[0])
    given, repeated = (
        Matches(
            selector=css,
            count=len(found),
            elements=[page.selector_of(node) for node in found[:MOST_ELEMENTS]],
        )
        for css, found in ((part, nodes), (f"{page.selector_of(block)} {steps}", alike))
    )
    return PartChoice(**dict(given), repeated=repeated if len(alike) > len(nodes) == 1 else None)
