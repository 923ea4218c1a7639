"""The lines of a report."""

from dataclasses import dataclass, field

from pagequilt.records.imports import (
    Chain,
    Import,
    ImportedWatch,
    Placing,
    Wanted,
    WantedAlert,
    WatchState,
)
from pagequilt.records.sources import Source
from pagequilt.store import Store
from pagequilt_composer.imports.watches import Watch

PAUSED = "It is paused. Its blocks are picked when you resume it."


@dataclass(eq=False)
class Entry:
    """A watch while its import is planned. It has a `source` if it comes."""

    watch: Watch
    source: Source | None = None
    placings: list[Placing] = field(default_factory=list)
    alerts: list[WantedAlert] = field(default_factory=list)
    _end: tuple[WatchState, str, str] = ("refused", "", "")

    def close(self, state: WatchState, reason: str, source_id: str = "") -> None:
        self._end = state, reason, source_id

    def as_row(self, record: Import, number: int) -> ImportedWatch:
        watch, (state, reason, source_id) = self.watch, self._end
        row = ImportedWatch(
            id=f"{record.id}-{number:05}",
            import_id=record.id,
            owner_id=record.owner_id,
            key=watch.key,
            title=watch.title,
            url=watch.url,
            source_id=source_id,
            state=state,
            reason=reason,
        )
        if self.source is None:
            return row
        return row.but(
            source_id=self.source.id,
            state="waiting" if self.source.paused else "pending",
            reason=PAUSED if self.source.paused else "",
            came=watch.came,
            promised=watch.promised,
            left=watch.left,
            is_open=True,
            wanted=Wanted(
                picks=watch.picks, ignore=watch.ignore, placings=self.placings, alerts=self.alerts
            ),
        )


def blocks_of(picks: list[Chain]) -> int:
    """How many blocks a watch is sure to have room for. A product has a price and a stock."""
    return sum(2 if chain[0].kind == "product" else 1 for chain in picks) or 1


async def open_watches(store: Store, owner_id: str) -> list[ImportedWatch]:
    return [row async for row in store.scan(ImportedWatch, {"owner_id": owner_id, "is_open": True})]
