"""The fields that a crawl takes from each page. This runs in a worker."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine import fields
from pagequilt.engine.following import Signature
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.errors import InputError


class Picks(Struct):
    signatures: dict[str, Signature]
    each: bool  # a row for each item of a list, and not for each page


def learn_picks(
    examples: Sequence[tuple[PackedPage, Mapping[str, str]]], each: bool | None
) -> tuple[str, bool]:
    """The encoded picks, and whether they are of a list. Each page comes with its selectors."""
    signatures = {}
    for packed, selectors in examples:
        page = packed.parse()
        for name, selector in selectors.items():
            try:
                signatures[name] = fields.learn_field(page, selector)
            except SelectorError as error:
                raise SelectorError(f"{name}: {error}") from None
    each = fields.are_of_a_list(signatures) if each is None else each
    if each and not any(map(fields.is_in_an_item, signatures.values())):
        raise InputError("None of the fields is in an item of a list.")
    return msgspec.json.encode(Picks(signatures, each)).decode(), each


@lru_cache(maxsize=4)
def decode_picks(encoded: str) -> Picks:
    return msgspec.json.decode(encoded, type=Picks) if encoded else Picks({}, each=False)


def take_fields(
    page: Page, picks: Picks, *, products: bool
) -> tuple[dict[str, fields.Field], list[dict[str, fields.Field]] | None]:
    """The page's own fields, and those of each item if the picks are of a list."""
    found = fields.extract_product(page) if products else {}
    found |= fields.extract_like(page, picks.signatures)
    return found, fields.extract_each(page, picks.signatures) if picks.each else None
