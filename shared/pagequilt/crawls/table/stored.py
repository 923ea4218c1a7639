"""Loading a crawl's table, still packed, for a worker to put together."""

from typing import TYPE_CHECKING, NamedTuple

from pagequilt.blobs.crawls import from_blob
from pagequilt.crawls.table.assembling import pages_in
from pagequilt.crawls.table.coverage import Run
from pagequilt.crawls.table.model import Comparison, comparison_key, picks_key, rows_prefix

if TYPE_CHECKING:  # workers need not import pydantic
    from pagequilt.records.crawls import Crawl
    from pagequilt.store import Store

_AT_ONCE = 500


class PackedRun(NamedTuple):
    batches: list[bytes]
    comparison: bytes | None

    def unpack(self) -> Run:
        compared = from_blob(Comparison, self.comparison) if self.comparison else Comparison()
        return Run(pages_in(self.batches), compared.changes, compared.baseline)


async def load_run(store: "Store", crawl_id: str) -> PackedRun:
    batches: list[bytes] = []
    above = ""
    while listed := await store.list_blobs(rows_prefix(crawl_id), above=above, limit=_AT_ONCE):
        batches += (await store.get_blobs([blob.key for blob in listed])).values()
        above = listed[-1].key
    return PackedRun(batches, await store.get_blob(comparison_key(crawl_id)))


async def load_picks(store: "Store", crawl: "Crawl") -> str:
    """Those that it was given, or else those that it learnt from its example page."""
    if crawl.picks or not crawl.plan.fields:
        return crawl.picks
    return (await store.get_blob(picks_key(crawl.id)) or b"").decode()
