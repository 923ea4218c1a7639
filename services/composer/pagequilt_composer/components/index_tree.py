"""A source's index tree, from which its offered components were chosen."""

import asyncio
from itertools import chain, islice
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pagequilt.blobs.index_trees import read_subtree
from pagequilt.engine.html.tree import MAX_DEPTH
from pagequilt.records.tracks import PageIndex
from pagequilt_composer.components.offered import fresh_index, stored_index
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.live import CurrentNotifier
from pagequilt_composer.http.owned import OwnedSource
from pagequilt_composer.http.paging import Limit, Listing, Offset, cut_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources.status import load_status

router = APIRouter(prefix="/v1", tags=["Components"])

NodeId = Annotated[
    str,
    Query(
        max_length=4000,
        pattern=r"^([1-9][0-9]{0,6}(-[1-9][0-9]{0,6})*)?$",
        description="The node to start from. The root's id is empty.",
    ),
]
Depth = Annotated[int, Query(ge=0, le=MAX_DEPTH, description="How many levels to go below `node`.")]


class NodeView(BaseModel):
    """Lengths and counts cover the node's whole subtree."""

    id: str = Field(description="Its path: `2-3` is the third child of the root's second child.")
    parent_id: str | None
    children: int = Field(description="How many it has, whether or not this answer lists them.")
    tag: str
    text_length: int
    markup_length: int = Field(description="Of its text, with the tags and attributes around it.")
    images: int
    links: int
    component_id: str | None = Field(description="The component that is offered at this node.")


class TreeListing(Listing[NodeView]):
    snapshot: int | None = Field(description="The snapshot that the tree is of.")


@router.get("/sources/{source_id}/index-tree")
async def get_index_tree(
    runtime: CurrentRuntime,
    notifier: CurrentNotifier,
    source: OwnedSource,
    node: NodeId = "",
    depth: Depth = MAX_DEPTH,
    after: Offset = 0,
    limit: Limit = 1000,
) -> TreeListing:
    """The nodes of the index tree in document order. Ids hold for one `snapshot` only."""
    store = runtime.store
    index = await fresh_index(runtime, notifier, await load_status(store, source))
    while index and index.has_tree:
        if blob := await store.get_blob(index.blob):
            # A large page's tree takes tenths of a second to read.
            return await asyncio.to_thread(_listing, index, blob, node, depth, after, limit)
        # The segmenter deletes a blob as soon as a newer index has replaced it.
        missing, index = index.blob, await stored_index(store, source)
        if index and index.blob == missing:
            break
    return TreeListing(items=[], snapshot=index.snapshot if index else None)


def _listing(
    index: PageIndex, blob: bytes, node_id: str, depth: int, after: int, limit: int
) -> TreeListing:
    nodes = read_subtree(blob, node_id, depth)
    if (first := next(nodes, None)) is None:
        raise not_found(f"node in the index tree of snapshot {index.snapshot}")
    numbered = enumerate(chain([first], nodes), 1)
    found, last = cut_part(list(islice(numbered, after, after + limit + 1)), limit, lambda n: n[0])
    components = {entry.node_id: entry.id for entry in reversed(index.entries)}
    items = [
        NodeView(
            id=node.id,
            parent_id=node.parent_id,
            children=node.children,
            tag=node.row.tag,
            text_length=node.row.text_length,
            markup_length=node.row.markup_length,
            images=node.row.images,
            links=node.row.links,
            component_id=components.get(node.id),
        )
        for _, node in found
    ]
    return TreeListing(items=items, next=last, snapshot=index.snapshot)
