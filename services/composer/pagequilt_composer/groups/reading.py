"""Gathering what a group's table shows, from stored records alone."""

from dataclasses import dataclass

from pagequilt.blobs.clip_packs import load_packed_clips
from pagequilt.blobs.clips import clip_key, unpack_clip
from pagequilt.engine.values import Value
from pagequilt.records.groups import Cell, Column, Group, Row
from pagequilt.records.sources import Pin, Source
from pagequilt.store import Store
from pagequilt.web.urls import origin_of
from pagequilt_composer.groups.ranking import ranked
from pagequilt_composer.groups.removing import rows_of
from pagequilt_composer.groups.searching import cell_text
from pagequilt_composer.groups.settling import is_searched
from pagequilt_composer.groups.views import (
    CellState,
    CellView,
    ColumnView,
    GroupSummary,
    GroupView,
    Progress,
    RowState,
    RowView,
)
from pagequilt_composer.http.owned import Component
from pagequilt_composer.pages.trends import trend_of
from pagequilt_composer.pages.views import condition_of
from pagequilt_composer.sources.address_secrets import Redactor
from pagequilt_composer.sources.health import health_of
from pagequilt_composer.sources.redacting import addresses_of
from pagequilt_composer.sources.status import Status, load_statuses

_WORST_FIRST: tuple[CellState, ...] = (
    *("blocked", "stale", "missing", "paused", "pending"),
    *("found", "current", "absent", "dropped"),
)
# Whoever has a link gets these and no others, since a site's own words may hold secrets.
_PLAIN_NOTICES: dict[RowState, str] = {
    "blocked": "The site could not be read at the last check.",
    "stale": "The site could not be read at the last check.",
    "missing": "A field is no longer found on this page.",
    "paused": "Checks of this source are paused.",
    "pending": "Waiting for the page to be read.",
    "absent": "None of the fields was found on this page.",
    "dropped": "Its blocks are no longer followed.",
    "duplicate": "This address leads to a page that has a row already.",
}


@dataclass(frozen=True)
class Loaded:
    """A group's rows, and the records that they are shown from."""

    group: Group
    rows: list[Row]
    statuses: dict[str, Status]
    pins: dict[str, Pin]
    texts: dict[str, str]  # of the components that show no value

    def views(self, now: float, new_since: float | None = None) -> list[RowView]:
        return ranked([self._row_view(row, now, new_since) for row in self.rows])

    def shared_views(self, now: float) -> list[RowView]:
        """For the holder of a link: as on any tile, with a site in place of an address."""
        views = self.views(now)
        for view in views:
            status = self.statuses[view.source_id]
            redactor = Redactor(addresses_of(status.source, status.target))
            view.url, view.notice = origin_of(view.url), _PLAIN_NOTICES.get(view.state, "")
            view.name = status.site if view.name == _bare(status) else redactor.text(view.name)
            for cell in view.cells:
                cell.text = redactor.text(cell.text)
                cell.previous_text = cell.previous_text and redactor.text(cell.previous_text)
                cell.value = cell.value and cell.value.model_copy(update={"text": cell.text})
        return views

    def _row_view(self, row: Row, now: float, new_since: float | None) -> RowView:
        status = self.statuses[row.source_id]
        told = [
            self._cell_view(row, row.cells.get(column.id), now, new_since)
            for column in self.group.columns
        ]
        cells = [
            _in_column(view, column)
            for (view, _), column in zip(told, self.group.columns, strict=True)
        ]
        worst, notice = min(told, key=lambda each: _WORST_FIRST.index(each[0].state))
        state: RowState = "duplicate" if row.is_duplicate else worst.state
        is_named = row.name and row.attachment in (0, status.source.attachment)
        subject = row.name if is_named else status.snapshot and status.title
        return RowView(
            source_id=row.source_id,
            url=status.source.url,
            name=status.source.title or subject or _bare(status),
            is_followed=row.followed_at is not None,
            state=state,
            notice=notice or row.problem or _PLAIN_NOTICES.get(state, ""),
            cells=cells,
            changed_at=max((cell.changed_at for cell, _ in told if cell.changed_at), default=None),
        )

    def _cell_view(
        self, row: Row, cell: Cell | None, now: float, new_since: float | None
    ) -> tuple[CellView, str]:
        status = self.statuses[row.source_id]
        if cell and (pin := self.pins.get(cell.component_id or "")):
            return self._pinned_view(_component(pin, status), status, now, new_since)
        if cell and cell.component_id and not cell.find:
            return CellView(state="dropped"), ""
        state, notice = _unpinned_state(row, cell, status, now)
        if not (cell and cell.find and state == "found"):
            return CellView(state=state), notice
        value = cell.find.value
        text, in_stock = (value.text, value.in_stock) if value else (cell.find.text, None)
        return CellView(state=state, text=text, value=value, in_stock=in_stock), notice

    def _pinned_view(
        self, component: Component, status: Status, now: float, new_since: float | None
    ) -> tuple[CellView, str]:
        state, notice = condition_of(component, status, now)
        known, series = component.state, component.series
        trend = trend_of(series) if series and series.value else None
        # A first clip sets `changed_at` too.
        has_moved = known and (known.clip != known.first_clip or (trend and trend.previous_text))
        changed_at = known.changed_at if known and has_moved else None
        if known and component.pin and component.pin.is_arrival:
            changed_at = known.changed_at
        elif changed_at and component.pin and changed_at <= component.pin.created_at:
            changed_at = None
        gone = series.last.value.text if series and series.last and not trend else None
        view = CellView(
            state=state,
            component_id=component.id,
            text=trend.last.text if trend else self.texts.get(component.id, ""),
            value=trend.last if trend and state == "current" else None,
            in_stock=series.in_stock if series and state == "current" else None,
            previous_text=trend.previous_text if trend else gone,
            direction=trend.direction if trend else None,
            changed_at=changed_at,
            is_new=bool(changed_at and new_since is not None and changed_at > new_since),
        )
        return view, notice


