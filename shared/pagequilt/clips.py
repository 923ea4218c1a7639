"""Stored clips: immutable blobs, named by their content within their component."""

import msgspec

from pagequilt.compression import pack, unpack
from pagequilt.engine.clipping import Markup
from pagequilt.engine.content import Content
from pagequilt.records.sources import source_id_of
from pagequilt.store import Store


class Clip(msgspec.Struct, frozen=True):
    markup: Markup  # what is shown
    content: Content  # what is compared


def clip_key(component_id: str, clip: str) -> str:
    return f"{clips_of_component(component_id)}{clip}"


def clips_of_component(component_id: str) -> str:
    return f"{clips_of_source(source_id_of(component_id))}{component_id}/"


def clips_of_source(source_id: str) -> str:
    return f"clip/{source_id}/"


def pack_clip(clip: Clip) -> bytes:
    return pack(msgspec.json.encode(clip))


def unpack_clip(packed: bytes) -> Clip:
    return msgspec.json.decode(unpack(packed), type=Clip)


async def load_clip(store: Store, component_id: str, clip: str | None) -> Clip | None:
    packed = await store.get_blob(clip_key(component_id, clip)) if clip else None
    return unpack_clip(packed) if packed else None
