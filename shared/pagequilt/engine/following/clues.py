"""The kinds of clue by which a block is recognised. Each is a set of tokens read off a spot."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from pagequilt.engine.following.spot import Spot, read_once
from pagequilt.engine.following.survey import (
    PHRASE_LENGTH,
    Survey,
    folders_of,
    is_short,
    is_wordy,
    stems_of,
)
from pagequilt.engine.vectors import words

# Only the start of a very large block is read, so that no candidate costs more than this.
MAX_RUNS = 200
MAX_ELEMENTS = 400
MAX_LINKS = 40
MAX_CHARACTERS = 2500

_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")


class Clue(NamedTuple):
    read: Callable[[Spot], Iterable[str]]
    occurrences: Callable[[Survey, str], int] | None = (
        None  # of a token on the page: rare ones weigh
    )
    kept: int = 12  # tokens in a signature


def _phrases(spot: Spot, *runs: int | None) -> list[str]:
    return [spot.survey.phrases[run] for run in runs if run is not None]


def _text(spot: Spot) -> list[str]:
    return spot.survey.phrases[spot.runs.start : spot.runs[:MAX_RUNS].stop]


def _words(spot: Spot) -> list[str]:
    texts = spot.outline.texts[spot.runs.start : spot.runs[:MAX_RUNS].stop]
    return words(" ".join(texts)[:MAX_CHARACTERS])


def _format(spot: Spot) -> list[str]:
    """`€19.99` and `€5.00` are both `€0.0`."""
    return [_LETTERS.sub("a", _DIGITS.sub("0", phrase))[:12] for phrase in _text(spot)[:4]]


def _wording(spot: Spot) -> list[str]:
    """Its first phrases without their numbers."""
    return [_DIGITS.sub("0", phrase) for phrase in _text(spot)[:6]]


def _targets(spot: Spot) -> list[str]:
    links = spot.survey.links
    return [links[a] for a in spot.outline.tagged("a", spot.top, limit=MAX_LINKS) if a in links]


def _images(spot: Spot) -> list[str]:
    images = spot.survey.images
    return [images[i] for i in spot.outline.tagged("img", spot.top, limit=MAX_LINKS) if i in images]


def marks_of(spot: Spot | None) -> list[str]:
    return [mark for index in spot.wrappers for mark in spot.survey.marks(index)] if spot else []


def _title_words(spot: Spot) -> list[str]:
    return words(" ".join(_phrases(spot, *{spot.title, spot.opening})))


def _labels(spot: Spot) -> list[str]:
    return [phrase for phrase in _text(spot)[:60] if is_short(phrase) and is_wordy(phrase)]


def _names(spot: Spot) -> list[str]:
    """What the site calls it, in a short title or in its attributes."""
    titles = filter(is_short, _phrases(spot, spot.title, spot.opening))
    values = (mark.rpartition("=")[2] for mark in marks_of(spot))
    return stems_of(" ".join(values)) + words(" ".join(titles))


def _twin_titles(spot: Spot) -> list[str]:
    """What its nearest look-alikes, or those of the item around it, are called."""
    item = spot if spot.is_item else spot.item or spot
    at = bisect_left(item.twins, item.top)
    twins = (
        spot.spots.at(twin) for twin in item.twins[max(0, at - 2) : at + 3] if twin != item.top
    )
    return _phrases(spot, *(twin.opening for twin in twins))


def _inner_marks(spot: Spot) -> Iterable[str]:
    start = spot.elements[-1] + 1
    return chain.from_iterable(spot.survey.classes[start : min(spot.end, start + MAX_ELEMENTS)])


def _shape(spot: Spot) -> list[str]:
    tags, inner = spot.outline.tags, spot.elements[-1]
    children = spot.survey.family(inner)[0][:4]
    inside = tags[inner + 1 : min(spot.end, inner + MAX_ELEMENTS)]
    return [*set(inside), *(f"{place}:{tags[child]}" for place, child in enumerate(children))]


def _lineage(spot: Spot) -> list[str]:
    tags = spot.outline.tags
    outer = enumerate(spot.ancestors(4))
    return [f"{level}:{tags[index]}" for level, each in outer for index in each.wrappers]


def _path(spot: Spot) -> list[str]:
    """Its place among its look-alikes, then its parent's too, and so on."""
    paths, path = [], ""
    for each in [spot, *spot.ancestors(5)]:
        path += f"/{bisect_left(each.twins, each.top)}"
        paths.append(path)
    return paths


def _neighbour(spot: Spot, offset: int) -> list[str]:
    sibling = spot.sibling(offset)
    return _phrases(spot, sibling.title) if sibling else ["(none)"]


def _neighbour_marks(spot: Spot, offset: int) -> list[str]:
    sibling = spot.sibling(offset)
    return [spot.outline.tags[sibling.top], *marks_of(sibling)] if sibling else ["(none)"]


