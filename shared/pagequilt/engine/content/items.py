"""Find the items of a list or table, however it is marked up."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pagequilt.engine.content.furniture import (
    furniture_named,
    is_legend_title,
    pager_length,
    reads_as_pager,
)
from pagequilt.engine.content.item_titles import Label, first_name, headline, title_among
from pagequilt.engine.content.model import CELL, Item, Line, plain
from pagequilt.engine.content.tables import Grid
from pagequilt.engine.html.images import Attributes
from pagequilt.engine.html.marks import KEY, TITLE
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.web.urls import is_web_url

_ITEM_TAGS = frozenset({"li", "tr", "article", "option"})
_NEVER_ITEMS = frozenset(
    (
        *("ul", "ol", "dl", "table", "thead", "tbody", "tfoot", "td", "th", "caption"),
        *("select", "button", "form", "header", "footer", "nav"),
    )
)
_ITEMS_IF_LINKED = HEADINGS | {"p", "br"}
_GROUP_SHARE = 0.75  # a box is a group of items, not an item, when they hold this much of its text
_LIST_SHARE = 0.25  # with less of its text in items, a block is prose
_TITLE_LENGTH = 60
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:", "magnet:")  # to put in an href
_PAGER_ENTRY_LENGTH = 30


class Box:
    """A block-level element, as ranges of the lines, links and headings that were read."""

    __slots__ = (
        *("cells", "children", "classes", "end", "end_anchor", "end_heading", "entries"),
        *("first_anchor", "first_heading", "size", "start", "tag"),
        *("attributes", "grid", "is_furniture"),
    )

    def __init__(
        self, tag: str, classes: str | None, start: int, size: int, anchors: int, headings: int
    ) -> None:
        self.tag = tag
        self.classes = classes
        self.start = self.end = start
        self.size = size  # until it closes, the characters before it; then its own
        self.first_anchor = self.end_anchor = anchors
        self.first_heading = self.end_heading = headings
        self.cells = 0  # if it is a row of data
        self.children: list[Box] = []
        self.entries: list[Box] = []  # the items inside it
        self.attributes: Attributes = {}
        self.grid: Grid | None = None  # if it holds rows whose cells span
        self.is_furniture = False  # it is in a pager, a legend or a control

    def close(self, end: int, size: int, anchors: int, headings: int) -> None:
        self.end, self.end_anchor, self.end_heading = end, anchors, headings
        self.size = size - self.size

    @property
    def anchors(self) -> int:
        return self.end_anchor - self.first_anchor

    @property
    def is_linked(self) -> bool:
        return self.anchors > 0

    @property
    def headings(self) -> int:
        return self.end_heading - self.first_heading


def entries_in(siblings: list[Box]) -> list[Box]:
    """The items among these boxes and inside them."""
    if len(siblings) == 1:
        (only,) = siblings
        return [only] if _is_entry(only, has_twin=False) else only.entries
    boxes = _with_runs_joined(siblings)
    if all(box.tag in _ITEM_TAGS and not box.entries for box in boxes):
        return list(boxes)
    likenesses = [_likenesses(box) for box in boxes]
    counts = Counter(likeness for each in likenesses for likeness in each)
    entries = []
    for box, each in zip(boxes, likenesses, strict=True):
        if _is_entry(box, has_twin=any(counts[likeness] > 1 for likeness in each)):
            entries.append(box)
        else:
            entries += box.entries
    return entries


def mark_furniture(box: Box, lines: Sequence[Line]) -> None:
    """Note if the entries in a box that has just been read only serve some other list."""
    if not box.entries:
        return
    kind = furniture_named(box.tag, box.attributes)
    if kind == "pager":  # a list's wrapper may be named after its pager too
        box.is_furniture = reads_as_pager([_only_line(each, lines) for each in box.entries])
    else:
        # The boxes around a legend may start with its title too.
        is_legend = not box.entries[0].is_furniture and is_legend_title(lines[box.start].text)
        box.is_furniture = bool(kind) or is_legend
    for entry in box.entries if box.is_furniture else ():
        entry.is_furniture = True


def _without_furniture(entries: list[Box], lines: Sequence[Line]) -> list[Box]:
    """A pager or a menu that is picked by itself is a list like any other."""
    listed = [box for box in entries if not box.is_furniture]
    for _ in ("start", "end"):
        if listed and _is_pager_row(listed[0]):
            del listed[0]
        texts = (_only_line(box, lines) for box in listed)
        listed = listed[pager_length(texts) :][::-1]
    # Sizes to choose from, beside a few plain remarks, are what the block lists.
    is_list = any(box.is_linked or box.cells for box in listed) or (
        2 * sum(box.size for box in listed)
        > sum(box.size for box in entries if box.tag != "article")
    )
    return listed if listed and is_list else entries


def _only_line(box: Box, lines: Sequence[Line]) -> str:
    return plain(lines[box.start].text) if box.end == box.start + 1 else "\n"


def _is_pager_row(box: Box) -> bool:
    """A pager may be the list's own first or last entry."""
    is_short = box.size <= _PAGER_ENTRY_LENGTH * max(1, box.anchors)
    return is_short and furniture_named(box.tag, box.attributes) == "pager"


def _likenesses(box: Box) -> set[tuple[object, ...]]:
    if box.tag in _ITEM_TAGS or (box.tag in _ITEMS_IF_LINKED and not box.is_linked):
        return set()
    if names := (box.classes or "").split():
        return {(box.tag, name) for name in names}
    return {(box.tag, box.is_linked, box.headings > 0)}


