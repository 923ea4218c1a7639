"""From format 1 to format 2. Each function leaves alone what has the new shape."""

from typing import Any

from pagequilt.encryption import Keyring
from pagequilt.records.assets import Look
from pagequilt.records.sources import Source, target_id_for
from pagequilt.records.targets import Snapshot, Target, snapshot_id
from pagequilt.store.port import Store

Document = dict[str, Any]


def encrypt_source(document: Document, keys: Keyring) -> Document:
    if not isinstance(document.get("cookies"), str):
        return document
    source = Source.model_validate(document | {"cookies": None, "headers": None})
    source = source.with_cookies(keys, document["cookies"]).with_headers(keys, document["headers"])
    return document | source.model_dump()


def encrypt_subscription(document: Document, keys: Keyring) -> Document:
    return _encrypted(document, keys, "authorization", "secret", "old_secret")


def encrypt_notification_target(document: Document, keys: Keyring) -> Document:
    return _encrypted(document, keys, "url")


def _encrypted(document: Document, keys: Keyring, *fields: str) -> Document:
    plain = [name for name in fields if isinstance(document.get(name), str)]
    return document | {name: keys.encrypt(document[name]) for name in plain}


async def give_sources_their_own_targets(store: Store) -> None:
    """Sources shared them, under ids that were digests over the secrets."""
    async for source in store.scan(Source):
        if source.target_id != (new_id := target_id_for(source.id, source.attachment)):
            await _copy_target(store, source, new_id)
            # The picker's looks have the target in their ids. It makes them again.
            picker = f"{source.id}/"
            await store.delete_where(Look, {}, above=picker, below=f"{picker}~")
            await store.put_many([source.but(target_id=new_id, unannounced=True)])
    async for target in store.scan(Target):
        if not await store.count(Source, {"target_id": target.id}):
            await store.delete_where(Snapshot, {"target_id": target.id}, "number")
            await store.delete_blobs_under(f"snapshot/{target.id}/")
            await store.delete(Target, target.id)


async def _copy_target(store: Store, source: Source, new_id: str) -> None:
    old_id = source.target_id

    async def copied(snapshot: Snapshot) -> Snapshot:
        blob = snapshot.blob.replace(old_id, new_id)
        if (body := await store.get_blob(snapshot.blob)) is not None:
            await store.put_blobs({blob: body})
        id = snapshot_id(new_id, snapshot.number)
        return snapshot.but(id=id, revision=0, target_id=new_id, blob=blob)

    number = source.first_snapshot - 1  # earlier ones were fetched for other users
    while part := await store.find(Snapshot, {"target_id": old_id}, order="number", above=number):
        await store.put_many([await copied(snapshot) for snapshot in part])
        number = part[-1].number
    if target := await store.get(Target, old_id):
        latest = await copied(target.latest) if target.latest else None
        await store.put_many([target.but(id=new_id, revision=0, latest=latest)])
