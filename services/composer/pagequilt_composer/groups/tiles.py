"""The table tiles of a personal page."""

from dataclasses import dataclass, field

from pagequilt.records.groups import Group, Row
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.store import Record, Store
from pagequilt_composer.groups.ranking import sorted_rows
from pagequilt_composer.groups.reading import Loaded, column_views, load_rows
from pagequilt_composer.groups.views import TableView
from pagequilt_composer.sources.status import Status

# By kind: the ids that were looked for, and the revisions of those that were there.
Revisions = dict[type[Record], tuple[list[str], dict[str, int]]]


@dataclass
class Tables:
    views: list[TableView] = field(default_factory=list)
    loaded: list[Loaded] = field(default_factory=list)

    @property
    def statuses(self) -> list[Status]:
        return [status for each in self.loaded for status in each.statuses.values()]

    def add_revisions(self, revisions: Revisions) -> None:
        """Those of the records that the tables were made from."""

        def note(kind: type[Record], id: str, record: Record | None) -> None:
            ids, known = revisions.setdefault(kind, ([], {}))
            ids.append(id)
            if record:
                known.setdefault(id, record.revision)  # of two readings, the earlier

        for each in self.loaded:
            note(Group, each.group.id, each.group)
            for row in each.rows:
                status = each.statuses[row.source_id]
                note(Row, row.id, row)
                note(Source, row.source_id, status.source)
                note(Target, status.source.target_id, status.target)
                note(Track, row.source_id, status.track)
                for id in row.component_ids:
                    note(Pin, id, each.pins.get(id))


async def tables_of(store: Store, page: PersonalPage, now: float, *, is_shared: bool) -> Tables:
    tables = Tables()
    for table in page.tables:
        if (group := await store.get(Group, table.group_id)) is None:
            continue
        loaded, columns = await load_rows(store, group, with_previews=False), column_views(group)
        rows = loaded.shared_views(now) if is_shared else loaded.views(now, page.new_since)
        tables.loaded.append(loaded)
        tables.views.append(
            TableView(
                **table.model_dump(exclude={"title"}),
                title=table.title or group.title,
                own_title=table.title,
                columns=columns,
                rows=sorted_rows(rows, columns, table.sort, descending=table.descending),
            )
        )
    return tables
