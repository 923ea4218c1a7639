"""The format number of stored records, and the way from older formats to today's.

A field with a default, a new collection and a new index need no new format. For any other change,
append a step to UPGRADES and raise FORMAT.
"""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pagequilt.encryption import Keyring, NoKeyError
from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.records.kinds import record_kinds, untyped
from pagequilt.store.port import ConflictError, Record, Store
from pagequilt_launcher.upgrades import format_2
from pagequilt_launcher.upgrades.format_2 import Document
from pagequilt_launcher.upgrades.format_2_inbox import file_events
from pagequilt_launcher.upgrades.format_2_values import start_value_series
from pagequilt_launcher.upgrades.mark import FORMAT, read_mark

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upgrade:
    """An interrupted upgrade starts again, so each part must leave alone what is already done."""

    rewrites: Mapping[str, Callable[[Document, Keyring], Document]]  # by collection
    # For what spans several records. These run once all documents have today's shape.
    passes: Sequence[Callable[[Store], Awaitable[None]]] = ()


UPGRADES: Sequence[Upgrade] = (
    Upgrade(
        rewrites={
            "sources": format_2.encrypt_source,
            "subscriptions": format_2.encrypt_subscription,
            "notification_targets": format_2.encrypt_notification_target,
        },
        passes=[format_2.give_sources_their_own_targets, start_value_series, file_events],
    ),
)
assert len(UPGRADES) + 1 == FORMAT


def refuse_newer(version: int, subject: str, latest: int = FORMAT) -> None:
    if version > latest:
        raise PagequiltError(
            f"{subject} was written by a newer pagequilt (format {version}; this one reads up to "
            f"{latest}). Upgrade pagequilt."
        )


def upgraded(
    collection: str, document: Document, steps: Sequence[Upgrade], keys: Keyring
) -> Document:
    for step in steps:
        if collection in step.rewrites:
            document = step.rewrites[collection](document, keys)
    return document


async def finish_upgrade(store: Store, steps: Sequence[Upgrade]) -> None:
    for step in steps:
        for run in step.passes:
            await run(store)
    if steps:
        await store.scrub()  # an older format may have held secrets in plain text


async def ensure_format(
    store: Store,
    *,
    upgrade: bool,
    keys: Keyring | None = None,
    upgrades: Sequence[Upgrade] = UPGRADES,
) -> bool:
    """Mark a new store, bring an older one up to date if asked, and refuse any other.

    Returns whether it was upgraded.
    """
    latest = len(upgrades) + 1
    stored = await read_mark(store, latest)
    refuse_newer(stored.version, "The store", latest)
    if stored.restoring:
        raise PagequiltError("A restore into this store has not finished. Run it again.")
    if stored.version == latest:
        return False
    if not upgrade:
        raise PagequiltError(
            f"The store has format {stored.version}. Start this version of pagequilt once to "
            f"upgrade it to format {latest}."
        )
    log.info("upgrading the store from format %d to %d", stored.version, latest)
    steps = upgrades[stored.version - 1 :]
    try:
        for collection in sorted({collection for step in steps for collection in step.rewrites}):
            await _rewrite(store, record_kinds()[collection], steps, keys or Keyring())
    except NoKeyError:
        raise UnavailableError(
            "The store holds secrets that its upgrade must encrypt, which takes a service that "
            "has PAGEQUILT_SECRET_KEY. Set it for the composer and the fetchers."
        ) from None
    await finish_upgrade(store, steps)
    await store.put_many([stored.but(version=latest)])
    return True


async def _rewrite(
    store: Store, kind: type[Record], steps: Sequence[Upgrade], keys: Keyring
) -> None:
    async for old in store.scan(untyped(kind.collection)):
        new = kind.model_validate(upgraded(kind.collection, old.model_dump(), steps, keys))
        # A conflict means that a replica starting beside this one got there first.
        with suppress(ConflictError):
            await store.put(new)