def _record(spot: Spot) -> list[str]:
    """The wordy text nearest to it in the smallest ancestor that has any."""
    first_wordy = spot.survey.first_wordy
    for outer in spot.ancestors(3):
        before = first_wordy(range(spot.runs.start - 1, outer.runs.start - 1, -1), 4)
        after = first_wordy(range(spot.runs.stop, outer.runs.stop), 4)
        if before or after:
            return _phrases(spot, *before, *after)
    return []


def _before(spot: Spot, count: int) -> list[str]:
    return _phrases(spot, *spot.survey.first_wordy(range(spot.runs.start - 1, -1, -1), count))


def _after(spot: Spot, count: int) -> list[str]:
    runs = range(spot.runs.stop, len(spot.survey.phrases))
    return _phrases(spot, *spot.survey.first_wordy(runs, count))


def _column(spot: Spot) -> list[str]:
    """For a table cell, or something in one, the text at the top of its column."""
    outline = spot.outline
    around = (index for each in [spot, *spot.ancestors(1)] for index in each.wrappers)
    cell = next((index for index in around if outline.tags[index] in ("td", "th")), None)
    if cell is None:
        return []
    row = outline.parents[cell]
    rows = outline.tagged("tr", max(0, outline.parents[outline.parents[row]]), limit=1)
    tops = outline.children(rows[0]) if rows else iter(())
    top = next((t for c, t in zip(outline.children(row), tops, strict=False) if c == cell), None)
    return [] if top is None else _phrases(spot, spot.spots.at(top).opening)


_phrase_count, _mark_count = Survey.phrase_count, Survey.mark_count

CLUES = {
    # Content
    "title": Clue(lambda spot: _phrases(spot, spot.title), _phrase_count, 2),
    "opening": Clue(lambda spot: _phrases(spot, spot.opening), _phrase_count, 2),
    "title words": Clue(_title_words, lambda s, t: s.word_counts[t]),
    "labels": Clue(_labels, _phrase_count),
    "start": Clue(lambda spot: _text(spot)[:4], _phrase_count, 6),
    "end": Clue(lambda spot: _phrases(spot, *spot.runs[-2:]), _phrase_count, 3),
    "text": Clue(_text, _phrase_count, 40),
    "words": Clue(_words, lambda s, t: s.word_counts[t], 80),
    "format": Clue(_format),
    "wording": Clue(_wording),
    "links": Clue(
        lambda spot: [href[-PHRASE_LENGTH:] for href in _targets(spot)],
        lambda s, t: len(s.linking_to[t]),
        16,
    ),
    "folders": Clue(
        lambda spot: chain.from_iterable(map(folders_of, _targets(spot))),
        lambda s, t: s.folder_counts[t],
    ),
    "images": Clue(_images, lambda s, t: len(s.showing[t]), 8),
    # Markup
    "tags": Clue(lambda spot: [spot.outline.tags[index] for index in spot.wrappers]),
    "id": Clue(lambda spot: [m for m in marks_of(spot) if m.startswith("id=")], _mark_count, 3),
    "marks": Clue(marks_of, _mark_count, 16),
    "names": Clue(_names, lambda s, t: s.stem_counts[t]),
    "inner marks": Clue(_inner_marks, _mark_count, 30),
    "shape": Clue(_shape, kept=20),
    # Surroundings
    "parent marks": Clue(lambda spot: marks_of(spot.parent), _mark_count, 8),
    "outer marks": Clue(
        lambda spot: chain.from_iterable(map(marks_of, spot.ancestors(4))), _mark_count
    ),
    "lineage": Clue(_lineage),
    "path": Clue(_path, kept=8),
    "owner": Clue(lambda spot: _phrases(spot, spot.owner), _phrase_count, 2),
    "item": Clue(
        lambda spot: _phrases(spot, spot.item.opening if spot.item else None), _phrase_count, 2
    ),
    "twins": Clue(_twin_titles, _phrase_count, 5),
    "record": Clue(_record, _phrase_count, 10),
    "column": Clue(_column, kept=2),
    "heading before": Clue(
        lambda spot: _phrases(spot, spot.survey.heading_run_before(spot.runs.start)),
        _phrase_count,
        2,
    ),
    "just before": Clue(lambda spot: _before(spot, 1), _phrase_count, 2),
    "before": Clue(lambda spot: _before(spot, 4), _phrase_count, 5),
    "just after": Clue(lambda spot: _after(spot, 1), _phrase_count, 2),
    "after": Clue(lambda spot: _after(spot, 4), _phrase_count, 5),
    "previous": Clue(lambda spot: _neighbour(spot, -1), _phrase_count, 2),
    "next": Clue(lambda spot: _neighbour(spot, 1), _phrase_count, 2),
    "previous marks": Clue(lambda spot: _neighbour_marks(spot, -1), _mark_count, 6),
    "next marks": Clue(lambda spot: _neighbour_marks(spot, 1), _mark_count, 6),
}


@read_once
def clues_of(spot: Spot) -> dict[str, set[str]]:
    return {name: set(clue.read(spot)) for name, clue in CLUES.items()}
