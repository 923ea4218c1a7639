"""Building a page index whose ids carry over from the last one. Runs in a worker process."""

from dataclasses import dataclass
from typing import Literal

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.blobs.clips import clip_key, make_clip
from pagequilt.blobs.compression import pack, unpack
from pagequilt.blobs.index_trees import stored_tree
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.fields import field_sample
from pagequilt.engine.following import Found, Signature, follow
from pagequilt.engine.following.history import signature_from
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation import segment
from pagequilt.engine.values.stock import says_sold_out
from pagequilt.records.sources import new_component_id
from pagequilt.records.tracks import IndexEntry

MAX_CARRIED = 50  # entries kept for their ids' sake, though no longer offered
MAX_PREVIEW = 200  # characters


class IndexBlob(msgspec.Struct):
    tree: msgspec.Raw  # a StoredTree, which only the API decodes
    signatures: dict[str, Signature]


@dataclass(frozen=True)
class IndexOrder:
    source_id: str
    fetched_at: float
    pinned: dict[str, str]  # component ids by their selector in this snapshot
    entries: list[IndexEntry]  # of the last index
    blob: bytes | None


@dataclass(frozen=True)
class Indexed:
    entries: list[IndexEntry]
    blob: bytes
    clips: dict[str, bytes]  # by key


def build_index(packed_page: PackedPage, order: IndexOrder) -> Indexed:
    page = packed_page.parse()
    signatures = (
        msgspec.json.decode(unpack(order.blob), type=IndexBlob).signatures if order.blob else {}
    )
    found = _find_again(page, signatures)
    known_ids = {page.selector_of(node): id for id, node in reversed(found.items())}
    # A pinned component has been followed through every snapshot, so its id comes first.
    pinned_ids = set(order.pinned.values())
    known_ids = {at: id for at, id in known_ids.items() if id not in pinned_ids} | order.pinned
    clips: dict[str, bytes] = {}

    def entry(id: str, node: LexborNode, title: str, kind: str, parent: str | None) -> IndexEntry:
        clip, packed = make_clip(page, node)
        clips[clip_key(id, packed.name)] = packed.packed
        if id not in signatures:
            signatures[id] = signature_from([field_sample(page, node)])
        return IndexEntry(
            id=id,
            selector=page.selector_of(node),
            title=title,
            kind=kind,
            parent_id=parent,
            node_id=page.index_tree.node_of(page.outline.index_of(node)).id,
            preview=" ".join(clip.content.text[:MAX_PREVIEW].split()),
            fact=_fact_of(signatures[id], clip.content.text),
            clip=packed.name,
            seen_at=order.fetched_at,
        )

    blocks = segment(page)
    ids = [
        known_ids.get(page.selector_of(block.node)) or new_component_id(order.source_id)
        for block in blocks
    ]
    entries = [
        entry(
            id, each.node, each.title, each.kind, None if each.parent is None else ids[each.parent]
        )
        for id, each in zip(ids, blocks, strict=True)
    ]
    still_known = set(known_ids.values())
    for old in [each for each in order.entries if each.id not in ids][:MAX_CARRIED]:
        if old.id in found and old.id in still_known:
            entries.append(entry(old.id, found[old.id], old.title, old.kind, None))
        else:
            entries.append(old.gone())

    kept = {each.id: signatures[each.id] for each in entries if each.id in signatures}
    blob = IndexBlob(msgspec.Raw(msgspec.json.encode(stored_tree(page.index_tree))), kept)
    return Indexed(entries, pack(msgspec.json.encode(blob)), clips)


def _fact_of(signature: Signature, text: str) -> Literal["price", "sold_out"] | None:
    fact = template.fact if (template := signature.latest.template) else None
    if fact == "in_stock":
        return "sold_out" if says_sold_out(text) else None
    return "price" if fact == "price" else None


def _find_again(page: Page, signatures: dict[str, Signature]) -> dict[str, LexborNode]:
    """The blocks that are still there, by id. Each is next known by how it looks now.

    Nothing is learnt over time: the trainer does that, and only for pinned components.
    """
    found = {}
    answers = follow(page, list(signatures.values())) if signatures else []
    for id, answer in zip(list(signatures), answers, strict=True):
        if isinstance(answer, Found):
            found[id] = answer.node
            if answer.sample:
                signatures[id] = signature_from([answer.sample])
    return found
