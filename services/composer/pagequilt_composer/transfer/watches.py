"""Other tools' watches whose blocks have yet to be picked, on their way out and in."""

from functools import partial

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.imports import Import, ImportedWatch, Tool, Wanted
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Source
from pagequilt.store import Store
from pagequilt_composer.imports.rows import Entry, open_watches
from pagequilt_composer.imports.watches import Watch
from pagequilt_composer.transfer.alerts import same_target, usable_targets
from pagequilt_composer.transfer.arrival import Arrival, lasting_id
from pagequilt_composer.transfer.format import SavedWatch


async def save(store: Store, user: User) -> list[SavedWatch]:
    if not (rows := await open_watches(store, user.id)):
        return []
    sources = await store.get_many(Source, [row.source_id for row in rows])
    imports = await store.get_many(Import, list({row.import_id for row in rows}))
    pages = {p.id: lasting_id(p) async for p in store.scan(PersonalPage, {"owner_id": user.id})}
    names = {target.id: target.name for target in await usable_targets(store, user)}
    return [
        SavedWatch(
            source_id=lasting_id(sources[row.source_id]),
            tool=imports[row.import_id].tool,
            key=row.key,
            title=row.title,
            wanted=_with_pages(row.wanted, pages),
            target_names={
                id: names[id] for a in row.wanted.alerts if (id := a.target_id or "") in names
            },
        )
        for row in rows
        if row.source_id in sources and row.import_id in imports
    ]


def _with_pages(wanted: Wanted, ids: dict[str, str]) -> Wanted:
    kept = [each for each in wanted.placings if each.page_id in ids]
    placings = [each.model_copy(update={"page_id": ids[each.page_id]}) for each in kept]
    return wanted.model_copy(update={"placings": placings})


async def plan(arrival: Arrival, saved_watches: list[SavedWatch]) -> None:
    """They come with their source, and get a report of their own."""
    store, owned = arrival.runtime.store, {"owner_id": arrival.user.id}
    targets = await usable_targets(store, arrival.user)
    reports: dict[Tool, Import] = {}
    rows: dict[tuple[str, str], ImportedWatch] = {}
    for number, saved in enumerate(saved_watches):
        source = arrival.new_sources.get(arrival.sources.get(saved.source_id, ""))
        if source is None or saved.key not in source.watches:
            continue
        wanted = _with_pages(saved.wanted, arrival.pages)
        entry = Entry(Watch("", source.url, saved.title, key=saved.key), source, wanted.placings)
        entry.watch.picks, entry.watch.ignore = wanted.picks, wanted.ignore
        for alert in wanted.alerts:
            name = saved.target_names.get(alert.target_id or "", "")
            target_id = same_target(targets, alert.target_id, name)
            entry.alerts.append(alert.model_copy(update={"target_id": target_id}))
        blank = Import(id=new_id(), tool=saved.tool, created_at=arrival.runtime.clock(), **owned)
        rows[source.id, saved.key] = entry.as_row(reports.setdefault(saved.tool, blank), number)
    arrival.added["waiting_watches"] = len(rows)
    if rows:
        arrival.writes.append(partial(store.put_many, list(reports.values())))
        arrival.writes.append(partial(store.put_many, list(rows.values())))
