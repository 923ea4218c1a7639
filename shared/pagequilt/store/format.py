"""The format number of stored records, and the way from older formats to today's.

A field with a default, a new collection and a new index need no new format. For any other change,
append a step to UPGRADES.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pagequilt.errors import PagequiltError
from pagequilt.records.kinds import record_kinds, untyped
from pagequilt.store.port import ConflictError, Record, Store

log = logging.getLogger(__name__)

Document = dict[str, Any]
# Rewrites documents, by collection. An interrupted upgrade starts again, so each rewrite must
# leave alone a document that already has a later shape.
Upgrade = Mapping[str, Callable[[Document], Document]]

UPGRADES: Sequence[Upgrade] = ()  # the first leads from format 1 to format 2
FORMAT = len(UPGRADES) + 1


class StoredFormat(Record):
    collection = "format"

    id: str = "format"
    version: int
    restoring: bool = False


def refuse_newer(version: int, subject: str, latest: int = FORMAT) -> None:
    if version > latest:
        raise PagequiltError(
            f"{subject} was written by a newer pagequilt (format {version}; this one reads up to "
            f"{latest}). Upgrade pagequilt."
        )


def upgraded(collection: str, document: Document, steps: Sequence[Upgrade]) -> Document:
    for step in steps:
        if collection in step:
            document = step[collection](document)
    return document


async def ensure_format(
    store: Store, *, upgrade: bool, upgrades: Sequence[Upgrade] = UPGRADES
) -> None:
    """Mark a new store, bring an older one up to date if asked, and refuse any other."""
    latest = len(upgrades) + 1
    while (stored := await store.get(StoredFormat, "format")) is None:
        await store.put_many([StoredFormat(version=latest)])
    refuse_newer(stored.version, "The store", latest)
    if stored.restoring:
        raise PagequiltError("A restore into this store has not finished. Run it again.")
    if stored.version == latest:
        return
    if not upgrade:
        raise PagequiltError(
            f"The store has format {stored.version}. Start this version of pagequilt once to "
            f"upgrade it to format {latest}."
        )
    log.info("upgrading the store from format %d to %d", stored.version, latest)
    steps = upgrades[stored.version - 1 :]
    for collection in sorted({collection for step in steps for collection in step}):
        await _rewrite(store, record_kinds()[collection], steps)
    await store.put_many([stored.but(version=latest)])


async def _rewrite(store: Store, kind: type[Record], steps: Sequence[Upgrade]) -> None:
    async for old in store.scan(untyped(kind.collection)):
        new = kind.model_validate(upgraded(kind.collection, old.model_dump(), steps))
        # A conflict means that a replica starting beside this one got there first.
        with suppress(ConflictError):
            await store.put(new)
