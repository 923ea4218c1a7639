"""The words that introduce an element, where a template prints the same on every page."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, get_args
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.siblings.markup import look_of, opening_of, texts_in
from pagequilt.engine.following.siblings.model import Caption, Level, Side
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.html.page import Page
from pagequilt.engine.vectors import words

NEIGHBOURS = 4  # on each side, whose captions are kept as rivals
MAX_CAPTION = 48  # characters
_COLON = re.compile(r"\s*(?:(?<!\d):(?!//)|:(?!\d|//)|：)")
_LABEL_TAGS = ("th", "dt", "label")
_TITLE_TAGS = HEADINGS | {"a", "caption", "legend", "summary"}


class Said(NamedTuple):
    """A label as it stands on a page."""

    text: str
    is_firm: bool
    holder: LexborNode


# By page, since each block of a long list is compared with all of its siblings.
_keys: WeakKeyDictionary[Page, dict[tuple[int, Side], tuple[str, ...]]] = WeakKeyDictionary()


def caption_of(
    page: Page, node: LexborNode, block: LexborNode, alike: list[LexborNode], below: Sequence[Level]
) -> Caption | None:
    """For the block or one of its ancestors. `alike` has that element and its look-alikes."""
    at = [each.mem_id for each in alike].index(node.mem_id)
    near = [*alike[max(0, at - NEIGHBOURS) : at], *alike[at + 1 : at + 1 + NEIGHBOURS]]
    is_captioned = any(each.caption and each.caption.side != "column" for each in below)
    captions = []
    for side in reversed(get_args(Side)):
        # Around a row that has its own label, the first words are just the first row's.
        if not (said := said_at(node, side)) or (
            is_captioned and said.holder.tag not in _TITLE_TAGS
        ):
            continue
        theirs = filter(None, (said_at(each, side) for each in near))
        rivals = tuple(dict.fromkeys(each.text for each in theirs if _is_a_rival(said, each)))
        if side == "inside":
            introduces = _opens(node, said, block, len(rivals), len(near))
        else:
            introduces = side == "column" or _precedes(node, said, near, len(rivals))
        captions += [Caption(side, said.text, said.is_firm, rivals)] if introduces else []
    if not captions:
        return None
    best = max(captions, key=lambda each: (each.is_firm, bool(each.rivals)))
    same = _captioned_so(page, alike, best)
    return replace(best, place=same.index(node.mem_id), count=len(same))


def _captioned_so(page: Page, alike: list[LexborNode], caption: Caption) -> list[int]:
    keys, side = _keys.setdefault(page, {}), caption.side
    for each in alike:
        if (each.mem_id, side) not in keys:
            keys[each.mem_id, side] = _key_of(said_at(each, side))
    ours = caption_key(caption.text)
    return [each.mem_id for each in alike if keys[each.mem_id, side] == ours]


def _key_of(said: Said | None) -> tuple[str, ...]:
    return caption_key(said.text) if said else ()


def _is_a_rival(ours: Said, theirs: Said) -> bool:
    is_alike = theirs.is_firm if ours.is_firm else look_of(ours.holder) == look_of(theirs.holder)
    return is_alike and ours.text != theirs.text


def _opens(node: LexborNode, said: Said, block: LexborNode, rivals: int, peers: int) -> bool:
    if (first := next(texts_in(block), None)) is None:
        return bool(rivals)
    if first[0].mem_id == said.holder.mem_id and first[1].startswith(said.text):
        # The block's own words: "Publisher: Baker" among its like, but not "Dune: Part Two".
        return 2 * rivals >= peers > 0
    following = (holder.mem_id for holder, _ in islice(texts_in(node), 1, 3))
    return bool(rivals) or (said.is_firm and first[0].mem_id in following)


def _precedes(node: LexborNode, said: Said, near: list[LexborNode], rivals: int) -> bool:
    if said.is_firm:
        opening = _inside(node.parent) if node.parent else None
        return bool(rivals) or not opening or opening.text != said.text  # else it is the row's
    return bool(rivals) and all(said.holder.mem_id != each.mem_id for each in near)


def captioned(alike: list[LexborNode], caption: Caption) -> tuple[list[LexborNode], bool]:
    """Those that may be meant, and whether the caption says so."""
    ours, seen = caption_key(caption.text), [said_at(each, caption.side) for each in alike]
    keys = [*map(_key_of, seen)]
    if named := [each for each, key in zip(alike, keys, strict=True) if key == ours]:
        is_as_many = len(named) == caption.count
        return named[caption.place :] if is_as_many or not caption.place else [], True
    if not caption.rivals:
        others = (bool(said and said.is_firm and caption.is_firm) for said in seen)
        pairs = zip(alike, keys, others, strict=True)
        return [each for each, key, other in pairs if not other or {*key} & {*ours}], False
    # Words that two pages share are the template's, so the row that has ours is missing.
    shared = len({*keys}.intersection(map(caption_key, caption.rivals)))
    is_a_label = caption.is_firm or shared >= min(2, len(caption.rivals) / 2)
    return [] if is_a_label else alike, False


def said_at(node: LexborNode, side: Side) -> Said | None:
    said = (
        _inside(node) if side == "inside" else _before(node) if side == "before" else _above(node)
    )
    is_a_label = said and len(said.text) <= MAX_CAPTION and said.holder.tag != "h1"
    return said if said and is_a_label and any(map(str.isalpha, said.text)) else None


def _inside(node: LexborNode) -> Said | None:
    runs = [*islice(texts_in(node), 2)]
    if not runs:
        return None
    holder, text = runs[0]
    if colon := _COLON.search(text):
        return Said(text[: colon.start()], True, holder)
    if len(runs) == 1:
        return None
    return Said(text, runs[1][1].startswith((":", "：")) or _is_label(holder), holder)


def _before(node: LexborNode) -> Said | None:
    sibling, has_colon = node.prev, False
    for _ in range(8):
        if sibling is None or node.parent is None:
            break
        text = ""
        if sibling.is_text_node:
            text = " ".join((sibling.text_content or "").split())
        elif sibling.is_element_node:
            text = opening_of(sibling, MAX_CAPTION)
        has_colon = has_colon or text.endswith((":", "："))
        if text := text.rstrip(":： "):
            holder = node.parent if sibling.is_text_node else sibling
            return Said(text, has_colon or _is_label(holder), holder)
        sibling = sibling.prev
    return None


def _above(cell: LexborNode) -> Said | None:
    """The header of a cell's column."""
    row = cell.parent
    table = row.parent.parent if cell.tag in ("td", "th") and row and row.parent else None
    if row is None or table is None:
        return None
    top = next((each for each in table.traverse() if each.tag == "tr"), row)
    headers, cells = elements_in(top), [each.mem_id for each in elements_in(row)]
    is_header = top.parent and (top.parent.tag == "thead" or all(e.tag == "th" for e in headers))
    if not is_header or len(headers) != len(cells) or top.mem_id == row.mem_id:
        return None
    header = headers[cells.index(cell.mem_id)]
    return Said(opening_of(header, MAX_CAPTION), True, header)


def _is_label(holder: LexborNode) -> bool:
    return holder.tag in _LABEL_TAGS or bool(holder.parent and holder.parent.tag in _LABEL_TAGS)


@lru_cache(1024)
def caption_key(text: str) -> tuple[str, ...]:
    """The same for "Author", "Authors" and "Author(s)"."""
    return tuple(filter(None, (word.removesuffix("s") for word in words(text))))
