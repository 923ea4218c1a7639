"""What an item is known by once it has left its list, and the memory of those that left."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.model import Content, Item
from pagequilt.engine.content.targets import link_target, picture_target
from pagequilt.ids import digest

MOST_DEPARTED = 500  # or as many as the list holds, if that is more
_ID_LENGTH = 16
_REMEMBERED_BYTES = 5  # of an id; a new item is taken for one of 500 once in two billion times
_MONTH = (
    r"(?:jan|ene|gen|f[eé][bv]|m[aä]r|a[pvb]r|ma[iyg]|ju[nli]|giu|lug|a[uo][gû]|ago|se[pt]"
    r"|o[ckut]t|nov|d[eéi][cz])[^\W\d]{0,6}"
)
_DATE = re.compile(
    rf"""(?ix) \b(?:
    \d{{1,2}}:\d\d | \d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{2,4}}
    | \d\d?(?:\.|st|nd|rd|th|\sde)?\s{_MONTH}(?:\s\d{{4}})? | {_MONTH}\.?\s\d{{1,4}}(?:,\s\d{{4}})?
    )\b | \d+月\d+日
    """
)
_NOT_A_FIGURE = re.compile(r"[^\W\d]{4}|^[^\W\d]{2,}(?:-?\d|$)|^#\d")  # words, or "INV-1041"
# "/live" and "/notices" lead to whatever is newest; a number, a slug or a folder to one thing.
_ONE_THING = re.compile(r"//[^/]+/(?:.*[\d?#/]|.*[-_].*[-_])")


def dates_in(text: str) -> list[str]:
    """The dates and hours that are spelt out in a text."""
    return _DATE.findall(text)


class ItemIds:
    """The ids of one version's items. An id is the same for an item that leaves and returns."""

    def __init__(self, content: Content) -> None:
        self._content = content

    def of(self, item: Item) -> str | None:
        """None if nothing would tell the item from a later one with the same words."""
        return next(iter(self._all(item)), None)

    def is_among(self, item: Item, departed: set[bytes]) -> bool:
        return any(_remembered(id) in departed for id in self._all(item))

    def _all(self, item: Item) -> list[str]:
        """The shortest description that tells it from its neighbours, and then the longer ones."""
        if item.key and self._keys[item.key] == 1:
            return [digest(repr((item.link, item.key)).encode())[:_ID_LENGTH]]
        text, ages = without_ages("\t".join(item.cells))
        lines = self._content.lines[item.start : item.end]
        moments = [moment for line in lines for _, moment in line.times]
        if not item.link and (len(self._content.items) == 1 or (ages and not moments)):
            return []  # a second "Service restored" is a second piece of news
        # The same link under another date is another notice, or another edit of the same page.
        dates = dates_in(text) if not moments else [moment[:16] for moment in moments]
        link = link_target(item.link) if item.link else ""
        title = without_ages(item.title)[0]
        descriptions = [(link, text or picture_target(item.image or ""))]
        if title and self._titles[link, item.title] == 1:
            # What it says besides figures, which move while it is away.
            words = [] if link else self._words_in(text.split("\t"))
            descriptions.append((link, "\t".join([title, *words])))
        if self._links[link] == 1 and _ONE_THING.match(link):
            descriptions.append((link, ""))
        return [digest(repr((each, dates)).encode())[:_ID_LENGTH] for each in descriptions[::-1]]

    def _words_in(self, cells: list[str]) -> list[str]:
        is_serial = cells[0].isdecimal() and len(cells[0]) > len(str(len(self._content.items)))
        return [cells[0] if is_serial else "", *filter(_NOT_A_FIGURE.search, cells)]

    @cached_property
    def _keys(self) -> Counter[str]:
        return Counter(each.key for each in self._content.items)

    @cached_property
    def _titles(self) -> Counter[tuple[str, str]]:
        return Counter((link_target(each.link or ""), each.title) for each in self._content.items)

    @cached_property
    def _links(self) -> Counter[str]:
        return Counter(link for link, _ in self._titles.elements())

    def memory_after(
        self, removed: Iterable[Item], returned: Iterable[Item], new: "ItemIds"
    ) -> bytes:
        """What the next version remembers of those that left, the latest first."""
        back = {_remembered(id) for item in returned for id in new._all(item)}
        gone = [_remembered(id) for item in removed if (id := self.of(item))]
        kept = dict.fromkeys([*gone, *(id for id in departed(self._content) if id not in back)])
        return b"".join(list(kept)[: max(MOST_DEPARTED, len(self._content.items))])


def departed(content: Content) -> list[bytes]:
    memory, size = content.departed, _REMEMBERED_BYTES
    return [memory[at : at + size] for at in range(0, len(memory), size)]


def _remembered(id: str) -> bytes:
    return bytes.fromhex(id)[:_REMEMBERED_BYTES]
