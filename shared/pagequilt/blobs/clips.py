"""Stored clips: immutable blobs, named by their content within their component."""

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.compression import pack, unpack
from pagequilt.engine.clipping import Markup, clip
from pagequilt.engine.content import Content, read_content
from pagequilt.engine.html.page import Page
from pagequilt.records.assets import clip_name
from pagequilt.records.sources import source_id_of
from pagequilt.store import Store

READER_VERSION = 2  # raise it when the same markup comes to be read differently


class Clip(msgspec.Struct, frozen=True):
    markup: Markup  # what is shown
    content: Content  # what is compared
    basis: str = ""  # what was known when it was read; see `basis_of`. Format 1 has none.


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
    markup = clip(page, node)
    made = Clip(markup, read_content(page, node), basis_of(page))
    encoded = msgspec.json.encode(made)
    # A clip keeps the pictures that it had, so only those without any can share a look.
    look = None if markup.assets else f"{markup.sheets} {markup.words}"
    return made, PackedClip(clip_name(encoded, look), pack(encoded))


def basis_of(page: Page) -> str:
    """Differs between two readings of an unchanged block that may give different content."""
    if page.rendered:
        return f"{READER_VERSION} rendered"
    return f"{READER_VERSION} lacks {sum(not each.compiled for each in page.sheets.applied)}"


def unpack_clip(packed: bytes) -> Clip:
    return msgspec.json.decode(unpack(packed), type=Clip)


async def load_clip(store: Store, component_id: str, name: str | None) -> Clip | None:
    packed = await store.get_blob(clip_key(component_id, name)) if name else None
    return unpack_clip(packed) if packed else None
