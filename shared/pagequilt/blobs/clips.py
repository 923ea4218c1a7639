"""Stored clips: immutable blobs, named by their content within their component."""

import re

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.clip_packs import load_packed_clips
from pagequilt.blobs.compression import pack, unpack
from pagequilt.engine.clipping import Markup, clip
from pagequilt.engine.content import Content, read_content
from pagequilt.engine.content.pictures import drawings_in
from pagequilt.engine.html.page import Page
from pagequilt.engine.ignoring import Ignoring
from pagequilt.engine.values import Reading, locale_of, read_lines, read_values
from pagequilt.records.assets import clip_name
from pagequilt.records.sources import source_id_of
from pagequilt.store import Store

READER_VERSION = 2  # raise it when the same markup comes to be read differently
_LANGUAGE = re.compile(r'<html[^>]* lang="([^"]*)"')


class Clip(msgspec.Struct, frozen=True, omit_defaults=True):
    markup: Markup  # what is shown
    content: Content  # what is compared
    basis: str = ""  # what was known when it was read; see `basis_of`. Format 1 has none.
    values: Reading | None = None  # nor has it these
    ignoring: Ignoring | None = None  # the parts that `content` leaves out
    drawings: tuple[str, ...] = ()  # its charts, which `content` leaves out too

    @property
    def text(self) -> str:
        """All that is shown."""
        return self.ignoring.text if self.ignoring else self.content.text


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
    made = clip_with(page, node, read_content(page, node))
    return made, pack_clip(made)


def clip_with(
    page: Page, node: LexborNode, content: Content, ignoring: Ignoring | None = None
) -> Clip:
    values = read_values(page, node, content)
    drawings = drawings_in(node, page.visibility) if page.rendered else ()
    return Clip(clip(page, node), content, basis_of(page), values, ignoring, drawings)


def pack_clip(made: Clip) -> PackedClip:
    markup, encoded = made.markup, msgspec.json.encode(made)
    # A clip keeps the pictures that it had, so only those without any can share a look.
    look = None if markup.assets else f"{markup.sheets} {markup.words}"
    return PackedClip(clip_name(encoded, look), pack(encoded))


def basis_of(page: Page) -> str:
    """Differs between two readings of an unchanged block that may give different content."""
    if page.rendered:
        return f"{READER_VERSION} rendered"
    return f"{READER_VERSION} lacks {sum(not each.compiled for each in page.sheets.applied)}"


def values_of(clip: Clip, url: str) -> Reading:
    """With its figures, even if it is too old or too long to have them stored."""
    if clip.values and clip.values.figures is not None:
        return clip.values
    if clip.values:
        return read_lines(clip.content, clip.values.locale)
    language = _LANGUAGE.match(clip.markup.before)
    return read_lines(clip.content, locale_of(language[1] if language else "", url))


def unpack_clip(packed: bytes) -> Clip:
    return msgspec.json.decode(unpack(packed), type=Clip)


async def load_clip(store: Store, component_id: str, name: str | None) -> Clip | None:
    packed = await load_packed_clip(store, component_id, name)
    return unpack_clip(packed) if packed else None


async def load_packed_clip(store: Store, component_id: str, name: str | None) -> bytes | None:
    key = clip_key(component_id, name or "")
    return (await load_packed_clips(store, [key])).get(key) if name else None