def _in_column(cell: CellView, column: Column) -> CellView:
    """Stock that has no element of its own is followed in a block whose value is the price."""
    if column.kind != "stock" or not cell.value or cell.value.kind != "price":
        return cell
    text = {True: "In stock", False: "Sold out", None: ""}[cell.in_stock]
    stock = Value(kind="stock", number=None, text=text, in_stock=cell.in_stock) if text else None
    plain = {"text": text, "value": stock, "previous_text": None, "direction": None}
    return cell.model_copy(update=plain)


def _unpinned_state(
    row: Row, cell: Cell | None, status: Status, now: float
) -> tuple[CellState, str]:
    health = health_of(status, now)
    if health.problem and health.state != "paused":
        return "blocked" if health.state == "blocked" else "stale", health.problem.message
    if health.state == "paused":
        return "paused", ""
    is_waiting = row.search == "soon" and (row.followed_at is not None or not row.snapshot)
    if is_waiting or not (row.snapshot or is_searched(row, status)):
        return "pending", ""
    return "found" if cell else "absent", ""


def _bare(status: Status) -> str:
    """What names a page that has not been read."""
    return status.source.url.partition("://")[2].removeprefix("www.")


def _component(pin: Pin, status: Status) -> Component:
    state = status.track.components.get(pin.id) if status.track else None
    return Component(pin.id, status.source, pin, state, None)


async def load_rows(store: Store, group: Group, *, with_previews: bool) -> Loaded:
    rows = [row for row in await rows_of(store, group.id) if with_previews or row.followed_at]
    sources = await store.get_many(Source, [row.source_id for row in rows])
    statuses = await load_statuses(store, list(sources.values()))
    rows = [row for row in rows if row.source_id in statuses]
    pins = await store.get_many(Pin, [id for row in rows for id in row.component_ids])
    components = [_component(pin, statuses[pin.source_id]) for pin in pins.values()]
    keys = {
        clip_key(each.id, each.clip): each.id
        for each in components
        if each.clip and not (each.series and each.series.value)
    }
    clips = await load_packed_clips(store, list(keys)) if keys else {}
    texts = {keys[key]: cell_text(unpack_clip(packed).text) for key, packed in clips.items()}
    return Loaded(group, rows, statuses, pins, texts)


def column_views(group: Group) -> list[ColumnView]:
    return [ColumnView.model_validate(column) for column in group.columns]


def summary_of_group(group: Group, row_count: int) -> GroupSummary:
    return GroupSummary(
        id=group.id,
        title=group.title,
        columns=column_views(group),
        row_count=row_count,
        is_preview=group.is_preview,
        preview_until=group.preview_until,
        created_at=group.created_at,
    )


async def view_of_group(store: Store, group: Group, now: float) -> GroupView:
    rows = (await load_rows(store, group, with_previews=True)).views(now)
    previewed = [row for row in rows if not row.is_followed]
    progress = Progress(
        total=len(previewed),
        pending=sum(row.state == "pending" for row in previewed),
        found=sum(any(cell.text for cell in row.cells) for row in previewed),
    )
    summary = summary_of_group(group, len(rows))
    return GroupView(**dict(summary), rows=rows, preview=progress if previewed else None)
