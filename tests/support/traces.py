"""Searching everything that is stored."""

from contextlib import suppress

import zstandard

from pagequilt.blobs.compression import unpack


async def traces(store, *words):
    """Each record and blob that holds one of the words, in its id or its content."""
    found = []
    async for entry in store.export():
        content = entry.content or b""
        with suppress(zstandard.ZstdError):
            content = unpack(content)
        text = entry.id + content.decode(errors="replace")
        found += [f"{entry.collection}/{entry.id}: {word}" for word in words if word in text]
    return found


def traces_in_files(folder, *words):
    """The same in the raw bytes of a folder's files, so in free pages and journals too."""
    contents = {path.name: path.read_bytes() for path in folder.iterdir()}
    return [f"{name}: {w}" for name, raw in contents.items() for w in words if w.encode() in raw]
