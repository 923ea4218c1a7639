"""The format number in a store. Reading it loads no upgrade, since those load the whole engine."""

from pagequilt.store.port import Record, Store

FORMAT = 2


class StoredFormat(Record):
    collection = "format"

    id: str = "format"
    version: int
    restoring: bool = False


async def read_mark(store: Store, latest: int = FORMAT) -> StoredFormat:
    """A new store is given the latest."""
    while (stored := await store.get(StoredFormat, "format")) is None:
        await store.put_many([StoredFormat(version=latest)])
    return stored
