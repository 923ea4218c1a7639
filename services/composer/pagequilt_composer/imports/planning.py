"""What an import would add, worked out before anything is written. A preview is just this."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.imports import Import, ImportedWatch, Tool
from pagequilt.records.pages import PersonalPage
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.sources import Pin, Source
from pagequilt.records.subscriptions import NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.imports.alerts import AlertPlanner
from pagequilt_composer.imports.pages import PagePlanner
from pagequilt_composer.imports.quotas import Need, need_of, room_for
from pagequilt_composer.imports.rows import Entry, blocks_of, open_watches
from pagequilt_composer.imports.watches import Watch, WatchFile
from pagequilt_composer.sources.lifecycle import drafted_source

_BETWEEN_BREAKS = 50  # watches, after which other requests get a turn
_CAME_EARLIER = "An earlier import brought it."


@dataclass
class Plan:
    record: Import
    rows: list[ImportedWatch] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)  # new ones
    joined: dict[str, list[str]] = field(default_factory=dict)  # keys, for sources that exist
    pages: list[PersonalPage] = field(default_factory=list)
    targets: list[NotificationTarget] = field(default_factory=list)
    alerts: list[Subscription] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)


async def plan_import(runtime: Runtime, user: User, tool: Tool, file: WatchFile) -> Plan:
    store, owned = runtime.store, {"owner_id": user.id}
    record = Import(id=new_id(), tool=tool, created_at=runtime.clock(), notes=file.notes, **owned)
    present = [source async for source in store.scan(Source, owned)]
    sources = _SourcePlanner(runtime, user, present, [p async for p in store.scan(NamedProxy)])
    waiting = await open_watches(store, user.id)
    known = dict.fromkeys((key for each in present for key in each.watches), _CAME_EARLIER)
    known |= {row.key: f"{_CAME_EARLIER} Its blocks have yet to be found." for row in waiting}
    places = {key: source.id for source in present for key in source.watches}

    entries = []
    for number, watch in enumerate(file.watches):
        entry = Entry(watch)
        if watch.refusal:
            entry.close("refused", watch.refusal)
        elif watch.key in known and watch.key in places:
            entry.close("known", known[watch.key], places[watch.key])
        elif tool in ("urls", "opml") and (followed := await sources.followed_at(watch.url)):
            entry.close("known", "You follow this address already.", followed.id)
        else:
            entry.source = sources.source_for(watch)
            known[watch.key], places[watch.key] = "The file has it twice.", entry.source.id
        entries.append(entry)
        if number % _BETWEEN_BREAKS == 0:
            await asyncio.sleep(0)

    coming = [entry for entry in entries if entry.source]
    pages = PagePlanner(runtime, user, [page async for page in store.scan(PersonalPage, owned)])
    for entry in coming:
        pages.place_by_tags(entry)
    promised = sum(len(row.wanted.alerts) for row in waiting)
    room = await room_for(runtime, user, "subscriptions") - promised
    alerts = AlertPlanner(runtime, user, pages, has_other_sources=bool(present), room=room)
    await alerts.plan(coming)

    plan = Plan(record, [], sources.new(), sources.joined, pages.new, alerts.targets, alerts.wide)
    for number, entry in enumerate(entries):
        plan.rows.append(entry.as_row(record, number))
        if number % _BETWEEN_BREAKS == 0:
            await asyncio.sleep(0)
    blocks = sum(blocks_of(entry.watch.picks) for entry in coming)
    promised_blocks = sum(blocks_of(row.wanted.picks) for row in waiting)
    own_alerts = sum(len(entry.alerts) for entry in coming)
    plan.needs = [
        await need_of(runtime, user, "sources", len(plan.sources)),
        await need_of(runtime, user, "components", blocks, promised_blocks),
        await need_of(runtime, user, "pages", len(plan.pages)),
        await need_of(runtime, user, "subscriptions", len(plan.alerts) + own_alerts, promised),
    ]
    return plan


class _SourcePlanner:
    """Watches that fetch the same page in the same way share one source."""

    def __init__(
        self, runtime: Runtime, user: User, present: list[Source], proxies: list[NamedProxy]
    ) -> None:
        self._runtime, self._user, self._proxies = runtime, user, proxies
        self._by_url: defaultdict[str, list[Source]] = defaultdict(list)
        for source in present:
            self._by_url[source.url].append(source)
        self._new: dict[str, tuple[Source, list[Watch]]] = {}
        self.joined: dict[str, list[str]] = {}

    def new(self) -> list[Source]:
        return [
            source.but(
                watches=[each.key for each in watches],
                title=source.title if len({each.title for each in watches}) == 1 else "",
            )
            for source, watches in self._new.values()
        ]

    async def followed_at(self, url: str) -> Source | None:
        for source in self._by_url.get(url, ()):
            if source.revision and await self._runtime.store.count(Pin, {"source_id": source.id}):
                return source
        return None

    def source_for(self, watch: Watch) -> Source:
        assert watch.draft
        wanted = self._routed(drafted_source(self._runtime, self._user, watch.draft), watch)
        alike = (each for each in self._by_url[wanted.url] if self._serves(each, wanted))
        source = next(alike, wanted)
        if source.revision:
            self.joined.setdefault(source.id, []).append(watch.key)
            if wanted.min_interval not in (None, source.min_interval):
                watch.came = [each for each in watch.came if not each.startswith("A check every")]
                watch.leave("Its interval", "You follow this address already, at another one.")
            return source
        if source is wanted:
            self._by_url[wanted.url].append(wanted)
        self._new.setdefault(source.id, (source, []))[1].append(watch)
        return source

    def _routed(self, source: Source, watch: Watch) -> Source:
        if not watch.proxy:
            return source
        for proxy in self._proxies:
            # Only administrators know a proxy's address.
            is_at = self._user.is_admin and watch.proxy.rstrip("/").split("@")[-1] in (
                proxy.url,
                proxy.url.partition("://")[2],
            )
            if is_at or proxy.name.casefold() == watch.proxy.casefold():
                watch.came.append(f"The proxy {proxy.name}")
                return source.but(proxy_id=proxy.id)
        why = "None of that name is here. It comes paused, so that no request goes another way."
        watch.leave(f"The proxy {watch.proxy.split('@')[-1]}", why)
        return source.but(paused=True)

    def _serves(self, source: Source, wanted: Source) -> bool:
        keys = self._runtime.keys
        if source.lost_secrets(keys):
            return False

        def way(each: Source) -> tuple[object, ...]:
            steps = [
                s.model_dump(exclude={"id", "label", "signature"}) for s in each.read_steps(keys)
            ]
            secrets = [keys.decrypt(s) for s in (each.cookies, each.headers, each.sign_in)]
            own = () if source.revision else (each.render, each.min_interval)
            return each.paused, each.proxy_id, each.render_mode == "always", steps, secrets, own

        return way(source) == way(wanted)
