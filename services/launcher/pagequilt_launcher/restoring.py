"""Filling a store from a backup: all of it, or nothing."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from pagequilt.encryption import Keyring
from pagequilt.errors import InputError
from pagequilt.records.announced import Announced
from pagequilt.records.kinds import record_kinds, untyped
from pagequilt.records.revocations import Revocation
from pagequilt.records.told import Told
from pagequilt.store import Record, Store
from pagequilt.store.port import BLOBS, Exported
from pagequilt_launcher.backup_file import Backup
from pagequilt_launcher.numbering import go_on_numbering, last_numbers
from pagequilt_launcher.revoked import withdraw_revoked
from pagequilt_launcher.stored_secrets import reencrypted
from pagequilt_launcher.upgrades.format import (
    UPGRADES,
    Upgrade,
    finish_upgrade,
    refuse_newer,
    upgraded,
)
from pagequilt_launcher.upgrades.mark import StoredFormat

_BATCH_ENTRIES = 500
_BATCH_BYTES = 8 << 20


class Restored(NamedTuple):
    entries: int
    without_password: list[str]  # users who had changed theirs since the backup


def check_backup(backup: Backup, keys: Keyring) -> None:
    """Read it through, and raise whatever would stop a restore halfway."""
    refuse_newer(backup.format, "The backup")
    for batch in _batches(backup.entries()):
        if batch[0].collection != BLOBS:
            kind, steps = _kind_of(batch[0].collection), UPGRADES[backup.format - 1 :]
            for content in filter(None, (entry.content for entry in batch)):
                _record_of(kind, content, steps, keys)


async def restore(
    store: Store,
    backup: Backup,
    keys: Keyring,
    upgrades: Sequence[Upgrade] = UPGRADES,
    *,
    revocations: Store | None = None,
    replace: bool = False,
) -> Restored:
    """`replace` deletes what is stored, so `check_backup` first."""
    latest = len(upgrades) + 1
    refuse_newer(backup.format, "The backup", latest)
    mark = await store.get(StoredFormat, "format") or StoredFormat(version=latest)
    refuse_newer(mark.version, "The store", latest)
    if not (replace or mark.restoring or await _is_empty(store)):
        raise InputError(
            "The store is not empty. Restore into a new data folder or a new MongoDB database, "
            "or stop the services and add --replace."
        )
    mark = await store.put(mark.but(version=latest, restoring=True))
    replaced = await last_numbers(store)
    await _empty(store)  # also of what an interrupted restore left
    count, steps = 0, upgrades[backup.format - 1 :]
    try:
        for batch in _batches(backup.entries()):
            await _apply(store, batch, steps, keys)
            count += len(batch)
    except InputError:
        await _empty(store)
        await store.delete(StoredFormat, mark.id)
        raise
    await finish_upgrade(store, steps)
    await go_on_numbering(store, replaced)
    if replace:
        await store.scrub()
    without_password = await withdraw_revoked(store, revocations or store, keys)
    await _mark_told(revocations or store)
    await store.put(mark.but(restoring=False))
    # The format mark is an entry too, and was written here.
    return Restored(count + 1, without_password)


async def _mark_told(revocations: Store) -> None:
    """From now on, the alerts check their events against these."""
    async for notes in revocations.batches(Told):
        await revocations.put_many([each.but(restored_at=time.time()) for each in notes])


def _replaced_kinds() -> list[type[Record]]:
    return [kind for kind in record_kinds().values() if kind not in (Revocation, Told)]


async def _is_empty(store: Store) -> bool:
    counts = [await store.count(kind) for kind in _replaced_kinds()]
    return not any(counts) and not await store.list_blobs("", limit=1)


async def _empty(store: Store) -> None:
    for kind in _replaced_kinds():
        # Untyped, since what is replaced may be in an older format.
        await store.delete_where(untyped(kind.collection), {})
    await store.delete_blobs_under("")


def _batches(entries: Iterable[Exported]) -> Iterator[list[Exported]]:
    """Runs of entries from one collection."""
    batch: list[Exported] = []
    size = 0
    for entry in entries:
        is_full = len(batch) == _BATCH_ENTRIES or size > _BATCH_BYTES
        if batch and (is_full or entry.collection != batch[0].collection):
            yield batch
            batch, size = [], 0
        # What the backup's alerts had told is in its cursors, and the store's own notes are later.
        if entry.collection not in (StoredFormat.collection, Told.collection):
            batch.append(entry)
            size += len(entry.content or b"")
    if batch:
        yield batch


async def _apply(
    store: Store, batch: list[Exported], steps: Sequence[Upgrade], keys: Keyring
) -> None:
    collection = batch[0].collection
    last_words = {entry.id: entry.content for entry in batch}
    present = {id: content for id, content in last_words.items() if content is not None}
    deleted = last_words.keys() - present.keys()
    if collection == BLOBS:
        await store.put_blobs(present)
        await store.delete_blobs(*deleted)
    else:
        kind = _kind_of(collection)
        records = [_record_of(kind, content, steps, keys) for content in present.values()]
        await store.put_many(records, overwrite=True)
        await store.delete(kind, *deleted)


def _kind_of(collection: str) -> type[Record]:
    if kind := record_kinds().get(collection):
        return kind
    raise InputError(f"The backup holds {collection!r}, which this pagequilt does not know.")


def _record_of(
    kind: type[Record], content: bytes, steps: Sequence[Upgrade], keys: Keyring
) -> Record:
    try:
        record = kind.model_validate(upgraded(kind.collection, json.loads(content), steps, keys))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"The backup has a record in {kind.collection!r} that cannot be read: "
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None
    record = reencrypted(record, keys) or record  # the key may have been rotated since
    # A backup holds no queues, so mark these records to have their messages sent again.
    return record.but(unannounced=True) if isinstance(record, Announced) else record
