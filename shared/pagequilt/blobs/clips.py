"""Stored clips: immutable blobs, named by their content within their component."""

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.compression import pack, unpack
from pagequilt.engine.clipping import Markup, clip
from pagequilt.engine.content import Content, read_content
from pagequilt.engine.html.page import Page
from pagequilt.ids import digest
from pagequilt.records.sources import source_id_of
from pagequilt.store import Store


class Clip(msgspec.Struct, frozen=True):
    markup: Markup  # what is shown
    content: Content  # what is compared


class PackedClip(msgspec.Struct, frozen=True):
    name: str
    packed: bytes


def clip_key(component_id: str, name: str) -> str:
    return f"{clips_of_component(component_id)}{name}"


def clips_of_component(component_id: str) -> str:
    return f"{clips_of_source(source_id_of(component_id))}{component_id}/"


def clips_of_source(source_id: str) -> str:
    return f"clip/{source_id}/"


def make_clip(page: Page, node: LexborNode) -> tuple[Clip, PackedClip]:
    made = Clip(clip(page, node), read_content(page, node))
    encoded = msgspec.json.encode(made)
    return made, PackedClip(digest(encoded), pack(encoded))


def unpack_clip(packed: bytes) -> Clip:
    return msgspec.json.decode(unpack(packed), type=Clip)


async def load_clip(store: Store, component_id: str, name: str | None) -> Clip | None:
    packed = await store.get_blob(clip_key(component_id, name)) if name else None
    return unpack_clip(packed) if packed else None