def _is_entry(box: Box, *, has_twin: bool) -> bool:
    if KEY in box.attributes:
        return True
    if box.tag in _NEVER_ITEMS or (box.entries and KEY in box.entries[0].attributes):
        return False
    if box.tag in _ITEM_TAGS:
        # A list or story that is all lists or stories is only their wrapper.
        return not _is_group(box, [each for each in box.entries if each.tag in _ITEM_TAGS])
    is_teaser = box.headings == 1 and box.is_linked and box.tag not in HEADINGS
    if not (has_twin or is_teaser):
        return False
    inner = [each for each in box.entries if each.tag in _ITEM_TAGS or each.is_linked]
    if has_twin:
        return not _is_group(box, inner)
    # One heading over a list is the list's title, even while the list has one item.
    has_own_link = sum(each.anchors for each in inner) < box.anchors
    return has_own_link and len(inner) < 3 and sum(each.size for each in inner) <= box.size / 2


def _is_group(box: Box, inner: list[Box]) -> bool:
    if any(each.headings for each in inner) and box.headings > 1:
        least = 1
    else:
        least = 2 if all(each.tag in _ITEM_TAGS for each in inner) else 3
    return len(inner) >= least and sum(each.size for each in inner) >= _GROUP_SHARE * box.size


def _with_runs_joined(siblings: list[Box]) -> list[Box]:
    """Some items have no element of their own: a term or heading and what follows, or two rows."""
    starts = _run_starts(siblings)
    if not starts:
        return siblings
    runs = (siblings[start:end] for start, end in pairwise([*starts, len(siblings)]))
    return [*siblings[: starts[0]], *map(_joined, runs)]


def _run_starts(siblings: list[Box]) -> list[int]:
    tags = [box.tag for box in siblings]
    if "dt" in tags:
        return [at for at, tag in enumerate(tags) if tag == "dt" and tags[at - 1 : at] != ["dt"]]
    for heading in sorted(HEADINGS.intersection(tags)):
        if tags.count(heading) > 1:
            return [at for at, tag in enumerate(tags) if tag == heading]
    widths = [box.cells for box in siblings]
    pairs = len(widths) // 2
    if pairs > 1 and all(widths) and widths[0] != widths[1]:
        return list(range(0, 2 * pairs, 2)) if widths[: 2 * pairs] == widths[:2] * pairs else []
    return []


def _joined(run: list[Box]) -> Box:
    first, last = run[0], run[-1]
    tag = "article" if first.tag in ("dt", "tr") else "section"
    box = Box(tag, "run", first.start, 0, first.first_anchor, first.first_heading)
    box.close(last.end, sum(each.size for each in run), last.end_anchor, last.end_heading)
    if tag == "section":
        box.entries = entries_in(run[1:]) if run[1:] else []
    return box


def items_of(
    root: Box, lines: Sequence[Line], anchors: Sequence[Label], headings: Sequence[Label]
) -> tuple[Item, ...]:
    are_declared = root.entries and KEY in root.entries[0].attributes
    entries = root.entries if are_declared else _listed_in(root, lines)
    items = [
        _bare_item(box, lines[box.start])
        or _item(
            box,
            [line.whole or line for line in lines[box.start : box.end]],
            anchors[box.first_anchor : box.end_anchor],
            headline(headings[box.first_heading : box.end_heading]),
        )
        for box in entries
    ]
    return tuple([item for item in items if item.title or item.link or item.image])


def _listed_in(root: Box, lines: Sequence[Line]) -> list[Box]:
    entries = root.entries[1:] if _starts_with_title(root.entries) else root.entries
    if len(entries) == 1 and entries[0].size == root.size and entries[0].tag not in _ITEM_TAGS:
        return []  # the block itself, not a list of one
    if sum(box.size for box in entries) < _LIST_SHARE * root.size:
        return []
    return _without_furniture(entries, lines)


def _starts_with_title(entries: Sequence[Box]) -> bool:
    """Whether the first entry is only the block's own title, in a box like those of the items."""
    if len(entries) < 2 or entries[0].tag in _ITEM_TAGS or entries[0].start > 1:
        return False
    first, *rest = entries
    if first.end - first.start > 2 or first.size > _TITLE_LENGTH:
        return False
    if first.headings and not any(box.headings for box in rest):
        return True
    return all(box.tag != first.tag or box.size > 3 * first.size for box in rest[:3]) and (
        first.headings > 0 or any(box.headings for box in rest)
    )


def _bare_item(box: Box, line: Line) -> Item | None:
    """A shortcut for one line of text alone, as most rows of a long table are."""
    if box.end != box.start + 1 or line.whole or line.links or line.images:
        return None
    if box.end_anchor > box.first_anchor or box.end_heading > box.first_heading:
        return None
    cells, named = tuple(plain(line.text).split(CELL)), box.attributes
    title, key = named.get(TITLE) or first_name(cells), named.get(KEY) or ""
    return Item(title, None, None, cells if any(cells) else (), box.start, box.end, key)


def _item(box: Box, lines: Sequence[Line], anchors: Sequence[Label], heading: Label | None) -> Item:
    cells = tuple(plain(CELL.join([line.text for line in lines if line.text])).split(CELL))
    title, link, *_ = heading or title_among(cells, anchors)
    images = (image for line in lines for image in line.images if is_web_url(image))
    links = (link, *(link for line in lines for link in line.links))
    return Item(
        title=box.attributes.get(TITLE) or title,
        link=next((link for link in links if link and link.startswith(_SAFE_SCHEMES)), None),
        image=next(images, None),
        cells=cells if any(cells) else (),
        start=box.start,
        end=box.end,
        key=box.attributes.get(KEY) or "",
    )
