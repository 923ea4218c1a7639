"""The personal pages that an import's tags become."""

from collections import Counter
from itertools import count

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.imports import Placing, Role
from pagequilt.records.pages import PersonalPage
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.bodies import MAX_TITLE
from pagequilt_composer.imports.rows import Entry, blocks_of
from pagequilt_composer.pages.drafts import MAX_TILES

_PLANNED_TILES = MAX_TILES * 4 // 5  # the rest is for filters that turn out to name several blocks


class PagePlanner:
    def __init__(self, runtime: Runtime, user: User, present: list[PersonalPage]) -> None:
        self._runtime, self._user = runtime, user
        self._pages = {page.title.casefold(): page for page in reversed(present)}
        self._tiles = Counter({page.id: len(page.tiles) for page in present})
        self.new: list[PersonalPage] = []
        self.members: dict[str, list[Entry]] = {}  # by page

    def place_by_tags(self, entry: Entry) -> None:
        for tag in entry.watch.tags:
            entry.watch.promised.append(f"On the page {self.place(entry, tag).title}")

    def place(self, entry: Entry, title: str, role: Role = "any") -> PersonalPage:
        """On the page of that title. When it is full, on "TITLE 2", and so on."""
        tiles = min(blocks_of(entry.watch.picks), _PLANNED_TILES) if role == "any" else 1
        names = (f"{title[: MAX_TITLE - 5]} {n}" if n > 1 else title[:MAX_TITLE] for n in count(1))
        page = next(
            p for p in map(self._page, names) if self._tiles[p.id] + tiles <= _PLANNED_TILES
        )
        self._tiles[page.id] += tiles
        self.members.setdefault(page.id, []).append(entry)
        entry.placings.append(Placing(page_id=page.id, role=role))
        return page

    def _page(self, title: str) -> PersonalPage:
        if title.casefold() not in self._pages:
            now = self._runtime.clock()
            page = PersonalPage(
                id=new_id(), owner_id=self._user.id, title=title, created_at=now, new_since=now
            )
            self._pages[title.casefold()] = page
            self.new.append(page)
        return self._pages[title.casefold()]
