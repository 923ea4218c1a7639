"""One watch's filters on one snapshot, in whatever format that is."""

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.formats import ConvertedPage
from pagequilt.records.imports import Wanted
from pagequilt_composer.imports.filters.data import leave_ignored, resolve_in_data
from pagequilt_composer.imports.filters.markup import Resolver
from pagequilt_composer.imports.filters.results import Block, Outcome


def resolve(packed: PackedPage, wanted: Wanted, most_blocks: int) -> Outcome:
    """Where it would take more than `most_blocks`, what holds them all is followed instead."""
    page = packed.parse([])
    if isinstance(page, ConvertedPage):
        return resolve_in_data(packed, wanted, most_blocks)
    return Resolver(page, wanted, most_blocks).resolve()


def fit(packed: PackedPage, wanted: Wanted, selectors: list[str]) -> Outcome:
    """The rest of a watch, for blocks that were picked by hand."""
    page = packed.parse(selectors)
    if isinstance(page, ConvertedPage):
        outcome = Outcome([Block(each) for each in selectors])
        leave_ignored(wanted, outcome)
        return outcome
    return Resolver(page, wanted, len(selectors)).fit(selectors)
