"""Sources and their pinned components, on their way out and in."""

from functools import partial

import msgspec

from pagequilt.engine.html.page import check_syntax
from pagequilt.engine.html.step_selectors import check_step_selectors
from pagequilt.engine.ignoring import MOST_PARTS, encode_parts
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.lessons import load_signature
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.records.steps import with_lessons
from pagequilt.records.tracks import ComponentState
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.components.pinning import Pick, check_pin_quota, pins_with_places, save_pin
from pagequilt_composer.components.wishes import load_parts
from pagequilt_composer.http.bodies import MAX_SELECTOR, MAX_TITLE
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.lifecycle import check_source_quota, drafted_source, save_new_source
from pagequilt_composer.sources.status import load_status
from pagequilt_composer.sources.step_drafts import StepDraft
from pagequilt_composer.transfer.arrival import Arrival, lasting_id
from pagequilt_composer.transfer.format import MAX_SIGNATURE, SavedComponent, SavedSource
from pagequilt_composer.transfer.matching import same_components, same_sources, sources_by_id

_NO_ELEMENT = ":not(*)"
_SECRETS = "cookies, headers, sign-in or secret steps"


async def save(store: Store, user: User) -> list[SavedSource]:
    return [await _saved_source(store, s) async for s in store.scan(Source, {"owner_id": user.id})]


async def plan(arrival: Arrival, saved_sources: list[SavedSource]) -> None:
    runtime, user = arrival.runtime, arrival.user
    proxies = [proxy async for proxy in runtime.store.scan(NamedProxy)]
    drafted = [_drafted(arrival, each, n, proxies) for n, each in enumerate(saved_sources, 1)]
    owned = [source async for source in runtime.store.scan(Source, {"owner_id": user.id})]
    by_id = sources_by_id(saved_sources, owned)
    present = same_sources(by_id, drafted, owned)
    arrival.other_sources = {each.id for each in owned} - {each.id for each in by_id.values()}

    pinned_on, selectors = [], []
    for place, saved in enumerate(saved_sources):
        source = present.get(place, drafted[place])
        ids = await same_components(runtime, source, saved.components) if place in present else {}
        new = {new_component_id(source.id): each for each in saved.components if each.id not in ids}
        arrival.components |= ids | {each.id: id for id, each in new.items()}
        arrival.sources |= {saved.id: source.id} if saved.id else {}
        arrival.source_order.append(source.id)
        arrival.writes.append(partial(_write, runtime, source, new))
        if place not in present:
            arrival.new_sources[source.id] = source
            _note_what_it_lacks(arrival, saved, source, proxies)
        pinned_on += [source.id] * len(new)
        selectors += [
            selector for each in new.values() for selector in (each.selector, *each.ignore)
        ]

    arrival.added |= {"sources": len(drafted) - len(present), "components": len(pinned_on)}
    await check_source_quota(runtime, user, arrival.added["sources"])
    await check_pin_quota(runtime, user, pinned_on)
    if selectors:
        await runtime.workers.run(check_syntax, selectors)
    if of_steps := [step.selector for saved in saved_sources for step in saved.steps]:
        await runtime.workers.run(check_step_selectors, of_steps)


def _drafted(
    arrival: Arrival, saved: SavedSource, number: int, proxies: list[NamedProxy]
) -> Source:
    fields = saved.model_dump(include=set(SourceSetup.model_fields))
    if all(proxy.id != saved.proxy_id for proxy in proxies):
        namesakes = (proxy.id for proxy in proxies if proxy.name == saved.proxy_name)
        fields["proxy_id"] = saved.proxy_id and next(namesakes, saved.proxy_id)
    # Without its cookies, the site would show other content in the same places.
    setup = SourceSetup(**fields | {"paused": saved.paused or saved.needs_secrets})
    try:
        source = drafted_source(arrival.runtime, arrival.user, setup)
    except InputError as error:
        raise InputError(f"Source {number}: {error}") from None
    return source.but(
        imported_as=saved.id or "", watches=saved.watches, awaits_secrets=saved.needs_secrets
    )


def _note_what_it_lacks(
    arrival: Arrival, saved: SavedSource, source: Source, proxies: list[NamedProxy]
) -> None:
    name = source.title or source.url
    if saved.needs_secrets:
        arrival.needs_secrets.append(source.id)
        arrival.notes.append(f"{name} is paused. Enter its {_SECRETS} again.")
    if source.proxy_id and all(proxy.id != source.proxy_id for proxy in proxies):
        arrival.notes.append(f"{name} used a proxy that is not here. Choose one in its settings.")


async def _write(runtime: Runtime, source: Source, pins: dict[str, SavedComponent]) -> None:
    if not source.revision:
        source = await save_new_source(runtime, source)
    for id, saved in pins.items():
        await save_pin(
            runtime,
            source,
            id,
            Pick(saved.selector, source.attachment, None, saved.signature),
            title=saved.title,
            imported_title=saved.last_title,
            follows=saved.follows,
            counts_pictures_since=runtime.clock() if saved.counts_pictures else None,
            ignore=encode_parts(saved.ignored_parts()),
            imported_as=saved.id,
        )


async def _saved_source(store: Store, source: Source) -> SavedSource:
    status = await load_status(store, source)
    states = status.track.components if status.track else {}
    components = [
        await _saved_component(store, pin, states.get(pin.id), (place or pin).selector)
        for pin, place in await pins_with_places(store, status)
    ]
    proxy = await store.get(NamedProxy, source.proxy_id) if source.proxy_id else None
    return SavedSource(
        id=lasting_id(source),
        proxy_name=proxy.name if proxy else "",
        watches=source.watches,
        **source.model_dump(include=set(SourceSetup.model_fields) - {"steps"}),
        steps=[StepDraft.of(step) for step in await with_lessons(store, source.id, source.steps)],
        needs_secrets=source.is_private or source.awaits_secrets,
        components=components,
    )


async def _saved_component(
    store: Store, pin: Pin, state: ComponentState | None, selector: str
) -> SavedComponent:
    learnt = await load_signature(store, pin.id)
    signature = msgspec.json.encode(learnt).decode() if learnt else pin.signature
    parts = await load_parts(store, pin, state)
    return SavedComponent(
        id=pin.id,
        # 0.1.0 stored selectors of any length.
        selector=selector if len(selector) <= MAX_SELECTOR else _NO_ELEMENT,
        title=pin.title,
        last_title=((state and state.title) or pin.imported_title)[:MAX_TITLE],
        signature=_if_within(signature, MAX_SIGNATURE),
        follows=pin.follows or (state.follows if state else None),
        counts_pictures=pin.counts_pictures_since is not None,
        ignore=list(parts),
        ignore_signature=_if_within(encode_parts(list(parts.values())), MOST_PARTS * MAX_SIGNATURE),
    )


def _if_within(signature: str | None, characters: int) -> str | None:
    return signature if len(signature or "") <= characters else None
