"""Assembled pages, kept for as long as the store shows that nothing in them has changed.

Messages could not prove that: they come late, and an outage loses them.
"""

import gzip
from collections import OrderedDict
from contextlib import suppress
from functools import cached_property
from typing import cast

from fastapi import Request

from pagequilt.errors import UnavailableError
from pagequilt.ids import digest
from pagequilt.records.pages import PersonalPage
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.access import credentials_of
from pagequilt_composer.http.owned import viewable_page
from pagequilt_composer.pages.assembling import Assembly, assemble
from pagequilt_composer.pages.rendering import render_page
from pagequilt_composer.pages.single_flight import SingleFlight
from pagequilt_composer.pages.visits import note_view

MAX_AGE_SECONDS = 30.0  # ages are shown in minutes
MAX_CHARACTERS = 16_000_000  # of tile text, in all pages together
TILE_CHARACTERS = 1500  # what a tile weighs beside its text


class Shown:
    """One assembly, and its bytes once somebody has asked for them."""

    def __init__(self, assembly: Assembly, *, is_owner: bool) -> None:
        self.assembly = assembly
        self._is_owner = is_owner
        tiles = assembly.view.tiles
        self.weight = TILE_CHARACTERS * (len(tiles) + 1) + sum(len(tile.text) for tile in tiles)
        self.weight += sum(len(note.model_dump_json()) for note in assembly.view.notes)
        self.weight += TILE_CHARACTERS * sum(len(table.rows) for table in assembly.view.tables)

    @cached_property
    def html(self) -> bytes:
        return render_page(self.assembly.view, self.assembly.made_at, is_owner=self._is_owner)

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.html, 5, mtime=0)

    @cached_property
    def etag(self) -> str:
        return f'W/"{digest(self.html)}"'


class PageCache:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._shown: OrderedDict[tuple[str, str | None], Shown] = OrderedDict()
        self._weight = 0
        self._reads = SingleFlight[Shown]()

    async def show(
        self, request: Request, page_id: str, key: str | None, *, counts_as_view: bool = False
    ) -> Shown:
        """The page as it is now, or the HTTPException that says why it may not be seen."""

        async def read() -> Shown:
            page = await viewable_page(request, page_id, key)
            if counts_as_view and key is None:
                with suppress(UnavailableError):  # a store that cannot write can still be read
                    page = await note_view(self._runtime, page)
            return await self._fresh(page, key)

        return await self._reads.join((page_id, key, counts_as_view, credentials_of(request)), read)

    async def _fresh(self, page: PersonalPage, key: str | None) -> Shown:
        place = (page.id, key)
        shown = self._shown.get(place)
        if shown and await self._is_fresh(shown.assembly, page):
            return shown
        known = shown.assembly.clips if shown else {}
        shown = Shown(await assemble(self._runtime, page, key, known), is_owner=key is None)
        self._keep(place, shown)
        return shown

    async def _is_fresh(self, assembly: Assembly, page: PersonalPage) -> bool:
        return (
            assembly.page_revision == page.revision
            and 0 <= self._runtime.clock() - assembly.made_at < MAX_AGE_SECONDS
            and await assembly.still_holds(self._runtime.store)
        )

    def _keep(self, place: tuple[str, str | None], shown: Shown) -> None:
        if old := self._shown.pop(place, None):
            self._weight -= old.weight
        self._shown[place] = shown
        self._weight += shown.weight
        while self._weight > MAX_CHARACTERS and len(self._shown) > 1:
            self._weight -= self._shown.popitem(last=False)[1].weight


def page_cache_of(request: Request) -> PageCache:
    return cast(PageCache, request.app.state.page_cache)
