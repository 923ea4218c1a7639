"""A new tile whose size nobody gave gets one that suits its block."""

import asyncio
from collections.abc import Iterable
from typing import TypeVar

from pagequilt.blobs.clips import load_clip
from pagequilt.records.pages import Tile
from pagequilt.store import Store
from pagequilt_composer.clips.sizing import size_for
from pagequilt_composer.http.owned import Component
from pagequilt_composer.pages.drafts import TileDraft, TilePlacement

Draft = TypeVar("Draft", TileDraft, TilePlacement)


async def sized(store: Store, draft: Draft, component: Component, present: Iterable[Tile]) -> Draft:
    is_new = all(tile.component_id != component.id for tile in present)
    if not is_new or draft.style not in (None, "original", "reading"):
        return draft
    clip = (
        None
        if draft.width and draft.height
        else await load_clip(store, component.id, component.clip)
    )
    if clip is None:
        return draft
    width, height = await asyncio.to_thread(size_for, clip.markup.html)
    return draft.model_copy(
        update={"width": draft.width or width, "height": draft.height or height}
    )
